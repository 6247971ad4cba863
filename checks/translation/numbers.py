"""Numbers, dates and versions that one of two paired blocks has, and the other has not."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import product

from polydrift.align.blocks.aligned import Aligned
from polydrift.align.blocks.pairing import Bead
from polydrift.align.knowledge import Knowledge
from polydrift.checks.interface import Check, Finding
from polydrift.checks.translation import CHANGED, PageChecker, change
from polydrift.text.blocks import CODE
from polydrift.text.languages import base_language
from polydrift.text.literals import blanked, cells, code_spans, unmatched_numbers
from polydrift.text.values import DATE, VERSION, Value, values
from polydrift.text.values.numbers import FIGURE

# Every language has words for these, and uses them where another has digits or nothing.
_SMALL = 12
# A year that is written in full is at least this, unlike the "60" of 1860 or the year of a reign.
_LONG = 100
# The languages whose histories give lunisolar dates, until China gave that calendar up. Such a
# date's Julian or Gregorian day is later by about so many days.
_LUNISOLAR, _END_OF_LUNISOLAR, _LAG = ("ja", "ko", "vi", "zh"), 1912, range(12, 56)
_PHYSICAL = ("length", "area", "volume", "mass")


class Numbers(PageChecker):
    name = "numbers"
    checks = (
        Check("number", *CHANGED, "A number or a date differs."),
        Check("version", *CHANGED, "A version number differs."),
    )

    def compare(self, aligned: Aligned, knowledge: Knowledge) -> Iterator[Finding]:
        for bead in aligned.prose_pairs:
            ours = FIGURE.findall(aligned.source.text(bead.source))
            theirs = FIGURE.findall(aligned.translation.text(bead.translation))
            if ours != theirs and (finding := _finding(aligned, bead)):
                yield finding


def _finding(aligned: Aligned, bead: Bead) -> Finding | None:
    places, langs = aligned.places(bead), (aligned.source_lang, aligned.lang)
    # Code is the business of another check, whichever side has it in backticks.
    code = [text for own, blocks in aligned.sides(bead) for text in own.literals(blocks, CODE)]
    texts = [blanked(text := place.text or "", code_spans(text, code)) for place in places]
    lost, gained = unmatched_numbers(texts[0], texts[1], *langs)
    if not (lost or gained):
        for source, translation in cells(*texts):
            ours, theirs = unmatched_numbers(source, translation, *langs)
            if ours and theirs:
                lost, gained = lost + ours, gained + theirs
    if not (lost or gained):
        return None
    marked = [
        place._replace(spans=tuple((value.start, value.end) for value in own))
        for place, own in zip(places, (lost, gained), strict=True)
    ]
    nearby = [own.text(range(max(b.start - 1, 0), b.stop + 1)) for own, b in aligned.sides(bead)]
    doubts = {
        "is_small": all(map(_is_small, lost + gained)),
        "is_nearby": all(map(_are_in, (place.marked for place in marked), nearby[::-1])),
        "is_flat": aligned.source.is_in_sentences,
    }
    # In flat text, a sentence's figures often move to the translation of its neighbour.
    has_moved = doubts["is_flat"] and doubts["is_nearby"]
    doubts["is_recounted"] = _may_be_recounted(aligned, lost, gained)
    is_like_for_like = (
        len({len(set(place.marked)) for place in marked}) == 1 and not doubts["is_recounted"]
    )
    is_rule = is_like_for_like and aligned.is_sure(bead) and not has_moved
    check = "version" if any(value.kind == VERSION for value in lost) else "number"
    finding = change(aligned, check, marked, None if is_rule else doubts)
    # One outdated version recurs on many pages, whereas two blocks that lack a 2 are unrelated.
    return finding if check == "version" else replace(finding, pattern=None)


def _may_be_recounted(aligned: Aligned, lost: Sequence[Value], gained: Sequence[Value]) -> bool:
    """Return whether the values may be the same in a unit or a calendar that was not recognised."""
    is_time = any(value.is_time for value in (*lost, *gained))
    # Running prose converts and spells out far more freely than a manual does.
    is_free = is_time or aligned.source.is_in_sentences

    def shape(value: Value) -> tuple[bool, ...]:
        is_physical = (value.unit or "").startswith(_PHYSICAL)
        is_long = value.is_time or max(value.amounts, default=0) >= _LONG
        return value.kind == DATE, is_physical, is_free and is_long

    if sorted(map(shape, lost)) != sorted(map(shape, gained)):
        return True
    pages = zip(aligned.skeletons, (aligned.source_lang, aligned.lang), strict=True)
    times = (
        [time for own, lang in pages for time in _times(own.whole_text, lang)] if is_free else []
    )
    is_of_the_past = any(time.amounts and time.amounts[0] < _END_OF_LUNISOLAR for time in times)
    is_lunisolar = _are_lunisolar(lost, aligned.source_lang, gained) or _are_lunisolar(
        gained, aligned.lang, lost
    )
    return any(time.is_converted for time in times) or (is_of_the_past and is_lunisolar)


@lru_cache(maxsize=2)
def _times(page: str, lang: str) -> list[Value]:
    return [value for value in values(page, lang) if value.is_time]


def _are_lunisolar(dates: Sequence[Value], lang: str, others: Sequence[Value]) -> bool:
    """Return whether some dates lag behind the others as East Asia's old calendar does."""

    def lags(date: Value, other: Value) -> bool:
        both = product(date.days, other.days)
        return any(
            b and d and round(30.4 * (c - a) + d - b) % 365 in _LAG for (a, b), (c, d) in both
        )

    return base_language(lang) in _LUNISOLAR and all(
        any(lags(date, other) for other in others) for date in dates
    )


def _are_in(written: Sequence[str], text: str) -> bool:
    return set(FIGURE.findall(" ".join(written))) <= set(FIGURE.findall(text))


def _is_small(value: Value) -> bool:
    return value.kind != VERSION and all(a <= _SMALL and a % 1 == 0 for a in value.amounts[:1])
