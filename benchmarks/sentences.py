"""Omitted, made-up and misaligned sentences that people judged, beside lengths and two peers.

Each set is one run, which sees no label. With --encoder, a sample of each is scored against that
run. With --peer, LaBSE's cosine is taken of that sample by sentence-transformers.
"""

import argparse
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from cached_encoder import LABSE
from judged_pairs import SETS, VALID, knowledge_of, run_of, sampled
from markdown_table import markdown_table
from sklearn.metrics import roc_auc_score

from polydrift import jobs
from polydrift.align.blocks.team import TABLES, Team
from polydrift.align.equivalence import OMITTED, Segment, judge
from polydrift.pipeline.encoder import with_encoder
from polydrift.text.documents import fold_of

FAULTS = {
    "Omitted": ("machine", "omission"),
    "Made up": ("machine", "hallucination"),
    "Misaligned": ("paracrawl-de", "misaligned"),
    "Differs": ("refresd", "differs"),
}
NAMES = list(dict.fromkeys(name for name, _ in FAULTS.values()))


def results(run: Path, name: str) -> pd.DataFrame:
    """Return the run's `priority`, `flagged` and odds of an omission, beside each pair."""
    scores = pd.read_parquet(run / "scores").set_index("doc_id")[["priority", "flagged"]]
    evidence = pd.read_parquet(run / "evidence").query(f"lang == '{SETS[name].lang}'")
    omitted = evidence.set_index("doc_id")[f"{OMITTED}_log_odds"].rename("omitted")
    return SETS[name].pairs().join([scores, omitted], how="inner")


def encoded(name: str, work: Path, encoder: str) -> pd.DataFrame:
    out, source = work / f"{name}-{encoder.rpartition('/')[2]}", work / f"{name}-sample.parquet"
    if not (out / "_manifest.json").exists():
        views = SETS[name].views()[["doc_id", "lang", "text"]]
        views[views["doc_id"].isin(sampled(name).index)].to_parquet(source)
        jobs.score(source, out, model=run_of(name, work), encoder=encoder, workers=1)
    return results(out, name)


def row(title: str, sets: dict[str, pd.DataFrame], of: Callable[[pd.DataFrame], pd.Series]) -> list:
    cells = [title]
    for name, label in FAULTS.values():
        pairs = sets[name][sets[name]["label"].isin([VALID, label])]
        values = of(pairs).astype(float)
        auc = roc_auc_score(pairs["label"] == label, values.fillna(values.min() - 1).fillna(0))
        cells.append(f"{auc:.3f}" if values.notna().any() else "")
    return cells


def own_rows(title: str, sets: dict[str, pd.DataFrame]) -> list[list]:
    shares = {name: pairs.groupby("label")["flagged"].mean() for name, pairs in sets.items()}
    flagged = [f"{shares[n][label]:.0%} at {shares[n][VALID]:.1%}" for n, label in FAULTS.values()]
    return [
        row(f"{title}: priority", sets, lambda pairs: pairs["priority"]),
        row(f"{title}: odds of {OMITTED}", sets, lambda pairs: pairs["omitted"]),
        [f"{title}: flagged, at so many valid", *flagged],
    ]


def length_ratio(pairs: pd.DataFrame) -> pd.Series:
    ratios = np.log(pairs["source"].str.len() / pairs["translation"].str.len())
    return ratios if (pairs["label"] == "omission").any() else (ratios - ratios.median()).abs()


def peer_distances(pairs: pd.DataFrame) -> tuple[np.ndarray, float]:
    """Return one minus LaBSE's cosines, and the CPU seconds that they took on one thread."""
    import torch
    from sentence_transformers import SentenceTransformer

    torch.set_num_threads(1)
    model, began = SentenceTransformer(LABSE, device="cpu"), time.process_time()
    vectors = model.encode([*pairs["source"], *pairs["translation"]], normalize_embeddings=True)
    return 1 - (vectors[: len(pairs)] * vectors[len(pairs) :]).sum(1), time.process_time() - began


def timed(work: Path, encoder: str, n_pairs: int) -> str:
    """Return the CPU time of judging some pairs, beside the peer's. Neither counts loading."""
    name = "paracrawl-de"
    pairs, knowledge = sampled(name).sample(n_pairs, random_state=0), knowledge_of(name, work)
    knowledge = with_encoder(
        replace(knowledge, options=replace(knowledge.options, encoder=encoder))
    )
    proportion = Team(knowledge.learned(TABLES, "de")).proportion[0]
    judge(
        [Segment("The sun is up.", "Es regnet seit Tagen.", 0, proportion)], ("en", "de"), knowledge
    )
    segments = [
        Segment(p.source, p.translation, fold_of(p.Index), proportion) for p in pairs.itertuples()
    ]
    began = time.process_time()
    judge(segments, ("en", "de"), knowledge)
    own, theirs = time.process_time() - began, peer_distances(pairs)[1]
    return f"{own:.1f} CPU seconds, and the peer {theirs:.1f}: a ratio of {own / theirs:.2f}."


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--work", type=Path, required=True, help="A folder that keeps the runs.")
    parser.add_argument("--encoder", action="append", default=[])
    parser.add_argument("--peer", action="store_true")
    parser.add_argument("--time", type=int, metavar="PAIRS", help="Only time so many pairs.")
    arguments = parser.parse_args()
    if arguments.time:
        print(timed(arguments.work, (arguments.encoder or [LABSE])[0], arguments.time))
        return
    sets = {name: results(run_of(name, arguments.work), name) for name in NAMES}
    rows = [row("Lengths", sets, length_ratio), row("Bicleaner", sets, lambda p: -p["bicleaner"])]
    rows += own_rows("polydrift", sets)
    if arguments.peer:
        samples = {n: (p := sampled(n)).assign(distance=peer_distances(p)[0]) for n in NAMES}
        rows.append(row("LaBSE's cosine", samples, lambda pairs: pairs["distance"]))
    for encoder in arguments.encoder:
        samples = {name: encoded(name, arguments.work, encoder) for name in NAMES}
        rows += own_rows(encoder.rpartition("/")[2], samples)
    print(markdown_table(["", *FAULTS], rows))


if __name__ == "__main__":
    main()
