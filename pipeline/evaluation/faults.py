"""Plant known faults in a corpus, so that detection can be measured without labels.

Only the content may give a fault away. So a view moves with its title, blocks and other columns,
cuts fall where the text has a break, inserted text is joined on as the corpus joins its paragraphs,
and the rows come back in one order whatever was done to them.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from polydrift.ingest.structure import blocks_in, blocks_of
from polydrift.pipeline.evaluation.figures import change_of, changed, shared_figures
from polydrift.pipeline.evaluation.neighbours import Neighbours
from polydrift.pipeline.evaluation.splicing import Content, cut, joined, relocated, renamed, stretch
from polydrift.text.block_column import BLOCKS, block_column
from polydrift.text.blocks import PARAGRAPH, section_ranges
from polydrift.text.wikilinks import WIKILINKS, Wikilink

# Near swaps are planted first, while each document's closest neighbour is still free.
PASSAGE_FAULTS = ("near_swap", "near_swap_absent", "swap", "insertion", "removal", "shortening")
FAULTS = (*PASSAGE_FAULTS, "changed_figure", "namesake")
# `evaluate` does not plant these.
BENCHMARK_FAULTS = ("section_removal",)
UNTOUCHED = "untouched"
LABELS = pa.schema(
    [
        ("doc_id", pa.string()),
        ("fault", pa.string()),
        ("lang", pa.string()),  # of the changed view
        ("partner_doc_id", pa.string()),  # where a swapped view belongs, if that is in the corpus
        # Characters of what was inserted or changed, or of a removed section in the text as it was.
        ("start", pa.int64()),
        ("end", pa.int64()),
    ]
)
# They say where a view is filed, and so stay behind when its content moves.
_ADDRESS = ("doc_id", "lang", "file")
_SHORTEST_EDITED = 10
# A word in more titles than this is a kind of thing, such as "river", and no name.
_TITLES_OF_A_NAME, _DONORS_TRIED = 4, 20
# Characters of paragraphs: two or three sentences.
_SHORTEST_SECTION = 200


class Planted(NamedTuple):
    views: pa.Table  # with all their columns, sorted by doc_id and lang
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
    - changed_figure: a figure that another view also gives becomes another.
    - namesake: a view gives way to one on something else, which takes its title and is called by it
      throughout. If it can, that is one whose title shared a word with it. Its document leaves.
    - section_removal: a section of prose, less than half of the view, goes with its heading.

    No document gets two faults. A corpus that runs out of suitable documents gets fewer.
    """
    if unknown := set(shares) - {*FAULTS, *BENCHMARK_FAULTS}:
        raise ValueError(f"Unknown faults: {sorted(unknown)}")
    corpus = _Corpus(views, langs, np.random.default_rng(seed))
    n_documents = len(corpus.free)
    # Each draws random numbers even with no share, so another order would plant other documents.
    for fault in (*PASSAGE_FAULTS, *BENCHMARK_FAULTS, "changed_figure", "namesake"):
        corpus.plant(fault, round(shares.get(fault, 0) * n_documents))
    return corpus.tables()


