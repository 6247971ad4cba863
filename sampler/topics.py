"""Eq. 7: a new topic for each token of a view.

With weight_k = (N_dyk + α_k) / (N_ℓk + V_ℓ β_ℓ), topic k has the mass (N_ℓkt + β_ℓ) weight_k. A
draw falls in one of three parts: the word's counts in other topics, the β of other topics, which is
a running sum (Yao, Mimno and McCallum 2009), or the token's own topic. Most draws fall in the last.
Then nothing is searched or written, and a next token of that word and topic has the same masses.

`eq_7` in tests/sampler/naive.py is the equation as the paper has it, and this must draw the same.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from polydrift.kernels.compiled import Stream, inlined, quick_uniform, random_bits
from polydrift.sampler import lanes, rows
from polydrift.sampler.lanes import WIDTH
from polydrift.sampler.model import Model, smoothed_totals
from polydrift.sampler.rows import Floats, Rows
from polydrift.sampler.shard import Shard

_LOOK_AHEAD = 8


class Topics(NamedTuple):
    """What Eq. 7 needs of the model."""

    rows: Rows
    totals: NDArray[np.float64]  # N_ℓk + V_ℓ β_ℓ
    alpha: Floats
    beta: Floats
    ones: Floats  # the dense row that stands for the β part
    weights: Floats


def copy_topics(shard: Shard, model: Model) -> Topics:
    n_topics = len(model.alpha)
    return Topics(
        rows.copy_rows(shard, model.word_topics, n_topics),
        smoothed_totals(model),
        model.alpha.astype(np.float32),
        model.beta.astype(np.float32),
        np.ones(rows.padded(n_topics), np.float32),
        rows.aligned_zeros(rows.padded(n_topics)),
    )


@inlined
def sample_topics(
    shard: Shard,
    view: int,
    assignments: NDArray[np.uint16],
    cluster: NDArray[np.int32],
    topics: Topics,
    learning: bool,
    stream: Stream,
) -> None:
    """Eq. 7 for every token of a view, given the counts N_dyk of its cluster."""
    lang, tokens, table, weights = shard.view_langs[view], shard.tokens, topics.rows, topics.weights
    alpha, beta, totals = topics.alpha, topics.beta[lang], topics.totals[lang]
    own_share = np.float32(learning)  # frozen counts do not include the token
    for k in range(len(alpha)):
        weights[k] = _weight(cluster[k], alpha[k], totals[k])
    weight_sum = lanes.at(rows.dense_sums(topics.ones, 0, weights), WIDTH - 1)
    bits, n, end = random_bits(stream), shard.view_starts[view], shard.view_starts[view + 1]

    while n < end:
        word, old = tokens[np.uint64(n)], assignments[np.uint64(n)]
        others, sums, old_place, count = rows.weigh_row(table, word, old, weights)
        kept = weights[old]
        lowered = _weight(cluster[old] - 1, alpha[old], totals[old] - own_share)
        leaving = others + beta * (weight_sum - kept)
        total = leaving + (count - own_share + beta) * lowered
        while True:
            _prefetch(table, tokens, n)
            bits, chance = quick_uniform(bits)
            target, n = chance * total, n + 1
            if target < leaving or n == end:
                break
            if (tokens[np.uint64(n)] ^ word) | (assignments[np.uint64(n)] ^ old):
                break
        if target >= leaving:
            continue

        start, length = rows.locate(table, word)
        weights[old] = 0
        if target >= others:
            bits, chance = quick_uniform(bits)
            new = rows.search_dense(topics.ones, 0, weights, chance * (weight_sum - kept))
            new_place = rows.place_of(table, word, new)
        elif length == rows.DENSE:
            new = new_place = rows.search_dense(table.counts, start, weights, target)
        else:
            new, new_place = rows.search_sparse(table, word, weights, sums, target)
        # Rounding can carry a search onto a topic with no mass, or past the last.
        if new == old or new >= len(alpha):
            weights[old] = kept
            continue

        topic = np.uint64(new)
        assignments[np.uint64(n - 1)] = new
        cluster[old] -= 1
        cluster[topic] += 1
        totals[old] -= own_share
        totals[topic] += own_share
        raised = _weight(cluster[topic], alpha[topic], totals[topic])
        weight_sum += (lowered - kept) + (raised - weights[topic])
        weights[old], weights[topic] = lowered, raised
        if learning:
            rows.move_token(table, word, old_place, new_place, new)


@inlined
def _weight(in_cluster: int, alpha: np.float32, total: float) -> np.float32:
    return (np.float32(in_cluster) + alpha) / np.float32(total)


@inlined
def _prefetch(table: Rows, tokens: NDArray[np.uint32], n: int) -> None:
    """Fetch the row of a token soon to come, and the head of a later one."""
    if n < len(tokens) - 3 * _LOOK_AHEAD:
        lanes.prefetch(table.heads, tokens[np.uint64(n + 3 * _LOOK_AHEAD)])
        start, _ = rows.locate(table, tokens[np.uint64(n + _LOOK_AHEAD)])
        lanes.prefetch(table.entries, start)
        lanes.prefetch(table.entries, start + rows.LINE)
