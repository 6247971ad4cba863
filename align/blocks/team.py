"""What one language's translators usually do, as a run has learned it from their pages."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from polydrift.align.blocks.pair_scores import Proportion
from polydrift.align.blocks.pairing import USUAL_PROPORTION, WEIGHT_OF_LEARNED, WEIGHT_OF_USUAL
from polydrift.align.blocks.vocabulary import Vocabulary
from polydrift.align.knowledge import Tables
from polydrift.kernels.arrays import Floats, Ints
from polydrift.text.documents import FOLDS

# The name under which a model holds each language's tables.
TABLES = "alignment"
# A word's own record counts beside so many made-up ones, in which it is rendered this often.
_MADE_UP, _RENDERED = 2.0, 0.1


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

    def rendering_rates(self, name: str, fold: int, stems: Ints) -> Floats:
        """Return how often each stem had a counterpart in a partner block, in the other folds.

        `name` is `source_words` or `words`.
        """
        if name not in self.tables:
            return np.full(len(stems), _RENDERED)
        known, rates = self._rates[name]
        rows = known.searchsorted(stems).clip(max=len(known) - 1)
        return np.where(known[rows] == stems, rates[fold, rows], _RENDERED)

    @cached_property
    def _rates(self) -> dict[str, tuple[Ints, Floats]]:
        """Sorted stems, and a row of their rates for each fold. The first stem is no word's."""
        found = {}
        for name in "source_words", "words":
            table = self.tables[name]
            seen, rendered = (
                np.array([table[f"{count}_{fold}"].to_numpy() for fold in range(FOLDS)])
                for count in ("seen", "rendered")
            )
            rates = (rendered + _MADE_UP * _RENDERED) / (seen + _MADE_UP)
            found[name] = np.append(-1, table["stem"].to_numpy()), np.pad(rates, ((0, 0), (1, 0)))
        return found
