"""A whole run in figures, added up part by part."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from polydrift.jobs.report.coverage import languages, largest_langs
from polydrift.jobs.report.records import Json, clipped
from polydrift.pipeline.review.changes import Change
from polydrift.pipeline.review.queue import Review
from polydrift.pipeline.review.stored import PAGE_KINDS
from polydrift.pipeline.runs.run import Run
from polydrift.pipeline.settings.reading import ReportSettings

_FILTERS = {"lang", "langs", "outlier_lang", "kind", "min_tokens", "max_tokens"}
_CHANGES_LISTED = 200
_MEASURES = ("priority", "divergence", "mismatch", "score")
_PAIR_MEASURES = ("divergence", "mismatch")
_BINS = 20
_MAPPED_LANGS = 30
_TRACE_POINTS = 200


def header(
    review: Review, settings: ReportSettings, old: Run | None, changed: Sequence[Change]
) -> Json:
    """Return what the page knows before it has loaded any chunk."""
    run = review.run
    return {
        "run": _overview(run),
        "n_documents": sum(len(part["doc_id"].unique()) for part in run.parts("views", ["doc_id"])),
        "languages": languages(run, old, changed),
        "filters": settings.model_dump(include=_FILTERS, exclude_defaults=True),
        "is_reviewed": bool(settings.reviewed),
        "order": review.order.account,
        "repo_url": settings.repo_url,
        "since": _since(run, old, changed) if old else None,
    }


def titles_of(run: Run, doc_ids: Collection[str]) -> defaultdict[str, dict[str, str]]:
    """Return each document's titles by language."""
    titles: defaultdict[str, dict[str, str]] = defaultdict(dict)
    for row in run.documents("views", doc_ids, ["doc_id", "lang", "title"]).to_pylist():
        titles[row["doc_id"]][row["lang"]] = clipped(row["title"] or "")
    return titles


def _since(run: Run, old: Run, changed: Sequence[Change]) -> Json:
    counts: Counter[str] = Counter()
    listed = []
    for change in changed:
        counts[change.change] += 1
        if counts[change.change] <= _CHANGES_LISTED:
            listed.append(change)
    titles = titles_of(run, [change.doc_id for change in listed])
    rows = [
        vars(own) | {"title": clipped(own.title), "titles": titles[own.doc_id], "differences": None}
        for own in listed
    ]
    return {"name": old.root.name, "counts": counts, "changes": rows}


def _overview(run: Run) -> Json:
    manifest = run.manifest
    trace = manifest.fact("trace", [])
    step = len(trace) // _TRACE_POINTS + 1
    return {
        "name": run.root.name,
        "run_id": manifest.run_id,
        "date": manifest.finished.date(),
        "dump_date": manifest.dump_date,
        "version": manifest.versions["polydrift"],
        "has_topics": manifest.tables["topics"].rows > 0,
        "source_lang": manifest.fact("source_lang"),
        "langs": [(lang, manifest.fact("langs")[lang]) for lang in largest_langs(run)],
        "left_out": Counter(manifest.left_out).most_common(),
        "warnings": [clipped(warning, 500) for warning in manifest.warnings],
        # Counted from the end, so that the last point is among them.
        "trace": trace[::-step][::-1],
        "faults": _faults(run),
        **_distributions(run),
        "heat_map": _heat_map(run, largest_langs(run)[:_MAPPED_LANGS]),
    }


def _faults(run: Run) -> Counter[str]:
    """Return the number of flagged differences in each language."""
    is_fault = pc.field("flagged") & ~pc.field("kind").isin(PAGE_KINDS)
    parts = run.parts("differences", ["lang"], is_fault)
    return Counter(lang for part in parts for lang in part["lang"].to_pylist())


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
