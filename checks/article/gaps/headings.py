"""What the corpus teaches about one language's headings."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from polydrift.align.knowledge import Knowledge, Tables
from polydrift.checks.article.gaps.passage_alignment import Overlap, Passages
from polydrift.checks.article.gaps.sections import SHORTEST, Section, sections_of
from polydrift.kernels.arrays import Ints
from polydrift.text.documents import Pair, View

# So many views are counted, and so many pairs matched. Only common headings can be learned.
_COUNTED, _MATCHED = 1000, 300
# What fewer articles show may be chance.
_FEWEST = 3
# A heading has several counterparts if each has this share of the votes of its best.
_RUNNER_UP = 0.5
# Of texts with this many characters, at least 60% have two sections in the corpora of docs/data.md
# that kept their headings, and at most 17% seem to in those that lost them.
_LONG, _LEAST_OUTLINED = 3000, 0.35
# A bound on the work for one pair.
_MOST_SECTIONS = 200

_HEADINGS = pa.schema(
    {"heading": pa.string(), "is_appendix": pa.bool_(), "counterparts": pa.list_(pa.string())}
)


@dataclass(frozen=True)
class Headings:
    """By the names of sections."""

    # Those that mostly stand over an appendix.
    appendices: frozenset[str] = frozenset()
    # What stands over the same content in the earlier languages.
    counterparts: Mapping[str, Sequence[str]] = field(default_factory=dict)
    # False if the language's texts have lost their headings, so that a guessed one is a stray line.
    are_kept: bool = True

    @classmethod
    def read(cls, tables: Tables) -> "Headings":
        if not tables:
            return cls()
        names, is_appendix, counterparts = tables["headings"].to_pydict().values()
        [usage] = tables["usage"].to_pylist()
        return cls(
            frozenset(name for name, it_is in zip(names, is_appendix, strict=True) if it_is),
            {name: own for name, own in zip(names, counterparts, strict=True) if own},
            usage["outlined_views"] >= _LEAST_OUTLINED * usage["long_views"],
        )

    def meanings(self, name: str) -> set[str]:
        """Two headings correspond if these meet."""
        return {name, *self.counterparts.get(name, ())}

    def is_known_to(self, other: "Headings", name: str) -> bool:
        """Whether the corpus has taught a counterpart of a heading, by way of either language."""
        return name in self.counterparts or name in other._paired

    @cached_property
    def _paired(self) -> set[str]:
        return {name for own in self.counterparts.values() for name in own}


def learn_headings(lang: str, pairs: Sequence[Pair], knowledge: Knowledge) -> Tables:
    pairs = pairs[:_COUNTED]
    outlines = [sections_of(pair.view.blocks) for pair in pairs]
    uses = Counter(section.name for sections in outlines for section in sections)
    as_appendix = Counter(s.name for sections in outlines for s in sections if s.is_appendix)
    common = sorted(name for name, n in uses.items() if n >= _FEWEST)
    earlier = set(knowledge.langs[: knowledge.langs.index(lang)])
    lessons = (
        (pair, own, theirs)
        for pair, sections in zip(pairs, outlines, strict=True)
        if pair.reference.lang in earlier
        and (own := _telling([s for s in sections if uses[s.name] >= _FEWEST]))
        and (theirs := _telling(sections_of(pair.reference.blocks)))
    )
    votes = Counter(v for lesson in islice(lessons, _MATCHED) for v in _votes(*lesson, knowledge))
    counterparts = _counterparts(votes)
    rows = [(name, 2 * as_appendix[name] > uses[name], counterparts[name]) for name in common]
    # A corpus of opening paragraphs has no long texts, and is judged by its longest tenth.
    lengths = sorted(len(pair.view.text) for pair in pairs)
    long = min([_LONG, *lengths[len(lengths) * 9 // 10 :]])
    outlined = [
        len(_telling(sections)) > 1
        for pair, sections in zip(pairs, outlines, strict=True)
        if len(pair.view.text) >= long
    ]
    return {
        "headings": pa.Table.from_struct_array(pa.array(rows, pa.struct(_HEADINGS))),
        "usage": pa.table({"long_views": [len(outlined)], "outlined_views": [sum(outlined)]}),
    }


def _telling(sections: Sequence[Section]) -> list[Section]:
    return [s for s in sections if s.size >= SHORTEST and not s.is_appendix][:_MOST_SECTIONS]


def _votes(
    pair: Pair, own: Sequence[Section], theirs: Sequence[Section], knowledge: Knowledge
) -> Iterator[tuple[str, str]]:
    """The names of the sections of one document whose contents are most like each other's."""

    def passages(view: View) -> Passages:
        return Passages.of(view, knowledge.glossary(view.lang))

    overlap = Overlap.of(passages(pair.view), passages(pair.reference))
    mutual = overlap.mutual
    left = _holds(own, overlap.own.blocks[mutual.own]) * mutual.similarity
    right = _holds(theirs, overlap.other.blocks[mutual.other]) * mutual.similarity
    lengths = np.outer(np.linalg.norm(left, axis=1), np.linalg.norm(right, axis=1))
    cosines = np.einsum("ik,jk->ij", left, right) / np.maximum(lengths, 1e-9)
    for row, column in enumerate(cosines.argmax(axis=1)):
        if cosines[row, column] and cosines[:, column].argmax() == row:
            yield own[row].name, theirs[column].name


def _holds(sections: Sequence[Section], blocks: Ints) -> NDArray[np.bool_]:
    starts, stops = np.array([(s.blocks.start, s.blocks.stop) for s in sections]).T
    return np.asarray((starts[:, None] <= blocks) & (blocks < stops[:, None]))


def _counterparts(votes: Counter[tuple[str, str]]) -> defaultdict[str, list[str]]:
    """A pair must lead the votes of one of its headings, and come near for the other."""
    own_best: Counter[str] = Counter()
    their_best: Counter[str] = Counter()
    for (name, theirs), n in votes.items():
        own_best[name], their_best[theirs] = max(own_best[name], n), max(their_best[theirs], n)
    found = defaultdict(list)
    for (name, theirs), n in sorted(votes.items()):
        lesser, greater = sorted([own_best[name], their_best[theirs]])
        if n >= _FEWEST and n == lesser and n >= _RUNNER_UP * greater:
            found[name].append(theirs)
    return found
