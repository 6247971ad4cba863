"""What one language's translators usually do, as their own pages show it."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple
from zlib import crc32

import numpy as np
import pyarrow as pa

from polydrift.align.blocks.pair_scores import Proportion, proportion_of
from polydrift.align.blocks.pairing import USUAL_PROPORTION, WEIGHT_OF_LEARNED, WEIGHT_OF_USUAL
from polydrift.align.knowledge import Tables
from polydrift.checks.translation.pages.hints import Aligned, Hint
from polydrift.checks.translation.pages.wording import Record, renderings
from polydrift.kernels.arrays import Floats, Ints
from polydrift.text.documents import FOLDS

# Hints for each block of the source, where nothing is known: about the drift sites' average.
_USUAL_RATE = 0.01
# What is usual counts for so many of the team's own blocks.
_BLOCKS = 300
# A page may have been rewritten since, so it adds no more hints of a kind than this share of its
# blocks, or one.
_MOST_OF_A_PAGE = 0.2
# On this many other pages, a difference is as much a habit as it can be.
_RECURRING = 3


class Precedent(NamedTuple):
    """One page to learn from."""

    doc_id: str
    fold: int
    aligned: Aligned
    hints: Sequence[Hint]


@dataclass
class Habits:
    """With no tables, those of a team of which nothing is known."""

    tables: Tables
    _records: dict[int, tuple[Record, Record]] = field(default_factory=dict)

    @cached_property
    def proportion(self) -> tuple[Proportion, int]:
        """With the number of a page's own pairs that it counts for."""
        if "proportion" not in self.tables:
            return USUAL_PROPORTION, WEIGHT_OF_USUAL
        return Proportion(**self.tables["proportion"].to_pylist()[0]), WEIGHT_OF_LEARNED

    def features(self, hint: Hint, doc_id: str, n_blocks: int) -> dict[str, float]:
        rate = self._rates.get(hint.check, _USUAL_RATE)
        pages = self._pages.get(_mark(hint), ()) if hint.identity else ()
        return {
            # How many such hints the team gets on a page of this size, and beside other teams.
            "expected": math.log1p(2 * rate * n_blocks),
            "habit": math.log(max(rate / _USUAL_RATE, 1)),
            "recurrences": min(sum(page != doc_id for page in pages), _RECURRING) / _RECURRING,
        }

    def records(self, fold: int) -> tuple[Record, Record]:
        """Of the source's words and the translation's, from the pages of the other folds."""
        if fold not in self._records:
            self._records[fold] = self._record("source_words", fold), self._record("words", fold)
        return self._records[fold]

    def _record(self, name: str, fold: int) -> Record:
        if name not in self.tables:
            return Record(*np.empty((3, 0), np.int64))
        table = self.tables[name]
        seen, rendered = (table[f"{column}_{fold}"].to_numpy() for column in Record._fields[1:])
        return Record(table["stem"].to_numpy(), seen, rendered)

    @cached_property
    def _rates(self) -> Mapping[str, float]:
        return self._mapping("rates")

    @cached_property
    def _pages(self) -> Mapping[int, Sequence[str]]:
        return self._mapping("recurring")

    def _mapping(self, name: str) -> dict[Any, Any]:
        if name not in self.tables:
            return {}
        return dict(zip(*self.tables[name].to_pydict().values(), strict=True))


def learn_habits(precedents: Iterable[Precedent], checks: Sequence[str]) -> Tables:
    lengths: list[Floats] = []
    words: tuple[list[Ints], list[Ints]] = [], []
    counts: Counter[str] = Counter()
    pages: defaultdict[int, set[str]] = defaultdict(set)
    n_blocks = 0
    for doc_id, fold, aligned, hints in precedents:
        lengths.append(np.array(aligned.pairing.sure_lengths()))
        n_blocks += len(aligned.source)
        for check, n in Counter(hint.check for hint in hints).items():
            counts[check] += min(n, max(1, int(_MOST_OF_A_PAGE * len(aligned.source))))
        for hint in hints:
            if hint.identity:
                pages[_mark(hint)].add(doc_id)
        skeletons = aligned.source, aligned.translation
        for found, skeleton, own in zip(words, skeletons, renderings(aligned), strict=True):
            stems = skeleton.words.stems[skeleton.words.terms].astype(np.int64)
            found.append((stems * FOLDS + fold << 1 | own.is_rendered)[own.pairs >= 0])
    if not lengths:
        return {}
    rates = [(counts[name] + _BLOCKS * _USUAL_RATE) / (n_blocks + _BLOCKS) for name in checks]
    source, translation = np.hstack(lengths)
    proportion = proportion_of(source, translation, USUAL_PROPORTION, WEIGHT_OF_USUAL)
    marks = sorted(mark for mark, own in pages.items() if len(own) > 1)
    recurring = [sorted(pages[mark])[: _RECURRING + 1] for mark in marks]
    return {
        "proportion": pa.Table.from_pylist([proportion._asdict()]),
        "rates": pa.table({"check": checks, "rate": rates}),
        "recurring": pa.table(
            {"mark": marks, "doc_ids": recurring},
            pa.schema({"mark": pa.int64(), "doc_ids": pa.list_(pa.string())}),
        ),
        "source_words": _records(np.concatenate(words[0])),
        "words": _records(np.concatenate(words[1])),
    }


def _mark(hint: Hint) -> int:
    return crc32(f"{hint.check} {hint.identity}".encode(errors="replace"))


def _records(words: Ints) -> pa.Table:
    """Each word comes as one number: its stem, its fold, and whether it was rendered."""
    words, times = np.unique(words, return_counts=True)
    stems, rows = np.unique(words // (2 * FOLDS), return_inverse=True)
    counts = np.zeros((len(stems), FOLDS, 2), np.int32)
    counts[rows, words // 2 % FOLDS, words % 2] = times
    others = counts.sum(1, np.int32, keepdims=True) - counts
    columns = {"stem": stems}
    for fold in range(FOLDS):
        columns[f"seen_{fold}"] = others[:, fold].sum(1, np.int32)
        columns[f"rendered_{fold}"] = others[:, fold, 1]
    return pa.table(columns)
