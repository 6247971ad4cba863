"""Edits of a source are known exactly. Edits of a translation are judged as `compare` would."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import pyarrow as pa

from polydrift.align.knowledge import Options
from polydrift.checks.catalogue import Entries
from polydrift.checks.interface import Checker
from polydrift.checks.translation.history import History
from polydrift.checks.translation.presence import Presence
from polydrift.ingest.structure import blocks_of
from polydrift.ingest.trees import tree_views, with_revision
from polydrift.ingest.trees.reading import CATALOGUES, TreeFile
from polydrift.pipeline.gate.revisions import Revisions
from polydrift.scoring.differences import Difference
from polydrift.scoring.examination import examine, nothing_learned
from polydrift.text.documents import Documents


class Gate:
    def __init__(self, revisions: Revisions, options: Options) -> None:
        self._revisions, self._source_lang = revisions, revisions.langs[0]
        self._options = options
        self._edited = set(revisions.edited)
        self._doc_ids = sorted({file.doc_id for file in self._edited})
        # For each source that was renamed, its new file by its old document.
        renamed = revisions.renamed.items()
        self._moved = {old.doc_id: new for new, old in renamed if new.lang == self._source_lang}

    def differences(self) -> list[Difference]:
        unfollowed = self._unfollowed()
        known: dict[str | None, list[Difference]] = {}
        for difference in unfollowed:
            known.setdefault(difference.file, []).append(difference)
        guessed = [d for d in self._mistranslated() if not _is_among(d, known.get(d.file, []))]
        found = [*unfollowed, *guessed, *self._of_catalogues(), *self._unpaired()]
        return sorted(found, key=lambda d: (d.lang, d.doc_id, d.line or 0))

    def _pairs(self, of_catalogues: bool = False) -> Iterator[tuple[TreeFile, TreeFile]]:
        """Sources and translations in edited documents, also where only the source was renamed."""
        for doc_id in self._doc_ids:
            own = self._revisions.now.get(doc_id, {})
            source = own.get(self._source_lang) or self._moved.get(doc_id)
            for lang, translation in own.items():
                is_wanted = (translation.ending in CATALOGUES) == of_catalogues
                if source and is_wanted and lang != self._source_lang:
                    yield source, translation

    def _unfollowed(self) -> list[Difference]:
        """The edits of sources that translations have not followed."""
        revisions, found = self._revisions, []
        for source, translation in self._pairs():
            base, earlier = revisions.earlier(source), revisions.earlier(translation)
            if source in self._edited and base and earlier:
                found += self._examined(self._revised(source, translation), [History()])
        return found

    def _revised(self, source: TreeFile, translation: TreeFile) -> pa.Table:
        """The views of a pair, with the earlier revisions of both."""
        views = self._views([source, translation], translation.doc_id)
        for name, file in ("base", source), ("earlier", translation):
            then = self._revisions.earlier(file)
            views = with_revision(views, name, [None, then and self._revisions.content(then, True)])
        return views

    def _of_catalogues(self) -> Iterator[Difference]:
        """What is found in the entries, and was not before."""
        for pair in self._pairs(of_catalogues=True):
            if not self._edited.isdisjoint(pair):
                now = self._examined(self._revised(*pair), [Entries()])
                yield from self._new(now, pair, [Entries()])

    def _mistranslated(self) -> Iterator[Difference]:
        """What is flagged in an edited or new translation, and was not before."""
        for pair in self._pairs():
            if pair[1] in self._edited:
                now = self._examined(self._views(pair, pair[1].doc_id))
                yield from self._new([d for d in now if d.flagged], pair)

    def _new(
        self,
        now: Sequence[Difference],
        pair: tuple[TreeFile, TreeFile],
        checkers: Sequence[Checker] | None = None,
    ) -> Iterator[Difference]:
        earlier, before = list(filter(None, map(self._revisions.earlier, pair))), Counter[str]()
        if now and len(earlier) == len(pair):
            views = self._views(earlier, pair[1].doc_id, earlier=True)
            before.update(
                difference.recurrence_id for difference in self._examined(views, checkers)
            )
        for difference in now:
            before[difference.recurrence_id] -= 1
            if before[difference.recurrence_id] < 0:
                yield difference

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
            found = self._examined(self._views(list(now.values()), doc_id), [Presence()], suggested)
            yield from (d for d in found if (d.kind, d.lang) not in before)

    def _lone_langs(self, files: Mapping[str, TreeFile]) -> set[tuple[str, str]]:
        if self._source_lang in files:
            return {("absent", lang) for lang in self._revisions.langs if lang not in files}
        return {("orphan", lang) for lang in files}

    def _views(self, files: Sequence[TreeFile], doc_id: str, earlier: bool = False) -> pa.Table:
        content = self._revisions.content
        return tree_views([(f._replace(doc_id=doc_id), f.path, content(f, earlier)) for f in files])

    def _examined(
        self,
        views: pa.Table,
        checkers: Sequence[Checker] | None = None,
        measured: Mapping[str, np.ndarray] | None = None,
    ) -> list[Difference]:
        langs = self._revisions.langs
        documents = Documents.of(views, blocks_of, langs, self._source_lang, measured)
        return examine(documents, nothing_learned(langs, self._options), checkers).differences


def _is_among(guess: Difference, known: Sequence[Difference]) -> bool:
    """Whether it touches the lines of a flagged one, in the translation or in the source."""

    def lines(d: Difference) -> Iterator[tuple[bool, int]]:
        sides = (
            (d.text, d.line, d.last_line),
            (d.reference_text, d.reference_line, d.reference_last_line),
        )
        for side, (text, first, last) in enumerate(sides):
            if text and first:
                yield from ((bool(side), line) for line in range(first, (last or first) + 1))

    return not set(lines(guess)).isdisjoint(line for d in known if d.flagged for line in lines(d))
