"""What changed within a block of the source, and whether a translation shows that it followed."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from rapidfuzz.distance import OSA, Prefix

from polydrift.align.revisions import form
from polydrift.align.revisions.tokens import TokenDiff
from polydrift.text.blocks import CODE, LINK, Block
from polydrift.text.code_comments import without_comments
from polydrift.text.links import Target
from polydrift.text.literals import Span, find_whole, unmatched_numbers
from polydrift.text.quoting import quoted
from polydrift.text.values import VERSION, spelled_values, values
from polydrift.text.values.numbers import FIGURE

# In a shorter word one letter often turns the sense, as from "now" to "not".
_SHORTEST_MISSPELT = 5
# So many words may change along with a literal, as "days" does in "30 days" to "4 weeks".
_WORDS_WITH_A_LITERAL = 3
# So many literals of each kind are looked for in a translation.
_MOST_SOUGHT = 20
# Numbers are read within so many tokens of an edit, and in so many characters of a longer text.
_AROUND_A_NUMBER, _LONGEST_READ = 4, 5000
# For a message: how many changes it tells, and the words around each.
_TOLD, _CONTEXT = 3, 2
_SHARED_START = 25
_LINK_PART = re.compile(r"[^/#?&=.]+")


class Langs(NamedTuple):
    source: str
    translation: str


class _Literals(NamedTuple):
    """What only one revision has, of all that a translation keeps."""

    # Inline code, or lines of a code block.
    code: list[str]
    numbers: list[str]
    links: list[str]

    def __bool__(self) -> bool:
        return any(self)


class Rewrite:
    """Some blocks before and after an edit."""

    def __init__(self, old: Sequence[Block], new: Sequence[Block], langs: Langs) -> None:
        self._old, self._new, self._langs = old, new, langs
        self._is_code = new[0].kind == CODE
        self._diff = TokenDiff(form.text(old), form.text(new), self._is_code)

    @property
    def is_spelling(self) -> bool:
        """Whether all that changed is a letter within a word, here and there."""
        if self._is_code or not self._diff.edits:
            return False
        words = ([own.casefold() for own in self._diff.texts(edit)] for edit in self._diff.edits)
        return all(
            old.isalpha()
            and new.isalpha()
            and old[0] == new[0]
            and OSA.distance(old, new, score_cutoff=1) == 1
            and (len(new) >= _SHORTEST_MISSPELT or sorted(old) == sorted(new))
            for old, new in words
        ) and form.have_same_literals(self._old, self._new)

    @property
    def has_other_words(self) -> bool:
        """Whether more changed than literals."""
        return not self._is_code and any(self._words_changed)

    @property
    def is_reworded(self) -> bool:
        """Whether more words changed than go with a literal that was replaced."""
        allowed = _WORDS_WITH_A_LITERAL * all(self._literals)
        return not self._is_code and max(self._words_changed) > allowed

    def is_followed_by(self, before: Sequence[Block], after: Sequence[Block]) -> bool:
        """Return whether an edit of the translation may be the one that this edit calls for.

        To mend a typo or a link is no answer to a rewording.
        """
        if self.is_belied_by(after):
            return False
        if not before or self.is_spelling or self.is_shown_by(after):
            return True
        edit = Rewrite(before, after, Langs(self._langs.translation, self._langs.translation))
        return not edit.is_spelling and (edit.has_other_words or not self.is_reworded)

    def is_shown_by(self, translation: Sequence[Block]) -> bool:
        """Return whether a translation that was not edited says what the new revision does.

        That can be told only where little but literals changed, and it has the new ones.
        """
        lost, gained = self._literals
        if self._is_code:
            if list(map(form.substance, translation)) == list(map(form.substance, self._new)):
                return True
            code = (form.code_lines(_bare(own)) for own in (translation, self._new))
            return bool(lost or gained) and next(code) == next(code)
        if self.is_reworded:
            return False
        if (lost.code or lost.numbers) and not (gained.code or gained.numbers):
            return False  # The translation may have it in other words.
        renamed = form.renamed_id(self._old, self._new)
        has_id = renamed is None or translation[0].key == renamed[1]
        has_old = any(self._held(translation, lost, gained))
        return has_id and not has_old and self.has_new_literals_in(translation)

    def is_belied_by(self, translation: Sequence[Block]) -> bool:
        """Return whether a translation has an old literal, and lacks a new one."""
        # A number in words may be an article, as "ein" is.
        lost, gained = (
            own._replace(numbers=[n for n in own.numbers if FIGURE.search(n)])
            for own in self._literals
        )
        has_old = any(self._held(translation, lost, gained))
        return has_old and not all(self._held(translation, gained, lost))

    def has_new_literals_in(self, translation: Sequence[Block]) -> bool:
        """Return whether a translation has all the literals that were gained."""
        lost, gained = self._literals
        return all(self._held(translation, gained, lost))

    @property
    def summary(self) -> str:
        """The first few changes, in words."""
        lost, gained = self._literals
        excerpts = self._diff.surroundings(0 if self._is_code else _CONTEXT)[: _TOLD + 1]
        told = [_told(*self._diff.texts(own), "") for own in excerpts]
        if not told and not self._is_code:
            told = [_told(", ".join(lost.code), ", ".join(gained.code), "")]
        told.append(_told(", ".join(lost.links), ", ".join(gained.links), "the link "))
        told.append(_told(*form.renamed_id(self._old, self._new) or ("", ""), "the id "))
        told = list(filter(None, told))
        return "; ".join(told[:_TOLD]) + "; and more" * (len(told) > _TOLD)

    @property
    def new_spans(self) -> list[Span]:
        """The characters of the new revision's text that the old one lacks."""
        return [new for _, new in self._diff.edits if new[0] < new[1]]

    def old_spans_in(self, translation: Sequence[Block]) -> list[Span]:
        """Return the characters of a translation's text that hold a literal that is gone."""
        text, lost = form.text(translation), self._literals[0]
        numbers = (
            values(text[:_LONGEST_READ], self._langs.translation)[:_MOST_SOUGHT]
            if lost.numbers
            else []
        )
        stale = [
            (value.start, value.end)
            for value in numbers
            if any(
                self._holds_number(text[value.start : value.end], n) for n in lost.numbers[:_TOLD]
            )
        ]
        code = (find_whole(text, own) for own in lost.code[:_MOST_SOUGHT])
        return sorted({*stale, *filter(None, code)})

    @cached_property
    def _literals(self) -> tuple[_Literals, _Literals]:
        """Those that were lost, and those that were gained."""
        sides = (self._old, self._new), (self._new, self._old)
        if self._is_code:
            old, new = (_stripped_lines(own) for own in sides[0])
            return _Literals(sorted(old - new), [], []), _Literals(sorted(new - old), [], [])
        lost, gained = (
            _Literals(form.code_only_in(*blocks), numbers, form.links_only_in(*blocks))
            for blocks, numbers in zip(sides, self._changed_numbers(), strict=True)
        )
        return lost, gained

    def _changed_numbers(self) -> list[list[str]]:
        old, new = self._numbers
        return [
            list(dict.fromkeys(text[a:b] for meaning, (a, b) in own if meaning not in others))
            for text, own, others in (
                (self._diff.old, old, dict(new)),
                (self._diff.new, new, dict(old)),
            )
        ]

    @cached_property
    def _numbers(self) -> list[list[tuple[object, Span]]]:
        """What each number near an edit means, and where it stands, in each revision."""
        lang, found = self._langs.source, [list[tuple[object, Span]]() for _ in range(2)]
        for edit in self._diff.surroundings(_AROUND_A_NUMBER)[:_MOST_SOUGHT]:
            for own, (start, _), text in zip(found, edit, self._diff.texts(edit), strict=True):
                text = text[:_LONGEST_READ]
                for v in (*values(text, lang), *spelled_values(text, lang)):
                    meaning = v.amounts if v.kind == VERSION else v.amounts[:1], v.unit, v.days
                    own.append((meaning, (start + v.start, start + v.end)))
        return found

    @cached_property
    def _words_changed(self) -> list[int]:
        """How many tokens only each revision has, outside of its numbers and its changed code."""
        counts = []
        for side, text in enumerate((self._diff.old, self._diff.new)):
            code = (find_whole(text, own) for own in self._literals[side].code[:_MOST_SOUGHT])
            # A number that both revisions have may have changed places with another.
            numbers = (
                (a, b)
                for _, (a, b) in self._numbers[side]
                if text[a:b] not in self._written[1 - side]
            )
            counts.append(self._diff.changed_outside(side, [*filter(None, code), *numbers]))
        return counts

    @cached_property
    def _written(self) -> list[set[str]]:
        texts = self._diff.old, self._diff.new
        return [{t[a:b] for _, (a, b) in own} for t, own in zip(texts, self._numbers, strict=True)]

    def _held(
        self, translation: Sequence[Block], sought: _Literals, rivals: _Literals
    ) -> Iterator[bool]:
        if self._is_code:
            yield from map(_stripped_lines(translation).__contains__, sought.code)
            return
        text, links = form.text(translation), form.literals(translation, LINK)
        yield from (find_whole(text, code) is not None for code in sought.code[:_MOST_SOUGHT])
        yield from (self._holds_number(text, own) for own in sought.numbers[:_MOST_SOUGHT])
        for link in sought.links[:_MOST_SOUGHT]:
            yield any(
                _stands_for(own, link, rivals.links[:_MOST_SOUGHT], self._langs) for own in links
            )

    def _holds_number(self, text: str, number: str) -> bool:
        if not FIGURE.search(number) and (spelled := spelled_values(number, self._langs.source)):
            number = f"{spelled[0].amounts[0]:g}"
        if len(text) > _LONGEST_READ:
            return find_whole(text, number) is not None
        return not unmatched_numbers(number, text, *self._langs)[0]


