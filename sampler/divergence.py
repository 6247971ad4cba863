"""How far apart the topics of views are: their Jensen-Shannon divergence in excess of chance.

The raw divergence JS mostly measures shortness. JS₀ is what it comes to when the same tokens are
pooled and dealt out again at the same lengths, and the excess is (JS − JS₀) / (1 − JS₀), in bits.
Short texts still stray further than that, since their words come in bursts, so the odds of the
excess are scaled by n / (n + 30), where n = n₁n₂ / (n₁ + n₂). That leaves 0 and 1 in place.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from polydrift.kernels.arrays import starts_of
from polydrift.kernels.compiled import Stream, below, compiled, inlined, read_only
from polydrift.sampler.counts import owners
from polydrift.sampler.shard import Shard

_PRIOR_TOKENS = 30
_COLUMNS = 6
# In one sample, a view is compared with about so many of its document's others at most.
_PARTNERS = 6


class Sums(NamedTuple):
    """A row for each comparison. With d = JS − JS₀, its columns are the sums over samples of 1,
    d, JS₀, d² and the square of d's step from the sample before; and the latest d."""

    views: NDArray[np.float32]  # each view against the pool of its document's others
    pairs: NDArray[np.float32]


class Divergences(NamedTuple):
    """NaN where a side has no tokens. Views are numbered within the shard."""

    document: NDArray[np.float64]  # the largest of its views'
    standard_error: NDArray[np.float64]  # of the sampling; NaN from a single sample
    outlier_view: NDArray[np.int64]  # -1 with two views, unless one is the source
    view: NDArray[np.float64]  # NaN for the source itself
    view_a: NDArray[np.int64]
    view_b: NDArray[np.int64]
    pair: NDArray[np.float64]


def view_pairs(shard: Shard) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """Every two views a < b of one document, in order."""
    views = np.arange(len(shard.view_langs))
    starts = starts_of(shard.document_starts[owners(shard.document_starts) + 1] - views - 1)
    first = views[owners(starts)]
    return first, first + 1 + np.arange(len(first)) - starts[first]


def no_sums(shard: Shard) -> Sums:
    n_views, n_pairs = len(shard.view_langs), len(view_pairs(shard)[0])
    return Sums(*(np.zeros((n, _COLUMNS), np.float32) for n in (n_views, n_pairs)))


class Turn(NamedTuple):
    """Which sample this is. The pairs of a document in many languages take turns to be compared."""

    number: int = 0
    # So many samples are sure to be taken, and every pair is compared in one of them at least.
    n_samples: int = 1
    # Pairs with a view in this language are compared in all.
    source_lang: int = -1


def add_sample(
    sums: Sums,
    shard: Shard,
    assignments: NDArray[np.uint16],
    n_topics: int,
    stream: Stream,
    turn: Turn,
) -> Sums:
    """The sums with one more sample of the topic assignments."""
    sums = Sums(sums.views.copy(), sums.pairs.copy())
    longest = np.diff(shard.view_starts[shard.document_starts]).max(initial=0)
    pool, counts = np.empty(longest, np.uint16), np.zeros((3, n_topics), np.int64)
    _add_sample(sums, read_only(shard), read_only(assignments), pool, counts, stream, turn)
    return sums


def summarize(sums: Sums, shard: Shard, source_lang: int | None) -> Divergences:
    """Compare each view with its document's source if it has one, else with the other views."""
    view_a, view_b = view_pairs(shard)
    lengths, documents = np.diff(shard.view_starts), owners(shard.document_starts)
    others = np.diff(shard.view_starts[shard.document_starts])[documents] - lengths
    view, error = _divergence(sums.views, lengths, others)
    pair, pair_error = _divergence(sums.pairs, lengths[view_a], lengths[view_b])
    is_source = (shard.view_langs == source_lang) & (lengths > 0)
    for source, other in ((view_a, view_b), (view_b, view_a)):
        chosen = is_source[source]
        view[other[chosen]], error[other[chosen]] = pair[chosen], pair_error[chosen]
    view[is_source] = np.nan

    n_documents = len(shard.document_starts) - 1
    order = np.lexsort((-view, documents))
    worst = order[np.unique(documents, return_index=True)[1]]
    worst = worst[~np.isnan(view[worst])]
    largest, largest_error = np.full((2, n_documents), np.nan)
    largest[documents[worst]], largest_error[documents[worst]] = view[worst], error[worst]
    votes = np.bincount(documents, 2 * is_source + (lengths > 0), n_documents)
    outlier = np.full(n_documents, -1)
    outlier[documents[worst]] = np.where(votes[documents[worst]] > 2, worst, -1)
    return Divergences(largest, largest_error, outlier, view, view_a, view_b, pair)


