"""What a run has stored about a version or a difference, as the features of a fit."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from scipy.special import logit

from polydrift.kernels.arrays import Floats
from polydrift.pipeline.review import stored

VERSION = ["doc_id", "lang"]
# A version's `difference_id` is empty.
CASE = [*VERSION, "difference_id"]
# In log odds. What a run holds for certain, enough verdicts must be able to move.
_SUREST = 8.0


@dataclass(frozen=True)
class Cases:
    """Some versions and differences."""

    # As the run has them.
    log_odds: Floats
    # What applies to each: its `row`, the term's `name`, and how far, as a `share`.
    terms: pd.DataFrame
    # Its version's row of `evidence/`.
    measures: pd.DataFrame

    @classmethod
    def of(cls, rows: pd.DataFrame, differences: pa.Table, evidence: pa.Table) -> "Cases":
        """`rows` has `CASE`, and the run's `chance`."""
        numbered = rows[CASE].assign(row=np.arange(len(rows)))
        found = numbered.merge(_shares(differences), on=CASE)
        terms = [
            numbered.assign(name="lang " + numbered["lang"], share=1.0),
            found.assign(name="check " + found["check"]),
            found.assign(name="both " + found["check"] + " " + found["lang"]),
            found.assign(name="recurrence " + found["recurrence_id"]),
        ]
        measures = numbered[VERSION].merge(evidence.to_pandas(), "left", on=VERSION)
        return cls(
            bounded_logit(rows["chance"].to_numpy(float)),
            pd.concat(own[["row", "name", "share"]] for own in terms),
            measures.select_dtypes(["number", "bool"]).astype(float),
        )


def bounded_logit(chances: Floats) -> Floats:
    return np.asarray(logit(chances).clip(-_SUREST, _SUREST))


def _shares(differences: pa.Table) -> pd.DataFrame:
    """A difference is wholly its own case, and its version's by its share of the odds."""
    faults = differences.filter(~stored.IS_GAP & ~pc.field("kind").isin(stored.PAGE_KINDS))
    found = faults.select([*CASE, "check", "recurrence_id", "confidence"]).to_pandas()
    log_odds = bounded_logit(found["confidence"].to_numpy(float))
    found["odds"] = np.exp(log_odds)
    shares = found["odds"] / found.groupby(VERSION)["odds"].transform("sum")
    return pd.concat([found.assign(share=1.0), found.assign(difference_id="", share=shares)])
