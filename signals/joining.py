"""Joining the signals: how likely each finding is, and from those each version's priority."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from math import isnan, log, tanh
from typing import NamedTuple

import numpy as np

from polydrift.signals.anchors.rows import Floats
from polydrift.signals.documents import Documents
from polydrift.signals.signal import Clue, Finding, Options, Signal
from polydrift.signals.weights import BIAS, Weights, by_finding

# In log odds: more than any guess reaches. It is finite so that guesses still order the versions.
_VOID = -30.0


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


@dataclass(frozen=True)
class Joined:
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
    weighed = [*_weigh(signals, documents, clues, by_finding(weights), options)]
    found: defaultdict[tuple[int, str], list[float]] = defaultdict(list)
    for one in weighed:
        if one.raises_priority and one.row is not None:
            found[one.row, one.finding.name].append(one.log_odds)
    totals = np.full(len(documents), -np.inf)
    for (row, _), alike in found.items():
        # Findings of one kind on one page tend to share a cause, so the nth counts for 1/n.
        discounted = np.sort(alike)[::-1] - np.log1p(np.arange(len(alike)))
        totals[row] = np.logaddexp.reduce(discounted, initial=totals[row])
    return Joined(weighed, totals)


def _weigh(
    signals: Sequence[Signal],
    documents: Documents,
    clues: Sequence[Clue],
    weights: Mapping[str, Mapping[str, float]],
    options: Options,
) -> Iterator[Weighed]:
    rows = {(view.doc_id, view.lang): row for row, view in enumerate(documents.views)}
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
            of_views = _of_views(own, documents)
            if finding.is_of_view:
                for suspect in np.flatnonzero(documents.measured[suspects_column(finding.name)]):
                    yield Weighed(signal, finding, float(of_views[suspect]), int(suspect), None)
            for clue in by_name[finding.name]:
                row = rows.get((clue.doc_id, clue.lang))
                start = own.get(BIAS, 0.0) if row is None else float(of_views[row])
                known = ((own.get(name), value) for name, value in clue.features.items())
                log_odds = start + sum(w * value for w, value in known if w and not isnan(value))
                yield Weighed(signal, finding, _bounded(log_odds, finding.surest), row, clue)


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
