"""The fit to a run's verdicts, its trial on those left out, and the order that it gives."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from scipy.special import expit

from polydrift.kernels.arrays import Floats
from polydrift.pipeline.review import stored
from polydrift.pipeline.review.refitting.cases import CASE, VERSION, Cases
from polydrift.pipeline.review.refitting.correction import Design, fitted_weights
from polydrift.pipeline.review.refitting.trial import Trial
from polydrift.pipeline.runs.run import Run

_FOLDS = 10


@dataclass(frozen=True)
class Refit:
    run: Run
    design: Design
    weights: Floats
    # Of the run's order and the refitted one, each verdict's case by a fit that had not seen it.
    trial: Trial

    @classmethod
    def of(cls, run: Run, labels: Collection[stored.Label]) -> "Refit":
        rows = pd.DataFrame(sorted(labels))
        cases = Cases.of(rows, *_evidence(run, set(rows["doc_id"])))
        design, is_real = Design.of(cases), rows["is_real"].to_numpy(float)
        matrix, documents = design.matrix(cases), rows["doc_id"].factorize()[0]
        # The differences of one version tend to share a cause, and so a verdict.
        shares = 1 / rows.groupby(VERSION)["lang"].transform("size").to_numpy()

        def fit(used: np.ndarray) -> Floats:
            return fitted_weights(matrix[used], cases.log_odds[used], is_real[used], shares[used])

        unseen = cases.log_odds.copy()
        for fold in range(_FOLDS):
            left_out = documents % _FOLDS == fold
            unseen[left_out] += matrix[left_out] @ fit(~left_out)
        trial = Trial.of(is_real, rows["chance"].to_numpy(), unseen, documents)
        return cls(run, design, fit(documents >= 0), trial)

    def parts(self, table: str) -> Iterator[pa.Table]:
        """`scores`, `view_scores` or `differences`, each row with its `refitted` chance."""
        names = table, "differences", "evidence"
        versions = self.run.parts("view_scores")
        for part, differences, measures in zip(*map(self.run.parts, names), strict=True):
            if table != "scores":
                yield self._refitted(part, differences, measures)
                continue
            own = self._refitted(next(versions), differences, measures)
            worst = own.group_by("doc_id").aggregate([("refitted", "max")])
            rows = pc.index_in(part["doc_id"], worst["doc_id"])
            yield part.append_column("refitted", worst["refitted_max"].take(rows))

    def of_versions(self, doc_ids: Collection[str]) -> dict[tuple[str, str], float | None]:
        versions = self.run.documents("view_scores", doc_ids)
        rows = self._refitted(versions, *_evidence(self.run, doc_ids)).to_pylist()
        return {(row["doc_id"], row["lang"]): row["refitted"] for row in rows}

    def _refitted(self, table: pa.Table, differences: pa.Table, evidence: pa.Table) -> pa.Table:
        if "priority" in table.column_names:
            rows = table.select(VERSION).to_pandas().assign(difference_id="")
            rows["chance"] = table["priority"].to_numpy()
        else:
            rows = table.select(CASE).to_pandas().assign(chance=table["confidence"].to_numpy())
        cases = Cases.of(rows.astype(dict.fromkeys(CASE, str)), differences, evidence)
        chances = expit(cases.log_odds + self.design.matrix(cases) @ self.weights)
        return table.append_column("refitted", pa.array(chances, from_pandas=True))


def _evidence(run: Run, doc_ids: Collection[str]) -> tuple[pa.Table, pa.Table]:
    return run.documents("differences", doc_ids), run.documents("evidence", doc_ids)
