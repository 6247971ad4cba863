"""How well each view's anchors fit the others of its document, and those of its rivals."""

from itertools import pairwise
from typing import Any

import numpy as np
import pyarrow as pa
from scipy.special import expit

from polydrift.checks.interface import HUBS
from polydrift.kernels.arrays import Floats, Ints
from polydrift.kernels.logistic import Coefficients, log_odds_of
from polydrift.kernels.sparse_rows import Rows, look_up, ranks, spread
from polydrift.pipeline.anchors.model import ROWS, rows_in
from polydrift.pipeline.anchors.search import Search, best_rivals
from polydrift.pipeline.corpus.tokens import document_starts
from polydrift.pipeline.execution.shuffle import Bucket
from polydrift.search.inverted_index import mismatch_log_odds, pull
from polydrift.search.opening_topics import anchors_and_topics
from polydrift.search.partners import Candidates, likeness
from polydrift.search.signatures import count_figures, fits, name_and_rest
from polydrift.search.slices import CHANCE_FIT_OF_WORDS
from polydrift.storage.parquet import read_parquet

_DOCUMENTS_AT_ONCE = 500
# It is added before a logarithm is taken.
_CHANCE_FIT_OF_TOPICS = 0.1


def compare_part(
    rivals: Bucket, search: Search, partner_weights: Coefficients
) -> tuple[pa.Table, pa.Table]:
    """Return a row for each view, and one for each pair of a document's views."""
    model = search.model
    views = read_parquet(search.views.part(rivals.index), ["doc_id", "lang"])
    references, langs = model.references(views), model.lang_numbers(views["lang"])
    is_source, is_orphan = (langs == 0) & search.has_source, search.orphans(langs, references)
    n_langs, rows = len(model.contents.langs), np.arange(len(views))

    stored = read_parquet(search.signatures(rivals.index), ["fit", *ROWS])
    signed, topics = anchors_and_topics(rows_in(stored))
    with_reference = stored["fit"].to_numpy()
    del stored
    found = best_rivals(rivals, signed, topics, langs, search)
    keys = found["row"].to_numpy() * n_langs + found["lang"].to_numpy()
    searches, best = np.unique(keys, return_index=True)
    rival_fits = np.append(found["fit"].to_numpy(), 0)
    fits_at_home = np.append(found["fit_at_home"].to_numpy(), 0)
    pulls = pull(rival_fits, fits_at_home)
    usual = look_up(searches, best, rows * n_langs + langs[references] * ~is_orphan, -1)

    def rival(view: Ints, other: Ints) -> Floats:
        """Where a view has not searched the other's language, its reference's stands in."""
        has_searched = (references[view] == other) | (references[other] == view)
        own = look_up(searches, best, view * n_langs + langs[other], -1)
        return np.asarray(pulls[np.where(has_searched, own, usual[view])])

    starts = document_starts(views)
    a, b = _pairs(starts)
    of_pairs = mismatch_log_odds(fits(signed, a, b), (rival(a, b) + rival(b, a)) / 2)
    name_fits, rest_fits, n_figures = _details(signed, a, b, starts)
    has_topics = np.diff(topics.indptr) > 0
    topic_fits = np.where(has_topics[a] & has_topics[b], fits(topics, a, b), np.nan)

    # Each pair counts for both its ends, but a translation is held against its source alone. Two
    # small languages share too few known words to vouch for each other's content, or to accuse it.
    ends, others = np.r_[a, b], np.r_[b, a]
    counted = is_source[others] | ~is_source[references[ends]]
    with_hub = counted & (ranks(spread(starts[:-1], starts[1:])[0], -langs) < HUBS)[others]

    def mean(of_pairs: Floats, among: Ints) -> Floats:
        """Return it for each view, over some of its pairs. It is NaN where none is known."""
        both = np.tile(of_pairs, 2)
        known = among & ~np.isnan(both)
        sums, sizes = (np.bincount(ends[known], own, len(views)) for own in (both[known], None))
        return np.asarray(sums / np.where(sizes, sizes, np.nan))

    mismatch = np.nan_to_num(mean(of_pairs, counted))
    rest_misfit = mean(-np.log(rest_fits + CHANCE_FIT_OF_WORDS), with_hub)
    opening_misfit = mean(-np.log(topic_fits + _CHANCE_FIT_OF_TOPICS), with_hub)
    fits_none = np.bincount(ends, np.tile(of_pairs <= 0, 2), len(views)) == 0
    oddness = np.nansum([rest_misfit, opening_misfit, mismatch / 2], axis=0)
    stands_alone = (references < 0) | is_orphan
    may_be_odd = ~stands_alone & (_is_oddest(starts, oddness) | fits_none | is_source[references])
    # A view is offered what fits it in its reference's language, and an orphan in the source's.
    sought = np.where(references < 0, -1, langs[references]) * ~is_orphan
    columns = {
        "doc_id": views["doc_id"],
        "lang": views["lang"],
        "reference_lang": views["lang"].take(pa.array(references, mask=stands_alone)),
        "is_orphan": is_orphan,
        "may_be_odd": may_be_odd,
        "mismatch_log_odds": mismatch,
        "name_fit": np.nan_to_num(mean(name_fits, others == references[ends])),
        "mean_rest_misfit": rest_misfit,
        "mean_opening_misfit": opening_misfit,
        "n_figures": n_figures,
        "rival_fit": rival_fits[usual],
        **_candidates(found, sought, with_reference * ~stands_alone, partner_weights),
    }
    pairs = {"doc_id": views["doc_id"].take(a), "lang_a": views["lang"].take(a)}
    pairs |= {"lang_b": views["lang"].take(b), "mismatch": expit(of_pairs)}
    return pa.table(columns), pa.table(pairs)


