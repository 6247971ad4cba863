"""How well stale translations are found and located, on two real sites and in flat text.

uv run python benchmarks/drift.py [PART...] [--work DIR]

Each site is scored with weights that were fitted on the other, and on Kyoto.
"""

import time
import tracemalloc
from collections.abc import Iterator
from pathlib import Path

import gate
import numpy as np
import pandas as pd
import pyarrow as pa
from drift_corpora import (
    KINDS,
    SITES,
    VERSION,
    Labelled,
    is_on_edit,
    kyoto,
    overlaps,
    parser,
    site,
    work_folder,
)
from fit_alignment import Findings, fit, planted
from fitting import log_odds
from markdown_table import markdown_table
from scipy.special import expit

from polydrift.align.knowledge import Options
from polydrift.checks.registry import checkers_for
from polydrift.checks.translation.pages import Alignment
from polydrift.ingest.structure import blocks_of
from polydrift.kernels.logistic import BIAS
from polydrift.pipeline.evaluation.metrics import auc
from polydrift.scoring.combining import suspects_column
from polydrift.scoring.examination import nothing_learned
from polydrift.scoring.weights import by_check, shipped_weights
from polydrift.text.documents import Documents

FLAT_DOCUMENTS = 1000
LONG_PAGE = 20_000
LISTED, FLAGGED = 0.2, 0.5


def weighed(clues: pd.DataFrame, weights: Findings) -> pd.DataFrame:
    parts = (log_odds(own, weights[finding]) for finding, own in clues.groupby("finding"))
    return clues.assign(log_odds=pd.concat(parts))


def odds(corpus: Labelled, clues: pd.DataFrame) -> pd.Series:
    """Of each version, as `signals.joining` has them."""
    ranks = clues.groupby([*VERSION, "finding"])["log_odds"].rank("first", ascending=False)
    sums = clues.assign(odds=np.exp(clues["log_odds"]) / ranks).groupby(VERSION)["odds"].sum()
    return sums.reindex(corpus.labels.index, fill_value=0)


def odds_of_other_signals(corpus: Labelled) -> pd.Series:
    """No label of a site has reached their weights."""
    evidence = pd.read_parquet(corpus.run / "evidence").set_index(VERSION)
    weights, total = by_check(shipped_weights()), pd.Series(0.0, evidence.index)
    for finding in (
        f for signal in checkers_for(corpus.knowledge.options) for f in signal.findings
    ):
        if finding.is_of_view:
            own = {finding.counted_by: 1.0} if finding.counted_by else weights[finding.name]
            own = {name: w for name, w in own.items() if name == BIAS or name in evidence}
            total += np.exp(log_odds(evidence, own)) * evidence[suspects_column(finding.name)]
    return total.reindex(corpus.labels.index, fill_value=0)


def paragraph_counts(corpus: Labelled) -> pd.Series:
    """The baseline: how far the numbers of paragraphs differ, flagged if they do at all."""
    views = pd.read_parquet(corpus.run / "views", columns=[*VERSION, "text"]).set_index(VERSION)
    counts = views["text"].str.count("\n\n") + 1
    sources = counts.xs(corpus.source_lang, level="lang")
    gaps = counts.sub(sources, level="doc_id").abs()
    return (FLAGGED * (gaps > 0) + gaps / 1e4).reindex(corpus.labels.index)


def separation(corpus: Labelled, scores: pd.Series) -> list[str]:
    stale, current = (scores[corpus.labels["label"] == label] for label in ("stale", "current"))
    flagged = (f"{(own >= FLAGGED).mean():.1%}" for own in (stale, current))
    return ["{:.3f} ± {:.3f}".format(*auc(stale, current)), *flagged]


def location(corpus: Labelled, clues: pd.DataFrame) -> list[str]:
    clues = clues[clues["finding"].map(KINDS).isin(["missing", "changed"])]
    figures = []
    for least in LISTED, FLAGGED:
        shown = clues[expit(clues["log_odds"]) >= least].groupby(VERSION)["clue"].agg(list)
        located = [
            any(overlaps(clue.reference_place, edit) for clue in shown.get(version, []))
            for version, edits in corpus.labels.query("label == 'stale'")["edits"].items()
            for edit in edits
            if edit["material"] and edit["what"].endswith("added")
        ]
        figures.append(np.mean(located))
    for labels in ["stale"], ["stale", "current"]:
        flagged = clues[(clues["log_odds"] >= 0) & clues["label"].isin(labels)]
        figures.append(flagged.apply(is_on_edit, axis=1).mean())
    return [f"{figure:.1%}" for figure in figures]


