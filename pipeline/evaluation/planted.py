"""How well each signal finds each kind of planted fault."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from polydrift.pipeline.evaluation.faults import FAULTS, UNTOUCHED, plant
from polydrift.pipeline.evaluation.metrics import auc, precision_at_top
from polydrift.storage.location import Location
from polydrift.storage.parquet import read_parquet, write_parquet

SIGNALS = ("priority", "divergence", "mismatch", "score")
_SHARE_OF_EACH_FAULT = 0.05


@dataclass(frozen=True)
class Detection:
    """One signal's ranking of the documents with one fault against the untouched ones."""

    fault: str
    signal: str
    documents: int
    auc: float
    auc_se: float | None
    # The share of faulty documents among the first `documents`.
    precision: float
    precision_se: float


@dataclass(frozen=True)
class FaultShares:
    """The shares of the documents with one fault of which the run said the right thing."""

    fault: str
    documents: int
    flagged: float
    # Among documents for which the run names an outlier.
    outlier_lang_right: float | None
    # Among swapped views whose own document is in the corpus.
    suggestion_right: float | None


def plant_faults(
    sample: Location, langs: list[str], seed: int, views: Location, labels: Location
) -> None:
    planted = plant(read_parquet(sample), dict.fromkeys(FAULTS, _SHARE_OF_EACH_FAULT), seed, langs)
    write_parquet(views, planted.views)
    write_parquet(labels, planted.labels)


def label_scores(labels: pa.Table, scores: pa.Table, view_scores: pa.Table) -> pa.Table:
    """Each label with its document's scores, and the suggestion for the view that was changed."""
    scores = scores.select(["doc_id", *SIGNALS, "flagged", "kind", "outlier_lang"])
    suggestions = view_scores.select(["doc_id", "lang", "suggested_doc_id"])
    return labels.join(scores, "doc_id").join(suggestions, ["doc_id", "lang"]).sort_by("doc_id")


def detections(labelled: pa.Table) -> list[Detection]:
    groups = _by_fault(labelled)
    untouched = groups.pop(UNTOUCHED)
    rows = []
    for fault, faulty in groups.items():
        for signal in SIGNALS:
            scores = faulty[signal].to_numpy(), untouched[signal].to_numpy()
            area, error = auc(*scores)
            known = None if np.isnan(error) else error
            rows.append(
                Detection(fault, signal, len(faulty), area, known, *precision_at_top(*scores))
            )
    return rows


def findings(labelled: pa.Table) -> list[FaultShares]:
    return [
        FaultShares(
            fault,
            len(rows),
            _share(rows["flagged"].fill_null(False)) or 0.0,
            _share(pc.equal(rows["outlier_lang"], rows["lang"])),
            _share(pc.equal(rows["suggested_doc_id"].fill_null(""), rows["partner_doc_id"])),
        )
        for fault, rows in _by_fault(labelled).items()
    ]


def _by_fault(labelled: pa.Table) -> dict[str, pa.Table]:
    groups = {fault: labelled.filter(pc.field("fault") == fault) for fault in (*FAULTS, UNTOUCHED)}
    return {fault: rows for fault, rows in groups.items() if len(rows)}


def _share(flags: pa.ChunkedArray) -> float | None:
    """Nulls do not count."""
    share: float | None = pc.mean(flags).as_py()
    return share
