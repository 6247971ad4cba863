"""From what the user named to the files and pieces that workers read."""

import os
from collections import Counter
from dataclasses import dataclass, field, replace
from glob import has_magic

from polydrift.ingest.dumps.files import (
    dump_date,
    files_to_read,
    is_dump_file,
    refuse_unfinished_fetch,
)
from polydrift.ingest.pieces import Piece
from polydrift.ingest.tables import is_table_file, read_links, table_pieces
from polydrift.pipeline.corpus.dumps import check_dumps
from polydrift.pipeline.runs.inputs import Inputs
from polydrift.pipeline.runs.parted import Parted
from polydrift.pipeline.runs.run import MANIFEST, WORK, Run
from polydrift.pipeline.runs.upgrade import upgraded
from polydrift.pipeline.settings.base import Sources, Url
from polydrift.pipeline.settings.corpus import SourceSettings
from polydrift.storage.errors import InputError
from polydrift.storage.location import Location


@dataclass
class Corpus:
    """A job's input, found and checked but not yet read."""

    inputs: Inputs = field(default_factory=Inputs)
    # The inputs that only the making of `views/` reads.
    sources: list[Location] = field(default_factory=list)
    dump_files: list[Location] = field(default_factory=list)
    pieces: list[Piece] = field(default_factory=list)
    left_out: Counter[str] = field(default_factory=Counter)
    dump_date: str | None = None
    # Those of the run that is being updated. What was worked out for them need not be again.
    earlier_views: Parted | None = None

    def add_sources(self, files: list[Location]) -> None:
        self.inputs.add(files)
        self.sources += files

    def destination(self, out: Url, settings: SourceSettings) -> Location:
        """`--out`, with `{date}` standing for the date of the dumps."""
        url = os.fspath(out)
        if "{date}" in url and self.dump_date is None:
            raise InputError("--out holds {date}, but no source is a dump with a date in its name.")
        return settings.locate(url.replace("{date}", self.dump_date or ""))


def find_corpus(
    sources: Sources, settings: SourceSettings, source_lang: str | None = None
) -> Corpus:
    """Do every check that is quick, before any cluster starts."""
    urls = [sources] if isinstance(sources, str | os.PathLike) else list(sources)
    if not urls:
        raise InputError("Name at least one source.")
    if settings.exclude and not settings.pattern:
        raise InputError("--exclude leaves out files of a tree, so it needs --pattern.")
    corpus = Corpus()
    corpus.inputs.add(map(settings.locate, settings.side_files()))
    side_files = set(corpus.inputs)

    named = (place for url in urls for place in _expand(settings.locate(url)))
    files: dict[Location, None] = {}
    for place in dict.fromkeys(named):
        if not place.is_folder():
            files[place] = None
        elif (place / MANIFEST).exists() or (place / WORK).exists():
            _add_run(corpus, upgraded(Run.open(place, needs="views")))
        elif settings.pattern:
            _add_tree(corpus, place, settings, source_lang)
        else:
            files |= dict.fromkeys(_readable_files(place, corpus))

    for file in files:
        if is_dump_file(file):
            corpus.dump_files.append(file)
        elif not is_table_file(file):
            raise InputError(
                f"{file} is named like neither a dump (.xml, .bz2, .gz, .xz) nor a table "
                "(.parquet, .csv, .tsv, .jsonl, .xlsx). For documents, name their folder and "
                "give --pattern."
            )
        elif file not in side_files:
            corpus.add_sources([file])
            corpus.pieces += table_pieces(file, settings.columns)
    if settings.links:
        next(read_links(settings.locate(settings.links)), None)
    if corpus.dump_files:
        corpus.dump_date = dump_date(corpus.dump_files)
        if corpus.dump_date:
            refuse_unfinished_fetch(corpus.dump_files, corpus.dump_date)
        check_dumps(corpus.dump_files, settings, alone=not corpus.pieces)
        corpus.add_sources(files_to_read(corpus.dump_files, settings.wiki))
    return corpus


def _expand(source: Location) -> list[Location]:
    if source.exists():
        return [source]
    if not has_magic(source.path):
        raise InputError(f"{source} does not exist.")
    if not (paths := sorted(source.fs.glob(source.path))):
        raise InputError(f"No file matches {source}.")
    return [replace(source, path=path) for path in paths]


def _visible_files(folder: Location) -> list[Location]:
    """Passes over hidden files, writers' markers such as `_SUCCESS`, and runs kept inside."""
    files = {file.path[len(folder.path) :]: file for file in folder.files()}
    signs = f"/{MANIFEST}", f"/{WORK}/"
    runs = tuple({path.partition(s)[0] + "/" for path in files for s in signs if s in path})
    return [
        file
        for path, file in files.items()
        if not (path.startswith(runs) or "/." in path or "/_" in path)
    ]


def _readable_files(folder: Location, corpus: Corpus) -> list[Location]:
    files = _visible_files(folder)
    # Beside dumps, a table is far more likely a list of links than more documents.
    readable = list(filter(is_dump_file, files)) or list(filter(is_table_file, files))
    if not readable:
        raise InputError(
            f"{folder} holds no dump and no table. For a tree of documents, give --pattern."
        )
    corpus.left_out["file of another kind"] += len(files) - len(readable)
    return readable


def _add_run(corpus: Corpus, run: Run) -> None:
    corpus.dump_date = run.manifest.dump_date
    corpus.add_sources(files := run.files("views"))
    corpus.pieces += run.view_pieces(files)


def _add_tree(
    corpus: Corpus, root: Location, settings: SourceSettings, source_lang: str | None
) -> None:
    from polydrift.ingest.trees import tree_pieces  # slow to load, and dumps do not need it

    pieces = tree_pieces(
        root, settings.pattern, settings.exclude, settings.default_lang, source_lang, settings.root
    )
    corpus.pieces += pieces
    corpus.add_sources([file for piece in pieces for file in piece.files])
