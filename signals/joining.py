"""Joining the signals: how likely each finding is, and from those each version's priority."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from math import isnan, log, tanh
from typing import NamedTuple

import numpy as np
from scipy.special import logit

from polydrift.signals.anchors.rows import Floats, Ints
from polydrift.signals.documents import Documents
from polydrift.signals.signal import Clue, Finding, Options, Signal
from polydrift.signals.weights import BIAS, Weights, by_finding

# In log odds: more than any guess reaches. It is finite so that guesses still order the versions.
_VOID = -30.0
# A difference is flagged at even odds, and listed as a hint from one chance in five.
LISTED = float(logit(0.2))


class Weighed(NamedTuple):
    """One finding in one version."""

    signal: Signal
    finding: Finding
    log_odds: float
    # The version's row among the views, or None if there is no such version.
    row: int | None
    # None for a finding of a whole view, which has not been located yet.
    clue: Clue | None

    @property
    def raises_priority(self) -> bool:
        finding = self.finding
        return finding.version_kind is not None and (finding.counts_hints or self.log_odds >= 0)


class _Cases(NamedTuple):
    """All that are weighed for one finding. A row of -1 stands for None."""

    signal: Signal
    finding: Finding
    log_odds: Floats
    rows: Ints
    clues: Sequence[Clue | None]


@dataclass(frozen=True)
class Joined:
    # Those that are likely enough to list, and all of a version that is past the cut-off.
    weighed: list[Weighed]
    # For each view. It is minus infinity where no signal has anything to go by.
    log_odds: Floats


def suspects_column(finding: str) -> str:
    """The name under which `Documents.measured` holds a finding's `Evidence.suspects`."""
    return f"{finding}.suspect"


def join(
    signals: Sequence[Signal],
    documents: Documents,
    clues: Sequence[Clue],
    weights: Weights,
    options: Options,
) -> Joined:
    """`documents.measured` holds the signals' features and suspects."""
    found = list(_weigh(signals, documents, clues, by_finding(weights), options))
    totals = np.full(len(documents), -np.inf)
    for _, finding, log_odds, rows, _ in found:
        counted = (rows >= 0) & (finding.counts_hints | (log_odds >= 0))
        if finding.version_kind is not None and counted.any():
            order = np.lexsort((-log_odds[counted], rows[counted]))
            rows, log_odds = rows[counted][order], log_odds[counted][order]
            # Findings of one kind on one page tend to share a cause, so the nth counts for 1/n.
            places = np.arange(len(rows)) - np.searchsorted(rows, rows)
            np.logaddexp.at(totals, rows, log_odds - np.log1p(places))
    weighed = [
        Weighed(signal, finding, float(log_odds[n]), None if rows[n] < 0 else int(rows[n]), own[n])
        for signal, finding, log_odds, rows, own in found
        for n in np.flatnonzero((log_odds >= LISTED) | ((rows >= 0) & (totals[rows] >= 0))).tolist()
    ]
    return Joined(weighed, totals)


def _weigh(
    signals: Sequence[Signal],
    documents: Documents,
    clues: Sequence[Clue],
    weights: Mapping[str, Mapping[str, float]],
    options: Options,
) -> Iterator[_Cases]:
    row_of = {(view.doc_id, view.lang): row for row, view in enumerate(documents.views)}
    by_name: defaultdict[str, list[Clue]] = defaultdict(list)
    for clue in clues:
        if not is_ignored(clue, options):
            by_name[clue.finding].append(clue)
    for signal in signals:
        for finding in signal.findings:
            own = dict(weights.get(finding.name, {}))
            if finding.counted_by:
                own[finding.counted_by] = 1.0
            own |= dict.fromkeys(_settling(signals, signal, finding), _VOID)
            # The last entry is for a version that does not exist.
            of_views = np.append(_of_views(own, documents), own.get(BIAS, 0.0))
            rows: list[int] = []
            if finding.is_of_view:
                rows = np.flatnonzero(documents.measured[suspects_column(finding.name)]).tolist()
            log_odds, places = of_views[rows].tolist(), [None] * len(rows) + by_name[finding.name]
            for clue in by_name[finding.name]:
                rows.append(row_of.get((clue.doc_id, clue.lang), -1))
                known = ((own.get(name), value) for name, value in clue.features.items())
                added = sum(w * value for w, value in known if w and not isnan(value))
                log_odds.append(_bounded(float(of_views[rows[-1]]) + added, finding.surest))
            yield _Cases(signal, finding, np.array(log_odds), np.array(rows, np.int64), places)


def _bounded(log_odds: float, surest: float) -> float:
    if log_odds <= 0 or surest == 1:
        return log_odds
    most = log(surest / (1 - surest))
    return most * tanh(log_odds / most)


def _settling(signals: Sequence[Signal], signal: Signal, finding: Finding) -> Iterator[str]:
    others = (measure for other in signals if other is not signal for measure in other.measures)
    return (measure.name for measure in others if finding.difference_kind in measure.settles)


def _of_views(weights: Mapping[str, float], documents: Documents) -> Floats:
    """The part of a finding's log odds that the measures of each view account for."""
    log_odds = np.full(len(documents), weights.get(BIAS, 0.0))
    for name, weight in weights.items():
        if name in documents.measured:
            log_odds += weight * np.nan_to_num(documents.measured[name])
    return log_odds


def is_ignored(clue: Clue, options: Options) -> bool:
    places = clue.place, clue.reference_place
    return any(place.ignored for place in places) or any(
        re.search(rule, place.text) for rule in options.ignore for place in places if place.text
    )
