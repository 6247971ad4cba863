"""What is said of each version, and the differences that bear it out."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from polydrift.signals.differences import Difference, difference_of
from polydrift.signals.documents import Documents
from polydrift.signals.joining import LISTED, Joined, Weighed, is_ignored
from polydrift.signals.length import is_shorter
from polydrift.signals.signal import Clue, Finding, Knowledge


class Conclusion(NamedTuple):
    """Of one version. All is None for one that is not judged, or gives no signal a hold."""

    priority: float | None = None
    kind: str | None = None
    # What flags it, and that in a sentence.
    cause: Finding | None = None
    message: str | None = None


@dataclass(frozen=True)
class Conclusions:
    versions: list[Conclusion]
    differences: list[Difference]


class _Listed(NamedTuple):
    finding: Finding
    log_odds: float
    clue: Clue


def conclude(documents: Documents, joined: Joined, knowledge: Knowledge) -> Conclusions:
    by_row: defaultdict[int | None, list[Weighed]] = defaultdict(list)
    for weighed in joined.weighed:
        by_row[weighed.row].append(weighed)
    versions, shorter = [], is_shorter(documents)
    listed = list(_located(by_row[None], documents, knowledge))
    # An unflagged version is past the cut-off only if what put it there is to be ignored.
    unflagged = expit(np.where(joined.log_odds >= 0, LISTED, joined.log_odds)).tolist()
    for row, log_odds in enumerate(joined.log_odds.tolist()):
        flags = []
        if row in by_row:
            own = list(_located(_borne_out(by_row[row], log_odds), documents, knowledge))
            listed += own
            flags = list(filter(_flags, own))
        if flags:
            cause, _, clue = max(flags, key=lambda f: (f.finding.is_of_view, f.log_odds))
            priority = float(expit(log_odds))
            versions.append(Conclusion(priority, cause.version_kind, cause, clue.message))
        elif log_odds > -np.inf:
            versions.append(Conclusion(unflagged[row], "shorter" if shorter[row] else "consistent"))
        else:
            versions.append(Conclusion())
    return Conclusions(versions, list(_differences(listed, documents)))


def _flags(found: Weighed | _Listed) -> bool:
    return found.finding.version_kind is not None and found.log_odds >= 0


def _borne_out(found: Sequence[Weighed], log_odds: float) -> list[Weighed]:
    """A version's findings as they are reported."""
    found = list(found)
    counted = [n for n, weighed in enumerate(found) if weighed.raises_priority]
    if log_odds >= 0 and not any(map(_flags, found)):
        # Several hints together flag it, and the likeliest of them is where to start reading.
        likeliest = max(counted, key=lambda n: found[n].log_odds)
        found[likeliest] = found[likeliest]._replace(log_odds=log_odds)
    # Of the findings of a whole view, those after the first that flags it are its symptoms.
    of_view = [weighed for weighed in found if weighed.finding.is_of_view]
    return (list(filter(_flags, of_view))[:1] or of_view) + [w for w in found if w.clue]


def _located(
    found: Sequence[Weighed], documents: Documents, knowledge: Knowledge
) -> Iterator[_Listed]:
    for signal, finding, log_odds, row, clue in found:
        if log_odds < LISTED:
            continue
        if clue is None:
            assert row is not None
            clue = signal.locate(finding.name, documents, row, knowledge)
            if is_ignored(clue, knowledge.options):
                continue
        yield _Listed(finding, log_odds, clue)


def _differences(listed: Sequence[_Listed], documents: Documents) -> Iterator[Difference]:
    """In the order of the documents, their languages, and the places in each version."""
    files = {(view.doc_id, view.lang): view.file for view in documents.views}
    ranks = {view.doc_id: row for row, view in enumerate(documents.views)}

    def position(found: _Listed) -> tuple[int, str, int, int, int]:
        clue = found.clue
        places = clue.place.line, clue.place.start, clue.reference_place.start
        line, start, reference_start = (place or 0 for place in places)
        return ranks[clue.doc_id], clue.lang, line, start, reference_start

    seen: Counter[str] = Counter()
    for found in sorted(listed, key=position):
        confidence = float(expit(found.log_odds))
        yield difference_of(found.clue, found.finding, confidence, _flags(found), files, seen)
