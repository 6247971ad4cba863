"""What the names of dump files tell, and which of a folder's files are worth reading."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import Literal

from polydrift.storage.errors import InputError
from polydrift.storage.location import Location

Kind = Literal["pages", "index", "page_props", "langlinks", "page", "redirect", "other"]

_PACKING = r"(\.(bz2|gz|xz|7z))?$"
_KINDS: dict[str, Kind] = {
    r"(md5|sha1|sha256)sums|^dump(status|runinfo|specialfiles)\.|-rss\.xml$|^_SUCCESS$": "other",
    r"-(stub-(articles|meta-\w+)|abstract(-[\w-]+)?|pages-logging|flaggedrevs)\d*\.xml": "other",
    r"-(all-titles(-in-ns0)?|siteinfo-namespaces\w*\.json)" + _PACKING: "other",
    r"multistream-index\d*\.(txt|xml)[\w-]*" + _PACKING: "index",
    r"page_props.*\.sql" + _PACKING: "page_props",
    r"langlinks.*\.sql" + _PACKING: "langlinks",
    r"(^|[-.])page\.sql" + _PACKING: "page",
    r"(^|[-.])redirect\.sql" + _PACKING: "redirect",
    r"\.sql" + _PACKING: "other",
    r"\.xml(-p\d[\w-]*)?( ?\(\d+\)| copy)?" + _PACKING: "pages",
    r"^[^.]*(wiki|dump|export|pages)[^.]*\.(bz2|gz|xz)$": "pages",
}
_DATED = re.compile(r"(?P<wiki>.+?)-(?P<date>20\d\d-?[01]\d-?[0-3]\d|latest)[-.]")
_TABLE = re.compile(r"[-_.]?(page_props|langlinks|(page|redirect)\.sql)")
# The forms in which Wikimedia publishes one date's pages, the quickest to read first.
_FORMS = ["articles-multistream", "articles", "meta-current", "meta-history"]
_PUBLISHED = re.compile(
    rf"{_DATED.pattern}pages-(?P<form>{'|'.join(_FORMS)})"
    + r"(?P<part>\d*)\.xml(?P<range>-p\d+p\d+)?"
    + _PACKING
)


@dataclass(frozen=True)
class DumpFile:
    """A file and what its name says: `dewiki-20260101-...` has that wiki and that date.

    `code` is the wiki code that the user gave for the name, if any.
    """

    file: Location
    kind: Kind
    wiki: str
    date: str | None
    code: str | None

    @classmethod
    def of(cls, file: Location, codes: Mapping[str, str]) -> "DumpFile | None":
        name = file.name
        kind = next((k for rule, k in _KINDS.items() if re.search(rule, name, re.IGNORECASE)), None)
        if kind is None:
            return None
        code = next((code for glob, code in codes.items() if matches(file, glob)), None)
        if dated := _DATED.match(name):
            date = dated["date"].replace("-", "")
            return cls(file, kind, dated["wiki"], date if date.isdigit() else None, code)
        return cls(file, kind, _TABLE.split(name)[0], None, code)

    def is_named_like(self, table: "DumpFile") -> bool:
        """Whether this dump's name begins as an SQL table's does."""
        if not table.wiki:
            return table.file.parent == self.file.parent
        return re.match(re.escape(table.wiki) + r"($|[-.])", self.wiki) is not None

    def is_indexed_by(self, index: "DumpFile") -> bool:
        def stem(file: Location) -> str:
            return re.sub(r"-index|\.txt|\.xml|\.bz2", "", str(file))

        return index.kind == "index" and stem(index.file) == stem(self.file)


@dataclass(frozen=True)
class Selection:
    """The files to read, and the files of pages that other files make needless."""

    pages: list[DumpFile]
    indexes: dict[DumpFile, DumpFile]
    tables: list[DumpFile]
    older: list[DumpFile]
    repeated: list[DumpFile]


def is_dump_file(file: Location) -> bool:
    return DumpFile.of(file, {}) is not None


def matches(file: Location, glob: str) -> bool:
    return file.name == glob or fnmatchcase(file.name, glob) or fnmatchcase(file.path, f"*/{glob}")


def select(files: Iterable[Location], codes: Mapping[str, str]) -> Selection:
    """Choose by name. Pages that are still there twice are told apart by id, once they are read."""
    given = _named(files, codes)
    pages = [named for named in given if named.kind == "pages"]
    current = _newest(pages)
    chosen = _without_repeats(current)
    beside = [
        named
        for named in _named(_neighbours(chosen), codes)
        if named not in given
        and any(dump.is_named_like(named) or dump.is_indexed_by(named) for dump in chosen)
    ]
    indexes = {d: named for named in given + beside for d in chosen if d.is_indexed_by(named)}
    tables = [
        table
        for kind in ("page_props", "langlinks", "page", "redirect")
        for table in _best_tables(kind, given, beside, chosen)
    ]
    older = [named for named in pages if named not in current]
    return Selection(chosen, indexes, tables, older, [n for n in current if n not in chosen])


def files_to_read(
    files: Iterable[Location], codes: Mapping[str, str] | None = None
) -> list[Location]:
    """The dumps that will be read, with their indexes and tables, even those not given."""
    selection = select(files, codes or {})
    read = [*selection.pages, *selection.indexes.values(), *selection.tables]
    return sorted({named.file for named in read}, key=str)


def dump_date(files: Iterable[Location]) -> str | None:
    """The newest date, as YYYYMMDD, in the names of the dumps that will be read."""
    return max((n.date for n in _named(files, {}) if n.kind == "pages" and n.date), default=None)


def fetch_marker(folder: Location, date: str, code: str) -> Location:
    """The file that stands in a folder while it lacks some of a wiki's files of that date."""
    return folder / f".fetching-{date}-{code}"


