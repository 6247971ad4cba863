"""Translations that are far too short or too long to say what their source says."""

import re
from collections.abc import Iterator

from polydrift.align.entries.pairing import Catalogues
from polydrift.checks.entry_faults import CHANGED, Fault
from polydrift.checks.interface import LIKELY, Check

CHECKS = (Check("entry_length", *CHANGED, "An entry is far shorter or longer than its source."),)
# Chosen by reading what they flag in Django's catalogues. Lengths are in the source's letters.
_SHORTER, _LONGER = 0.36, 3.5
# A few words vary too much to judge.
_LEAST_DIFFERENCE = 35
# Translators are asked to add their names and addresses to some messages.
_CONTACT = re.compile(r"\w@\w|://")


def faults(catalogues: Catalogues) -> Iterator[Fault]:
    """Return those whose length is out of all proportion, by what is usual in their file."""
    for entry in catalogues.finished:
        source, own = entry.lengths[0], entry.lengths[1] / catalogues.expansion
        if abs(own - source) < _LEAST_DIFFERENCE or not source:
            continue
        if own <= _SHORTER * source:
            told = (
                f"has {own / source:.0%} of the length that its source calls for. Translate it all."
            )
            yield Fault(entry, "entry_length", LIKELY, told)
        elif own >= _LONGER * source and not _CONTACT.search(entry.forms[-1].text):
            told = f"is {own / source:.0f} times as long as its source calls for. Review it."
            yield Fault(entry, "entry_length", LIKELY, told)
