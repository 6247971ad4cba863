"""Catalogues, the files of keyed entries that translators work in, as text and blocks.

Each format's library is loaded only for its own files, so that `compare` starts quickly.
"""

import codecs
import re
import unicodedata
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from polydrift.ingest.catalogues.entries import Entry, Wanted, in_syntax, limited
from polydrift.storage.text_files import as_text
from polydrift.text.blocks import ENTRY, FUZZY, Block, Literal
from polydrift.text.entries import SYNTAX, VERBATIM, with_forms
from polydrift.text.messages import USUAL, likely_syntaxes

# These hold the source's strings beside their translations.
BILINGUAL = (".po", ".pot", ".xlf", ".xliff")
# This holds every language.
MULTILINGUAL = (".xcstrings",)
# Of these, a view reads one language, whose source strings are another view's.
BUNDLES = (
    *(".json", ".jsonc", ".arb", ".yaml", ".yml", ".xml", ".strings", ".properties", ".ftl"),
    *MULTILINGUAL,
)
# These need not be in UTF-8.
OWN_ENCODING = (*BILINGUAL, ".xml", ".strings", ".properties")
# The syntaxes that a format puts in the place of those that its source strings suggest.
_OWN_SYNTAXES = {
    ".xml": {"printf": "java-printf"},
    ".strings": {"printf": "apple"},
    ".xcstrings": {"printf": "apple"},
    ".arb": {"icu": "flutter", "braces": "flutter"},
    ".properties": {"icu": "java", "braces": "java"},
}
_IN_C = Literal(SYNTAX, "c")
_LONE_APOSTROPHE = re.compile(r"(?<!')'(?!['{}])(?<![{}]')")


class Catalogue(NamedTuple):
    text: str
    blocks: list[Block]
    # Of a bilingual file, the source string of each block.
    source_blocks: list[Block] | None = None


# The stems of the only keys that are wanted, or None for all.
Keys = Collection[str] | None


def read_bilingual(data: bytes, ending: str, as_source: bool, keys: Keys = None) -> Catalogue:
    """Return a file's translations, and its source strings as `source_blocks`.

    The source language's own file is mostly a template. Where it has a text, that counts.
    """
    pairs = _pairs(data, ending, None if as_source else keys)
    sources = [source for source, _ in pairs]
    syntax = _syntax(sources, ending)
    own = [s if as_source and (t.is_fuzzy or not any(t.forms)) else t for s, t in pairs]
    found = _laid_out(own, keys, syntax if as_source else ())
    return found._replace(source_blocks=_laid_out(sources, keys, syntax).blocks)


def read_source_strings(data: bytes, ending: str, keys: Keys = None) -> Catalogue:
    """Return the other side of a translation's bilingual file."""
    sources = [source for source, _ in _pairs(data, ending)]
    return _laid_out(sources, keys, _syntax(sources, ending))


def read_bundle(
    data: bytes, name: object, ending: str, lang: str, as_source: bool, keys: Keys = None
) -> Catalogue:
    """Return one language's entries. Errors of encoding call the file `name`."""
    # A source's syntax is told from all of its strings.
    entries = list(limited(_bundle_entries(data, name, ending, lang, None if as_source else keys)))
    if not as_source:
        return _laid_out(entries, keys, ())
    # With i18next the keys may be the source's sentences, whose own values are then left empty.
    if 2 * sum(any(entry.forms) for entry in entries) < len(entries):
        entries = [e if any(e.forms) else e._replace(forms=[e.key]) for e in entries]
    return _laid_out(entries, keys, _syntax(entries, ending))


def languages_in(data: bytes, name: object) -> list[str]:
    """Return the languages of a multilingual file, with its source language first."""
    from polydrift.ingest.catalogues.apple import xcstrings_languages

    return xcstrings_languages(as_text(data, name))


def _wanted(keys: Keys) -> Wanted:
    """Return the keys that have one of these stems, with their accents composed and apart."""
    if keys is None:
        return None
    whole = with_forms(keys)
    return whole | {unicodedata.normalize("NFD", key) for key in whole}


