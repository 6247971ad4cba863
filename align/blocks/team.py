"""What one language's translators usually do, as a run has learned it from their pages."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from polydrift.align.blocks.pair_scores import Proportion
from polydrift.align.blocks.pairing import USUAL_PROPORTION, WEIGHT_OF_LEARNED, WEIGHT_OF_USUAL
from polydrift.align.blocks.vocabulary import Vocabulary
from polydrift.align.knowledge import Tables
from polydrift.kernels.arrays import Ints

# The name under which a model holds each language's tables.
TABLES = "alignment"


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
    def vocabulary(self) -> Vocabulary | None:
        if "vocabulary" not in self.tables:
            return None
        table = self.tables["vocabulary"]
        is_own = table["is_own"].to_numpy()
        return Vocabulary(*(table["word"].filter(own).to_pylist() for own in (~is_own, is_own)))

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
