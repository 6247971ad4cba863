"""Sentences of two versions that say the same but for a figure."""

from collections.abc import Iterator, Mapping, Sequence
from math import log

import numpy as np

from polydrift.align.words.links import Links, word_links
from polydrift.align.words.match import Match
from polydrift.checks.article.conflicts.claims import (
    Claim,
    Dispute,
    distance,
    likeness,
    rival_pairs,
    unmatched,
)
from polydrift.checks.article.conflicts.context_windows import FEATURES, rivals
from polydrift.checks.article.conflicts.figures import Figures, Stated
from polydrift.checks.interface import LISTED
from polydrift.kernels.logistic import log_odds_of
from polydrift.text.numerals import overlap
from polydrift.text.values import agree, is_spelled

# The similarity from which a further version's sentence speaks of the same.
_LEAST_SIMILARITY = 0.1
# A sentence with more values is a table or a list, in which words do not say what a figure is of.
_MOST_CLAIMS = 16
# In log odds. What is learned after the numerals are matched very seldom adds more.
_LATER_GAIN = 1.5
# By `distance`: sizes within a factor of three may be one count at two times.
_LIKE_SIZES = 3.5
# And sizes that are over a hundred times apart count different things, whatever their digits.
_OTHER_SIZES = 4.94
# A smaller count may well stay the same from one year to another.
_TELLING_COUNT = 1000


class Prospects:
    """Which disputes may come to be listed, and so are worth the work. With no weights, all."""

    def __init__(self, weights: Mapping[str, float]) -> None:
        self._weights = weights
        self.of_surroundings = np.array([weights.get(name, 0.0) for name in FEATURES])

    def lead(self, features: Mapping[str, float]) -> float:
        """The log odds above those at which a difference is listed."""
        return float(log_odds_of(self._weights, features)) - LISTED


def sentence_disputes(
    pairs: Sequence[tuple[Figures, Figures]], prospects: Prospects
) -> list[list[Dispute]]:
    """Those of each pair of views.

    Each step is taken for all pairs before the next. Its code then stays in the processor's caches,
    which saves a third of the time on short texts.
    """
    overlaps = [overlap(own.numerals, other.numerals) for own, other in pairs]
    # Most pairs of close translations end here, before a word is read.
    unlike = [(n, *pairs[n], of_texts) for n, of_texts in enumerate(overlaps) if of_texts]
    sides = [(own.side, other.side) for _, own, other, _ in unlike]
    likely = [
        (n, own, other, *found)
        for (n, own, other, of_texts), both in zip(unlike, sides, strict=True)
        for found in _likely_rivals(own, other, word_links(*both), of_texts, prospects)
    ]
    read = [(own.stated(a), other.stated(b)) for _, own, other, a, b, _ in likely]
    disputes: list[list[Dispute]] = [[] for _ in pairs]
    for (n, own, other, _, _, features), (ours, theirs) in zip(likely, read, strict=True):
        langs = own.view.lang, other.view.lang
        if ours and theirs and (more := _features(ours, theirs, langs)):
            disputes[n].append(Dispute(ours.claim, theirs.claim, features | more))
    return disputes


def _likely_rivals(
    own: Figures, other: Figures, links: Links, of_texts: dict[str, float], prospects: Prospects
) -> Iterator[tuple[int, int, dict[str, float]]]:
    pairs, rows = rivals(own.surroundings, other.surroundings, links)
    bar = -prospects.lead(of_texts) - _LATER_GAIN
    for n, log_odds in enumerate(rows.dot(prospects.of_surroundings).tolist()):
        if log_odds >= bar:
            a, b = pairs[n].tolist()
            features = dict(zip(FEATURES, rows[n].tolist(), strict=True), **of_texts)
            features["repeats"] = log(max(own.numerals.times(a), other.numerals.times(b)))
            yield a, b, features


def said_instead(claim: Claim, own: Figures, other: Figures, match: Match) -> list[Claim]:
    """The claims of the other view's sentence that is most like this claim's."""
    ours, theirs, similarities = match.candidates
    is_own = ours == own.sentence_at(claim.value.start)
    pairs = np.flatnonzero(is_own & (similarities >= _LEAST_SIMILARITY))
    return other.claims(int(theirs[pairs[similarities[pairs].argmax()]])) if len(pairs) else []


def _features(own: Stated, other: Stated, langs: Sequence[str]) -> dict[str, float] | None:
    """Those of two values and their sentences. None if both can be true."""
    (a, all_ours), (b, all_theirs) = own, other
    is_list = max(len(all_ours), len(all_theirs)) > _MOST_CLAIMS
    if is_list or not _are_clear(a, b) or agree(a.value, b.value):
        return None
    ours, theirs = unmatched(all_ours, all_theirs), unmatched(all_theirs, all_ours)
    pairs = rival_pairs(ours, theirs, langs)
    if (a, b) not in pairs:
        return None
    # A count of 2010 and a count of 2020 are two facts.
    is_time = a.value.is_time or b.value.is_time
    n_dated = 0 if is_time else sum(any(c.value.is_time for c in side) for side in (ours, theirs))
    if n_dated == 2 or (is_time and any(_are_like_counts(*pair) for pair in pairs)):
        return None
    # Unless both date the very same count, one version is only more recent than the other.
    if (a.value.is_stamp or b.value.is_stamp) and not _share_a_count(all_ours, all_theirs):
        return None
    if not is_time and a.value.unit == b.value.unit and distance(a.value, b.value) > _OTHER_SIZES:
        return None
    if is_spelled(a.value, b.context, langs[1]) or is_spelled(b.value, a.context, langs[0]):
        return None
    features = likeness(a.value, b.value) | {
        "left_over": log(len(ours) + len(theirs) - 1),
        "one_is_dated": float(n_dated),
    }
    if a.value.is_time and b.value.is_time:
        features["is_no_year"] = 0.0  # a day or an early year is as good as one
    return features


def _are_clear(a: Claim, b: Claim) -> bool:
    """A bare digit is as often an ordinal or a king's number as a count. And a number beside a
    measure may be in a unit that CLDR lacks."""
    return min(len(a.written), len(b.written)) > 1 and bool(a.value.unit) == bool(b.value.unit)


def _share_a_count(ours: Sequence[Claim], theirs: Sequence[Claim]) -> bool:
    counts = [
        {c.value.amounts[0] for c in claims if not (c.value.is_time or c.value.is_hedged)}
        for claims in (ours, theirs)
    ]
    return any(amount >= _TELLING_COUNT for amount in counts[0] & counts[1])


def _are_like_counts(a: Claim, b: Claim) -> bool:
    are_counts = not (a.value.is_time or b.value.is_time)
    return are_counts and _are_clear(a, b) and distance(a.value, b.value) < _LIKE_SIZES