def _candidates(
    found: pa.Table, sought: Ints, own_fits: Floats, weights: Coefficients
) -> dict[str, Any]:
    """Return each view's best candidate in the language sought, which is any for -1."""
    rows, langs, fit = (found[name].to_numpy() for name in ("row", "lang", "fit"))
    topic_fit, names = found["topic_fit"].to_numpy(), found["doc_id"].combine_chunks()
    documents = np.append(names.dictionary_encode().indices.to_numpy(), -1)
    alike = likeness(fit, topic_fit)
    is_candidate = ~np.isnan(alike) & ((sought[rows] < 0) | (sought[rows] == langs))
    order = np.flatnonzero(is_candidate)[np.argsort(-alike[is_candidate], kind="stable")]
    seekers, firsts = np.unique(rows[order], return_index=True)
    best = look_up(seekers, order[firsts], np.arange(len(sought)), -1)

    is_other = documents[:-1] != documents[best[rows]]
    other_fit, next_likeness = own_fits.copy(), np.zeros(len(sought))
    np.maximum.at(other_fit, rows, fit * (is_other & (langs == langs[best[rows]])))
    np.maximum.at(next_likeness, rows, np.where(is_other & is_candidate, alike, 0))
    own = (np.append(values, np.nan)[best] for values in (fit, topic_fit))
    features = Candidates(next(own), next(own), other_fit, next_likeness).features()
    log_odds = np.where(best < 0, np.nan, log_odds_of(weights, features))
    return features | {
        "candidate_doc_id": names.take(pa.array(best, mask=best < 0)),
        "candidate_log_odds": log_odds,
        "suggested_doc_id": names.take(pa.array(best, mask=~(log_odds >= 0))),
    }


def _details(signed: Rows, a: Ints, b: Ints, starts: Ints) -> tuple[Floats, Floats, Floats]:
    """Return each pair's fit in names and in all else, and each view's number of figures."""
    found, n_figures = np.zeros((2, len(a))), np.zeros(signed.shape[0])
    for start, end in pairwise([*starts[:-1:_DOCUMENTS_AT_ONCE], signed.shape[0]]):
        own, pairs = signed[start:end], slice(*a.searchsorted([start, end]))
        left, right = a[pairs] - start, b[pairs] - start
        found[:, pairs] = [fits(some, left, right) for some in name_and_rest(own)]
        n_figures[start:end] = count_figures(own)
    return found[0], found[1], n_figures


def _is_oddest(starts: Ints, oddness: Floats) -> Ints:
    """Return whether each view fits its document worst, which of two views both do.

    Where one of many views is misplaced, the others fit it badly too, but are not at fault.
    """
    sizes = np.diff(starts)
    is_oddest = np.repeat(sizes == 2, sizes)
    is_oddest[np.lexsort((-oddness, np.repeat(np.arange(len(sizes)), sizes)))[starts[:-1]]] = True
    return np.asarray(is_oddest)


def _pairs(starts: Ints) -> tuple[Ints, Ints]:
    """Return every two views of one document, in order."""
    return spread(np.arange(starts[-1]) + 1, np.repeat(starts[1:], np.diff(starts)))
