"""The end of a round: the shards' updates are summed and applied, and the priors are learned.

Each slice of the table is brought up to date on its own, and leaves a summary. The priors and the
likelihood follow from the summaries alone. All that is summed is integers, so neither the number
of slices nor the order of sums changes a bit of the result.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from polydrift.sampler import priors
from polydrift.sampler.counts import Counts, add, no_counts
from polydrift.sampler.model import Model, assemble
from polydrift.sampler.schedule import Plan, Round
from polydrift.sampler.slices import slice_of, starts_in_slice
from polydrift.sampler.trace import TracePoint

# Scores are summed in whole numbers, of which so many make 1.
SCORE_UNIT = 2**20


class Update(NamedTuple):
    """What shards report of a round."""

    word_topics: Counts  # the change in N_ℓkt
    histogram: Counts  # row k counts the clusters by N_dyk, and the last row by N_dy
    documents: NDArray[np.int64]  # their number, how many are split, and their scores' sum


class Summary(NamedTuple):
    """What the priors and the trace need to know of a slice and its update."""

    totals: NDArray[np.int64]
    words: list[priors.Histogram]
    rest: Update  # without its table


def merge(updates: Iterable[Update]) -> Update:
    """The sum of one or more updates, by halves, so that no entry is copied often."""
    terms = list(updates)
    if len(terms) == 1:
        return terms[0]
    a, b = merge(terms[::2]), merge(terms[1::2])
    return Update(
        add(a.word_topics, b.word_topics), add(a.histogram, b.histogram), a.documents + b.documents
    )


def slice_of_update(update: Update, index: int, n_slices: int) -> Update:
    """The first slice takes along what belongs to no word."""
    change = slice_of(update.word_topics, index, n_slices)
    if index == 0:
        return update._replace(word_topics=change)
    return Update(change, no_counts(len(update.histogram.starts) - 1), 0 * update.documents)


def without_table(model: Model) -> Model:
    return model._replace(word_topics=no_counts(0))


def apply_slice(
    model: Model, table: Counts, update: Update, index: int, n_slices: int, round: Round
) -> tuple[Counts, Summary]:
    """A slice after a round, from that slice of the merged updates. `model` needs no table."""
    table = update.word_topics if round.starts else add(table, update.word_topics)
    lang_starts = starts_in_slice(model.lang_starts, index, n_slices)
    own = assemble(lang_starts, table, model.alpha, model.beta)
    rest = update._replace(word_topics=no_counts(0))
    return table, Summary(own.totals, priors.word_histograms(own), rest)


def conclude(
    model: Model, summaries: Sequence[Summary], round: Round
) -> tuple[Model, TracePoint | None]:
    """The model's totals and priors after a round. Its table is neither read nor changed."""
    totals, histograms, rests = zip(*summaries, strict=True)
    model = model._replace(totals=np.sum(totals, axis=0))
    if round.starts:
        return model, None
    words = [priors.pooled(lang) for lang in zip(*histograms, strict=True)]
    _, clusters, documents = merge(rests)
    n_documents, n_split, scores = documents.tolist()
    if round.learns_priors:
        alpha = priors.next_alpha(model.alpha, clusters)
        model = model._replace(alpha=alpha, beta=priors.next_beta(model, words))
    return model, TracePoint(
        round.sweeps.stop,
        priors.log_likelihood(model, clusters, words) / max(int(model.totals.sum()), 1),
        n_split / max(n_documents, 1),
        scores / SCORE_UNIT / max(n_documents, 1),
    )


def apply(
    model: Model, update: Update, plan: Plan, round: Round
) -> tuple[Model, TracePoint | None]:
    """The model after a round, from the merged updates of all shards, in one slice."""
    if plan.frozen:
        return model, None
    table, summary = apply_slice(model, model.word_topics, update, 0, 1, round)
    return conclude(model._replace(word_topics=table), [summary], round)
