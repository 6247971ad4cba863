"""What is said of each version, and the differences that bear it out."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from polydrift.align.knowledge import Knowledge
from polydrift.checks.interface import LISTED, Check, Finding
from polydrift.kernels.logistic import expit
from polydrift.scoring.combining import Combined, Weighed, is_passed_over
from polydrift.scoring.differences import Difference, difference_of
from polydrift.text.documents import Documents, Place

# Causes stand before their symptoms: a list of meanings is also on another subject, and a text on
# another subject also strays from its partner.
_CAUSES = ("disambiguation", "untranslated", "different_subject", "extra_content")
# By definition, a version is `shorter` if it says less than this share of what is usual.
_SHORTER = 0.4


class Conclusion(NamedTuple):
    """Of one version. All is None for one that is not judged, or gives no check a hold."""

    priority: float | None = None
    kind: str | None = None
    # What flags it, and that in a sentence.
    cause: Check | None = None
    message: str | None = None


@dataclass(frozen=True)
class Conclusions:
    versions: list[Conclusion]
    differences: list[Difference]


_Located = tuple[Weighed, Finding]


def conclude(documents: Documents, combined: Combined, knowledge: Knowledge) -> Conclusions:
    """Return a conclusion for each view, and the differences that are likely enough to list."""
    by_row: defaultdict[int | None, list[Weighed]] = defaultdict(list)
    for weighed in combined.weighed:
        by_row[weighed.row].append(weighed)
    measured = documents.with_only(["surplus.above", "has_words"]).measured
    is_shorter = measured["surplus.above"] < np.log(_SHORTER)
    is_judged = (combined.log_odds > -np.inf) | ((measured["has_words"] > 0) & ~documents.is_source)
    versions, listed = [], list(_located(by_row[None], documents, knowledge))
    # An unflagged version is past the cut-off only if what put it there is to be ignored.
    unflagged = expit(np.where(combined.log_odds >= 0, LISTED, combined.log_odds)).tolist()
    for row, log_odds in enumerate(combined.log_odds.tolist()):
        flags = []
        if row in by_row:
            reported = _reported(by_row[row], float(combined.log_odds_today[row]))
            own = _without_repeats(list(_located(reported, documents, knowledge)))
            # A finding that counts against its reference too is still one difference.
            listed += [found for found in own if found[1].lang == documents.views[row].lang]
            flags = [found for found in own if found[0].is_flagged]
        if flags:
            worst, finding = max(flags, key=lambda f: (f[0].check.is_of_view, f[0].log_odds))
            kind, priority = worst.check.version_kind, float(expit(log_odds))
            versions.append(Conclusion(priority, kind, worst.check, finding.message))
        elif is_judged[row]:
            kind = "shorter" if is_shorter[row] else "consistent"
            versions.append(Conclusion(unflagged[row], kind))
        else:
            versions.append(Conclusion())
    return Conclusions(versions, list(_differences(listed, documents)))


def _reported(found: Sequence[Weighed], log_odds: float) -> list[Weighed]:
    """Return one version's findings without the symptoms of a cause that flags the whole view."""
    found = list(found)
    today = [n for n, weighed in enumerate(found) if not weighed.checker.knows_edits]
    if log_odds >= 0 and not any(found[n].is_flagged for n in today):
        # Several hints together flag it, and the likeliest of them is where to start reading.
        counted = [n for n in today if found[n].raises_priority]
        likeliest = max(counted, key=lambda n: found[n].log_odds)
        found[likeliest] = found[likeliest]._replace(log_odds=log_odds)
    of_view = [weighed for weighed in found if weighed.check.is_of_view]
    if flagged := [weighed for weighed in of_view if weighed.is_flagged]:
        of_view = [min(flagged, key=lambda weighed: _CAUSES.index(weighed.check.version_kind))]
    return of_view + [weighed for weighed in found if not weighed.check.is_of_view]


def _located(
    found: Sequence[Weighed], documents: Documents, knowledge: Knowledge
) -> Iterator[_Located]:
    for weighed in found:
        checker, check, log_odds, row, finding, _ = weighed
        if log_odds < LISTED:
            continue
        if finding is None:
            assert row is not None
            finding = checker.locate(check.id, documents.with_only(checker.reads), row, knowledge)
            if is_passed_over(finding, documents, knowledge.options):
                continue
        yield weighed, finding


def _without_repeats(found: Sequence[_Located]) -> list[_Located]:
    """Return one version's findings, but those that yield to another in the same place.

    One that marks no words takes those that a yielding one marks there.
    """
    if not any(finding.yields for _, finding in found):
        return list(found)
    kept: list[_Located] = []
    flagged: defaultdict[tuple[str, int], list[Place]] = defaultdict(list)
    marked = {(w.check.kind, *_extent(f)): f for w, f in found if f.yields and _has_spans(f)}
    for weighed, finding in sorted(found, key=lambda own: own[1].yields):
        kind = weighed.check.kind
        place = finding.reference_place if kind == "missing" else finding.place
        lines = range(place.line or 0, (place.last_line or place.line or 0) + 1)
        ends = (flagged[kind, line] for line in (lines[0], lines[-1]))
        if finding.yields and all(any(_meet(place, other) for other in own) for own in ends):
            continue
        if not _has_spans(finding) and (finer := marked.get((kind, *_extent(finding)))):
            finding = replace(finding, place=finer.place, reference_place=finer.reference_place)
        kept.append((weighed, finding))
        for line in lines if weighed.is_flagged else ():
            flagged[kind, line].append(place)
    return kept


def _extent(finding: Finding) -> tuple[Place, Place]:
    return finding.place._replace(spans=()), finding.reference_place._replace(spans=())


def _has_spans(finding: Finding) -> bool:
    return bool(finding.place.spans or finding.reference_place.spans)


def _meet(one: Place, other: Place) -> bool:
    """One line may hold many blocks."""
    return (one.start or 0) <= (other.end or 0) and (other.start or 0) <= (one.end or 0)


def _differences(listed: Sequence[_Located], documents: Documents) -> Iterator[Difference]:
    """Return them in the order of the documents, their languages, and the places in each."""
    views = {(view.doc_id, view.lang): view for view in documents.views}
    ranks = {view.doc_id: row for row, view in enumerate(documents.views)}

    def position(found: _Located) -> tuple[int, str, int, int, int]:
        finding = found[1]
        places = finding.place.line, finding.place.start, finding.reference_place.start
        line, start, reference_start = (place or 0 for place in places)
        return ranks[finding.doc_id], finding.lang, line, start, reference_start

    seen: Counter[str] = Counter()
    for weighed, finding in sorted(listed, key=position):
        confidence = float(expit(weighed.log_odds))
        yield difference_of(finding, weighed.check, confidence, weighed.is_flagged, views, seen)
