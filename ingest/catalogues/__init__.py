"""Catalogues, the files of keyed entries that translators work in, as text and blocks."""

import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

from polydrift.ingest.catalogues.entries import Entry, limited
from polydrift.text.blocks import ENTRY, FUZZY, Block

# These hold the source's strings beside their translations.
BILINGUAL = (".po", ".pot", ".xlf", ".xliff")
BUNDLES = (".json", ".arb", ".yaml", ".yml")


class Catalogue(NamedTuple):
    text: str
    blocks: list[Block]
    # Of a bilingual file, the source string of each block.
    source_blocks: list[Block] | None = None


def read_bilingual(data: bytes, ending: str, as_source: bool) -> Catalogue:
    """The source language's own file is mostly a template. Where it has a text, that counts."""
    pairs = _pairs(data, ending)
    own = [s if as_source and (t.is_fuzzy or not any(t.forms)) else t for s, t in pairs]
    return _laid_out(own)._replace(source_blocks=_laid_out([s for s, _ in pairs]).blocks)


def read_source_strings(data: bytes, ending: str) -> Catalogue:
    """The other side of a translation's bilingual file."""
    return _laid_out([source for source, _ in _pairs(data, ending)])


def read_bundle(source: str, ending: str, lang: str, as_source: bool) -> Catalogue:
    from polydrift.ingest.catalogues.bundles import bundle_entries

    entries = bundle_entries(source, ending in (".yaml", ".yml"), lang)
    # With i18next the keys may be the source's sentences, whose own values are then left empty.
    if as_source and 2 * sum(any(entry.forms) for entry in entries) < len(entries):
        entries = [e if any(e.forms) else e._replace(forms=[e.key]) for e in entries]
    return _laid_out(entries)


def _pairs(data: bytes, ending: str) -> list[tuple[Entry, Entry]]:
    # Each library is loaded only for its own format, so that `compare` starts quickly.
    if ending in (".po", ".pot"):
        from polydrift.ingest.catalogues.po import po_entries

        return po_entries(data)
    from polydrift.ingest.catalogues.xliff import xliff_entries

    return list(limited(xliff_entries(data)))


def _laid_out(entries: Sequence[Entry]) -> Catalogue:
    paragraphs: list[str] = []
    blocks, end = [], 0
    for key, forms, line, last_line, is_fuzzy, ignored in entries:
        # A space is a translation, as gettext sees it, and not a gap.
        lines = [" ".join(form.split()) or " " * bool(form) for form in forms]
        start = end
        if paragraph := "\n".join(filter(str.strip, lines)):
            start += 2 * bool(paragraphs)
            end = start + len(paragraph)
            paragraphs.append(paragraph)
        text = "\n".join(lines) if any(lines) else ""
        kind, key = FUZZY if is_fuzzy and text else ENTRY, unicodedata.normalize("NFC", key)
        blocks.append(Block(kind, text, start, end, line, last_line, key=key, ignored=ignored))
    return Catalogue("\n\n".join(paragraphs), blocks)
