"""The bytes of one file, page or catalogue, to its content."""

import os
import posixpath
import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

from polydrift.ingest.catalogues import (
    BILINGUAL,
    BUNDLES,
    OWN_ENCODING,
    Keys,
    languages_in,
    read_bilingual,
    read_bundle,
    read_source_strings,
)
from polydrift.ingest.malformed import Malformed
from polydrift.ingest.trees.formats import PAGES, Content, read_content
from polydrift.storage.errors import InputError
from polydrift.storage.location import Location
from polydrift.storage.text_files import as_text, read_bytes

CATALOGUES = (*BILINGUAL, *BUNDLES)
ENDINGS = (*PAGES, *CATALOGUES)
# Parsed, a file takes up to a hundred times its size. Few pages reach a hundredth of this.
LARGEST_FILE = 16 << 20
_DOCUSAURUS_SETTINGS = [f"docusaurus.config.{end}" for end in ("js", "ts", "mjs", "cjs", "mts")]
_COMMONMARK = re.compile(rb"""\bformat["']?\s*:\s*["'](?:detect|md)["']""")


class TreeFile(NamedTuple):
    path: str
    doc_id: str
    lang: str
    # Whether the view is the source strings of another language's bilingual file.
    is_derived: bool = False

    @property
    def ending(self) -> str:
        return file_ending(self.path)


def file_ending(path: str) -> str:
    return posixpath.splitext(path)[1].lower()


def require_small(name: object, size: int) -> None:
    if size > LARGEST_FILE:
        raise InputError(
            f"{name} is past the limit of {LARGEST_FILE >> 20} MiB for a page or catalogue. "
            "Split it, or --exclude it."
        )


@dataclass(frozen=True)
class Reader:
    source_lang: str | None = None
    # Whether the site's generator reads .md as MDX.
    is_mdx: bool = False

    def read(self, place: Location, file: TreeFile, keys: Keys = None) -> Content:
        """Return a file's content. Of a catalogue, `keys` picks entries by their keys' stems."""
        data = read_bytes(place, LARGEST_FILE + 1)
        require_small(place, len(data))
        try:
            content = self._content(data, file, place, keys)
        except Malformed as error:
            raise error.named(place) from None
        with suppress(InputError):
            content = content._replace(file_text=as_text(data, place))
        return content

    def read_earlier(self, data: bytes, file: TreeFile, keys: Keys = None) -> Content:
        """An old revision is never refused, since nobody can mend it."""
        if file.ending not in OWN_ENCODING:
            data = data.decode(errors="replace").replace("\0", "").encode()
        try:
            require_small(file.path, len(data))
            return self._content(data, file, file.path, keys)
        except InputError:
            return Content("", "", [], [])

    def _content(self, data: bytes, file: TreeFile, name: object, keys: Keys) -> Content:
        ending, is_source = file.ending, file.lang == self.source_lang
        if ending in PAGES:
            return read_content(as_text(data, name), ending, self.is_mdx)
        if ending in BUNDLES:
            found = read_bundle(data, name, ending, file.lang, is_source, keys)
        elif file.is_derived:
            found = read_source_strings(data, ending, keys)
        else:
            found = read_bilingual(data, ending, is_source, keys)
        return Content("", found.text, found.blocks, [], found.source_blocks)


def languages_of(place: Location) -> list[str]:
    """Return the languages of a file that holds several, with its source language first."""
    data = read_bytes(place, LARGEST_FILE + 1)
    require_small(place, len(data))
    try:
        return languages_in(data, place)
    except Malformed as error:
        raise error.named(place) from None


def is_mdx_site(folder: Location, paths: Iterable[str]) -> bool:
    """Docusaurus reads .md as MDX, unless its settings say otherwise."""
    paths = list(paths)
    settings = [folder / p for p in paths if posixpath.basename(p) in _DOCUSAURUS_SETTINGS]
    settings = [file for file in settings if "/node_modules/" not in file.path]
    above = folder
    while not settings and above.is_local and above.parent != above:
        settings = [above / n for n in _DOCUSAURUS_SETTINGS if os.path.isfile(f"{above}/{n}")]
        if os.path.exists(f"{above}/.git"):
            break
        above = above.parent
    if settings:
        return not _COMMONMARK.search(read_bytes(settings[0], LARGEST_FILE))
    return any("docusaurus-plugin-content-" in path for path in paths)
