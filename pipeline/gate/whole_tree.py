"""Every document of a tree, a few at a time, with its differences."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

import pyarrow as pa

from polydrift.align.knowledge import Options
from polydrift.checks.registry import checkers_for
from polydrift.checks.translation.presence import Presence
from polydrift.ingest.structure import blocks_of
from polydrift.ingest.trees import TreePiece, tree_pieces
from polydrift.ingest.trees.files import checked_langs, paired
from polydrift.ingest.trees.git import repository_of
from polydrift.ingest.trees.reading import TreeFile
from polydrift.pipeline.corpus.history import with_history
from polydrift.pipeline.encoder import with_encoder
from polydrift.pipeline.execution.progress import log
from polydrift.pipeline.settings.pages import TranslationSettings
from polydrift.scoring.differences import Difference
from polydrift.scoring.examination import examine, nothing_learned
from polydrift.storage.errors import InputError
from polydrift.storage.location import Location
from polydrift.text.documents import Documents, Pair

_FILES_AT_ONCE = 200


@dataclass
class Batch:
    """Some whole documents. Their differences are sought when they are first asked for."""

    views: pa.Table
    # The source's first.
    langs: Sequence[str]
    find: Callable[[Documents], list[Difference]]

    @cached_property
    def documents(self) -> Documents:
        return Documents.of(self.views, blocks_of, self.langs, self.langs[0])

    @cached_property
    def differences(self) -> list[Difference]:
        return self.find(self.documents)

    def pairs(self) -> dict[tuple[str, str], Pair]:
        """Return each translation that has a source, by its document and language."""
        rows = self.documents.is_translation.nonzero()[0].tolist()
        return {(p.view.doc_id, p.view.lang): p for p in map(self.documents.pair, rows)}


class WholeTree:
    """A tree as it stands, checked in this process and with nothing learned."""

    def __init__(self, root: Location, settings: TranslationSettings) -> None:
        self._settings, source_lang = settings, settings.source_lang
        pieces = tree_pieces(
            root,
            settings.pattern,
            settings.exclude,
            settings.default_lang,
            source_lang,
            settings.root,
        )
        files = [file for piece in pieces for file in piece.views]
        self.langs = checked_langs(files, source_lang, settings.langs)
        self.files = [file for file in files if file.lang in self.langs]
        self.all_files = files
        accepted = {file: lines for piece in pieces for file, lines in piece.accepted.items()}
        self._piece = replace(pieces[0], accepted=accepted, sources=paired(files, source_lang))

    def batches(
        self, doc_ids: Collection[str] | None = None, history: bool = True
    ) -> Iterator[Batch]:
        """Yield these documents, or all. With `history`, git is asked too if it can answer."""
        pieces: Sequence[TreePiece] = self._pieces(doc_ids)
        has_history = False
        if history and pieces and self._is_in_git():
            try:
                pieces, provenance = with_history(pieces, self.langs[0], [], self._settings)
                for warning in provenance.warnings:
                    log.warning("%s", warning)
                has_history = True
            except InputError as error:
                cause = str(error).replace("--history", "Reading its history")
                log.warning("The tree is judged by today's files and its lock alone. %s", cause)
        options = replace(self._settings.options(self.langs[0]), history=has_history)
        for piece in pieces:
            for views in piece.read(Counter()):
                yield Batch(views, self.langs, partial(_differences, self.langs, options))

    def _is_in_git(self) -> bool:
        root = self._piece.root
        folders = {file.lang: (root / file.path).parent.path for file in self.files}
        return root.is_local and any(map(repository_of, folders.values()))

    def _pieces(self, doc_ids: Collection[str] | None) -> list[TreePiece]:
        documents = defaultdict[str, list[TreeFile]](list)
        for file in self.files:
            if doc_ids is None or file.doc_id in doc_ids:
                documents[file.doc_id].append(file)
        pieces: list[TreePiece] = []
        for doc_id in sorted(documents):
            if not pieces or len(pieces[-1].views) >= _FILES_AT_ONCE:
                pieces.append(replace(self._piece, views=[]))
            pieces[-1].views += documents[doc_id]
        return pieces


def _differences(langs: Sequence[str], options: Options, documents: Documents) -> list[Difference]:
    checkers = [*checkers_for(options, has_corpus=False), Presence()]
    return examine(documents, with_encoder(nothing_learned(langs, options)), checkers).differences
