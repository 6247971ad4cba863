"""What changed within a block of the source, and whether a translation shows that it followed."""

import re
import unicodedata
from collections.abc import Sequence
from functools import cached_property

from rapidfuzz.distance import OSA, Indel

from polydrift.align.revisions import form
from polydrift.align.revisions.diff import WORD
from polydrift.text.blocks import CODE, LINK, Block
from polydrift.text.code_comments import without_comments
from polydrift.text.links import Target
from polydrift.text.quoting import quoted

_NUMBER = re.compile(r"\d+(?:\.\d+)*")
# In a shorter word one letter often turns the sense, as from "now" to "not".
_SHORTEST_MISSPELT = 5
_AROUND = '.,;:!?()"“”'
# For a message: how many changes it tells, and the words around each.
_TOLD, _CONTEXT = 3, 2


class Rewrite:
    def __init__(self, old: Sequence[Block], new: Sequence[Block]) -> None:
        self._old, self._new = old, new
        self._is_code = new[0].kind == CODE
        self._lost, self._gained = self._portable(old, new), self._portable(new, old)
        self._lost_links = form.links_only_in(old, new)
        self._gained_links = form.links_only_in(new, old)

    @property
    def is_spelling(self) -> bool:
        """Whether all that changed is a letter within a word, here and there."""
        if self._is_code or not form.have_same_literals(self._old, self._new):
            return False
        edits = ([word.strip(_AROUND).casefold() for word in edit] for edit in self._replaced(0))
        return all(
            old.isalpha()
            and new.isalpha()
            and old[0] == new[0]
            and OSA.distance(old, new) == 1
            and (len(new) >= _SHORTEST_MISSPELT or sorted(old) == sorted(new))
            for old, new in edits
        )

    def is_shown_by(self, translation: Sequence[Block]) -> bool:
        """Whether no wording changed, and the translation has the new literals and not the old."""
        if self._is_code:
            return list(map(form.substance, translation)) == list(map(form.substance, self._new))
        if self._rest(self._old, self._lost) != self._rest(self._new, self._gained):
            return False
        if self._lost and not self._gained:
            return False  # The translation may have it in other words.
        renamed = form.renamed_id(self._old, self._new)
        has_id = renamed is None or translation[0].key == renamed[1]
        return has_id and self._has_new(translation) and not self._has_old(translation)

    def is_belied_by(self, translation: Sequence[Block]) -> bool:
        """Whether the translation, though it was edited, has an old literal and lacks a new one."""
        return self._has_old(translation) and not self._has_new(translation)

    @property
    def summary(self) -> str:
        told = [
            _told(old, new, "") for old, new in self._replaced(0 if self._is_code else _CONTEXT)
        ]
        if not told and not self._is_code:
            told = [_told(", ".join(self._lost), ", ".join(self._gained), "")]
        told.append(_told(", ".join(self._lost_links), ", ".join(self._gained_links), "the link "))
        told.append(_told(*form.renamed_id(self._old, self._new) or ("", ""), "the id "))
        told = list(filter(None, told))
        return "; ".join(told[:_TOLD]) + "; and more" * (len(told) > _TOLD)

    def _replaced(self, context: int) -> list[tuple[str, str]]:
        """Each stretch of words or of lines of code that was replaced, and what replaced it."""
        (before, old), (after, new) = self._pieces
        stretches: list[list[int]] = []
        for edit in Indel.opcodes(old, new):
            i, k, j, m = edit.src_start, edit.src_end, edit.dest_start, edit.dest_end
            if edit.tag == "equal":
                continue
            if stretches and i - stretches[-1][1] <= 2 * context:
                stretches[-1][1], stretches[-1][3] = k, m
            else:
                stretches.append([i, k, j, m])
        return [
            (
                "".join(before[max(0, i - context) : k + context]).strip(),
                "".join(after[max(0, j - context) : m + context]).strip(),
            )
            for i, k, j, m in stretches
            if self._is_code or "".join(old[i:k]) != "".join(new[j:m])
        ]

    @cached_property
    def _pieces(self) -> list[tuple[list[str], list[str]]]:
        """Of each revision, its words or lines as they are written, and without their form."""
        texts = _text(self._old), _text(self._new)
        if self._is_code:
            return [([f"{line}\n" for line in own], own) for own in map(form.code_lines, texts)]
        words = (re.findall(rf"(?:{WORD.pattern})\s*", text) for text in texts)
        return [(own, list(map(form.wording, own))) for own in words]

    def _portable(self, these: Sequence[Block], others: Sequence[Block]) -> list[str]:
        """What only these have, of all that reads the same in any language."""
        if self._is_code:
            lines = (without_comments(_text(own)).split("\n") for own in (these, others))
            ours, theirs = ([line.strip() for line in own] for own in lines)
            return sorted(set(ours) - {"", *theirs})
        numbers = set(_NUMBER.findall(_text(these))) - set(_NUMBER.findall(_text(others)))
        code = form.code_only_in(these, others)
        return code + sorted(numbers.difference(_NUMBER.findall(" ".join(code))))

    def _rest(self, blocks: Sequence[Block], portable: list[str]) -> str:
        text = _text(blocks)
        for literal in portable:
            text = text.replace(literal, "")
        return form.wording(text)

    def _has_new(self, translation: Sequence[Block]) -> bool:
        return all(_held(translation, self._gained, self._gained_links, self._lost_links))

    def _has_old(self, translation: Sequence[Block]) -> bool:
        return any(_held(translation, self._lost, self._lost_links, self._gained_links))


def _told(old: str, new: str, what: str) -> str:
    if old and new:
        return f"{what}{quoted(old)} is now {quoted(new)}"
    return f"{what}{quoted(old or new)} is {'gone' if old else 'new'}" if old or new else ""


def _text(blocks: Sequence[Block]) -> str:
    return "\n".join(block.text for block in blocks)


def _held(
    translation: Sequence[Block], portable: list[str], links: list[str], rivals: list[str]
) -> list[bool]:
    text, own = unicodedata.normalize("NFKC", _text(translation)), form.literals(translation, LINK)

    def has_link(link: str) -> bool:
        # Anchors are translated, so one counts only where nothing else tells the links apart.
        target = Target.of(link)
        if any(target.leads_to(Target.of(rival)) for rival in rivals):
            return any(form.is_same_link(link, other) for other in own)
        return any(target.leads_to(Target.of(other)) for other in own)

    return [form.holds(text, literal) for literal in portable] + list(map(has_link, links))
