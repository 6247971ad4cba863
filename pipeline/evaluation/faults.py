"""Plant known faults in a corpus, so that detection can be measured without labels.

Only the content may give a fault away. So a view moves with its title, cuts fall where the text
has a break, inserted text is joined on as the corpus joins its paragraphs, and the rows come back
in one order whatever was done to them.
"""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from polydrift.pipeline.evaluation.neighbours import Neighbours

# Near swaps are planted first, while each document's closest neighbour is still free.
FAULTS = ("near_swap", "near_swap_absent", "swap", "insertion", "removal", "shortening")
UNTOUCHED = "untouched"
LABELS = pa.schema(
    [
        ("doc_id", pa.string()),
        ("fault", pa.string()),
        ("lang", pa.string()),  # of the changed view
        ("partner_doc_id", pa.string()),  # where a swapped view belongs, if that is in the corpus
        ("start", pa.int64()),  # of inserted text, in characters
        ("end", pa.int64()),
    ]
)
_COLUMNS = ["doc_id", "lang", "title", "text"]
# Between paragraphs, lines, sentences and words: the order in which a cut prefers them.
_BREAKS = [re.compile(p) for p in (r"\n\n+", r"\n+", r"[.!?؟।]\s+|[。！？]", r"\s+")]
_SHORTEST_EDITED = 10


class Planted(NamedTuple):
    views: pa.Table  # doc_id, lang, title, text; sorted by the first two
    labels: pa.Table  # a row of LABELS for each document with two or more views


def plant(
    views: pa.Table,
    shares: Mapping[str, float],
    seed: int = 0,
    langs: Collection[str] | None = None,
) -> Planted:
    """Give each fault to its share of the aligned documents, in one view of one of `langs`.

    - swap: two documents exchange their views in one language, and both are labelled.
    - near_swap: the same, with the document whose view in that language is most similar.
    - near_swap_absent: a view is replaced by the most similar, whose document leaves the corpus.
    - insertion: another document's text, half the view's length, goes in the middle or at the end.
    - removal: a third of the view, after its opening, is taken out.
    - shortening: the view is cut to its first fifth.

    No document gets two faults. A corpus that runs out of suitable documents gets fewer.
    """
    if unknown := set(shares) - set(FAULTS):
        raise ValueError(f"Unknown faults: {sorted(unknown)}")
    corpus = _Corpus(views, langs, np.random.default_rng(seed))
    n_documents = len(corpus.free)
    for fault in FAULTS:
        corpus.plant(fault, round(shares.get(fault, 0) * n_documents))
    return corpus.tables()