def sites(work: Path) -> Iterator[str]:
    places = []
    for name, other in zip(SITES, SITES[::-1], strict=True):
        corpus, weights = site(name, work), fit([site(other, work), *planted(work)])
        clues = weighed(corpus.clues, weights)
        in_run = odds(corpus, clues) + odds_of_other_signals(corpus)
        alone = odds(corpus, weighed(corpus.lone_clues, weights))
        scores = {
            "Counting paragraphs": paragraph_counts(corpus),
            f"`priority`, fitted on {other}": in_run / (1 + in_run),
            "The same, one pair alone": alone / (1 + alone),
        }
        rows = ([method, *separation(corpus, own)] for method, own in scores.items())
        yield markdown_table([name, "AUC", "Stale flagged", "Current flagged"], rows)
        places.append([name, *location(corpus, clues)])
    header = ["Added blocks listed", "Flagged", "Flags on an edit, stale pages", "All pages"]
    yield markdown_table(["Site", *header], places)


def flat(work: Path) -> Iterator[str]:
    corpus = kyoto(work, False, 0, FLAT_DOCUMENTS)
    scores, faults = corpus.priorities(), corpus.labels["edits"]
    sound = scores[corpus.labels["label"] == "current"]
    rows = [
        [fault, "{:.3f} ± {:.3f}".format(*auc(own, sound)), f"{(own >= FLAGGED).mean():.1%}"]
        for fault in ("removal", "insertion")
        for own in [scores[faults == fault]]
    ]
    rows.append(["untouched", "", f"{(sound >= FLAGGED).mean():.1%}"])
    yield markdown_table(["Kyoto without line breaks", "AUC", "Flagged"], rows)


def long_page(has_landmarks: bool) -> Documents:
    """Its translation lacks 500 blocks. Without landmarks, only lengths tell the blocks apart."""
    lengths = np.random.default_rng(0).integers(3, 40, LONG_PAGE)
    texts = []
    for word, cut in ("alpha ", 0), ("omega ", 500):
        blocks = [word * n + f"{k}." * has_landmarks for k, n in enumerate(lengths)]
        texts.append("\n\n".join(["## Page", *blocks[:5000], *blocks[5000 + cut :]]))
    views = pa.table({"doc_id": ["a", "a"], "lang": ["en", "de"], "text": texts})
    return Documents.of(views, blocks_of, ["en", "de"], "en")


def speed(work: Path) -> Iterator[str]:
    corpus, nothing = site("otel", work), nothing_learned(["en", "de"], Options("en"))
    rows = []
    for name, documents, knowledge in (
        ("All of otel", corpus.documents(), corpus.knowledge),
        (f"{LONG_PAGE:,} blocks", long_page(True), nothing),
        ("The same, with no word in common", long_page(False), nothing),
    ):
        # The first pass reads the blocks and loads the kernels.
        tracemalloc.start()
        Alignment().measure(documents, knowledge)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        began = time.process_time()
        Alignment().measure(documents, knowledge)
        rows.append([name, f"{time.process_time() - began:.1f}", f"{peak / 1e6:.0f}"])
    yield markdown_table(["Aligning", "CPU seconds", "Peak MB"], rows)


PARTS = {"sites": sites, "flat": flat, "speed": speed, "gate": gate.tables}

if __name__ == "__main__":
    command = parser(__doc__)
    command.add_argument("parts", nargs="*", metavar="PART", help=f"of {', '.join(PARTS)}")
    arguments = command.parse_args()
    if unknown := set(arguments.parts) - set(PARTS):
        command.error(f"no such part: {', '.join(sorted(unknown))}")
    with work_folder(arguments.work) as folder:
        for part in arguments.parts or PARTS:
            for table in PARTS[part](folder):
                print(table, end="\n\n", flush=True)
