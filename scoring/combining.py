"""How likely each finding is, and from those each version's priority."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from polydrift.align.knowledge import Knowledge, Options
from polydrift.align.revisions.acceptance import acceptances
from polydrift.checks.interface import LISTED, Check, Checker, Finding
from polydrift.kernels.arrays import Floats, Ints
from polydrift.kernels.logistic import log_odds_of
from polydrift.text.documents import Documents
from polydrift.text.ignore import matches_any


class Weighed(NamedTuple):
    """One finding, or one suspect, with its log odds."""

    checker: Checker
    check: Check
    log_odds: float
    # The version's row among the views, or None if there is no such version.
    row: int | None
    # None for a suspect, which has not been located yet.
    finding: Finding | None
    raises_priority: bool

    @property
    def is_flagged(self) -> bool:
        return self.check.version_kind is not None and self.log_odds >= 0


class _Cases(NamedTuple):
    """All that are weighed for one check. A row of -1 stands for None."""

    checker: Checker
    check: Check
    log_odds: Floats
    rows: Ints
    findings: Sequence[Finding | None]
    raises_priority: NDArray[np.bool_]

    def at(self, n: int) -> Weighed:
        row, counts = None if self.rows[n] < 0 else int(self.rows[n]), bool(self.raises_priority[n])
        return Weighed(*self[:2], float(self.log_odds[n]), row, self.findings[n], counts)


@dataclass(frozen=True)
class Combined:
    # Those that are likely enough to list, and all of a version that is past the cut-off.
    weighed: list[Weighed]
    # For each view. It is minus infinity where no check has anything to go by.
    log_odds: Floats
    # The same by today's files alone.
    log_odds_today: Floats

    def is_stray(self) -> NDArray[np.bool_]:
        """Return whether each view is flagged as being on another subject."""
        is_stray = np.zeros(len(self.log_odds), bool)
        for weighed in self.weighed:
            if weighed.is_flagged and weighed.check.kind == "different_subject":
                is_stray[weighed.row] = True
        return is_stray


def suspects_column(check: str) -> str:
    """Return the name under which `Documents.measured` holds a check's `Evidence.suspects`."""
    return f"{check}.suspect"


def combine(
    checkers: Sequence[Checker],
    documents: Documents,
    findings: Sequence[Finding],
    knowledge: Knowledge,
) -> Combined:
    """Return the odds of the findings and of the suspects in `documents.measured`."""
    cases = list(_weigh(checkers, documents, findings, knowledge))
    today, of_edits = np.full((2, len(documents)), -np.inf)
    for own in cases:
        rows, log_odds = own.rows[own.raises_priority], own.log_odds[own.raises_priority]
        order = np.lexsort((-log_odds, rows))
        rows, log_odds = rows[order], log_odds[order]
        # Findings of one check on one page tend to share a cause, so the nth counts for 1/n.
        places = np.arange(len(rows)) - np.searchsorted(rows, rows)
        sums = of_edits if own.checker.knows_edits else today
        np.logaddexp.at(sums, rows, log_odds - np.log1p(places))
    totals = np.logaddexp(today, of_edits)
    is_flagged = np.append(totals >= 0, False)
    weighed = [
        own.at(n)
        for own in cases
        for n in np.flatnonzero((own.log_odds >= LISTED) | is_flagged[own.rows]).tolist()
    ]
    return Combined(weighed, totals, today)


def is_passed_over(finding: Finding, documents: Documents, options: Options) -> bool:
    """Return whether a comment in the page, the lock, `--ignore` or `--disable` silences it."""
    places = finding.place, finding.reference_place
    accepted = documents.shared(acceptances).get((finding.doc_id, finding.lang))
    return (
        options.is_disabled(finding.check, finding.lang)
        or any(place.ignored or matches_any(options.ignore, place.text) for place in places)
        or (accepted is not None and accepted.covers(*places))
    )


def _weigh(
    checkers: Sequence[Checker],
    documents: Documents,
    findings: Sequence[Finding],
    knowledge: Knowledge,
) -> Iterator[_Cases]:
    views, measured = documents.views, documents.measured
    row_of = {(view.doc_id, view.lang): row for row, view in enumerate(views)}
    by_check: defaultdict[str, list[Finding]] = defaultdict(list)
    for finding in findings:
        if not is_passed_over(finding, documents, knowledge.options):
            by_check[finding.check].append(finding)
    for checker, check in ((own, check) for own in checkers for check in own.checks):
        suspects = [
            row
            for row in np.flatnonzero(measured.get(suspects_column(check.id), ())).tolist()
            if not knowledge.options.is_disabled(check.id, views[row].lang)
        ]
        own = by_check[check.id]
        versions = [(finding.doc_id, finding.lang) for finding in own]
        if check.is_mutual and not check.is_of_view:
            # One finding then counts against both versions.
            shared = [
                f for f in own if not knowledge.options.is_disabled(f.check, f.reference_lang)
            ]
            own, versions = own + shared, versions + [(f.doc_id, f.reference_lang) for f in shared]
        if not own and not suspects:
            continue
        weights = knowledge.weights.get(check.id, {})
        log_odds = np.concatenate(
            [
                np.broadcast_to(log_odds_of(weights, measured), len(views))[suspects],
                [
                    log_odds_of(weights, f.features) if f.log_odds is None else f.log_odds
                    for f in own
                ],
            ]
        )
        rows = np.array(suspects + [row_of.get(version, -1) for version in versions])
        is_estimate = np.array([True] * len(suspects) + [f.log_odds is None for f in own])
        counts = (rows >= 0) & (is_estimate | (log_odds >= 0)) & (check.version_kind is not None)
        yield _Cases(checker, check, log_odds, rows, [*[None] * len(suspects), *own], counts)