class _Corpus:
    """Views by row number, as they were and as they are changed."""

    def __init__(
        self, views: pa.Table, langs: Collection[str] | None, rng: np.random.Generator
    ) -> None:
        views = views.select(_COLUMNS).sort_by([("doc_id", "ascending"), ("lang", "ascending")])
        self.doc_ids, self.langs, self.titles, self.texts = views.to_pydict().values()
        self.rng = rng
        documents = defaultdict(list)
        for row, doc_id in enumerate(self.doc_ids):
            documents[doc_id].append(row)
        # The aligned documents that have no fault yet, and their views that may be changed.
        self.free = {
            doc_id: [row for row in rows if langs is None or self.langs[row] in langs]
            for doc_id, rows in documents.items()
            if len(rows) > 1
        }
        self.by_length: defaultdict[str, list[int]] = defaultdict(list)
        for row in sorted(range(len(views)), key=lambda row: len(self.texts[row])):
            self.by_length[self.langs[row]].append(row)
        self.rank = {row: i for rows in self.by_length.values() for i, row in enumerate(rows)}
        self.neighbours: dict[str, Neighbours] = {}
        self.separators = {
            lang: _separator("".join(self.texts[row][:5000] + " " for row in rows[-20:]), " ")
            for lang, rows in self.by_length.items()
        }
        self.changed: dict[int, tuple[str, str]] = {}
        self.removed: set[str] = set()
        self.labels: list[dict[str, object]] = []

    def plant(self, fault: str, n_documents: int) -> None:
        goal = len(self.labels) + n_documents
        waiting: dict[str, int] = {}
        for row in self._free_views():
            if len(self.labels) >= goal:
                return
            if fault == "swap":
                if (other := waiting.pop(self.langs[row], None)) is None:
                    waiting[self.langs[row]] = row
                elif self.texts[other] != self.texts[row]:
                    self._exchange(fault, row, other)
            elif fault.startswith("near_swap"):
                self._near_swap(fault, row)
            elif len(self.texts[row]) >= _SHORTEST_EDITED:
                self._edit(fault, row)

    def _free_views(self) -> Iterator[int]:
        """One view of each free document, in random order."""
        doc_ids = list(self.free)
        for index in self.rng.permutation(len(doc_ids)):
            if rows := self.free.get(doc_ids[index]):
                yield rows[self.rng.integers(len(rows))]

    def _change(self, fault: str, row: int, title: str, text: str, **label: object) -> None:
        self.changed[row] = title, text
        del self.free[self.doc_ids[row]]
        self.labels.append(
            {"doc_id": self.doc_ids[row], "fault": fault, "lang": self.langs[row], **label}
        )

    def _exchange(self, fault: str, row: int, other: int) -> None:
        for here, there in (row, other), (other, row):
            title, text = self.titles[there], self.texts[there]
            self._change(fault, here, title, text, partner_doc_id=self.doc_ids[there])

    def _near_swap(self, fault: str, row: int) -> None:
        lang = self.langs[row]
        rows = self.by_length[lang]
        if lang not in self.neighbours:
            self.neighbours[lang] = Neighbours([self.texts[other] for other in rows])
        for index in self.neighbours[lang].of(self.rank[row]):
            other = rows[index]
            if self.doc_ids[other] not in self.free or self.texts[other] == self.texts[row]:
                continue
            if fault == "near_swap":
                self._exchange(fault, row, other)
            else:
                self._change(fault, row, self.titles[other], self.texts[other])
                self.removed.add(self.doc_ids[other])
                del self.free[self.doc_ids[other]]
            return

    def _edit(self, fault: str, row: int) -> None:
        title, text = self.titles[row], self.texts[row]
        separator = _separator(text, self.separators[self.langs[row]])
        length = len(text)
        if fault == "shortening":
            self._change(fault, row, title, text[: _cut(text, length // 5, length // 25)].rstrip())
        elif fault == "removal":
            start = _cut(text, int(length * self.rng.uniform(0.15, 0.6)), length // 15)
            end = _cut(text, start + length // 3, length // 20)
            self._change(fault, row, title, _join(separator, text[:start], text[end:]))
        elif foreign := self._foreign_text(row, length // 2):
            middle = _cut(text, length // 2, length // 4)
            at = middle if self.rng.random() < 0.5 else length
            head = _join(separator, text[:at], foreign)
            whole = _join(separator, head, text[at:])
            self._change(fault, row, title, whole, start=len(head) - len(foreign), end=len(head))

    def _foreign_text(self, row: int, length: int) -> str:
        """A stretch of one other view in this language: of any long enough, else the longest."""
        rows = self.by_length[self.langs[row]]
        if len(rows) < 2:
            return ""
        first = min(bisect_left(rows, length, key=lambda r: len(self.texts[r])), len(rows) - 2)
        index = int(self.rng.integers(first, len(rows) - 1))
        text: str = self.texts[rows[index + (index >= self.rank[row])]]
        spare = max(0, len(text) - length)
        start = _cut(text, int(self.rng.integers(spare + 1)), length // 10)
        return text[start : _cut(text, start + length, length // 10)].strip()

    def tables(self) -> Planted:
        rows = [
            (doc_id, self.langs[row], *self.changed.get(row, (self.titles[row], self.texts[row])))
            for row, doc_id in enumerate(self.doc_ids)
            if doc_id not in self.removed
        ]
        columns = {
            name: pa.array([r[i] for r in rows], pa.string()) for i, name in enumerate(_COLUMNS)
        }
        labels = self.labels + [{"doc_id": doc_id, "fault": UNTOUCHED} for doc_id in self.free]
        return Planted(pa.table(columns), pa.Table.from_pylist(labels, LABELS).sort_by("doc_id"))


def _cut(text: str, target: int, slack: int) -> int:
    """The position nearest `target` that follows the strongest break within `slack` of it."""
    if target <= slack or target >= len(text) - slack:
        return 0 if target <= slack else len(text)
    for pattern in _BREAKS:
        # A short text may have no break within the slack, and still no word is to be split.
        reach = max(slack, min(12, target // 2)) if pattern is _BREAKS[-1] else slack
        if ends := [m.end() for m in pattern.finditer(text, target - reach, target + reach)]:
            return min(ends, key=lambda end: abs(end - target))
    return target


def _separator(text: str, default: str) -> str:
    return next((separator for separator in ("\n\n", "\n") if separator in text), default)


def _join(separator: str, *parts: str) -> str:
    return separator.join(part.strip() for part in parts if part.strip())
