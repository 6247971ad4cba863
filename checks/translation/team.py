"""Learning from each language's own pages what the other checks of translations rely on."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from polydrift.align.blocks.aligned import Aligned, aligner
from polydrift.align.blocks.pair_scores import proportion_of
from polydrift.align.blocks.pairing import USUAL_PROPORTION, WEIGHT_OF_USUAL
from polydrift.align.blocks.renderings import renderings
from polydrift.align.blocks.team import TABLES
from polydrift.align.blocks.vocabulary import Vocabulary, words_in
from polydrift.align.knowledge import Knowledge, Options, Tables
from polydrift.checks.interface import Checker, Evidence
from polydrift.kernels.arrays import Ints
from polydrift.text.blocks import LINK
from polydrift.text.documents import FOLDS, Documents, Pair, View
from polydrift.text.links import Target

# The samples whose words are read, and whose blocks are aligned, which takes ten times as long.
_READ, _ALIGNED = (2_000_000, 100), (300_000, 40)
# What a team does on so many pages is no slip.
_PAGES_OF_A_HABIT = 3
_WORDS = pa.schema({"word": pa.string(), "is_own": pa.bool_()})


class TeamHabits(Checker):
    name = TABLES

    def applies(self, options: Options) -> bool:
        return options.source_lang is not None

    def learn(self, lang: str, pairs: Sequence[Pair], knowledge: Knowledge) -> Tables:
        translations = [pair for pair in pairs if pair.is_translation]
        if not (pages := list(map(aligner(knowledge), _sample(translations, *_ALIGNED)))):
            return {}
        source, translation = np.hstack([page.pairing.sure_lengths() for page in pages])
        proportion = proportion_of(source, translation, USUAL_PROPORTION, WEIGHT_OF_USUAL)
        read = _sample(translations, *_READ)
        vocabulary = Vocabulary.of(
            [block for pair in read for block in pair.reference.blocks],
            [block for pair in read for block in pair.view.blocks],
        )
        words = sorted(vocabulary.source_words | vocabulary.own_words)
        n_localised = sum(any(map(vocabulary.is_own, _link_words(pair.view))) for pair in read)
        of_sources, of_translations = zip(*map(_coded_words, pages), strict=True)
        return {
            "proportion": pa.Table.from_pylist([proportion._asdict()]),
            "vocabulary": pa.table(
                [words, [w in vocabulary.own_words for w in words]], schema=_WORDS
            ),
            "habits": pa.table({"translates_addresses": [n_localised >= _PAGES_OF_A_HABIT]}),
            "source_words": _records(np.concatenate(of_sources)),
            "words": _records(np.concatenate(of_translations)),
        }

    def measure(self, documents: Documents, knowledge: Knowledge) -> Evidence:
        return Evidence()


def _sample(pairs: Sequence[Pair], n_characters: int, n_pages: int) -> Sequence[Pair]:
    """Return pairs with about so much of the source, but no fewer than half so many pages."""
    size = sum(len(pair.reference.text) for pair in pairs)
    return pairs[:: 1 + min(size // n_characters, len(pairs) // n_pages)]


def _link_words(page: View) -> list[str]:
    """Return the words in the paths of a translation's links within its own site."""
    targets = (Target.of(text) for b in page.blocks for kind, text in b.literals if kind == LINK)
    return words_in(" ".join(name for own in targets if not own.host for name in own.path))


def _coded_words(page: Aligned) -> list[Ints]:
    """Return each side's paired words, each a number of its stem, fold and being rendered."""
    coded = []
    for skeleton, own in zip(page.skeletons, renderings(page), strict=True):
        stems = skeleton.words.stems[own.terms].astype(np.int64)
        coded.append(stems * FOLDS + page.pair.view.fold << 1 | own.is_rendered)
    return coded


def _records(words: Ints) -> pa.Table:
    words, times = np.unique(words, return_counts=True)
    stems, rows = np.unique(words // (2 * FOLDS), return_inverse=True)
    counts = np.zeros((len(stems), FOLDS, 2), np.int32)
    counts[rows, words // 2 % FOLDS, words % 2] = times
    others = counts.sum(1, np.int32, keepdims=True) - counts
    columns = {"stem": stems}
    for fold in range(FOLDS):
        columns[f"seen_{fold}"] = others[:, fold].sum(1, np.int32)
        columns[f"rendered_{fold}"] = others[:, fold, 1]
    return pa.table(columns)
