"""What the checks read, and what they return."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from polydrift.align.blocks.moves import with_moves
from polydrift.align.blocks.pairing import Bead, Pairing
from polydrift.align.blocks.skeleton import Skeleton
from polydrift.text.blocks import CODE
from polydrift.text.documents import Place

_WORD = re.compile(r"[^\W\d_]+")


@dataclass
class Hint:
    """A finding within one pair, before habits and other languages have had their say."""

    check: str
    bead: Bead
    message: str
    features: dict[str, float] = field(default_factory=dict)
    identity: str | None = None
    # The default for each is the place of the bead's blocks.
    place: Place | None = None
    source_place: Place | None = None


class Aligned:
    """A translation beside its source."""

    def __init__(self, pairing: Pairing, source_lang: str, lang: str) -> None:
        self.pairing, self.source_lang, self.lang = pairing, source_lang, lang
        self.source, self.translation = pairing.source, pairing.translation
        self.skeletons = self.source, self.translation
        self.path, self.moves = with_moves(pairing)
        self.pairs = [bead for bead in self.path if all(bead)] + self.moves

    @cached_property
    def prose_pairs(self) -> Sequence[Bead]:
        return [bead for bead in self.pairs if not self.source.is_code[bead.source.start]]

    @cached_property
    def code_pairs(self) -> Sequence[Bead]:
        return [bead for bead in self.pairs if self.source.is_code[bead.source.start]]

    def has_own_words(self, text: str) -> bool:
        """Whether some code of the translation's has words in the translation's language."""
        return any(
            word not in self._source_words and (not word.isascii() or word in self._prose_words)
            for word in _WORD.findall(text.casefold())
        )

    @cached_property
    def _source_words(self) -> set[str]:
        return set(_WORD.findall(self.source.whole_text.casefold()))

    @cached_property
    def _prose_words(self) -> set[str]:
        blocks = [block for block in self.translation.blocks if block.kind != CODE]
        literals = " ".join(text for block in blocks for _, text in block.literals)
        words = Counter(_WORD.findall(" ".join(block.text for block in blocks).casefold()))
        return set(words - Counter(_WORD.findall(literals.casefold())))

    def sides(self, bead: Bead) -> Iterator[tuple[Skeleton, range]]:
        return zip(self.skeletons, bead, strict=True)
