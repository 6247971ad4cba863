"""Paired blocks that do not say the same: by their lengths, their sentences and their words."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from polydrift.align.blocks.counterparts import Terms
from polydrift.align.blocks.pairing import Bead
from polydrift.checks.translation.pages.hints import Aligned, Hint
from polydrift.kernels.arrays import Floats, Ints
from polydrift.kernels.sparse_rows import Rows, look_up, row_numbers
from polydrift.text.quoting import quoted
from polydrift.text.sentences import sentences

# A word's own record counts beside so many made-up ones, in which it is rendered this often.
_MADE_UP, _RENDERED = 2.0, 0.1
# In nats: a pair's unrendered stretches must outweigh this to be worth weighing.
_LEAST_EVIDENCE = 7.0
# The logarithms of both stretches sum to more in under one in a hundred of otel's sound pairs.
_FREE_RENDERING = 4.0
# In letters.
_WORD = 6
# In standard deviations of length.
_LEAST_DEVIATION, _MOST_DEVIATION = 2.0, 8.0


class Record(NamedTuple):
    """How often each stem stood in a paired block, and had a counterpart in its partner."""

    stem: Ints  # sorted
    seen: Ints
    rendered: Ints


class Renderings(NamedTuple):
    """For each word of one version."""

    # The number of its pair among `Aligned.prose_pairs`, or -1.
    pairs: Ints
    is_rendered: NDArray[np.bool_]
    # How likely a counterpart is in a block that has nothing to do with it.
    chances: Floats


def renderings(aligned: Aligned) -> tuple[Renderings, Renderings]:
    """Of the source's words, and of the translation's."""
    echoes = aligned.pairing.echoes
    ours, theirs = (
        _pair_numbers(len(skeleton), [bead[side] for bead in aligned.prose_pairs])
        for side, skeleton in enumerate((aligned.source, aligned.translation))
    )
    return (
        _renderings(echoes.source, ours, echoes.in_translation, theirs),
        _renderings(echoes.translation, theirs, echoes.in_source, ours),
    )


def _pair_numbers(n_blocks: int, pairs: Sequence[range]) -> Ints:
    numbers = [-1] * n_blocks
    for number, blocks in enumerate(pairs):
        numbers[blocks.start : blocks.stop] = [number] * len(blocks)
    return np.array(numbers, np.int64)


def _renderings(own: Terms, pairs: Ints, echoed: Rows, other_pairs: Ints) -> Renderings:
    words = own.skeleton.words
    pairs = pairs[words.sentence_of_words]
    found = np.sort(other_pairs[row_numbers(echoed)] << 32 | echoed.indices)
    wanted = pairs << 32 | words.terms
    is_rendered = np.append(found, -1)[np.searchsorted(found, wanted)] == wanted
    holders = np.bincount(echoed.indices, minlength=len(words.stems))[words.terms]
    chances = (holders - is_rendered + 0.1) / (len(other_pairs) + 2)
    return Renderings(pairs, is_rendered & (pairs >= 0), chances.clip(0.01))


def wording(aligned: Aligned, records: tuple[Record, Record]) -> Iterator[Hint]:
    skeletons = aligned.source, aligned.translation
    if not aligned.prose_pairs:
        return
    lost, gained = (
        _strongest_stretches(
            _evidence(own, record, skeleton.words.stems[skeleton.words.terms]),
            own.pairs,
            len(aligned.prose_pairs),
        )
        for own, record, skeleton in zip(renderings(aligned), records, skeletons, strict=True)
    )
    pairs, pairing = aligned.prose_pairs, aligned.pairing
    lengths = np.array(
        [(aligned.source.length(s), aligned.translation.length(t)) for s, t in pairs]
    )
    deviations = np.array([pairing.deviation(bead) for bead in pairs])
    # In letters of the source: what each translation has over, and what its neighbours have.
    excess = lengths[:, 1] / math.exp(pairing.proportion.ratio) - lengths[:, 0]
    beside = np.pad(excess, 1)
    made_up = np.maximum(-beside[:-2] * np.sign(excess), -beside[2:] * np.sign(excess))
    # A page that is too short throughout has it laid to the pair that lacks the most.
    shortfalls = np.zeros(len(pairs))
    shortfalls[excess.argmin()] = -pairing.imbalance(*lengths.sum(0))
    is_shorter = (deviations < 0) | (shortfalls > _LEAST_DEVIATION)
    features = {
        "deviation": np.abs(deviations).clip(max=_MOST_DEVIATION),
        "is_far_off": np.abs(deviations) >= _MOST_DEVIATION,
        "shortfall": shortfalls.clip(0, _MOST_DEVIATION),
        "excess": np.log1p(np.abs(excess) / _WORD),
        "made_up": (made_up / (np.abs(excess) + 1)).clip(0, 1),
        "unrendered": np.log1p(np.where(is_shorter, lost, gained)),
        "unrendered_too": np.log1p(np.where(is_shorter, gained, lost)),
        "unrelatedness": (np.log1p(lost) + np.log1p(gained) - _FREE_RENDERING).clip(0),
        "looseness": np.full(len(pairs), np.log1p(lost + gained).mean()),
    }
    is_uneven = np.maximum(features["deviation"], features["shortfall"] * 2) > _LEAST_DEVIATION
    for n in np.flatnonzero(is_uneven | (lost + gained > _LEAST_EVIDENCE)).tolist():
        texts = [skeleton.text(blocks) for skeleton, blocks in aligned.sides(pairs[n])]
        if texts[0] != texts[1]:
            own = {name: float(values[n]) for name, values in features.items()}
            yield _hint(aligned, pairs[n], texts, bool(is_shorter[n]), own)


def _evidence(own: Renderings, record: Record, stems: Ints) -> Floats:
    """Each word's log likelihood ratio: of having no counterpart, against having one."""
    seen, rendered = (look_up(record.stem, counts, stems, 0) for counts in record[1:])
    usual = (rendered + _MADE_UP * _RENDERED) / (seen + _MADE_UP)
    usual = np.maximum(usual.clip(max=0.97), own.chances)
    ratios = np.where(own.is_rendered, own.chances / usual, (1 - own.chances) / (1 - usual))
    return np.asarray(np.log(ratios))


def _strongest_stretches(evidence: Floats, pairs: Ints, n_pairs: int) -> Floats:
    """For each pair, the largest sum of words that stand together."""
    # A fall that no words make up for parts the pairs, so one running minimum serves them all.
    is_first = np.diff(pairs, prepend=-2) != 0
    before = np.cumsum(evidence - is_first * np.abs(evidence).sum()) - evidence
    sums = before + evidence - np.minimum.accumulate(before)
    strongest = np.zeros(n_pairs + 1)
    np.maximum.at(strongest, pairs, sums)
    return strongest[:-1]


def _hint(
    aligned: Aligned,
    bead: Bead,
    texts: Sequence[str],
    is_shorter: bool,
    features: dict[str, float],
) -> Hint:
    ours, theirs = (len(sentences(text)) for text in texts)
    features["sentences"] = max(-2, min(2, ours - theirs if is_shorter else theirs - ours))
    version = f"The {aligned.lang} version"
    where = f"{quoted(texts[0])} in the {aligned.source_lang} source"
    if max(features["deviation"], features["shortfall"]) < _LEAST_DEVIATION:
        return Hint("wording", bead, f"{version} seems not to say the same as {where}.", features)
    check, much = ("shortened", "less") if is_shorter else ("lengthened", "more")
    return Hint(check, bead, f"{version} says {much} than {where}.", features)
