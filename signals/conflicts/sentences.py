"""Sentences of two versions that say the same but for a figure."""

from collections.abc import Iterator
from functools import cached_property
from math import log, log1p

import numpy as np

from polydrift.signals.anchors.rows import Floats
from polydrift.signals.conflicts.claims import (
    Claim,
    Dispute,
    distance,
    likeness,
    rival_pairs,
    unmatched,
)
from polydrift.signals.conflicts.figures import Figures
from polydrift.signals.conflicts.order import FigureOrders
from polydrift.signals.matching.characters import DIGIT
from polydrift.signals.matching.match import Match
from polydrift.signals.matching.similarity import SentencePairs, word_weights
from polydrift.text.values import agree, spelled_values

# A pair's similarity, and its share of the best that either sentence has. Lower bars give five
# times the work, and 3% more of the figures that are planted.
_LEAST_SIMILARITY = 0.1
_LEAST_SHARE_OF_BEST = 0.95
# The similarity of sentences that have nothing to do with each other.
_CHANCE = 0.04
# A sentence with more values is a table or a list, in which words do not say what a figure is of.
_MOST_CLAIMS = 12
# A figure's surroundings: so many words to either side of it, and twice as many in the other text.
_AROUND = 4


class MatchedSentences:
    """Two views, with each pair of their sentences that is at all alike."""

    def __init__(self, own: Figures, other: Figures) -> None:
        self.own, self.other = own, other
        self._orders = FigureOrders(own.order, other.order)

    def disputes(self) -> Iterator[Dispute]:
        # Most pairs of close translations end here, before a word is read.
        if not all(self._orders.strays):
            return
        own, other = self.own.digits, self.other.digits
        for i, j in sorted(self._alike() | self._in_like_places()):
            ours, theirs = own.get(i, set()), other.get(j, set())
            # If each version gives the other's figures elsewhere, these are two facts.
            is_news = not (ours <= self.other.all_digits and theirs <= self.own.all_digits)
            if is_news and ours - theirs and theirs - ours:
                yield from self._disputes_in(i, j)

    @cached_property
    def _match(self) -> Match:
        return Match(self.own.side, self.other.side)

    @property
    def _pairs(self) -> SentencePairs:
        return self._match.candidates

    @cached_property
    def _best(self) -> tuple[Floats, Floats]:
        """For each sentence of either view, its two greatest similarities."""
        found = []
        for figures, sentences in zip((self.own, self.other), self._pairs[:2], strict=True):
            best, similarities = (
                np.zeros((figures.side.text.n_sentences, 2)),
                self._pairs.similarity,
            )
            np.maximum.at(best[:, 0], sentences, similarities)
            is_less = similarities < best[sentences, 0]
            np.maximum.at(best[:, 1], sentences[is_less], similarities[is_less])
            found.append(best)
        return found[0], found[1]

    def _alike(self) -> set[tuple[int, int]]:
        rows, columns, similarities = self._pairs
        best = np.maximum(self._best[0][rows, 0], self._best[1][columns, 0])
        chosen = similarities >= np.maximum(_LEAST_SIMILARITY, _LEAST_SHARE_OF_BEST * best)
        return {*zip(rows[chosen].tolist(), columns[chosen].tolist(), strict=True)}

    def _in_like_places(self) -> set[tuple[int, int]]:
        starts = self._orders.in_like_places()
        return {(self.own.sentence_at(a), self.other.sentence_at(b)) for a, b in starts}

    def counterparts(self, claim: Claim) -> list[Claim]:
        """The claims of the other view's sentence that is most like this claim's."""
        is_own = claim.row == self.own.row
        here, there = (self.own, self.other) if is_own else (self.other, self.own)
        ours, theirs = self._pairs[:2] if is_own else self._pairs[1::-1]
        sentence = here.sentence_at(claim.value.start)
        pairs = np.flatnonzero((ours == sentence) & (self._pairs.similarity >= _LEAST_SIMILARITY))
        best = pairs[np.argsort(-self._pairs.similarity[pairs], kind="stable")[:1]]
        return [found for n in theirs[best].tolist() for found in there.claims(n)]

    def _disputes_in(self, i: int, j: int) -> Iterator[Dispute]:
        own, other = self.own.claims(i), self.other.claims(j)
        if not (0 < len(own) <= _MOST_CLAIMS and 0 < len(other) <= _MOST_CLAIMS):
            return
        ours, theirs = unmatched(own, other), unmatched(other, own)
        langs = self.own.view.lang, self.other.view.lang
        pairs = [p for p in rival_pairs(ours, theirs, langs) if _are_clear(*p)]
        are_times = {a.value.is_time or b.value.is_time for a, b in pairs}
        # A count of 2010 and a count of 2020 are two facts.
        if not pairs or len(are_times) > 1:
            return
        is_dated = [any(claim.value.is_time for claim in claims) for claims in (ours, theirs)]
        if are_times == {False} and all(is_dated):
            return
        shared = self._sentence_features(i, j) | {
            "agreeing": log1p(min(len(own) - len(ours), len(other) - len(theirs))),
            "choices": log(len(pairs)),
            "left_over": log(len(ours) + len(theirs) - 1),
            "one_is_dated": float(are_times == {False} and any(is_dated)),
        }
        scored = [(self._surroundings(a, b), a, b) for a, b in pairs]
        scored.sort(key=lambda found: distance(found[1].value, found[2].value) / 10 - found[0])
        taken: list[Claim] = []
        for surroundings, a, b in scored:
            if (
                a in taken
                or b in taken
                or _is_spelled(a, b, langs[1])
                or _is_spelled(b, a, langs[0])
            ):
                continue
            taken += a, b
            seen = _seen(a, self.own, self.other, j), _seen(b, self.other, self.own, i)
            if min(seen):
                continue
            features = {
                "surroundings": surroundings**0.5,
                "is_beside": float(max(seen) == 2),
                "one_is_elsewhere": float(max(seen) > 0),
            }
            features |= self._orders.features(a.value[1:3], b.value[1:3])
            # Without a figure beside it that both give, the words alone must make the match.
            features["lone_similarity"] = (
                0 if features["same_figures_beside"] else shared["similarity"]
            )
            yield Dispute(a, b, shared | features | likeness(a.value, b.value))

    @cached_property
    def _weights(self) -> Floats:
        return word_weights(self.own.side)

    def _similarity(self, i: int, j: int) -> float:
        rows, columns, similarities = self._pairs
        own = slice(*rows.searchsorted(np.array([i, i + 1], rows.dtype)))
        return float(similarities[own][columns[own] == j].sum())

    def _sentence_features(self, i: int, j: int) -> dict[str, float]:
        similarity = self._similarity(i, j)
        bests = self._best[0][i], self._best[1][j]
        rivals = [max(_CHANCE, second if first == similarity else first) for first, second in bests]
        similarity = max(similarity, _CHANCE)
        places = (
            figures.side.text.spans[n, 0] / len(figures.view.text)
            for figures, n in ((self.own, i), (self.other, j))
        )
        return {
            "similarity": log(similarity),
            "margin": min(1.0, log(similarity / max(rivals))),
            "one_sided_margin": min(1.0, log(similarity / min(rivals))),
            "neighbour": min(0.5, max(self._similarity(i + n, j + n) for n in (-1, 1))),
            "shift": float(abs(next(places) - next(places)) ** 0.5),
        }

    def _surroundings(self, a: Claim, b: Claim) -> float:
        """The share of the words around one figure that have a link to those around the other."""
        links, weights = self._match.links, self._weights
        near = set(_terms_around(self.other, b, 2 * _AROUND))
        found = total = 0.0
        for term in _terms_around(self.own, a, _AROUND):
            own = slice(links.starts[term], links.starts[term + 1])
            linked = zip(links.targets[own].tolist(), links.strengths[own].tolist(), strict=True)
            found += weights[term] * max((s for target, s in linked if target in near), default=0)
            total += weights[term]
        return float(found / (total + 1))


