"""What was edited in a document between two runs, and which differences that explains.

Two fits never agree exactly, so a difference that one run flags and the other does not is news only
if its own place was edited.
"""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property

from polydrift.pipeline.review.stored import PAGE_KINDS
from polydrift.pipeline.runs.upgrade import DERIVED
from polydrift.scoring.differences import Difference

# Where the edit was elsewhere, a hint that tips over by less than this may be two fits' noise.
_NOISE = 0.125
# A derived difference of one of these kinds may stand for any of them.
_CONTENT_KINDS = {"missing", "extra", "changed"}


@dataclass(frozen=True)
class Edits:
    """The texts of a document's edited versions by language, in one run and in the other.

    A version that was added or removed is on one side only.
    """

    here: dict[str, str]
    there: dict[str, str]

    @cached_property
    def langs(self) -> set[str]:
        return self.here.keys() | self.there.keys()

    def only_here(
        self, here: Sequence[Difference], there: Sequence[Difference], page_kinds: Collection[str]
    ) -> list[Difference]:
        """The flagged differences, and those of `page_kinds`, that the edits account for."""
        by_id = {other.difference_id: other for other in there}
        flagged = [other for other in there if other.flagged]
        return [
            d
            for d in here
            if (d.kind in page_kinds if d.kind in PAGE_KINDS else d.flagged)
            and self._accounts_for(d, by_id.get(d.difference_id), flagged)
        ]

    def _accounts_for(
        self, d: Difference, same: Difference | None, flagged: Sequence[Difference]
    ) -> bool:
        langs = {d.lang, d.reference_lang}
        if d.kind in PAGE_KINDS:
            return same is None and not langs.isdisjoint(self.here.keys() ^ self.there.keys())
        if langs.isdisjoint(self.langs):
            return False
        sides = self._sides(d)
        if same:
            return not same.flagged and (True in sides or d.confidence - same.confidence > _NOISE)
        if True in sides:
            return True
        return None in sides and not any(_covers(other, d) for other in flagged)

    def _sides(self, d: Difference) -> list[bool | None]:
        """Whether each of a difference's places was edited; None where that cannot be told."""
        if not _has_place(d):
            return [None]
        # Code and link targets have no place in the text, and change while it stays the same.
        if (d.text and d.start == d.end) or (
            d.reference_text and d.reference_start == d.reference_end
        ):
            return [None]
        own = None if d.kind == "missing" else d.text
        reference = None if d.kind == "extra" else d.reference_text
        sides = [
            self._is_edited(d.lang, own, d.start, d.end),
            self._is_edited(d.reference_lang, reference, d.reference_start, d.reference_end),
        ]
        return sides[:1] if d.kind == "untranslated" else sides

    def _is_edited(
        self, lang: str, words: str | None, start: int | None, end: int | None
    ) -> bool | None:
        if lang not in self.langs:
            return False
        # What a version lacks, it cannot have lost by only gaining lines.
        if not words:
            return False if lang in self._only_gained else None
        text = self.here.get(lang, "")
        span, stop = text[start:end], text.find("\n", (end or 1) - 1)
        lines = text[text.rfind("\n", 0, start) + 1 : stop if stop >= 0 else None].splitlines()
        has_new_line = any(line in self._lines_only_here.get(lang, ()) for line in lines if line)
        # Words that are not just those of their span hold code too.
        return has_new_line or (None if words.split() != span.split() else False)

    @cached_property
    def _only_gained(self) -> set[str]:
        lost = Edits(self.there, self.here)._lines_only_here
        return {lang for lang in lost if self._lines_only_here.get(lang) and not lost[lang]}

    @cached_property
    def _lines_only_here(self) -> dict[str, Counter[str]]:
        return {
            lang: Counter(text.splitlines()) - Counter(self.there.get(lang, "").splitlines())
            for lang, text in self.here.items()
        }


def _has_place(d: Difference) -> bool:
    """A wrong subject is the whole version's, whichever words are quoted for it."""
    return bool(d.text or d.reference_text) and d.kind != "different_subject"


def _covers(other: Difference, d: Difference) -> bool:
    """Whether a difference of the other run says all that `d` says, under another id."""
    if {other.lang, other.reference_lang} != {d.lang, d.reference_lang}:
        return False
    if DERIVED in (other.check, d.check):
        return other.kind == d.kind or {other.kind, d.kind} <= _CONTENT_KINDS
    if not _has_place(other):
        return other.check == d.check or other.kind == d.kind == "different_subject"
    # What is left of a longer gap.
    if other.check == d.check and d.kind in ("missing", "extra"):
        part, whole = (x.text if d.kind == "extra" else x.reference_text for x in (d, other))
        return bool(part and whole and f"\n{part}\n" in f"\n{whole}\n")
    return False