def _pairs(data: bytes, ending: str, keys: Keys = None) -> list[tuple[Entry, Entry]]:
    if ending in (".po", ".pot"):
        from polydrift.ingest.catalogues.po import po_entries

        return list(limited(po_entries(data, _wanted(keys), keys or ())))
    from polydrift.ingest.catalogues.xliff import xliff_entries

    return list(limited(xliff_entries(data)))


def _bundle_entries(
    data: bytes, name: object, ending: str, lang: str, keys: Keys
) -> Iterable[Entry]:
    wanted = _wanted(keys)
    if ending == ".xml":
        from polydrift.ingest.catalogues.android import android_entries

        return android_entries(data, wanted)
    source = as_text(_as_utf8(data, ending), name)
    if ending in (".strings", ".xcstrings"):
        from polydrift.ingest.catalogues.apple import strings_entries, xcstrings_entries

        return strings_entries(source) if ending == ".strings" else xcstrings_entries(source, lang)
    if ending == ".properties":
        from polydrift.ingest.catalogues.properties import properties_entries

        return properties_entries(source)
    if ending == ".ftl":
        from polydrift.ingest.catalogues.fluent import fluent_entries

        return fluent_entries(source, wanted)
    from polydrift.ingest.catalogues.bundles import bundle_entries, without_unwanted_lines
    from polydrift.ingest.catalogues.value_trees import json_tree, yaml_tree

    is_yaml = ending in (".yaml", ".yml")
    source = source if keys is None else without_unwanted_lines(source, keys, is_yaml)
    return bundle_entries(
        yaml_tree(source) if is_yaml else json_tree(source), lang, is_yaml, wanted
    )


def _as_utf8(data: bytes, ending: str) -> bytes:
    """Two formats prescribe a second encoding: Apple's UTF-16, and Java's ISO 8859-1."""
    if ending == ".strings" and data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return data.decode("utf-16", "replace").encode()
    if ending == ".properties" and data.decode(errors="ignore").encode() != data:
        return data.decode("latin-1").encode()
    return data


def _syntax(sources: Sequence[Entry], ending: str) -> tuple[Literal, ...]:
    """Return the trait that names the syntaxes of a catalogue's entries, by its source strings."""
    # xgettext flags each format of a C program. Braces and colons there are its help's notation.
    if ending in (".po", ".pot") and any(_IN_C in entry.traits for entry in sources):
        return in_syntax("printf")
    texts = [form for entry in sources for form in entry.forms]
    own = _OWN_SYNTAXES.get(ending, {})
    # A source that writes "can't open {0}" with one apostrophe is not read by MessageFormat.
    if ending == ".properties" and any("{0" in t and _LONE_APOSTROPHE.search(t) for t in texts):
        own = {}
    # A message that is not valid in the format's own syntax may still have placeholders.
    names = (*(own.get(name, name) for name in likely_syntaxes(texts)), *USUAL)
    names = tuple(dict.fromkeys(names))
    return () if names == USUAL else in_syntax(*names)


def _laid_out(entries: Sequence[Entry], keys: Keys, syntax: tuple[Literal, ...]) -> Catalogue:
    paragraphs: list[str] = []
    blocks, end, wanted = [], 0, _wanted(keys)
    for key, forms, line, last_line, is_fuzzy, ignored, traits in entries:
        if wanted is not None and key not in wanted:
            continue
        key = unicodedata.normalize("NFC", key)
        # A space is a translation, as gettext sees it, and not a gap.
        lines = [" ".join(form.split()) or " " * bool(form) for form in forms]
        start = end
        if paragraph := "\n".join(filter(str.strip, lines)):
            start += 2 * bool(paragraphs)
            end = start + len(paragraph)
            paragraphs.append(paragraph)
        text = "\n".join(lines) if any(lines) else ""
        if syntax and all(own.kind != SYNTAX for own in traits):
            traits += syntax
        if lines != list(forms):
            traits += tuple(Literal(VERBATIM, form) for form in forms)
        kind = FUZZY if is_fuzzy and text else ENTRY
        blocks.append(Block(kind, text, start, end, line, last_line, 0, key, traits, ignored))
    return Catalogue("\n\n".join(paragraphs), blocks)
