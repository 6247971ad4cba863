"""Inline code that one of two paired blocks has, and the other has not."""

import re
from collections.abc import Iterator, Sequence

from rapidfuzz.distance import Prefix

from polydrift.align.blocks.aligned import Aligned
from polydrift.align.blocks.pairing import Bead
from polydrift.align.knowledge import Knowledge
from polydrift.checks.interface import Check, Finding
from polydrift.checks.translation import CHANGED, PageChecker, change
from polydrift.text.blocks import CODE
from polydrift.text.documents import Place
from polydrift.text.literals import FLAG, cells, code_spans, find_whole, joined, unmatched_code

# Words with spaces between them, or a name in brackets, are an example and no identifier.
_EXAMPLE = re.compile(r"[^\W\d_]+(?: [^\W\d_]+)+|[<{\[](?:[^\W\d_]|[ -])+[>}\]]")
_LONGEST_ENDING = 3


class InlineCode(PageChecker):
    name = "inline_code"
    checks = (Check("inline_code", *CHANGED, "Code within a sentence differs."),)

    def compare(self, aligned: Aligned, knowledge: Knowledge) -> Iterator[Finding]:
        for bead, ours, theirs in aligned.differing_literals(CODE):
            if finding := _finding(aligned, bead, ours, theirs):
                yield finding


def _finding(
    aligned: Aligned, bead: Bead, ours: Sequence[str], theirs: Sequence[str]
) -> Finding | None:
    there, here = aligned.places(bead)
    texts = source, translation = there.text or "", here.text or ""
    lost, gained = unmatched_code(ours, theirs, texts)
    if not (lost or gained):
        for texts in cells(source, translation):
            in_source = [code for code in ours if code_spans(texts[0], [code])]
            in_translation = [code for code in theirs if code_spans(texts[1], [code])]
            if all(found := unmatched_code(in_source, in_translation, texts)):
                lost, gained = lost + found[0], gained + found[1]
    if not (lost or gained):
        return None
    # What only differs in form is set aside, unless it is all that differs.
    alike = {code for a in lost for b in gained if _is_reworded(a, b) for code in (a, b)}
    if is_reworded := alike.issuperset(lost + gained):
        alike.clear()
    lost, gained = ([code for code in own if code not in alike] for own in (lost, gained))
    doubts = {
        "is_translated": aligned.is_translated(" ".join(lost), " ".join(gained)),
        "is_reworded": is_reworded or all(map(_EXAMPLE.fullmatch, lost + gained)),
    }
    is_excused = any(doubts.values())
    # A program knows its flags in one language only.
    flags = [set(FLAG.findall(" ".join(own))) for own in (lost, gained)]
    has_other_flag = all(flags) and flags[0] != flags[1]
    is_rule = aligned.is_sure(bead) and (
        has_other_flag or (len(lost) == len(gained) and not is_excused)
    )
    places = _marked(there, lost), _marked(here, gained)
    identity = repr((lost, gained))
    return change(aligned, "inline_code", places, None if is_rule else doubts, "`{}`", identity)


def _marked(place: Place, codes: Sequence[str]) -> Place:
    marked = place._replace(spans=code_spans(place.text or "", codes))
    if set(marked.marked) == set(codes):
        return marked
    # The text of a block does not hold all code as it is written.
    text, spans = joined(codes)
    return place._replace(text=text, start=None, end=None, spans=spans)


def _is_reworded(one: str, other: str) -> bool:
    return one != other and (_is_inflected(one, other) or _is_qualified(one, other))


def _is_qualified(*codes: str) -> bool:
    """Return whether one only names the other more fully, as `form.submit` names `submit`."""
    shorter, longer = sorted(codes, key=len)
    return find_whole(longer, shorter) is not None and not FLAG.search(longer.replace(shorter, ""))


def _is_inflected(*codes: str) -> bool:
    """Return whether two plain words differ only in their case or their ending, as prose asks."""
    one, other = (code.casefold() for code in codes)
    shared = Prefix.similarity(one, other)
    is_ending = len(one) - shared <= _LONGEST_ENDING >= len(other) - shared
    is_plain = all(code.isalpha() and code[1:] == code[1:].lower() for code in codes)
    is_plural = one.isalpha() and one.removesuffix("s") == other.removesuffix("s")
    is_recased = one == other and not one.isidentifier()
    return (
        is_plural
        or is_recased
        or (is_plain and is_ending and 2 * shared >= min(len(one), len(other)) + 1)
    )
