"""What one language's translators usually do, as a run has learned it from their pages."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from anyascii import anyascii

from polydrift.align.blocks.pair_scores import Proportion
from polydrift.align.blocks.pairing import USUAL_PROPORTION, WEIGHT_OF_LEARNED, WEIGHT_OF_USUAL
from polydrift.align.knowledge import Tables
from polydrift.kernels.arrays import Ints
from polydrift.text.blocks import CODE, Block
from polydrift.text.words import WORD

# The name under which a model holds each language's tables.
TABLES = "alignment"
_UMLAUTS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue"})
# Shorter words are in every language, and in most identifiers.
_SHORTEST_OWN_WORD = 3


class Record(NamedTuple):
    """How often each stem stood in a paired block, and had a counterpart in its partner."""

    stem: Ints  # sorted
    seen: Ints
    rendered: Ints


@dataclass
class Team:
    """With no tables, a team of which nothing is known."""

    tables: Tables

    @property
    def proportion(self) -> tuple[Proportion, int]:
        """The ratio of its lengths, and the number of a page's own pairs that this counts for."""
        if "proportion" not in self.tables:
            return USUAL_PROPORTION, WEIGHT_OF_USUAL
        return Proportion(**self.tables["proportion"].to_pylist()[0]), WEIGHT_OF_LEARNED

    @cached_property
    def own_words(self) -> frozenset[str]:
        """The words of its prose that no source has."""
        return frozenset(self.tables["own_words"]["word"].to_pylist() if self.tables else ())

    @property
    def translates_addresses(self) -> bool:
        """Whether its links often have words of its language where the source's have none."""
        return bool(self.tables) and self.tables["habits"]["translates_addresses"][0].as_py()

    def record(self, name: str, fold: int) -> Record:
        """Return the record of `source_words` or `words`, from the pages of the other folds."""
        if name not in self.tables:
            return Record(*np.empty((3, 0), np.int64))
        table = self.tables[name]
        seen, rendered = (table[f"{column}_{fold}"].to_numpy() for column in Record._fields[1:])
        return Record(table["stem"].to_numpy(), seen, rendered)


def own_words(blocks: Sequence[Block]) -> set[str]:
    """Return the words of some prose outside its code, also as an address would spell them."""
    prose = [block for block in blocks if block.kind != CODE]
    code = " ".join(text for block in prose for kind, text in block.literals if kind == CODE)
    counts = Counter(WORD.findall(" ".join(block.text for block in prose).casefold()))
    words = {
        w for w in counts - Counter(WORD.findall(code.casefold())) if len(w) >= _SHORTEST_OWN_WORD
    }
    accented = [word for word in words if not word.isascii() and max(word) < "\u0250"]
    return words.union(*((anyascii(w), anyascii(w.translate(_UMLAUTS))) for w in accented))