def refuse_unfinished_fetch(files: Iterable[Location], date: str) -> None:
    """A wiki's first part of a new date would otherwise pass for the whole of it."""
    for file in _neighbours(_named(files, {})):
        if file.name.startswith(fetch_marker(file.parent, date, "").name):
            raise InputError(
                f"The fetch of {date} into {file.parent} has not finished. Run it again or, to "
                f"read what is there, remove {file.name}."
            )


def _named(files: Iterable[Location], codes: Mapping[str, str]) -> list[DumpFile]:
    return [named for file in sorted(set(files), key=str) if (named := DumpFile.of(file, codes))]


def _neighbours(dumps: list[DumpFile]) -> list[Location]:
    files = []
    for folder in {dump.file.parent for dump in dumps}:
        with suppress(PermissionError):  # a store may let a file be read, but not its folder
            files += folder.children()
    return files


def _newest(files: list[DumpFile]) -> list[DumpFile]:
    """Each wiki's files of its newest date, and those with no date."""
    dates: dict[tuple[str, str | None], str] = defaultdict(str)
    for named in files:
        dates[named.wiki, named.code] = max(dates[named.wiki, named.code], named.date or "")
    return [named for named in files if named.date in (None, dates[named.wiki, named.code])]


def _without_repeats(dumps: list[DumpFile]) -> list[DumpFile]:
    """Of one folder's published forms of one dump, the best whole one, or each part's best."""
    editions = defaultdict(list)
    for dump in dumps:
        if name := _PUBLISHED.fullmatch(dump.file.name):
            part = name["part"] + (name["range"] or "")
            form = (_FORMS.index(name["form"]), dump.file.name.endswith(".7z"))
            editions[dump.file.parent, dump.wiki, dump.date, dump.code].append((form, part, dump))
    repeats = set()
    for edition in editions.values():
        best = min(form for form, _, _ in edition)
        covered: set[str] = set()
        for form, part, dump in sorted(edition, key=lambda entry: (bool(entry[1]), entry[0])):
            # A history is many times as long, and is cut into other parts.
            if covered & {"", part} or (_FORMS[form[0]] == "meta-history" and form > best):
                repeats.add(dump)
            else:
                covered.add(part)
    return [dump for dump in dumps if dump not in repeats]


def _best_tables(
    kind: str, given: list[DumpFile], beside: list[DumpFile], dumps: list[DumpFile]
) -> list[DumpFile]:
    """One table for each wiki: one that was given, of its dump's date, or else the newest."""
    editions = {(dump.wiki, dump.date) for dump in dumps}
    tables = sorted(
        (table for table in given + beside if table.kind == kind),
        key=lambda t: (t in given, (t.wiki, t.date) in editions, t.date or "latest"),
    )
    return list({(table.wiki or table.file.parent, table.code): table for table in tables}.values())
