"""How well stale translations are found and located, on two real sites and in flat text.

uv run python benchmarks/drift.py [PART...] [--work DIR]

Each site is scored with weights that were fitted on the other, and on Kyoto.
"""

import time
import tracemalloc
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import gate
import numpy as np
import pandas as pd
import pyarrow as pa
from drift_corpora import (
    KINDS,
    PAGE_CHECKERS,
    SITES,
    VERSION,
    Labelled,
    is_on_edit,
    kyoto,
    overlaps,
    page_findings,
    site,
)
from fit_alignment import WEIGHTS, Weights, fit, planted
from fitting import log_odds
from markdown_table import markdown_table
from options import command_line
from scipy.special import expit

from polydrift.align.knowledge import Options
from polydrift.ingest.structure import blocks_of
from polydrift.kernels.logistic import BIAS
from polydrift.pipeline.evaluation.metrics import auc
from polydrift.scoring.examination import nothing_learned
from polydrift.text.documents import Documents

FLAT_DOCUMENTS = 1000
LONG_PAGE = 20_000
LISTED, FLAGGED = 0.2, 0.5


def weighed(findings: pd.DataFrame, weights: Weights) -> pd.DataFrame:
    estimates = findings[findings["stated"].isna()].groupby("check")
    estimated = pd.concat(log_odds(own, weights.get(check, {})) for check, own in estimates)
    return findings.assign(log_odds=findings["stated"].fillna(estimated))


def odds(corpus: Labelled, findings: pd.DataFrame) -> pd.Series:
    """Return those of each version, as `scoring.combining` has them."""
    findings = findings[~(findings["stated"] < 0)]
    ranks = findings.groupby([*VERSION, "check"])["log_odds"].rank("first", ascending=False)
    sums = (np.exp(findings["log_odds"]) / ranks).groupby([findings[c] for c in VERSION]).sum()
    return sums.reindex(corpus.labels.index, fill_value=0)


def odds_of_other_checks(corpus: Labelled) -> pd.Series:
    """Return those of what the run lists besides. No label of a site has reached their weights."""
    listed = pd.read_parquet(corpus.run / "differences").query("kind not in ('absent', 'orphan')")
    own = [check.id for checker in PAGE_CHECKERS for check in checker.checks]
    confidences = listed[~listed["check"].isin(own)].set_index(VERSION)["confidence"]
    sums = (confidences / (1 - confidences)).groupby(VERSION).sum()
    return sums.reindex(corpus.labels.index, fill_value=0)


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


def location(corpus: Labelled, findings: pd.DataFrame) -> list[str]:
    findings = findings[findings["check"].map(KINDS).isin(["missing", "changed"])]
    figures = []
    for least in LISTED, FLAGGED:
        shown = findings[expit(findings["log_odds"]) >= least].groupby(VERSION)["finding"].agg(list)
        located = [
            any(overlaps(finding.reference_place, edit) for finding in shown.get(version, []))
            for version, edits in corpus.labels.query("label == 'stale'")["edits"].items()
            for edit in edits
            if edit["material"] and edit["what"].endswith("added")
        ]
        figures.append(np.mean(located))
    for labels in ["stale"], ["stale", "current"]:
        flagged = findings[(findings["log_odds"] >= 0) & findings["label"].isin(labels)]
        figures.append(flagged.apply(is_on_edit, axis=1).mean())
    return [f"{figure:.1%}" for figure in figures]


def sites(work: Path) -> Iterator[str]:
    places = []
    for name, other in zip(SITES, SITES[::-1], strict=True):
        corpus, weights = site(name, work), fit([site(other, work), *planted(work)])
        findings = weighed(corpus.findings, weights)
        in_run = odds(corpus, findings) + odds_of_other_checks(corpus)
        alone = odds(corpus, weighed(corpus.lone_findings, weights))
        scores = {
            "Counting paragraphs": paragraph_counts(corpus),
            f"`priority`, fitted on {other}": in_run / (1 + in_run),
            "The same, one pair alone": alone / (1 + alone),
        }
        rows = ([method, *separation(corpus, own)] for method, own in scores.items())
        yield markdown_table([name, "AUC", "Stale flagged", "Current flagged"], rows)
        places.append([name, *location(corpus, findings)])
    header = ["Added blocks listed", "Flagged", "Flags on an edit, stale pages", "All pages"]
    yield markdown_table(["Site", *header], places)


def ablation(work: Path) -> Iterator[str]:
    """What each feature adds to the AUC of each site, and of flat text, when fitted on others."""
    held_out = [(site(a, work), [site(b, work), *planted(work)]) for a, b in (SITES, SITES[::-1])]
    held_out.append((kyoto(work, False, 0, FLAT_DOCUMENTS), held_out[0][1]))
    rows = []
    for feature in [None, *dict.fromkeys(w.feature for w in WEIGHTS if w.feature != BIAS)]:
        rows.append([feature or "nothing"])
        for corpus, others in held_out:
            own = odds(corpus, weighed(corpus.findings, fit(others, without=feature)))
            rows[-1].append(", ".join(separation(corpus, own / (1 + own))))
    yield markdown_table(["Without", *SITES, "flat Kyoto"], rows)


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
        page_findings(replace(documents, _shared={}), knowledge)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        began = time.process_time()
        page_findings(replace(documents, _shared={}), knowledge)
        rows.append([name, f"{time.process_time() - began:.1f}", f"{peak / 1e6:.0f}"])
    yield markdown_table(["Aligning", "CPU seconds", "Peak MB"], rows)


PARTS = {"sites": sites, "ablation": ablation, "flat": flat, "speed": speed, "gate": gate.tables}

if __name__ == "__main__":
    command = command_line(__doc__)
    command.add_argument("parts", nargs="*", metavar="PART", help=f"of {', '.join(PARTS)}")
    arguments = command.parse_args()
    if unknown := set(arguments.parts) - set(PARTS):
        command.error(f"no such part: {', '.join(sorted(unknown))}")
    for part in arguments.parts or PARTS:
        for table in PARTS[part](arguments.work):
            print(table, end="\n\n", flush=True)
