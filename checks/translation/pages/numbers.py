"""Numbers, dates and versions that one of two paired blocks has, and the other has not."""

import re
from collections.abc import Iterator, Sequence

from polydrift.align.blocks.skeleton import Skeleton
from polydrift.checks.translation.pages.hints import Aligned, Hint
from polydrift.checks.translation.pages.literals import changed
from polydrift.text.blocks import CODE
from polydrift.text.links import ADDRESS
from polydrift.text.literals import _digits, _unmatched
from polydrift.text.values import VERSION, Value

_FIGURE = re.compile(r"\d+(?:[.,]\d+)*")
_DIGIT = re.compile(r"\d")
# Every language has words for these, and uses them where another has digits or nothing.
_SMALL = 12


def numbers(aligned: Aligned) -> Iterator[Hint]:
    for bead in aligned.prose_pairs:
        figures = (
            _FIGURE.findall(aligned.source.text(bead.source)),
            _FIGURE.findall(aligned.translation.text(bead.translation)),
        )
        if set(figures[0]) == set(figures[1]):
            continue
        source, translation = (_without_code(*side) for side in aligned.sides(bead))
        lost, gained = _unmatched(source, translation, figures, aligned.source_lang, aligned.lang)
        if not lost and not gained:
            continue
        written = [
            list(dict.fromkeys(text[value.start : value.end] for value in own))
            for text, own in ((source, lost), (translation, gained))
        ]
        nearby = [o.text(range(max(b.start - 1, 0), b.stop + 1)) for o, b in aligned.sides(bead)]
        features = {
            "is_replaced": float(bool(lost and gained)),
            "is_only_gained": float(not lost),
            "is_small": float(all(map(_is_small, lost + gained))),
            # As in "0600" and "06:00".
            "has_same_digits": float(_digits(written[0]) == _digits(written[1])),
            "is_nearby": float(all(map(_are_in, written, nearby[::-1]))),
        }
        # Apart, so that a team's habit of changing other numbers excuses no stale version.
        check = "version" if any(value.kind == VERSION for value in lost) else "number"
        yield Hint(check, bead, changed(aligned, *written), features)


def _without_code(skeleton: Skeleton, blocks: range) -> str:
    text = ADDRESS.sub(" ", " ".join(skeleton.blocks[n].text for n in blocks))
    for kind, code in skeleton.literals(blocks):
        if kind == CODE and _DIGIT.search(code):
            text = re.sub(rf"(?<![\d.]){re.escape(code)}(?!\.?\d)", " ", text)
    return text


def _are_in(written: Sequence[str], text: str) -> bool:
    return set(_FIGURE.findall(" ".join(written))) <= set(_FIGURE.findall(text))


def _is_small(value: Value) -> bool:
    return value.kind != VERSION and all(a <= _SMALL and a % 1 == 0 for a in value.amounts[:1])
