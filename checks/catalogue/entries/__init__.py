"""The entries of catalogues. Their keys align them, so nothing about their places is guessed."""

import re
from collections.abc import Iterator, Sequence

import numpy as np

from polydrift.align.knowledge import Knowledge, Options
from polydrift.checks.catalogue.entries.faults import (
    Fault,
    broken,
    mistranslated,
    outdated,
    unfinished,
)
from polydrift.checks.interface import (
    CERTAIN,
    HINT,
    LIKELY,
    Check,
    Checker,
    Evidence,
    Finding,
    Measure,
)
from polydrift.text.blocks import CONTEXT_END, Block
from polydrift.text.documents import Documents, Pair, Place
from polydrift.text.quoting import quoted

# A running number or a digest tells a translator nothing.
_NO_NAME = re.compile(r"\d*|[\da-f]{16,}")
_WORD = re.compile(r"(?<!%)[^\W\d_]")
_MISSING, _CHANGED = ("missing", "missing_content"), ("changed", "changed_content")


class Entries(Checker):
    """It reads columns of a translation's view.

    `source_blocks` has the source strings of a bilingual file. `base_blocks` and `earlier_blocks`
    are as `History` has them.
    """

    name = "entries"
    checks = (
        Check("empty_entry", *_MISSING, "An entry is empty."),
        Check("empty_form", *_MISSING, "A plural form is empty."),
        Check("absent_entry", *_MISSING, "The file lacks a key that its source has."),
        Check("fuzzy_entry", *_CHANGED, "An entry is marked as in need of review."),
        Check(
            "outdated_entry", *_CHANGED, "The source string has changed since it was translated."
        ),
        Check("placeholder", *_CHANGED, "A placeholder is lost or made up."),
        Check("entry_markup", *_CHANGED, "A tag, reference, address or piece of code is lost."),
        Check("entry_number", *_CHANGED, "An entry has another number than its source."),
        Check(
            "extra_entry", "extra", "extra_content", "The source lacks a key that this file has."
        ),
        Check("copied_entry", "untranslated", "untranslated", "A sentence is still the source's."),
    )
    measures = (Measure("is_catalogue"),)

    def applies(self, options: Options) -> bool:
        return options.source_lang is not None

    def measure(self, documents: Documents, knowledge: Knowledge) -> Evidence:
        is_catalogue = np.array([view.is_catalogue for view in documents.views], bool)
        findings: list[Finding] = []
        is_either = is_catalogue | is_catalogue[documents.references]
        for row in np.flatnonzero(is_either & documents.is_translation).tolist():
            # A file with no entry at all does not show what it is.
            if is_catalogue[row] or not documents.views[row].blocks:
                findings += _Catalogues(documents.pair(row)).findings()
        return Evidence({"is_catalogue": is_catalogue.astype(float)}, findings=findings)


class _Catalogues:
    def __init__(self, pair: Pair) -> None:
        self._pair, (view, reference, _) = pair, pair
        self._strings = view.other_blocks("source_blocks")
        their_strings = reference.other_blocks("source_blocks")
        # With no template, a bilingual file is held against its own source strings.
        self._is_alone = self._strings is not None and their_strings is None
        self._sources = _by_key(reference.blocks)
        self._their_strings = _by_key(their_strings)
        self._base = _by_key(view.other_blocks("base_blocks"))
        self._earlier = _by_key(view.other_blocks("earlier_blocks"))

    def findings(self) -> Iterator[Finding]:
        view = self._pair.view
        for n, entry in enumerate(view.blocks):
            string = self._strings[n] if self._strings else None
            source = self._sources.get(entry.key)
            if string and (self._is_alone or not source):
                there = _place(string)._replace(start=None, end=None, file=view.file)
                if source and source.text == string.text:
                    there = there._replace(start=source.start, end=source.end)
            else:
                there = _place(source) if source else Place()
            if fault := self._fault(entry, string if self._is_alone else source, string):
                yield self._finding(fault, entry.key, _place(entry), there)
        if not self._is_alone:
            yield from self._absent()

    def _fault(self, entry: Block, source: Block | None, string: Block | None) -> Fault | None:
        view, reference, _ = self._pair
        # A bundle also holds separators and formats, which a language may leave empty or add.
        is_setting = not string and not _WORD.search((source or entry).text)
        if source and (not source.text or (is_setting and not entry.text)):
            return None
        if source is None:
            message = f"is not in the {reference.lang} file. Remove it."
            # The template may be the older file, and a merge retires such entries anyway.
            extra = Fault("extra_entry", HINT if string or is_setting else LIKELY, message)
            return (unfinished(entry) or broken(string, entry) or extra) if string else extra
        if string:
            old, now, was_edited = string, self._their_strings.get(entry.key, string), False
        else:
            old, now = self._base.get(entry.key, source), source
            was_edited = bool(self._earlier) and entry.text != getattr(
                self._earlier.get(entry.key), "text", None
            )
        faults = (
            outdated(old, now, entry, was_edited),
            broken(source, entry),
            mistranslated(source, entry, reference.lang, view.lang),
        )
        found = filter(None, faults)
        return unfinished(entry) or max(found, key=lambda fault: fault.log_odds, default=None)

    def _absent(self) -> Iterator[Finding]:
        """Each belongs after the translation of the entry that stands before it in the source."""
        blocks = self._pair.view.blocks
        own, here = _by_key(blocks), Place(None, 0, 0, blocks[0].line if blocks else 1)
        for key, source in self._sources.items():
            if before := own.get(key):
                here = Place(None, before.end, before.end, (before.last_line or 0) + 1)
            elif source.text and self._pair.reference.is_catalogue:
                fault = Fault("absent_entry", CERTAIN, "is not in the file. Add and translate it.")
                yield self._finding(fault, key, here, _place(source))

    def _finding(self, fault: Fault, key: str | None, here: Place, there: Place) -> Finding:
        here = here._replace(section=there.section) if there.text else here
        text = (there.text or here.text or "").partition("\n")[0]
        named = quoted(text if _NO_NAME.fullmatch(here.section or "") else here.section or "")
        message = f"The {self._pair.view.lang} entry {named} {fault.message}"
        identity = "\0".join((key or "", here.text or "", there.text or ""))
        return Finding.at(
            self._pair, fault.check, message, here, there, {}, fault.log_odds, identity
        )


def _by_key(blocks: Sequence[Block] | None) -> dict[str | None, Block]:
    return {block.key: block for block in blocks or ()}


def _place(entry: Block) -> Place:
    """Its section is its key or its context, unless that is just its text."""
    name = " ".join((entry.key or "").partition(CONTEXT_END)[0].split())
    section = None if name == entry.text.partition("\n")[0] else name or None
    lines = entry.line, entry.last_line
    return Place(entry.text or None, entry.start, entry.end, *lines, section, entry.ignored)
