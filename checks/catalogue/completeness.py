"""Entries that are absent, empty or marked for review, and those that the source lacks."""

import re
from collections.abc import Iterator

from polydrift.align.entries.pairing import Catalogues, EntryPair
from polydrift.checks.entry_faults import CHANGED, MISSING, Fault
from polydrift.checks.interface import CERTAIN, HINT, Check
from polydrift.text.blocks import FUZZY
from polydrift.text.entries import OPTIONAL, stem, traits
from polydrift.text.languages import base_language, same_language

CHECKS = (
    Check("empty_entry", *MISSING, "An entry is empty."),
    Check("empty_form", *MISSING, "A plural form is empty."),
    Check("absent_entry", *MISSING, "The file lacks a key that its source has."),
    Check("fuzzy_entry", *CHANGED, "An entry is marked as in need of review."),
    Check(
        "extra_entry",
        "extra",
        "extra_content",
        "The source lacks a key that this file has. It is only listed.",
    ),
)
# Android and Java look a key up in the language's file if the region's lacks it.
_INHERITING = (".xml", ".properties")
# A reader of one variety of these may not read the other's script.
_IN_TWO_SCRIPTS = ("sr", "zh")
_WORD = re.compile(r"(?<!%)[^\W\d_]")


def faults(catalogues: Catalogues) -> Iterator[Fault]:
    """Return the entries that a program cannot show as translated, and the extra ones."""
    # A file of British English rightly holds only what differs from the American source.
    odds = HINT if _is_variety(catalogues.lang, catalogues.source_lang) else CERTAIN
    inherited = _inherited_stems(catalogues)
    for entry in catalogues.entries:
        if entry.is_extra:
            # The source may come from a library, or the template may be the older file.
            message = f"is not in the {catalogues.source_lang} file. Check whether it is in use."
            yield Fault(entry, "extra_entry", HINT, message)
        if not (entry.sources and entry.sources[-1].block.text):
            continue
        if entry.forms:
            yield from _unfinished(entry, odds)
        elif not (
            traits(last := entry.sources[-1].block, OPTIONAL) or stem(last.key or "") in inherited
        ):
            message = "is not in the file. Add and translate it."
            yield Fault(entry, "absent_entry", odds, message, source=entry.sources[0])


def _is_variety(lang: str, other: str) -> bool:
    return same_language(lang, other) and base_language(lang) not in _IN_TWO_SCRIPTS


def _inherited_stems(catalogues: Catalogues) -> set[str]:
    """Return those that a region's file takes from its language's, as `de-AT` does from `de`."""
    lang = catalogues.lang
    if not (catalogues.pair.view.file or "").endswith(_INHERITING):
        return set()
    parents = (own for own in catalogues.siblings if own.lang == base_language(lang))
    return {stem(b.key or "") for own in parents if _is_variety(lang, own.lang) for b in own.blocks}


def _unfinished(entry: EntryPair, odds_if_empty: float) -> Iterator[Fault]:
    empty = [form for form in entry.forms if not form.text]
    if len(empty) == len(entry.forms):
        # A bundle also holds separators and formats, which a language may leave empty.
        if entry.string or _WORD.search(entry.sources[-1].text):
            yield Fault(entry, "empty_entry", odds_if_empty, "is empty. Translate it.", empty[0])
    elif fuzzy := [form for form in entry.forms if form.block.kind == FUZZY]:
        message = "is marked as fuzzy. Review it, and clear the mark."
        yield Fault(entry, "fuzzy_entry", CERTAIN, message, fuzzy[0])
    elif empty:
        message = "is an" if entry.convention else "has an"
        yield Fault(
            entry, "empty_form", CERTAIN, f"{message} empty plural form. Translate it.", empty[0]
        )
