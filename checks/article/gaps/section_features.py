"""The evidence that one view lacks each section of another."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from math import inf, log

import numpy as np

from polydrift.checks.article.gaps.outline import Outline
from polydrift.checks.article.gaps.passage_alignment import Overlap, greatest
from polydrift.checks.article.gaps.sections import Section
from polydrift.text.blocks import HEADING
from polydrift.text.documents import Place

# Each with the sign of its weight.
FEATURES = {
    # The section's best match, and how like its heading is to any of the version's.
    "gap_best_match": -1,
    "gap_heading_match": -1,
    # The share of the version that follows the reference in order, as a translation does. Only
    # then does a poor match say much, so that share also weighs the section's mean match.
    "gap_following": 1,
    "gap_mean_match": -1,
    # The share of the section that the version follows in order.
    "gap_followed": -1,
    # The logarithm of the version's words: a long text may hold the section in other words.
    "gap_room": -1,
    # Whether the version has headings, and whether its language is known to have this one.
    "gap_outlined": 1,
    "gap_heading_known": 1,
}
# Similarities of passages: about what chance gives, and what it seldom gives.
_CHANCE, _SURE = 0.02, 0.2
# Views with equally many blocks, at least so many, whose lengths correlate so well, are parallel.
_FEWEST_BLOCKS, _PARALLEL = 5, 0.9


@dataclass(frozen=True)
class Comparison:
    """A reference's sections, sought in a version."""

    reference: Outline
    version: Outline

    @cached_property
    def overlap(self) -> Overlap:
        return Overlap.of(self.reference.passages, self.version.passages)

    @cached_property
    def same_headings(self) -> dict[int, int]:
        """From the reference's blocks to the version's, in order. No heading answers for two."""
        theirs = {
            meaning: section.blocks.start
            for section in self.version.sections
            for meaning in self.version.headings.meanings(section.name)
        }
        found = {
            section.blocks.start: min(theirs[meaning] for meaning in shared)
            for section in self.reference.sections
            if (shared := self.reference.headings.meanings(section.name) & theirs.keys())
        }
        uses = Counter(found.values())
        return {own: other for own, other in found.items() if uses[other] == 1}

    def doubtful(self) -> Iterator[tuple[Section, dict[str, float]]]:
        """The sections for which no heading vouches, their own or one within, with `FEATURES`."""
        if not self.reference.offered or self._is_parallel():
            return
        vouched_before = partial(bisect_left, list(self.same_headings))
        doubtful = [
            section
            for section in self.reference.offered
            if vouched_before(section.blocks.start) == vouched_before(section.blocks.stop)
        ]
        if doubtful:
            yield from zip(doubtful, self._features(doubtful), strict=True)

    def counterpart(self, section: Section) -> int | None:
        """The version's block that is most like some of a section."""
        if section.blocks.start in self.same_headings:
            return self.same_headings[section.blocks.start]
        own, pairs = self.overlap.own.within(section.blocks), self.overlap.unrivalled
        first, end = np.searchsorted(pairs.own, [own.start, own.stop])
        if first == end:
            return None
        best = first + pairs.similarity[first:end].argmax()
        return int(self.overlap.other.blocks[pairs.other[best]])

    def place_for(self, section: Section) -> Place:
        """After the version's counterpart of what precedes a section, if there is one."""
        overlap, blocks = self.overlap, self.version.view.blocks
        mutual = overlap.mutual
        is_sure = mutual.similarity >= _SURE
        own, theirs = overlap.own.blocks[mutual.own], overlap.other.blocks[mutual.other]
        known = [*zip(own[is_sure], theirs[is_sure], strict=True), *self.same_headings.items()]
        before = max((pair for pair in known if pair[0] < section.blocks.start), default=None)
        if before is None:
            return Place()
        following = blocks[before[1] + 1 :]
        if self.version.sections:
            level = self.reference.view.blocks[section.blocks.start].level or inf
            following = [b for b in following if b.kind == HEADING and b.level <= level]
        if following:
            return Place(start=following[0].start, end=following[0].start, line=following[0].line)
        last = blocks[-1]
        return Place(start=last.end, end=last.end, line=last.last_line and last.last_line + 1)

    def _is_parallel(self) -> bool:
        """A whole translation lacks nothing, and this is far quicker to see than to match it."""
        own, theirs = self.reference.view.blocks, self.version.view.blocks
        if len(own) != len(theirs):
            return False
        # Headings are short in any article, and would make a correlation out of nothing.
        pairs = (p for p in zip(own, theirs, strict=True) if HEADING not in (p[0].kind, p[1].kind))
        lengths = np.array([[len(block.text) for block in pair] for pair in pairs])
        if len(lengths) < _FEWEST_BLOCKS:
            return False
        a, b = (lengths - lengths.mean(axis=0)).T
        return bool(a @ b > _PARALLEL * np.sqrt((a @ a) * (b @ b)))

    def _features(self, sections: list[Section]) -> Iterator[dict[str, float]]:
        overlap, version = self.overlap, self.version
        words, their_words = overlap.own.words, overlap.other.words
        found, alike = (
            greatest(pairs.own, pairs.similarity, len(words))
            for pairs in (overlap.unrivalled, overlap.headings)
        )
        in_order, total = overlap.in_order(), max(their_words.sum(), 1)
        usual = overlap.others_best @ their_words / total + _CHANCE
        following = their_words[np.unique(in_order.other)].sum() / total
        is_followed = np.isin(np.arange(len(words)), in_order.own)
        is_outlined = len(version.sections) > 1
        for section in sections:
            own = overlap.own.within(section.blocks)
            shares = words[own] / max(words[own].sum(), 1)
            is_known = self.reference.headings.is_known_to(version.headings, section.name)
            values = (
                found[own].max(),
                alike[own.start],
                following,
                following * min(1, found[own] @ shares / usual),
                is_followed[own] @ shares,
                log(total),
                is_outlined,
                is_outlined and is_known,
            )
            yield dict(zip(FEATURES, map(float, values), strict=True))
