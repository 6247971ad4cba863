"""Edits of a source are known exactly. Edits of a translation are judged as `compare` would."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from polydrift.align.knowledge import Options
from polydrift.checks.interface import Checker
from polydrift.checks.registry import checkers_for
from polydrift.checks.translation.history import History
from polydrift.checks.translation.lapses import Lapses
from polydrift.checks.translation.presence import Presence
from polydrift.ingest.structure import blocks_of
from polydrift.ingest.trees import tree_views, with_revision
from polydrift.ingest.trees.reading import CATALOGUES, TreeFile
from polydrift.pipeline.encoder import with_encoder
from polydrift.pipeline.gate.revisions import Revisions
from polydrift.scoring.differences import Difference
from polydrift.scoring.examination import examine, nothing_learned
from polydrift.text.documents import Documents


class EditedPair(NamedTuple):
    source: TreeFile
    translation: TreeFile
    # Of catalogues, the entries that were edited in either file. Only these are read.
    keys: frozenset[str] | None


class Gate:
    """It finds the differences that are there today and were not before."""

    def __init__(self, revisions: Revisions, options: Options) -> None:
        self._revisions, self._source_lang = revisions, revisions.langs[0]
        self._options = options
        # Git shows the source's edits more exactly than the lock does.
        self._checkers = [c for c in checkers_for(options, False) if not isinstance(c, Lapses)]
        self._edited = set(revisions.edited)
        self._doc_ids = sorted({file.doc_id for file in self._edited})
        # For each source that was renamed, its new file by its old document.
        renamed = revisions.renamed.items()
        self._moved = {old.doc_id: new for new, old in renamed if new.lang == self._source_lang}
        self.pairs = list(self._pairs())

    def differences(self) -> list[Difference]:
        """Return them by language, document and line."""
        found = list(self._unpaired())
        for pair in self.pairs:
            found += self._of_pages(pair) if pair.keys is None else self._of_catalogues(pair)
        return sorted(found, key=lambda d: (d.lang, d.doc_id, d.line or 0))

    def is_owed_to_source(self, d: Difference) -> bool:
        """Return whether a source's edit brought a difference about, and not a translator's."""
        if d.kind in ("absent", "orphan"):
            return False
        edited = self._revisions.edited_lines
        if not edited(d.file or ""):
            return True
        # Merging a template into a bilingual file marks entries as fuzzy, and adds empty ones.
        is_own = d.text and _meets(edited(d.file or ""), d.line, d.last_line)
        if is_own and d.check != "fuzzy_entry":
            return False
        if d.reference_file == d.file and not d.text:
            return _meets(edited(d.file or ""), d.reference_line, d.reference_last_line)
        lines = edited(d.reference_file or "")
        return _meets(lines, d.reference_line, d.reference_last_line) or bool(
            lines and d.kind == "extra"
        )

    def _pairs(self) -> Iterator[EditedPair]:
        """Those of which a file was edited, also where only the source was renamed."""
        edited_keys = cache(self._revisions.edited_keys)
        for doc_id in self._doc_ids:
            own = self._revisions.now.get(doc_id, {})
            if not (source := own.get(self._source_lang) or self._moved.get(doc_id)):
                continue
            for lang, file in own.items():
                if lang != self._source_lang and not self._edited.isdisjoint((source, file)):
                    keys = None
                    if file.ending in CATALOGUES:
                        keys = edited_keys(source) | edited_keys(file)
                        if not self._revisions.earlier(file):
                            keys |= self._revisions.all_keys(source)
                    yield EditedPair(source, file, keys)

    def _of_pages(self, pair: EditedPair) -> list[Difference]:
        known: list[Difference] = []
        if pair.source in self._edited and self._earlier(pair):
            known = self._examined(self._revised(pair), [History()])
        if pair.translation not in self._edited and self._earlier(pair):
            return known
        now = self._examined(self._views(pair[:2], pair.translation.doc_id))
        told = {line for d in known if d.flagged for line in _lines(d)}
        return known + self._new([d for d in now if d.flagged and told.isdisjoint(_lines(d))], pair)

    def _of_catalogues(self, pair: EditedPair) -> list[Difference]:
        """Only some entries are read, so offsets into the text would mean nothing."""
        now = self._examined(self._revised(pair)) if pair.keys else []
        offsets = dict.fromkeys(("start", "end", "reference_start", "reference_end"))
        return [replace(difference, **offsets) for difference in self._new(now, pair)]  # type: ignore[arg-type]

    def _earlier(self, pair: EditedPair) -> list[TreeFile]:
        """What both files were called, or nothing if one is new."""
        earlier = [own for file in pair[:2] if (own := self._revisions.earlier(file))]
        return earlier if earlier[1:] else []

    def _revised(self, pair: EditedPair) -> pa.Table:
        """The views of a pair, with the earlier revisions of both."""
        views = self._views(pair[:2], pair.translation.doc_id, keys=pair.keys)
        for name, file in ("base", pair.source), ("earlier", pair.translation):
            then = self._revisions.earlier(file)
            content = then and self._revisions.content(then, True, pair.keys)
            views = with_revision(views, name, [None, content])
        return views

    def _new(self, now: Sequence[Difference], pair: EditedPair) -> list[Difference]:
        """Those that were not there before. One that was only a hint then counts as new."""
        before, found = Counter[tuple[str, bool]](), []
        if now and (earlier := self._earlier(pair)):
            views = self._views(earlier, pair.translation.doc_id, True, pair.keys)
            before.update((d.recurrence_id, d.flagged) for d in self._examined(views))
        for difference in now:
            before[key := (difference.recurrence_id, difference.flagged)] -= 1
            found += [difference] * (before[key] < 0)
        return found

    def _unpaired(self) -> Iterator[Difference]:
        """Pages that are absent or orphans, and were not before."""
        revisions = self._revisions
        for doc_id in self._doc_ids:
            now = revisions.now.get(doc_id, {})
            earlier = (revisions.earlier(now[lang]) for lang in revisions.langs if lang in now)
            then = revisions.then.get(getattr(next(earlier, None), "doc_id", doc_id), {})
            before = self._lone_langs(then)
            if not self._lone_langs(now) - before:
                continue
            partner = self._moved[doc_id].doc_id if doc_id in self._moved else None
            suggested = {"suggested_doc_id": np.array([partner] * len(now), object)}
            found = self._examined(self._views(now.values(), doc_id), [Presence()], suggested)
            yield from (d for d in found if (d.kind, d.lang) not in before)

    def _lone_langs(self, files: Mapping[str, TreeFile]) -> set[tuple[str, str]]:
        if self._source_lang in files:
            return {("absent", lang) for lang in self._revisions.langs if lang not in files}
        return {("orphan", lang) for lang in files}

    def _views(
        self,
        files: Iterable[TreeFile],
        doc_id: str,
        earlier: bool = False,
        keys: frozenset[str] | None = None,
    ) -> pa.Table:
        content, locks = self._revisions.content, self._revisions.locks
        rows = [(f._replace(doc_id=doc_id), f.path, content(f, earlier, keys)) for f in files]
        return tree_views(rows, {f: locks.accepted(f.path, f.lang) for f, *_ in rows})

    def _examined(
        self,
        views: pa.Table,
        checkers: Sequence[Checker] | None = None,
        measured: Mapping[str, np.ndarray] | None = None,
    ) -> list[Difference]:
        langs = self._revisions.langs
        documents = Documents.of(views, blocks_of, langs, self._source_lang, measured)
        knowledge = with_encoder(nothing_learned(langs, self._options))
        return examine(documents, knowledge, checkers or self._checkers).differences


def _meets(edited: Sequence[range], first: int | None, last: int | None) -> bool:
    return first is not None and any(first < r.stop and r.start <= (last or first) for r in edited)


def _lines(d: Difference) -> Iterator[tuple[int, int]]:
    """The lines that it quotes, each with its side."""
    sides = (
        (d.text, d.line, d.last_line),
        (d.reference_text, d.reference_line, d.reference_last_line),
    )
    for side, (text, first, last) in enumerate(sides):
        if text and first:
            yield from ((side, line) for line in range(first, (last or first) + 1))
