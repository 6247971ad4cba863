"""Which files of a tree are views, and of which document and language."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache
from typing import NamedTuple

from polydrift.ingest.catalogues import BILINGUAL, MULTILINGUAL
from polydrift.ingest.trees.language_names import language_names
from polydrift.ingest.trees.patterns import Patterns
from polydrift.ingest.trees.reading import (
    CATALOGUES,
    ENDINGS,
    Reader,
    TreeFile,
    file_ending,
    is_mdx_site,
    languages_of,
)
from polydrift.storage.errors import InputError
from polydrift.storage.location import Location

_OTHER_KIND = "file that is not Markdown, HTML or text"


class Tree(NamedTuple):
    files: list[TreeFile]
    # How many other files are passed over, for each reason.
    passed_over: Counter[str]
    reader: Reader
    # They know the tree's languages.
    rules: Patterns


def survey(root: Location, paths: Sequence[str], rules: Patterns, source_lang: str | None) -> Tree:
    """Return the views among `paths`. It reads a few, to tell languages from other folders."""
    visible = [path for path in paths if not rules.is_hidden(path)]
    reader = Reader(source_lang, is_mdx_site(root, visible))

    @cache
    def prose(file: TreeFile) -> str:
        try:
            return reader.read(root / file.path, file).text
        except InputError:
            return ""  # It is refused in its turn, if it proves to be a view.

    readable = [p for p in visible if file_ending(p) in ENDINGS and not rules.is_excluded(p)]
    rules = rules.knowing(language_names(readable, rules, source_lang, prose))
    files, passed_over = fitting(visible, rules)
    if not files:
        raise _none_fits(root, visible, rules)
    if not all(file.ending in CATALOGUES for file in files):
        # Beside pages, what a wildcard lets in is a generator's settings, such as _toctree.yml.
        kept = [f for f in files if f.ending not in CATALOGUES or _is_named(f.ending, rules)]
        passed_over.update([_OTHER_KIND] * (len(files) - len(kept)))
        files = kept
    files = [view for file in files for view in _views_in(root, file, source_lang)]
    return Tree(files, passed_over, reader, rules)


def _views_in(root: Location, file: TreeFile, source_lang: str | None) -> list[TreeFile]:
    """Return a file as it is or, if it holds several languages, once for each."""
    if file.ending not in MULTILINGUAL:
        return [file]
    # The gate also surveys files that were deleted.
    langs = languages_of(root / file.path) if (root / file.path).exists() else [source_lang or ""]
    return [file._replace(lang=lang) for lang in langs]


def fitting(paths: Iterable[str], rules: Patterns) -> tuple[list[TreeFile], Counter[str]]:
    """Return the files that the patterns take, and how many others there are, by reason."""
    files, passed_over = [], Counter[str]()
    for path in paths:
        if rules.is_hidden(path):
            continue
        if rules.is_excluded(path):
            passed_over["excluded file"] += 1
        elif (view := rules.match(path)) is None:
            passed_over["file that matches no pattern"] += 1
        elif file_ending(path) not in ENDINGS:
            passed_over[_OTHER_KIND] += 1
        else:
            files.append(TreeFile(path, *view))
    return files, passed_over


def derived_sources(files: Sequence[TreeFile], source_lang: str) -> list[TreeFile]:
    """Return a source for each document that has none but the strings in a bilingual file."""
    have = {file.doc_id for file in files if file.lang == source_lang}
    bilingual = (f for f in sorted(files, reverse=True) if f.ending in BILINGUAL)
    firsts = {file.doc_id: file.path for file in bilingual if file.doc_id not in have}
    return [TreeFile(path, doc_id, source_lang, True) for doc_id, path in sorted(firsts.items())]


def paired(files: Sequence[TreeFile], source_lang: str) -> dict[str, TreeFile]:
    """Return the source of each translation that has one, by the translation's path."""
    sources = {file.doc_id: file for file in files if file.lang == source_lang}
    return {
        f.path: sources[f.doc_id] for f in files if f.lang != source_lang and f.doc_id in sources
    }


def checked_langs(files: Sequence[TreeFile], source_lang: str, wanted: Sequence[str]) -> list[str]:
    """Return the languages to check, the source's first. Refuse a tree that has nothing to."""
    found = sorted({file.lang for file in files})
    for flag, named in ("--source-lang", [source_lang]), ("--langs", wanted):
        if unknown := [lang for lang in named if lang not in found]:
            raise InputError(
                f"{flag} names {', '.join(unknown)}, but the files are in {', '.join(found)}."
            )
    if not (others := [lang for lang in wanted or found if lang != source_lang]):
        raise InputError(
            f"There is no language to check beside {source_lang}. See that --pattern fits the "
            "translations too, or say with --root where they are."
        )
    # One translation by itself may have lost its source. More than that are a wrong pattern.
    names = Counter(posixpath.basename(file.doc_id) for file in files)
    is_doubtful = sum(f.lang != source_lang for f in files) > 1 or max(names.values()) > 1
    if is_doubtful and not paired(files, source_lang):
        source, other = (
            next(f for f in files if f.lang == own) for own in (source_lang, others[0])
        )
        raise InputError(
            f"No translation pairs up with a source: {source.path} is the document "
            f"{source.doc_id!r}, and {other.path} is {other.doc_id!r}. Mend --pattern, or have "
            "`polydrift init` write it."
        )
    return [source_lang, *others]


def _is_named(ending: str, rules: Patterns) -> bool:
    return any(re.search(rf"[.{{,]\s*{ending[1:]}\s*(?:[,}}]|$)", p, re.I) for p in rules.written)


def _none_fits(root: Location, visible: Sequence[str], rules: Patterns) -> InputError:
    readable = [path for path in visible if file_ending(path) in ENDINGS]
    if not readable:
        return InputError(f"{root} holds no file that ends in {', '.join(ENDINGS)}.")
    return InputError(
        f"No file in {root} fits {' or '.join(rules.written)} "
        f"({sum(map(rules.is_excluded, visible))} are excluded).\nA pattern spells the whole path "
        f"below that folder, such as {readable[len(readable) // 2]}, with {{lang}} and {{path}} "
        "for the parts that vary. `polydrift init` can write it."
    )
