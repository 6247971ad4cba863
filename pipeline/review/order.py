"""The order of a queue: the run's own or, where verdicts show that to be better, a refitted one."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

import pyarrow as pa

from polydrift.pipeline.review.verdicts import Verdicts
from polydrift.pipeline.runs.run import Run

if TYPE_CHECKING:
    from polydrift.pipeline.review.refitting.refit import Refit

# With fewer verdicts, or fewer documents that have a verdict of each sort, a trial says too little.
FEWEST_VERDICTS, FEWEST_OF_A_SORT = 30, 5


@dataclass(frozen=True)
class Order:
    run: Run
    refit: Refit | None = None
    # What the verdicts did to it, for the user.
    account: str | None = None

    @classmethod
    def by(cls, run: Run, verdicts: Verdicts) -> Order:
        labels = verdicts.labels()
        real, false = (len({x.doc_id for x in labels if x.is_real == own}) for own in (True, False))
        if len(labels) < FEWEST_VERDICTS or min(real, false) < FEWEST_OF_A_SORT:
            account = (
                f"Too few verdicts to reorder by: {len(labels):,}, with real ones in {real:,} "
                f"documents and false alarms in {false:,}. It takes {FEWEST_VERDICTS}, with each "
                f"sort in {FEWEST_OF_A_SORT}."
            )
            return cls(run, None, account)
        # It needs pandas and SciPy's optimiser, which take longer to load than `top` takes to run.
        from polydrift.pipeline.review.refitting.refit import Refit

        refit = Refit.of(run, labels)
        before, after, error = refit.trial
        trial = (
            f"On verdicts left out of the fit, average precision went from {before:.3f} to "
            f"{after:.3f} (a change of {after - before:+.3f} ± {error:.3f})."
        )
        # A gain within its error is as likely luck, and such a fit can spoil a good order.
        if after - before > error:
            return cls(run, refit, f"Reordered by {len(labels):,} verdicts. {trial}")
        return cls(
            run,
            None,
            f"Not reordered, since {len(labels):,} verdicts did not clearly help. {trial}",
        )

    def column(self, usual: str) -> str:
        return "refitted" if self.refit else usual

    def parts(self, table: str) -> Iterator[pa.Table]:
        """With the `column` to sort by."""
        return self.refit.parts(table) if self.refit else self.run.parts(table)

    def of_versions(self, doc_ids: Collection[str]) -> dict[tuple[str, str], float | None]:
        """Their refitted priorities, if there are any."""
        return self.refit.of_versions(doc_ids) if self.refit else {}
