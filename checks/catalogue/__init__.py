"""Checks of the entries of a catalogue against their source strings.

Each module is one family, with its `CHECKS` and a function `faults`. An entry is reported once,
for the worst fault that any family finds in it.
"""

import re

import numpy as np

from polydrift.align.entries.forms import Form
from polydrift.align.entries.pairing import Catalogues, EntryPair
from polydrift.align.knowledge import Knowledge, Options
from polydrift.checks.catalogue import (
    completeness,
    language,
    length,
    literals,
    meaning,
    outdated,
    placeholders,
    plurals,
    shifts,
    syntax,
)
from polydrift.checks.entry_faults import Fault
from polydrift.checks.interface import Checker, Evidence, Finding
from polydrift.text.blocks import CONTEXT_END, Block
from polydrift.text.documents import Documents, Place
from polydrift.text.quoting import quoted

# Of two faults that are equally bad, the earlier family's is reported.
_FAMILIES = (
    completeness,
    outdated,
    syntax,
    placeholders,
    plurals,
    shifts,
    language,
    literals,
    length,
    meaning,
)
# A running number or a digest tells a translator nothing.
_NO_NAME = re.compile(r"\d*|[\da-f]{16,}")
_MOST_SPANS = 50


class Entries(Checker):
    """It reads columns of a translation's view.

    `source_blocks` has the source strings of a bilingual file. `base_blocks` and `earlier_blocks`
    are as `History` has them.
    """

    name = "entries"
    checks = tuple(check for family in _FAMILIES for check in family.CHECKS)

    def applies(self, options: Options) -> bool:
        return options.source_lang is not None

    def measure(self, documents: Documents, knowledge: Knowledge) -> Evidence:
        is_catalogue = np.array([view.is_catalogue for view in documents.views], bool)
        findings: list[Finding] = []
        is_either = is_catalogue | is_catalogue[documents.references]
        for row in np.flatnonzero(is_either & documents.is_translation).tolist():
            # A file with no entry at all does not show what it is.
            if is_catalogue[row] or not documents.views[row].blocks:
                others = [documents.views[other] for other in documents.siblings(row)]
                findings += _findings(Catalogues(documents.pair(row), knowledge, others))
        return Evidence(findings=findings)


def _findings(catalogues: Catalogues) -> list[Finding]:
    options = catalogues.knowledge.options
    worst: dict[int, Fault] = {}
    for family in _FAMILIES:
        is_on = {own.id: not options.is_disabled(own.id, catalogues.lang) for own in family.CHECKS}
        for fault in family.faults(catalogues) if any(is_on.values()) else ():
            known = worst.get(id(fault.entry))
            if is_on[fault.check] and (known is None or fault.log_odds > known.log_odds):
                worst[id(fault.entry)] = fault
    faults = (worst.get(id(entry)) for entry in catalogues.entries)
    return [_finding(catalogues, fault) for fault in faults if fault]


def _finding(catalogues: Catalogues, fault: Fault) -> Finding:
    entry = fault.entry
    form = fault.form or (entry.forms[-1] if entry.forms else None)
    source = fault.source or (entry.sources[-1] if entry.sources else None)
    there = _source_place(catalogues, entry, source, fault) if source else Place()
    if form:
        here = _place(form.block)._replace(spans=form.in_block(fault.gained[:_MOST_SPANS]))
        here = here._replace(ignored=any(own.block.ignored for own in entry.forms))
    else:
        here = _place_after(entry.after, catalogues.pair.view.blocks)
    # Each plural form has its own key, and the source may have none like it.
    if there.text and not (form and entry.convention):
        here = here._replace(section=there.section)
    text = (there.text or here.text or "").partition("\n")[0]
    named = quoted(text if _NO_NAME.fullmatch(here.section or "") else here.section or "")
    message = f"The {catalogues.lang} entry {named} {fault.message}"
    key = (form or entry.sources[-1]).block.key or ""
    identity = "\0".join((key, here.text or "", there.text or ""))
    return Finding.at(
        catalogues.pair, fault.check, message, here, there, None, fault.log_odds, identity
    )


def _source_place(catalogues: Catalogues, entry: EntryPair, source: Form, fault: Fault) -> Place:
    place = _place(source.block)._replace(spans=source.in_block(fault.lost[:_MOST_SPANS]))
    if source.block is not entry.string:
        return place
    # It lies in the translation's own file, and in the source's text only if that has it too.
    same = catalogues.source_blocks.get(source.block.key or "")
    start, end = (same.start, same.end) if same and same.text == place.text else (None, None)
    return place._replace(start=start, end=end, file=catalogues.pair.view.file)


def _place(entry: Block) -> Place:
    """Return an entry's place. Its section is its key or context, unless that is just its text."""
    name = " ".join((entry.key or "").partition(CONTEXT_END)[0].split())
    section = None if name == entry.text.partition("\n")[0] else name or None
    lines = entry.line, entry.last_line
    return Place(entry.text or None, entry.start, entry.end, *lines, section, entry.ignored)


def _place_after(before: Block | None, blocks: list[Block]) -> Place:
    if before is None:
        return Place(None, 0, 0, blocks[0].line if blocks else 1)
    return Place(None, before.end, before.end, (before.last_line or 0) + 1)
