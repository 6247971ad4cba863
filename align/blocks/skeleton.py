"""What the aligner reads of one version: the kind, length, words and keys of each block.

A key is something that a block and its translation are likely to have in common.
"""

import re
import unicodedata
from collections.abc import Sequence
from functools import cached_property
from itertools import chain, repeat
from zlib import crc32

import numpy as np

from polydrift.kernels.arrays import Floats, Ints, starts_of
from polydrift.text.blocks import (
    CODE,
    HEADING,
    ITEM,
    LINK,
    PARAGRAPH,
    ROW,
    Block,
    Literal,
    heading_id,
    sections,
)
from polydrift.text.code_comments import without_comments
from polydrift.text.documents import Place
from polydrift.text.links import Target
from polydrift.text.scripts import HAN, HANGUL, KANA
from polydrift.text.stems import stemmed

# Blocks that `flat.by_sentences` makes: a paragraph's first sentence, and its later ones.
OPENING, SENTENCE = "opening", "sentence"
KINDS = (PARAGRAPH, ITEM, ROW, CODE, OPENING, SENTENCE, HEADING)
DEEPEST_HEADING = 6

_RUNNING_TEXT = frozenset(map(KINDS.index, (PARAGRAPH, ITEM, OPENING, SENTENCE)))
_KIND_NUMBERS = {kind: number for number, kind in enumerate(KINDS)}
# Makes a space of every byte that is no part of a name or a number.
_ONLY_TOKENS = re.sub(rb"\W", b" ", bytes(range(256)))

# About how many Latin letters a character stands for, so that one ratio of lengths holds for a
# block of Chinese prose and for one of Latin names.
_WIDTHS = np.ones(0x10000)
for _script, _width in (KANA, 1.7), (HAN, 3.6), (HANGUL, 2.3):
    for _first, _last in re.findall("(.)-(.)", _script):
        _WIDTHS[ord(_first) : ord(_last) + 1] = _width


class Skeleton:
    def __init__(
        self, blocks: Sequence[Block], text: str | None = None, langs: tuple[str, ...] = ()
    ) -> None:
        """Blocks that are sentences come with the view's `text`, which a place quotes exactly.

        Links that differ only in naming one of `langs` have one key.
        """
        self.blocks, self._view_text = blocks, text
        self.texts = [unicodedata.normalize("NFKC", block.text) for block in blocks]
        self.kinds = np.array([_kind(block, text is not None) for block in blocks], np.int64)
        self.is_code = self.kinds == KINDS.index(CODE)
        self.whole_text = "\n".join([*self.texts, ""])
        ends = starts_of([len(text) + 1 for text in self.texts])
        self.lengths = letter_lengths(self.whole_text, ends[:-1])
        self._sums: list[float] = [0.0, *self.lengths.cumsum().tolist()]
        # A block is a "sentence" of these, and code is an empty one.
        spans = np.column_stack([ends[:-1], np.where(self.is_code, ends[:-1], ends[1:])])
        self.words = stemmed(self.whole_text, spans)
        keys = self._keys = list(map(_keys, blocks, self.texts, repeat(langs)))
        # The keys that need no translating, block by block. Those of code are negative.
        self.key_starts = starts_of(list(map(len, keys)))
        self.keys: Ints = np.fromiter(chain.from_iterable(keys), np.int64)
        self.keys -= self.is_code.repeat(np.diff(self.key_starts)) * 2**32

    def __len__(self) -> int:
        return len(self.blocks)

    @property
    def is_in_sentences(self) -> bool:
        return self._view_text is not None

    @cached_property
    def sections(self) -> list[str | None]:
        return list(sections(self.blocks))

    @cached_property
    def prose_length(self) -> float:
        return float(self.lengths[~self.is_code].sum())

    def length(self, blocks: range) -> float:
        return self._sums[blocks.stop] - self._sums[blocks.start]

    def text(self, blocks: range) -> str:
        return " ".join(self.texts[blocks.start : blocks.stop])

    def keys_of(self, blocks: range) -> set[int]:
        return set().union(*self._keys[blocks.start : blocks.stop])

    def all_literals(self, blocks: range) -> list[Literal]:
        return [literal for n in blocks for literal in self.blocks[n].literals]

    def literals(self, blocks: range, kind: str) -> list[str]:
        """Return some blocks' inline code or their link targets."""
        return [text for own, text in self.all_literals(blocks) if own == kind]

    def is_running_text(self, blocks: range) -> bool:
        return _RUNNING_TEXT.issuperset(self.kinds[blocks.start : blocks.stop].tolist())

    def place(self, blocks: range, part: str | None = None) -> Place:
        """Of some blocks, or of a `part` of them that the view's text does not hold.

        That of no blocks is where they belong.
        """
        if not blocks:
            return self._place_before(blocks.start)
        own = self.blocks[blocks.start : blocks.stop]
        rest = own[0].line, own[-1].last_line, self.sections[blocks.start]
        is_ignored = all(block.ignored for block in own)
        if part is not None:
            return Place(part, None, None, *rest, is_ignored)
        return Place(self.quotation(blocks), own[0].start, own[-1].end, *rest, is_ignored)

    def quotation(self, blocks: range) -> str:
        """Return the text of some blocks as their place has it."""
        own = self.blocks[blocks.start : blocks.stop]
        if self._view_text is not None:
            return self._view_text[own[0].start : own[-1].end]
        return "\n\n".join([b.text or " ".join(text for _, text in b.literals) for b in own])

    def _place_before(self, n: int) -> Place:
        if not n:
            return Place(None, 0, 0, self.blocks[0].line if self.blocks else 1)
        before = self.blocks[n - 1]
        following = self.blocks[n] if n < len(self) else before
        line = before.last_line and min(before.last_line + 1, following.last_line or 0)
        is_ignored = before.ignored and following.ignored
        return Place(None, before.end, before.end, line, None, self.sections[n - 1], is_ignored)


def _kind(block: Block, is_sentence: bool) -> int:
    if is_sentence and block.kind == HEADING:
        # Flat text marks none, and the guess may differ between two languages.
        return KINDS.index(OPENING)
    level = min(block.level, DEEPEST_HEADING) if block.kind == HEADING else 0
    return _KIND_NUMBERS[block.kind] + level


def letter_lengths(text: str, starts: Ints) -> Floats:
    """Return the length in Latin letters of each stretch of a text. None is empty."""
    characters = np.frombuffer(text.encode("utf-32-le", "replace"), np.uint32)
    return np.add.reduceat(_WIDTHS.take(characters, mode="clip"), starts) if text else np.empty(0)


def _keys(block: Block, text: str, langs: tuple[str, ...]) -> set[int]:
    if block.kind == CODE:
        code = without_comments(text).encode(errors="replace")
        return set(map(crc32, code.translate(_ONLY_TOKENS).split()))
    # The first cell of a row mostly names what it is about.
    name = text.partition("\t")[0] if block.kind == ROW else block.key
    name = heading_id(block) if block.level else name
    if not block.literals and not name:
        return set()
    literals = [
        Target.of(text, langs).name if kind == LINK else text for kind, text in block.literals
    ]
    return {crc32(key.encode(errors="replace")) for key in (*literals, name) if key}