def _divergence(
    sums: NDArray[np.float32], n_own: NDArray[np.int64], n_other: NDArray[np.int64]
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Each comparison's divergence, and its standard error."""
    n, total, chance, squares, steps, _ = sums.astype(np.float64).T
    with np.errstate(divide="ignore", invalid="ignore"):
        mean, room = total / n, np.maximum(1 - chance / n, 0.01)
        variance = np.where(n > 1, np.maximum(squares - n * mean**2, 1e-30) / (n - 1), np.nan)
        # Successive samples are alike, most of all where a document is split for long stretches.
        correlation = np.clip(1 - steps / (n - 1) / (2 * variance), 0, 1)
        independent = np.maximum(n * (1 - correlation) / (1 + correlation), 1)
        excess, error = mean / room, np.sqrt(variance / independent) / room

        size = n_own * n_other / (n_own + n_other)
        trust = size / (size + _PRIOR_TOKENS)
        scale = 1 - (1 - trust) * np.clip(excess, 0, 1)
        return trust * excess / scale, trust * error / scale**2


@compiled
def _add_sample(
    sums: Sums,
    shard: Shard,
    assignments: NDArray[np.uint16],
    pool: NDArray[np.uint16],
    counts: NDArray[np.int64],
    stream: Stream,
    turn: Turn,
) -> None:
    starts, langs, pooled, pair = shard.view_starts, shard.view_langs, counts[0], 0
    for d in range(len(shard.document_starts) - 1):
        first, end = shard.document_starts[d], shard.document_starts[d + 1]
        if end - first > 2:
            size = _extend(pool, 0, assignments[starts[first] : starts[end]], pooled)
            for a in range(first, end):
                own = assignments[starts[a] : starts[a + 1]]
                _compare(pool[:size], own, counts, stream, sums.views[a])
            _clear(pooled)
        period = min((end - first - 2) // _PARTNERS + 1, turn.n_samples)
        for a in range(first, end):
            own = assignments[starts[a] : starts[a + 1]]
            for b in range(a + 1, end):
                has_source = langs[a] == turn.source_lang or langs[b] == turn.source_lang
                if has_source or (a + b - 2 * first + turn.number) % period == 0:
                    size = _extend(pool, 0, own, pooled)
                    size = _extend(pool, size, assignments[starts[b] : starts[b + 1]], pooled)
                    _compare(pool[:size], own, counts, stream, sums.pairs[pair])
                    _clear(pooled)
                pair += 1
        if end - first == 2:
            for i in range(_COLUMNS):
                sums.views[first, i] = sums.views[first + 1, i] = sums.pairs[pair - 1, i]


@inlined
def _extend(
    pool: NDArray[np.uint16], size: int, topics: NDArray[np.uint16], pooled: NDArray[np.int64]
) -> int:
    for i in range(len(topics)):
        pool[size + i] = topics[i]
        pooled[topics[i]] += 1
    return size + len(topics)


@inlined
def _clear(counts: NDArray[np.int64]) -> None:
    for k in range(len(counts)):
        counts[k] = 0


@inlined
def _compare(
    pool: NDArray[np.uint16],
    topics: NDArray[np.uint16],
    counts: NDArray[np.int64],
    stream: Stream,
    sums: NDArray[np.float32],
) -> None:
    """Add one sample for some tokens' topics against the rest of the pool, which it shuffles."""
    size, n_own = len(pool), len(topics)
    if n_own == 0 or n_own == size:
        return
    pooled, own, dealt = counts[0], counts[1], counts[2]
    for topic in topics:
        own[topic] += 1
    n_dealt = min(n_own, size - n_own)
    for i in range(n_dealt):
        pick = i + below(stream, size - i)
        dealt[pool[pick]] += 1
        pool[pick], pool[i] = pool[i], pool[pick]
    observed = chance = 0.0
    for k in range(len(pooled)):
        if pooled[k]:
            observed += _jensen_shannon(own[k] / n_own, (pooled[k] - own[k]) / (size - n_own))
            chance += _jensen_shannon(dealt[k] / n_dealt, (pooled[k] - dealt[k]) / (size - n_dealt))
            own[k] = dealt[k] = 0
    difference = observed - chance
    step = difference - sums[5] if sums[0] else 0.0
    sums[0] += 1
    sums[1] += difference
    sums[2] += chance
    sums[3] += difference * difference
    sums[4] += step * step
    sums[5] = difference


@inlined
def _jensen_shannon(p: float, q: float) -> float:
    """One topic's term, in bits."""
    if p == 0 or q == 0:
        return (p + q) / 2
    return (p * math.log2(2 * p / (p + q)) + q * math.log2(2 * q / (p + q))) / 2
