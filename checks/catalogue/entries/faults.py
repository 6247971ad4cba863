"""What is wrong with one entry of a catalogue, held against its source."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from polydrift.align.revisions.diff import Fate, revision
from polydrift.align.revisions.rewrite import Rewrite
from polydrift.checks.catalogue.entries.markup import lost_markup, without_markup
from polydrift.checks.catalogue.entries.placeholders import placeholders, unmatched
from polydrift.checks.interface import BREAKS, CERTAIN, HINT, LIKELY
from polydrift.text.blocks import FUZZY, Block
from polydrift.text.common_words import same_language
from polydrift.text.links import ADDRESS
from polydrift.text.literals import unmatched_numbers
from polydrift.text.quoting import contrasted

# Names, formats and commands rightly stay as they are, and have fewer plain words in a row.
_PROSE = re.compile(r"(?<![\w%$./-])(?:[^\W\d_A-Z]++,? ){4}[^\W\d_A-Z]++(?![\w/=(-])")
_SENTENCE_END = re.compile(r"[.!?]$")


class Fault(NamedTuple):
    check: str
    log_odds: float
    # What follows "The de entry".
    message: str


def unfinished(entry: Block) -> Fault | None:
    if not entry.text:
        return Fault("empty_entry", CERTAIN, "is empty. Translate it.")
    if entry.kind == FUZZY:
        return Fault("fuzzy_entry", CERTAIN, "is marked as fuzzy. Review it, and clear the mark.")
    if "" in entry.text.split("\n"):
        return Fault("empty_form", CERTAIN, "has an empty plural form. Translate it.")
    return None


def outdated(old: Block, source: Block, entry: Block, was_edited: bool) -> Fault | None:
    """`old` is the source that the entry was translated from."""
    if old.text == source.text or all(s.fate == Fate.KEPT for s in revision([old], [source])):
        return None
    rewrite = Rewrite([old], [source])
    if not rewrite.is_belied_by([entry]) if was_edited else rewrite.is_shown_by([entry]):
        return None
    advice = "It looks like spelling alone." if rewrite.is_spelling else "Update the translation."
    message = f"has a source that changed: {rewrite.summary}. {advice}"
    return Fault("outdated_entry", HINT if rewrite.is_spelling else CERTAIN, message)


def broken(source: Block, entry: Block) -> Fault | None:
    if source.text == entry.text:
        return None
    lost, gained = unmatched(source.text.split("\n"), entry.text.split("\n"))
    if not (lost or gained):
        return None
    return Fault("placeholder", BREAKS, _told("the placeholder ", lost, gained))


def mistranslated(source: Block, entry: Block, source_lang: str, lang: str) -> Fault | None:
    """Of several plural forms only the last is read, since the others may leave out a number."""
    original, text = (block.text.rpartition("\n")[2] for block in (source, entry))
    if original == text:
        if same_language(lang, source_lang) or not _PROSE.search(without_markup(text)):
            return None
        log_odds = LIKELY if _SENTENCE_END.search(text) else HINT
        return Fault("copied_entry", log_odds, f"is still in {source_lang}. Translate it.")
    faults = []
    if lost := list(lost_markup(original, text, (source_lang, lang))):
        log_odds = LIKELY if any(own.is_fault for own in lost) else HINT
        faults.append(Fault("entry_markup", log_odds, _told("", [own.written for own in lost], [])))
    texts = _words(original), _words(text)
    found = zip(texts, unmatched_numbers(*texts, source_lang, lang), strict=True)
    ours, theirs = ([own[value.start : value.end] for value in left] for own, left in found)
    # An entry of one word or number is a setting, such as the first day of the week.
    if ours and theirs and " " in original:
        faults.append(Fault("entry_number", LIKELY, _told("", ours, theirs)))
    return max(faults, key=lambda fault: fault.log_odds, default=None)


def _words(text: str) -> str:
    if not any(map(str.isdigit, text)):
        return text
    for written in placeholders(text).values():
        text = text.replace(written, " ")
    return re.sub(r"<[^<>]*+>|&#?\w++;", " ", ADDRESS.sub(" ", without_markup(text)))


def _told(what: str, lost: Sequence[str], gained: Sequence[str]) -> str:
    return contrasted(lost, gained, "its source", what)
