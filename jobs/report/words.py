"""The very numbers and words in which a difference's two texts differ."""

import re
from collections.abc import Iterator

from rapidfuzz.distance import Indel

from polydrift.scoring.differences import Difference
from polydrift.text.documents import Spans
from polydrift.text.messages import SYNTAXES, USUAL
from polydrift.text.values import values

_TOKEN = re.compile(r"\w+|\S")
_QUOTED = re.compile(r"`([^`]+)`|“([^”]+)”")
# Scripts without spaces put letters right beside a figure or a name, so only ASCII counts.
_WHOLE = r"(?<![A-Za-z0-9_])(?<![0-9][.,]){}(?![A-Za-z0-9_]|[.,][0-9])"
_WHOLE_VALUE = r"(?<!\d)(?<!\d[.,]){}(?![.,]?\d)"
# Beyond so many characters of a text, single words are not marked.
_LONGEST = 5000


def differing_words(d: Difference, texts: tuple[str, str], is_literal: bool) -> list[Spans]:
    """In the reference's text and the version's. Code and links are literal: no language's own."""
    ours, theirs = (text[:_LONGEST] for text in texts)
    if d.kind not in ("changed", "conflict"):
        return [[], []]
    if is_literal:
        return _edits(ours, theirs) if ours and theirs else [[], []]
    # A message may quote how a block opens, just to say which it is.
    message = _QUOTED.sub(lambda m: "" if m[0].endswith("…”") or m[2] in texts else m[0], d.message)
    sides = (ours, theirs, d.reference_lang), (theirs, ours, d.lang)
    return [sorted(set(_named(message, *side))) for side in sides]


def _named(message: str, text: str, other: str, lang: str) -> Iterator[tuple[int, int]]:
    """What the message names, and only this text has."""
    for code, words in _QUOTED.findall(message):
        whole = re.compile(_WHOLE.format(re.escape(code or words)))
        if not whole.search(other):
            yield from (match.span() for match in whole.finditer(text))
    for written in {text[p.start : p.end] for n in USUAL for p in SYNTAXES[n].parse(text)[0]}:
        if written in message and written not in other:
            yield from (match.span() for match in re.finditer(re.escape(written), text))
    for value in values(text, lang):
        whole = re.compile(_WHOLE_VALUE.format(re.escape(text[value.start : value.end])))
        if whole.search(message) and not whole.search(other):
            yield value.start, value.end


def _edits(*texts: str) -> list[Spans]:
    tokens = [list(_TOKEN.finditer(text)) for text in texts]
    spans: list[Spans] = [[], []]
    for edit in Indel.opcodes(*([token[0] for token in own] for own in tokens)):
        runs = tokens[0][edit.src_start : edit.src_end], tokens[1][edit.dest_start : edit.dest_end]
        for own, run in zip(spans, runs, strict=True):
            if run and edit.tag != "equal":
                own.append((run[0].start(), run[-1].end()))
    return spans
