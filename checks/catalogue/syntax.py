"""Translations that the program, or the tool that builds its catalogues, cannot read."""

from collections.abc import Iterator

from polydrift.align.entries.pairing import Catalogues, EntryPair
from polydrift.checks.entry_faults import CHANGED, FAILS, MISLEADS, Fault
from polydrift.checks.interface import BREAKS, Check
from polydrift.text.entries import INVALID, traits
from polydrift.text.messages.message import MessageError

CHECKS = (Check("message_syntax", *CHANGED, "A translation is not valid in its message's syntax."),)


def faults(catalogues: Catalogues) -> Iterator[Fault]:
    """Return the forms that their file's format or their message's parser refuses."""
    for entry in catalogues.finished:
        for form in entry.forms:
            for cause in traits(form.block, INVALID):
                yield Fault(entry, "message_syntax", BREAKS, f"cannot be loaded: {cause}.", form)
        for parse in entry.parsed.parses:
            for form, error in zip(entry.forms, parse.translations, strict=True):
                if isinstance(error, MessageError):
                    told = f"is no valid {parse.syntax.title}: {error}. {FAILS}"
                    spans = [(error.start, error.end)]
                    yield Fault(entry, "message_syntax", BREAKS, told, form, gained=spans)
        # In gettext alone, an entry's key is its source.
        if entry.string and (entry.string.key or "").endswith(entry.sources[0].text):
            yield from _line_breaks(entry)


def _line_breaks(entry: EntryPair) -> Iterator[Fault]:
    for form in entry.forms:
        if "\n" not in form.text and "\n" not in entry.sources[0].text:
            continue
        for verb, has in ("begin", str.startswith), ("end", str.endswith):
            if form.text and has(entry.sources[0].text, "\n") != has(form.text, "\n"):
                told = f"and its source do not both {verb} with a line break. msgfmt refuses that."
                yield Fault(entry, "message_syntax", MISLEADS, told, form)