def _terms_around(figures: Figures, claim: Claim, reach: int) -> list[int]:
    text, (first, end) = figures.side.text, figures.words_of(claim)
    sentence = text.sentence_starts.searchsorted(first, "right") - 1
    low, high = text.sentence_starts[sentence : sentence + 2].tolist()
    before, after = text.terms[max(low, first - reach) : first], text.terms[end:high][:reach]
    return [*before.tolist(), *after.tolist()]


def _seen(claim: Claim, own: Figures, other: Figures, sentence: int) -> int:
    """2 if the other view gives the value next to that sentence, and 1 if its digits anywhere."""
    text = own.side.text
    terms = text.terms[slice(*own.words_of(claim))]
    digits = set(text.stems[terms[text.kinds[terms] == DIGIT]].tolist())
    if not digits <= other.all_digits:
        return 0
    beside = [*other.claims(sentence - 1), *other.claims(sentence + 1)]
    return 1 + any(agree(claim.value, found.value, exactly=True) for found in beside)


def _are_clear(a: Claim, b: Claim) -> bool:
    """A bare digit is as often an ordinal or a king's number as a count. And a number beside a
    measure may be in a unit that CLDR lacks."""
    return min(len(a.written), len(b.written)) > 1 and bool(a.value.unit) == bool(b.value.unit)


def _is_spelled(claim: Claim, other: Claim, lang: str) -> bool:
    """Whether the other sentence gives the value in words."""
    is_possible = lang[:2] in ("ja", "zh") or max(claim.value.amounts, default=0) <= 1000
    return (
        is_possible
        and not claim.value.days
        and any(
            agree(claim.value, word, exactly=True) for word in spelled_values(other.context, lang)
        )
    )
