"""What speaks for and against two blocks translating each other.

The scores here are log likelihood ratios, set by hand on the two drift sites (docs/data.md).
"""

import statistics
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from polydrift.align.blocks.counterparts import Echoes, Sets
from polydrift.align.blocks.skeleton import DEEPEST_HEADING, KINDS, OPENING, SENTENCE
from polydrift.align.blocks.viterbi import LEAST_VARIANCE, Scoring, Strand
from polydrift.kernels.arrays import Floats, Ints
from polydrift.kernels.compiled import compiled
from polydrift.text.blocks import CODE, HEADING, ITEM, PARAGRAPH, ROW
from polydrift.text.characters import DIGIT

_LITERAL, _CODE_TOKEN, _NUMBER, _WORD = range(4)
# By those channels: how often a translation keeps a key, and its weight. Words come in company.
_KEPT = np.array([0.92, 0.0, 0.85, 0.7])
_WEIGHTS = np.array([1.0, 0.0, 0.8, 0.35])
_GAP_EXTENSION, _FLOOR = -1.0, -5.0
# The median of |t| with four degrees of freedom.
_MEDIAN_DEVIATION = 0.741
# No team is steadier than this. Generated text is, and then any change at all would stand out.
_LEAST_SPREAD = 0.55


class Proportion(NamedTuple):
    """The usual log ratio of a translation's length to its source's, and how widely it varies."""

    ratio: float
    spread: float


def proportion_of(
    source: Floats, translation: Floats, usual: Proportion, weight: int
) -> Proportion:
    """Of the lengths of some pairs, beside `weight` made-up pairs of the `usual` proportion."""
    if not len(source):
        return usual
    ratios = np.log(translation / source)
    ratio = _median(ratios)
    spread = _median(np.abs(ratios - ratio) / np.sqrt(LEAST_VARIANCE + 1 / source))
    spread = max(spread / _MEDIAN_DEVIATION, _LEAST_SPREAD)
    # A spread takes more pairs to tell than a ratio.
    return Proportion(
        usual.ratio + (ratio - usual.ratio) * len(source) / (len(source) + weight),
        usual.spread + (spread - usual.spread) * len(source) / (len(source) + 4 * weight),
    )


def _median(values: Floats) -> float:
    return float(statistics.median(values.tolist()))


def scored(echoes: Echoes, proportion: Proportion) -> tuple[Strand, Strand, Scoring]:
    ours, theirs, gains = _strands(echoes)
    scoring = Scoring(gains, *_BY_KIND, KINDS.index(CODE), *proportion, _GAP_EXTENSION, _FLOOR)
    return ours, theirs, scoring


def _strands(echoes: Echoes) -> tuple[Strand, Strand, Floats]:
    """A key tells the more, the fewer of the page's blocks hold it.

    The source's terms are the first keys, and those that need no translating follow.
    """
    source, translation = skeletons = echoes.source.skeleton, echoes.translation.skeleton
    literals, numbers = np.unique(np.append(source.keys, translation.keys), return_inverse=True)
    numbers += len(source.words.kinds)
    of_literals = numbers[: len(source.keys)], numbers[len(source.keys) :]
    held = list(zip((echoes.source.held, echoes.in_translation), of_literals, strict=True))
    channels = np.append(
        np.where(source.words.kinds == DIGIT, _NUMBER, _WORD),
        np.where(literals < 0, _CODE_TOKEN, _LITERAL),
    )
    counts = np.array(
        [np.bincount(np.append(terms.members, own), None, len(channels)) for terms, own in held]
    )
    is_code, weights, fewer = channels == _CODE_TOKEN, _WEIGHTS[channels], counts.min(0)
    chance = np.maximum(counts[0] / (len(source) + 2), counts[1] / (len(translation) + 2))
    kept = _KEPT[channels] * fewer / np.maximum(counts, 1)
    gains = weights * np.log(np.maximum(kept.min(0) / chance, 1))
    losses = weights / 2 * np.log(np.minimum((1 - kept) / (1 - chance), 1))
    gains, losses = np.where(is_code, 1, gains - losses.sum(0)), np.where(is_code, 1, losses)
    is_telling = (fewer > 0) & (gains > 0)
    ours, theirs = (
        Strand(s.kinds, s.lengths, *_telling(terms, Sets(s.key_starts, own), is_telling, lost))
        for s, (terms, own), lost in zip(skeletons, held, losses, strict=True)
    )
    return ours, theirs, gains


@compiled
def _telling(
    terms: Sets, literals: Sets, is_telling: NDArray[np.bool_], losses: Floats
) -> tuple[Ints, Ints, Floats]:
    """Return each block's keys that tell something, and the sum of the losses of all its keys."""
    n_blocks, n = len(terms.starts) - 1, 0
    starts, totals = np.zeros(n_blocks + 1, np.int64), np.zeros(n_blocks)
    keys = np.empty(len(terms.members) + len(literals.members), np.int64)
    for block in range(n_blocks):
        for own in terms, literals:
            for entry in range(own.starts[block], own.starts[block + 1]):
                keys[n] = own.members[entry]
                totals[block] += losses[keys[n]]
                n += is_telling[keys[n]]
        starts[block + 1] = n
    return starts, keys[:n], totals


def _scores_by_kind() -> tuple[Floats, Floats, Floats, Floats]:
    paragraph, item, row, code, opening, sentence, heading = map(
        KINDS.index, (PARAGRAPH, ITEM, ROW, CODE, OPENING, SENTENCE, HEADING)
    )
    n = len(KINDS) + DEEPEST_HEADING
    affinity = np.full((n, n), -5.0)
    affinity[heading:, heading:] = -1
    for kinds, score in ([paragraph, item], -2), ([opening, sentence], -1.5):
        affinity[np.ix_(kinds, kinds)] = score
    affinity[code, :] = affinity[:, code] = -np.inf
    np.fill_diagonal(affinity, 2)
    for kind, score in (paragraph, 0.7), (item, 1.2), (opening, 1), (sentence, 0.5):
        affinity[kind, kind] = score
    joining, leading = np.full(n, -np.inf), np.zeros(n)
    joining[[paragraph, item, opening, sentence]] = -5, -6, -5, -3
    leading[[row, code]] = leading[heading:] = -np.inf
    # What is added or removed is mostly a whole section, or a whole paragraph.
    gap_opening = np.full(n, -4.0)
    gap_opening[heading:], gap_opening[opening] = -2.5, -3.5
    return affinity, joining, leading, gap_opening


_BY_KIND = _scores_by_kind()
