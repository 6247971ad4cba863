"""How well each view's anchors fit the others of its document, and those of its rivals."""

from itertools import pairwise

import numpy as np
import pyarrow as pa
from scipy.special import expit

from polydrift.kernels.arrays import Floats, Ints
from polydrift.kernels.sparse_rows import Rows, look_up
from polydrift.pipeline.anchors.model import ROWS, rows_in
from polydrift.pipeline.anchors.search import Search, best_rivals
from polydrift.pipeline.corpus.tokens import document_starts
from polydrift.pipeline.execution.shuffle import Bucket
from polydrift.search.inverted_index import is_suggested, mismatch_log_odds, pull
from polydrift.search.signatures import count_figures, fits, name_and_rest
from polydrift.storage.parquet import read_parquet

_DOCUMENTS_AT_ONCE = 500


def compare_part(rivals: Bucket, search: Search) -> tuple[pa.Table, pa.Table]:
    """A row for each view, and one for each pair of a document's views."""
    model = search.model
    views = read_parquet(search.views.part(rivals.index), ["doc_id", "lang"])
    references, langs = model.references(views), model.lang_numbers(views["lang"])
    is_source, is_orphan = (langs == 0) & search.has_source, search.orphans(langs, references)
    n_langs, rows = len(model.contents.langs), np.arange(len(views))

    stored = read_parquet(search.signatures(rivals.index), ["fit", *ROWS])
    signed, with_reference = rows_in(stored), stored["fit"].to_numpy()
    del stored
    found = best_rivals(rivals, signed, search)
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

    a, b = _pairs(views)
    of_pairs = mismatch_log_odds(fits(signed, a, b), (rival(a, b) + rival(b, a)) / 2)
    ends, others, both = np.r_[a, b], np.r_[b, a], np.tile(of_pairs, 2)
    counted = is_source[others] | ~is_source[references[ends]]
    n_counted = np.maximum(np.bincount(ends, counted, len(views)), 1)
    of_views = np.bincount(ends, both * counted, len(views)) / n_counted
    least = np.full(len(views), np.inf)
    np.minimum.at(least, ends, both)

    stands_alone = (references < 0) | is_orphan
    may_be_odd = ~stands_alone & _may_be_odd(views, of_views, least, is_source[references])
    own_fits = with_reference * ~stands_alone
    name_fits, rest_fits, n_figures = _details(signed, references, document_starts(views))
    suggests = is_suggested(own_fits, rival_fits[usual], of_views, is_orphan)
    suggests &= (usual >= 0) & (may_be_odd | is_orphan)
    columns = {
        "doc_id": views["doc_id"],
        "lang": views["lang"],
        "reference_lang": views["lang"].take(pa.array(references, mask=stands_alone)),
        "is_orphan": is_orphan,
        "may_be_odd": may_be_odd,
        "mismatch_log_odds": of_views,
        "fit": own_fits,
        "name_fit": name_fits,
        "rest_fit": rest_fits,
        "n_figures": n_figures,
        "rival_fit": rival_fits[usual],
        "suggested_doc_id": found["doc_id"].take(pa.array(usual, mask=~suggests)),
    }
    pairs = {"doc_id": views["doc_id"].take(a), "lang_a": views["lang"].take(a)}
    pairs |= {"lang_b": views["lang"].take(b), "mismatch": expit(of_pairs)}
    return pa.table(columns), pa.table(pairs)


def _details(signed: Rows, references: Ints, starts: Ints) -> Floats:
    """The fits of names and of all else with the reference's, and the numbers of figures."""
    found = np.zeros((3, len(references)))
    for start, end in pairwise([*starts[:-1:_DOCUMENTS_AT_ONCE], len(references)]):
        own, rows = signed[start:end], np.arange(end - start)
        others = np.where(references[start:end] < 0, rows, references[start:end] - start)
        found[:2, start:end] = [fits(some, rows, others) for some in name_and_rest(own)]
        found[2, start:end] = count_figures(own)
    return found


def _may_be_odd(views: pa.Table, mean: Floats, least: Floats, is_translation: Ints) -> Ints:
    """Where one of many views is misplaced, the others fit it badly too, but are not at fault.

    Those in question are the one that fits worst, and any that fit none of the others.
    """
    starts = document_starts(views)
    sizes = np.diff(starts)
    may = np.repeat(sizes == 2, sizes) | is_translation | (least > 0)
    may[np.lexsort((-mean, np.repeat(np.arange(len(sizes)), sizes)))[starts[:-1]]] = True
    return np.asarray(may)


def _pairs(views: pa.Table) -> tuple[Ints, Ints]:
    starts = document_starts(views)
    rows = np.arange(len(views))
    later = np.repeat(starts[1:], np.diff(starts)) - rows - 1
    first = np.repeat(rows, later)
    return first, np.arange(len(first)) + (rows + 1 + later - np.cumsum(later))[first]