class _Corpus:
    """Views by row number, as they were and as they are changed."""

    def __init__(
        self, views: pa.Table, langs: Collection[str] | None, rng: np.random.Generator
    ) -> None:
        self.views = views.sort_by([("doc_id", "ascending"), ("lang", "ascending")])
        columns = self.views.select(["doc_id", "lang", "text"])
        self.doc_ids, self.langs, self.texts = columns.to_pydict().values()
        self.rng = rng
        self.documents = documents = defaultdict[str, list[int]](list)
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
        titles = self.views["title"].to_pylist() if "title" in views.column_names else []
        self.names = [(title or "").partition(" (")[0] for title in titles] or [""] * len(views)
        self.by_title_word: defaultdict[tuple[str, str], list[int]] = defaultdict(list)
        for row, name in enumerate(self.names):
            for word in set(name.casefold().split()):
                self.by_title_word[self.langs[row], word].append(row)
        self.neighbours: dict[str, Neighbours] = {}
        self.separators = {
            lang: _separator("".join(self.texts[row][:5000] + " " for row in rows[-20:]), " ")
            for lang, rows in self.by_length.items()
        }
        # The row whose content each row now holds, and the contents that were edited.
        self.sources = np.arange(len(views))
        self.edited: dict[int, Content] = {}
        # The row from which text was inserted into a row.
        self.donors: dict[int, int] = {}
        self.retitled: list[int] = []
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
            elif fault == "namesake":
                self._namesake(fault, row)
            elif fault == "changed_figure":
                self._change_figure(fault, row)
            elif fault == "section_removal":
                self._remove_section(fault, row)
            elif len(self.texts[row]) >= _SHORTEST_EDITED:
                self._edit(fault, row)

    def _free_views(self) -> Iterator[int]:
        """One view of each free document, in random order."""
        doc_ids = list(self.free)
        for index in self.rng.permutation(len(doc_ids)):
            if rows := self.free.get(doc_ids[index]):
                yield rows[self.rng.integers(len(rows))]

    def _content(self, row: int) -> Content:
        return Content(self.texts[row], blocks_of(self.views, row))

    def _label(self, fault: str, row: int, **label: object) -> None:
        del self.free[self.doc_ids[row]]
        self.labels.append(
            {"doc_id": self.doc_ids[row], "fault": fault, "lang": self.langs[row], **label}
        )

    def _exchange(self, fault: str, row: int, other: int) -> None:
        for here, there in (row, other), (other, row):
            self.sources[here] = there
            self._label(fault, here, partner_doc_id=self.doc_ids[there])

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
                self._replace(fault, row, other)
            return

    def _replace(self, fault: str, row: int, other: int) -> None:
        self.sources[row] = other
        self._label(fault, row)
        self.removed.add(self.doc_ids[other])
        del self.free[self.doc_ids[other]]

    def _namesake(self, fault: str, row: int) -> None:
        lang, name = self.langs[row], self.names[row]
        sharing = (self.by_title_word[lang, word] for word in name.casefold().split())
        alike = [other for rows in sharing if len(rows) <= _TITLES_OF_A_NAME for other in rows]
        for other in [*alike, *self.rng.choice(self.by_length[lang], _DONORS_TRIED).tolist()]:
            is_free = other != row and self.doc_ids[other] in self.free
            if is_free and name and self.names[other] and self.names[other] in self.texts[other]:
                self.edited[row] = renamed(self._content(other), self.names[other], name)
                self.retitled.append(row)
                self._replace(fault, row, other)
                return

    def _edit(self, fault: str, row: int) -> None:
        view, length = self._content(row), len(self.texts[row])
        if fault == "shortening":
            self._splice(row, stretch(view, 0, cut(view, length // 5, length // 25)))
            self._label(fault, row)
        elif fault == "removal":
            start = cut(view, int(length * self.rng.uniform(0.15, 0.6)), length // 15)
            end = cut(view, start + length // 3, length // 20)
            self._splice(row, stretch(view, 0, start), stretch(view, end))
            self._label(fault, row)
        elif (foreign := self._foreign(row, length // 2)).text:
            middle = cut(view, length // 2, length // 4)
            at = middle if self.rng.random() < 0.5 else length
            head = stretch(view, 0, at)
            self._splice(row, head, foreign, stretch(view, at))
            start = self.edited[row].text.index(foreign.text, len(head.text))
            self._label(fault, row, start=start, end=start + len(foreign.text))

    def _change_figure(self, fault: str, row: int) -> None:
        others = (self.texts[other] for other in self.documents[self.doc_ids[row]] if other != row)
        if figures := shared_figures(self.texts[row], others):
            change = change_of(figures[self.rng.integers(len(figures))], self.rng)
            self.edited[row] = changed(self._content(row), change)
            self._label(fault, row, start=change.start, end=change.end)

    def _remove_section(self, fault: str, row: int) -> None:
        view = text, blocks = self._content(row)
        spans = []
        for section in section_ranges(blocks):
            own, after = blocks[section.start : section.stop], blocks[section.stop :]
            start, end = own[0].start, after[0].start if after else len(text)
            prose = sum(len(block.text) for block in own if block.kind == PARAGRAPH)
            if prose >= _SHORTEST_SECTION and end - start < len(text) / 2:
                spans.append((start, end))
        if spans:
            start, end = spans[self.rng.integers(len(spans))]
            self._splice(row, stretch(view, 0, start), stretch(view, end))
            self._label(fault, row, start=start, end=end)

    def _splice(self, row: int, *parts: Content) -> None:
        before = self._content(row)
        after = joined(_separator(before.text, self.separators[self.langs[row]]), *parts)
        # Blocks that were read from the text alone are read from the new text.
        is_derived = before.blocks == blocks_in(before.text)
        self.edited[row] = Content(after.text, blocks_in(after.text)) if is_derived else after

    def _foreign(self, row: int, length: int) -> Content:
        """A stretch of one other view in this language: of any long enough, else the longest."""
        rows = self.by_length[self.langs[row]]
        if len(rows) < 2:
            return Content("", [])
        first = min(bisect_left(rows, length, key=lambda r: len(self.texts[r])), len(rows) - 2)
        index = int(self.rng.integers(first, len(rows) - 1))
        self.donors[row] = rows[index + (index >= self.rank[row])]
        other = self._content(self.donors[row])
        spare = max(0, len(other.text) - length)
        start = cut(other, int(self.rng.integers(spare + 1)), length // 10)
        return stretch(other, start, cut(other, start + length, length // 10))

    def _links(self, row: int) -> list[Wikilink]:
        """Those of an edited view: of what is left of its text, and of what was inserted."""
        links = []
        for source in self.sources[row], *([self.donors[row]] if row in self.donors else []):
            own = [Wikilink(**link) for link in self.views["links"][source].as_py() or ()]
            links += relocated(own, self.texts[source], self.edited[row].text)
        return sorted(links, key=lambda link: link.start)

    def tables(self) -> Planted:
        kept = np.flatnonzero([doc_id not in self.removed for doc_id in self.doc_ids])
        columns = {
            name: self.views[name].take(kept if name in _ADDRESS else self.sources[kept])
            for name in self.views.column_names
        }
        if self.retitled:
            titles = np.where(np.isin(kept, self.retitled), kept, self.sources[kept])
            columns["title"] = self.views["title"].take(titles)
        # Each edited view's cells are put after the column's own, and taken from there.
        order = np.arange(len(kept))
        order[np.searchsorted(kept, list(self.edited))] = len(kept) + np.arange(len(self.edited))
        edited = _cells(list(self.edited.values()), self.views.schema)
        if "links" in columns and columns["links"].type == WIKILINKS:
            edited["links"] = pa.array(map(self._links, self.edited), WIKILINKS)
        for name, cells in edited.items():
            columns[name] = pa.chunked_array([*columns[name].chunks, cells]).take(order)
        labels = self.labels + [{"doc_id": doc_id, "fault": UNTOUCHED} for doc_id in self.free]
        return Planted(pa.table(columns), pa.Table.from_pylist(labels, LABELS).sort_by("doc_id"))


def _cells(contents: list[Content], schema: pa.Schema) -> dict[str, pa.Array]:
    texts = [content.text for content in contents]
    cells = {"text": pa.array(texts, schema.field("text").type)}
    if "blocks" in schema.names and schema.field("blocks").type == BLOCKS:
        cells["blocks"] = block_column(texts, (content.blocks for content in contents))
    return cells


def _separator(text: str, default: str) -> str:
    return next((separator for separator in ("\n\n", "\n") if separator in text), default)
