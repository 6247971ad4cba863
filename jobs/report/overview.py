"""A whole run in figures, added up part by part."""

from collections import Counter
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from polydrift.jobs.report.html import clipped
from polydrift.pipeline.runs.run import Run

_MEASURES = ("priority", "divergence", "mismatch", "score")
_PAIR_MEASURES = ("divergence", "mismatch")
_BINS = 20
_MAPPED_LANGS = 30
_TRACE_POINTS = 200


def overview(run: Run) -> dict[str, Any]:
    manifest = run.manifest
    trace = manifest.fact("trace", [])
    step = len(trace) // _TRACE_POINTS + 1
    return {
        "name": run.root.name,
        "run_id": manifest.run_id,
        "date": manifest.finished.date(),
        "dump_date": manifest.dump_date,
        "version": manifest.versions["polydrift"],
        "source_lang": manifest.fact("source_lang"),
        "langs": [(lang, manifest.fact("langs")[lang]) for lang in largest_langs(run)],
        "left_out": Counter(manifest.left_out).most_common(),
        "warnings": [clipped(warning, 500) for warning in manifest.warnings],
        # Counted from the end, so that the last point is among them.
        "trace": trace[::-step][::-1],
        **_distributions(run),
        "heat_map": _heat_map(run, largest_langs(run)[:_MAPPED_LANGS]),
    }


def largest_langs(run: Run) -> list[str]:
    """The run's languages, those with most views first."""
    return [lang for lang, _ in Counter(run.manifest.fact("langs")).most_common()]


def _distributions(run: Run) -> dict[str, Any]:
    histograms = {measure: np.zeros(_BINS, np.int64) for measure in _MEASURES}
    kinds: Counter[str] = Counter()
    flagged = 0
    for part in run.parts("scores", [*_MEASURES, "kind", "flagged"]):
        for measure, counts in histograms.items():
            values = part[measure].drop_null().to_numpy()
            # An estimate of a divergence near 0 can be negative.
            counts += np.histogram(values.clip(0, 1), _BINS, (0, 1))[0]
        for row in part["kind"].drop_null().value_counts().to_pylist():
            kinds[row["values"]] += row["counts"]
        flagged += pc.sum(part["flagged"], min_count=0).as_py()
    return {
        "documents": run.manifest.tables["scores"].rows,
        "scored": kinds.total(),
        "flagged": flagged,
        "kinds": kinds.most_common(),
        "histograms": {measure: counts.tolist() for measure, counts in histograms.items()},
    }


def _heat_map(run: Run, langs: list[str]) -> dict[str, Any]:
    """For each pair of `langs`: its documents, and the mean of each measure over them."""
    size, known = len(langs), pa.array(langs)
    documents = np.zeros((size, size), np.int64)
    sums = {measure: np.zeros((2, size, size)) for measure in _PAIR_MEASURES}
    among = pc.field("lang_a").isin(known) & pc.field("lang_b").isin(known)
    for part in run.parts("pair_scores", ["lang_a", "lang_b", *_PAIR_MEASURES], among):
        a, b = (pc.index_in(part[side], known).to_numpy() for side in ("lang_a", "lang_b"))
        np.add.at(documents, (a, b), 1)
        for measure, (total, count) in sums.items():
            values = part[measure].to_numpy()
            np.add.at(total, (a, b), np.nan_to_num(values))
            np.add.at(count, (a, b), np.isfinite(values))
    with np.errstate(invalid="ignore"):
        means = {name: (total + total.T) / (n + n.T) for name, (total, n) in sums.items()}
    return {
        "langs": langs,
        "documents": (documents + documents.T).tolist(),
        **{measure: mean.round(3).tolist() for measure, mean in means.items()},
    }
