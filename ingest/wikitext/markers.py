"""What the passes leave for one another: control characters, which XML cannot hold, and escapes."""

import re

HOLE = "\x15"  # words were dropped here, so the punctuation around may be left hanging
JOINT = "\x16"  # shows nothing, but keeps its neighbours from joining into markup
BLANK = f" \t{HOLE}{JOINT}"
# Stand-ins for the "|" and "=" that belong to a link or an inner template, and split no argument.
PIPE, EQUALS = "\x1a", "\x1b"
# In what a template's page gives: something that only the wiki could work out, and a failed sum.
UNKNOWN, ERROR = "\x13", "\x14"
# Before a link's target, between that and its label, and after the label.
TARGET, LABEL, LINK_END = "\x10", "\x11", "\x12"
LINK_MARKS = TARGET + LABEL + LINK_END
# Around what belongs to a line's block and not to its text.
ANNOTATION, _ANNOTATION_END = "\x17", "\x18"
_ANNOTATION = re.compile(f"{ANNOTATION}([0-9a-fA-F]*+)({_ANNOTATION_END}?)")
# Kinds of annotation besides literals: a code block with its language, and a line of that code.
LISTING, LISTING_LINE = "listing", "line"

ENTITY = re.compile(r"&(?:[A-Za-z][A-Za-z0-9]{1,31}|#[0-9]{1,7}|#[xX][0-9A-Fa-f]{1,6});")
_SIGN = re.compile(rf"({ENTITY.pattern})|[<>\[\]{{}}|'=*#:;!_-]")


def unmarked(text: str) -> str:
    """Return the text without any of the markers."""
    for mark in (
        HOLE,
        JOINT,
        PIPE,
        EQUALS,
        UNKNOWN,
        ERROR,
        ANNOTATION,
        _ANNOTATION_END,
        *LINK_MARKS,
    ):
        if mark in text:  # many times faster than a replace() that finds nothing
            text = text.replace(mark, "")
    return text


def literal(text: str) -> str:
    """Return the text with its markup escaped as entities, which the last pass decodes."""
    return _SIGN.sub(lambda sign: sign[1] or f"&#{ord(sign[0])};", text)


def annotation(kind: str, text: str = "") -> str:
    """Return a marker that carries text to the last pass, in hexadecimal, which is no markup."""
    return ANNOTATION + f"{kind} {text}".encode().hex() + _ANNOTATION_END


def split_annotations(line: str) -> tuple[str, list[tuple[str, str]]]:
    """Return the line, and the kind and text of each of its annotations that is whole."""
    pieces = _ANNOTATION.split(line)
    annotations = []
    for digits, end in zip(pieces[1::3], pieces[2::3], strict=True):
        if end:
            kind, _, text = bytes.fromhex(digits).decode().partition(" ")
            annotations.append((kind, text))
    return "".join(pieces[::3]), annotations
