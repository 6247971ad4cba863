"""What the block of a catalogue's entry says beside its text, and how plural forms are keyed.

An entry's `literals` say how a program reads it. These are their kinds.
"""

import re
from collections.abc import Iterable

from polydrift.text.blocks import Block
from polydrift.text.messages.plurals import CATEGORIES

# Names from `text.messages.SYNTAXES`, parted by spaces. Only the source's entry needs them.
SYNTAX = "syntax"
# One for each form, as the program gets it, if its white space is not that of the block's text.
VERBATIM = "verbatim"
# Of a gettext entry with plural forms, the file's `Plural-Forms`. Empty if its header has none.
PLURAL_FORMS = "plural_forms"
# Of such an entry, the only numbers that it is shown for, as in "0..10".
RANGE = "range"
# Of a browser extension's message, a placeholder that it defines, as in "user=$1".
DEFINED = "defined"
# Why the program that reads the file refuses this entry.
INVALID = "invalid"
# Of a source's entry, that a translation may do without it.
OPTIONAL = "optional"

# i18next writes `file_one` and, before its version 21, `file_plural` or `file_0`. Rails and go-i18n
# nest their forms. Brackets are this project's own, for formats in which a plural is unmistakable.
_SUFFIXES = (
    *(written.format(name) for written in ("_{}", ".{}", "[{}]") for name in CATEGORIES),
    *("_plural", "_0", "_1", "_2", "_3", "_4", "_5"),
)
_PLURAL_SUFFIX = re.compile(rf"(?:{'|'.join(map(re.escape, _SUFFIXES))})\Z")
_LONGEST_SUFFIX = len("_plural")


def stem(key: str) -> str:
    """Return a key without the ending that a plural form would have. All such forms share it."""
    suffix = _PLURAL_SUFFIX.search(key, max(1, len(key) - _LONGEST_SUFFIX))
    return key[: suffix.start()] if suffix else key


def with_forms(stems: Iterable[str]) -> frozenset[str]:
    """Return every key that has one of these stems."""
    return frozenset(own + suffix for own in stems for suffix in ("", *_SUFFIXES))


def traits(entry: Block, kind: str) -> list[str]:
    """Return the texts of an entry's literals of one kind."""
    return [text for own, text in entry.literals if own == kind] if entry.literals else []


def verbatim_forms(entry: Block) -> list[str]:
    """Return an entry's text or, of a gettext entry, each of its plural forms, as written."""
    return traits(entry, VERBATIM) or entry.text.split("\n")
