"""Measuring each view against the others of its document."""

import numpy as np
import pyarrow as pa

from polydrift.pipeline.anchors.model import rows_in
from polydrift.pipeline.anchors.search import RIVALS, Search
from polydrift.pipeline.anchors.texts import compare_texts
from polydrift.pipeline.corpus.tokens import document_starts
from polydrift.pipeline.execution.shuffle import Bucket
from polydrift.signals.anchors.rivals import discord, pull
from polydrift.signals.anchors.rows import Floats, Ints, look_up
from polydrift.signals.anchors.signatures import name_and_rest, similarities
from polydrift.storage.parquet import read_parquet


def examine_part(
    rivals: Bucket, search: Search, source_lang: str | None
) -> tuple[pa.Table, pa.Table]:
    """A row for each view of an aligned document, and one for each pair of a document's views."""
    model, views = search.model, read_parquet(search.views.part(rivals.index))
    references, langs = model.references(views), model.lang_numbers(views["lang"])
    is_source = (langs == 0) & bool(source_lang)
    n_langs, rows = len(model.contents.langs), np.arange(len(views))

    found = rivals.read(RIVALS).sort_by([("similarity", "descending"), ("doc_id", "ascending")])
    keys = found["row"].to_numpy() * n_langs + found["lang"].to_numpy()
    searches, best = np.unique(keys, return_index=True)
    fits = np.append(found["similarity"].to_numpy(), 0)
    pulls = np.append(pull(fits[:-1], found["fit"].to_numpy()), 0)
    usual = look_up(searches, best, rows * n_langs + langs[references], -1)

    def rival(view: Ints, other: Ints) -> Floats:
        """Where a view has not searched the other's language, its reference's stands in."""
        has_searched = (references[view] == other) | (references[other] == view)
        own = look_up(searches, best, view * n_langs + langs[other], -1)
        return np.asarray(pulls[np.where(has_searched, own, usual[view])])

    a, b = _pairs(views)
    signed = rows_in(read_parquet(search.signatures(rivals.index)))
    names, rests = name_and_rest(signed)
    similarity = similarities(signed, a, b)
    discords = discord(similarity, (rival(a, b) + rival(b, a)) / 2)
    ends, others, both = np.r_[a, b], np.r_[b, a], np.tile(discords, 2)
    counted = is_source[others] | ~is_source[references[ends]]
    n_counted = np.maximum(np.bincount(ends, counted, len(views)), 1)

    columns = {
        "doc_id": views["doc_id"],
        "lang": views["lang"],
        "title": views["title"],
        "reference_lang": views["lang"].take(np.maximum(references, 0)),
        "is_source": is_source,
        "is_translation": is_source[references],
        "discord": np.bincount(ends, both * counted, len(views)) / n_counted,
        "fit": similarities(signed, rows, references),
        "name_fit": similarities(names, rows, references),
        "rest_fit": similarities(rests, rows, references),
        "rival_fit": fits[usual],
        "rival_doc_id": found["doc_id"].take(pa.array(usual, mask=usual < 0)),
    }
    pairs = {"doc_id": views["doc_id"].take(a), "lang_a": views["lang"].take(a)}
    pairs |= {"lang_b": views["lang"].take(b), "discord": discords}
    aligned = references >= 0
    texts = compare_texts(views.filter(aligned), model, source_lang)
    evidence = pa.table(columns).filter(aligned)
    return pa.table([*evidence.columns, *texts.columns], [*columns, *texts.column_names]), pa.table(
        pairs
    )


def _pairs(views: pa.Table) -> tuple[Ints, Ints]:
    starts = document_starts(views)
    rows = np.arange(len(views))
    later = np.repeat(starts[1:], np.diff(starts)) - rows - 1
    first = np.repeat(rows, later)
    return first, np.arange(len(first)) + (rows + 1 + later - np.cumsum(later))[first]
