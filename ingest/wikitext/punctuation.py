"""Punctuation that is left hanging where words were dropped."""

import re

from polydrift.ingest.wikitext.markers import HOLE

_OPENERS = "(（[「『«“《"
_CLOSERS = ")）]」』»”》"
_SEPARATORS = ",;:、，；：،؛"
_SPACES = " \xa0"
_FILLER = rf"[{_SEPARATORS}{_SPACES}/–—\-\"]*+"
_EMPTY_BRACKETS = re.compile(
    rf"[{re.escape(_OPENERS)}]{{1,2}}+(?:{_FILLER}{HOLE})++{_FILLER}[{re.escape(_CLOSERS)}]{{1,2}}"
)
_STOP = re.compile(rf"[{_SEPARATORS}.。)）](?!(?<=[.,])\w)")
_OPEN_ENTITY = re.compile(r"&#?[A-Za-z0-9]++\Z")
_WORD = re.compile(r"\w")


def close_holes(line: str) -> str:
    """Remove the marks of dropped words, with the brackets and commas that only they needed."""
    if not _WORD.search(line):
        return ""
    kept: list[str] = []
    for i, piece in enumerate(_EMPTY_BRACKETS.sub(_unpaired, line).split(HOLE)):
        if piece := _after_hole(kept, piece) if i else piece:
            kept.append(piece)
    return "".join(kept)


def _unpaired(empty: re.Match[str]) -> str:
    """A hole, beside any bracket that pairs with one further away."""
    text = empty[0]
    surplus = (text[1] in _OPENERS) - (text[-2] in _CLOSERS)
    return text[0] * (surplus > 0) + HOLE + text[-1] * (surplus < 0)


def _after_hole(kept: list[str], piece: str) -> str:
    """What to show of the text after a hole. Trims the text before it, in `kept`."""
    words = piece.lstrip(_SPACES)
    stop = _STOP.match(words)
    if not kept or kept[-1].endswith(("(", "（")):
        return words.lstrip(_SEPARATORS + ".。" + _SPACES) if stop else words
    if not stop:
        # What stood between two figures kept them apart.
        return " " + piece if piece[:1].isdigit() and kept[-1][-1:].isdigit() else piece
    last = ""
    while kept and not last:
        whole = kept.pop()
        last = whole.rstrip(_SEPARATORS + _SPACES)
        if whole.startswith(";", len(last)) and _OPEN_ENTITY.search(last[-34:]):
            last += ";"
    kept.append(last)
    return words[1:] if stop[0] in ".。" and last.endswith(stop[0]) else words
