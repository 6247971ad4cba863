"""What the aligner reads of one version: the kind, length and keys of each block.

A key is something that a block and its translation are likely to have in common.
"""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from enum import IntEnum
from functools import cached_property
from zlib import crc32

import numpy as np

from polydrift.signals.alignment.comments import without_comments
from polydrift.signals.alignment.links import Target
from polydrift.signals.alignment.viterbi import Floats, Ints
from polydrift.text.blocks import CODE, HEADING, ITEM, LINK, PARAGRAPH, ROW, Block

# Blocks that `flat.by_sentences` makes: a paragraph's first sentence, and its later ones.
OPENING, SENTENCE = "opening", "sentence"
KINDS = (PARAGRAPH, ITEM, ROW, CODE, OPENING, SENTENCE, HEADING)
DEEPEST_HEADING = 6

_WORD = re.compile(rb"[0-9]+|[a-z]{2,}")
_CODE_TOKEN = re.compile(rb"\w+")
_STEM = 5

# About how many Latin letters a character stands for, so that one ratio of lengths holds for a
# block of Chinese prose and for one of Latin names. From the faithful pages of both drift sites.
_WIDTHS = np.ones(0x10000)
_WIDTHS[0x3040:0x3100] = 1.5  # kana
_WIDTHS[0x3400:0xA000] = 3.2  # Han
_WIDTHS[0xAC00:0xD7A4] = 2.3  # Hangul


class Channel(IntEnum):
    """The bits of a key above the 32 of its hash."""

    LITERAL = 0
    NUMBER = 1
    WORD = 2
    CODE_TOKEN = 3


class Outline:
    def __init__(self, blocks: Sequence[Block]) -> None:
        self.blocks = blocks
        self.texts = [unicodedata.normalize("NFKC", block.text) for block in blocks]
        self.kinds = np.array([_kind(block) for block in blocks], np.int64)
        self.is_code = self.kinds == KINDS.index(CODE)
        self.lengths = _lengths(self.texts)
        keys = [_keys(block, text) for block, text in zip(blocks, self.texts, strict=True)]
        # Each key of each block, with the number of that block.
        self.keys: Ints = np.fromiter((key for own in keys for key in own), np.int64)
        self.holders: Ints = np.repeat(np.arange(len(keys)), np.fromiter(map(len, keys), np.int64))

    def __len__(self) -> int:
        return len(self.blocks)

    def length(self, blocks: range) -> float:
        return float(self.lengths[blocks.start : blocks.stop].sum())

    def text(self, blocks: range) -> str:
        return " ".join(self.texts[blocks.start : blocks.stop])

    @cached_property
    def whole_text(self) -> str:
        return "\n".join(self.texts)


def _kind(block: Block) -> int:
    level = min(block.level, DEEPEST_HEADING) if block.kind == HEADING else 0
    return KINDS.index(block.kind) + level


def _lengths(texts: Sequence[str]) -> Floats:
    characters = np.frombuffer(" ".join([*texts, ""]).encode("utf-32-le", "replace"), np.uint32)
    totals = np.cumsum(_WIDTHS.take(characters, mode="clip"))
    ends = np.cumsum([len(text) + 1 for text in texts], dtype=np.int64) - 1
    return np.diff(totals[ends], prepend=0)


def _keys(block: Block, text: str) -> list[int]:
    if block.kind == CODE:
        tokens = _CODE_TOKEN.findall(without_comments(text).encode(errors="replace"))
        return _hashed(Channel.CODE_TOKEN, tokens)
    words = _WORD.findall(text.encode(errors="replace").lower())
    literals = [Target.of(text).name if kind == LINK else text for kind, text in block.literals]
    return [
        *_hashed(Channel.LITERAL, (t.encode() for t in (*literals, block.key) if t)),
        *_hashed(Channel.NUMBER, filter(bytes.isdigit, words)),
        *_hashed(Channel.WORD, (word[:_STEM] for word in words if word >= b"a")),
    ]


def _hashed(channel: Channel, keys: Iterable[bytes]) -> list[int]:
    return list(map((channel << 32).__or__, set(map(crc32, keys))))
