"""`--history`: each translation of a tree is given the source as it reflects it."""

import zlib
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from hashlib import blake2b
from itertools import groupby

import pyarrow as pa

from polydrift.align.revisions.form import wording
from polydrift.align.revisions.partners import Revised
from polydrift.align.revisions.replay import caught_up, predates, waived
from polydrift.align.revisions.rewrite import Langs
from polydrift.ingest.trees import TreePiece, with_revision
from polydrift.ingest.trees.formats import Content
from polydrift.ingest.trees.history import Revision, Timeline, Waiver, read_histories
from polydrift.pipeline.corpus.sources import Corpus
from polydrift.pipeline.runs.manifest import InputFile
from polydrift.pipeline.settings.model import DatingSettings, RunSettings
from polydrift.storage.errors import InputError

# Each step of a timeline needs three revisions, of which the next needs some again.
_REVISIONS_KEPT = 8


@dataclass
class Provenance:
    # What stands for each tree's history among the run's inputs.
    inputs: list[InputFile] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


@dataclass
class PieceWithHistory(TreePiece):
    """Its views also have `base_commit`, `base_title` and `base_blocks`."""

    # By the translation's path.
    timelines: dict[str, Timeline] = field(default_factory=dict)
    # Compressed, by their ids in git.
    contents: dict[str, bytes] = field(default_factory=dict)

    def read(self, left_out: Counter[str]) -> Iterator[pa.Table]:
        content = lru_cache(_REVISIONS_KEPT)(self._content)
        for views in super().read(left_out):
            own = [self.timelines.get(path) for path in views["file"].to_pylist()]
            commits = pa.array([timeline and timeline.commit for timeline in own], pa.string())
            langs = views["lang"].to_pylist()
            bases = [t and _base(t, lang, content) for t, lang in zip(own, langs, strict=True)]
            yield with_revision(views.append_column("base_commit", commits), "base", bases)

    def _content(self, revision: Revision) -> Content:
        file, blob = revision
        if blob is None:
            return self.reader.read(self.root / file.path, file)
        return self.reader.read_earlier(zlib.decompress(self.contents[blob]), file)


def add_history(corpus: Corpus, settings: RunSettings) -> Provenance:
    """Give a corpus's trees their history, if the settings ask for it. Return what was read."""
    if not (settings.history and settings.source_lang):
        return Provenance()
    if not (trees := [piece for piece in corpus.pieces if isinstance(piece, TreePiece)]):
        raise InputError("--history needs a folder of documents in a git checkout as a source.")
    dated, provenance = with_history(trees, settings.source_lang, settings.langs, settings)
    corpus.pieces = [*(p for p in corpus.pieces if not isinstance(p, TreePiece)), *dated]
    return provenance


def with_history(
    pieces: Sequence[TreePiece], source_lang: str, langs: Sequence[str], settings: DatingSettings
) -> tuple[list[PieceWithHistory], Provenance]:
    """Return the pieces of some trees with their translations' timelines.

    Git is asked here, once, so that workers need neither the program nor the repository.
    """
    found, provenance = [], Provenance()
    for root, group in groupby(pieces, lambda piece: piece.root):
        own = list(group)
        files = [file for piece in own for file in piece.views if not langs or file.lang in langs]
        histories = read_histories(
            root, files, source_lang, settings.history_key, settings.history_skip
        )
        for piece in own:
            paths = [file.path for file in piece.views if file.path in histories.timelines]
            contents = histories.contents(paths).items()
            found.append(
                PieceWithHistory(
                    **vars(piece),
                    timelines={path: histories.timelines[path] for path in paths},
                    contents={blob: zlib.compress(data) for blob, data in contents},
                )
            )
        version = blake2b(repr(sorted(histories.timelines.items())).encode(), digest_size=16)
        provenance.inputs.append(
            InputFile(url=f"{root} (git history)", size=0, version=version.hexdigest())
        )
        provenance.warnings += [
            f"Translations {reason}: {len(paths):,}, such as {paths[0]}. They are judged by "
            "today's files alone."
            for reason, paths in histories.unknown.items()
        ]
    return found, provenance


def _base(timeline: Timeline, lang: str, content: Callable[[Revision], Content]) -> Content | None:
    """The source's title and blocks, each as it was when the translation last followed it."""
    if timeline.source is None:
        return None
    langs, base = Langs(timeline.source.file.lang, lang), content(timeline.source)
    for older in map(content, timeline.older_sources):
        assert timeline.first
        if not predates(content(timeline.first).blocks, Revised(older.blocks, base.blocks), langs):
            break
        base = older
    title, blocks = base.title, base.blocks
    for event in timeline.events:
        if isinstance(event, Waiver):
            before, after = map(content, event)
            title = after.title if title == before.title else title
            blocks = waived(blocks, Revised(before.blocks, after.blocks))
        elif ((source := content(event.source)).title, source.blocks) != (title, blocks):
            before, after = content(event.before), content(event.after)
            title = title if wording(before.title) == wording(after.title) else source.title
            translation = Revised(before.blocks, after.blocks)
            blocks = caught_up(Revised(blocks, source.blocks), translation, langs)
    return base._replace(title=title, blocks=blocks)