def _stands_for(own: str, link: str, rivals: Sequence[str], langs: Langs) -> bool:
    """Whether a translation's link is its form of this link, and not of one of the others.

    Translators change anchors and spell paths out. Where only such parts tell two links apart, they
    count.
    """
    target = Target.of(link, langs)
    parts, wanted = set(_LINK_PART.findall(own)), set(_LINK_PART.findall(link))
    alike = (set(_LINK_PART.findall(r)) for r in rivals if target.leads_to(Target.of(r, langs)))
    return target.leads_to(Target.of(own, langs)) and all(
        wanted - other <= parts and parts.isdisjoint(other - wanted) and wanted != other
        for other in alike
    )


def _bare(code: Sequence[Block]) -> str:
    return without_comments(form.text(code))


def _stripped_lines(code: Sequence[Block]) -> set[str]:
    return set(filter(None, map(str.strip, _bare(code).split("\n"))))


def _told(old: str, new: str, what: str) -> str:
    old, new = (own.replace("\t", " | ") for own in (old, new))
    # Long addresses often differ only at their ends.
    if (shared := Prefix.similarity(old, new)) > 2 * _SHARED_START:
        old, new = (f"…{own[shared - _SHARED_START :]}" for own in (old, new))
    if old and new:
        return f"{what}{quoted(old)} is now {quoted(new)}"
    return f"{what}{quoted(old or new)} is {'gone' if old else 'new'}" if old or new else ""
