"""What a glossary learns from the wikilinks of its sample."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from polydrift.align.words.glossary_training import TitlePair
from polydrift.kernels.arrays import Ints
from polydrift.text.documents import fold_of
from polydrift.text.link_anchors import resolved_links
from polydrift.text.wikilinks import OF_ANOTHER_WIKI, WIKILINKS

# Those of the documents that are most often linked to. It bounds the glossary's size.
_MOST_TITLES = 20_000


def early_links(views: pa.Table, rows: Ints, characters: Ints) -> pa.Array:
    """Return the resolved links that begin in the first `characters` of each of some views."""
    owners, links = resolved_links(views.drop_columns("text").take(rows))
    is_early = np.asarray(links.field("start").fill_null(0)) < characters[owners]
    starts = owners[is_early].searchsorted(np.arange(len(rows) + 1)).astype(np.int32)
    return pa.ListArray.from_arrays(starts, links.filter(is_early), WIKILINKS)


def title_pairs(own: pa.ChunkedArray, other: pa.ChunkedArray) -> list[TitlePair]:
    """Return the commonest title in either language of each document that both link to."""
    both = _titles(own).join(
        _titles(other), "doc_id", None, "inner", "", "_other", use_threads=False
    )
    both = both.sort_by([("count", "descending"), ("doc_id", "ascending")])[:_MOST_TITLES]
    columns = both.select(["title", "title_other", "doc_id"]).to_pydict().values()
    return [TitlePair(a, b, fold_of(doc_id)) for a, b, doc_id in zip(*columns, strict=True)]


def _titles(column: pa.ChunkedArray) -> pa.Table:
    links = pa.Table.from_struct_array(column.combine_chunks().flatten())
    links = links.filter(pc.invert(pc.match_substring_regex(links["title"], OF_ANOTHER_WIKI)))
    counts = links.group_by(["doc_id", "title"], use_threads=False).aggregate([([], "count_all")])
    counts = counts.rename_columns({"count_all": "count"})
    counts = counts.sort_by([("count", "descending"), ("title", "ascending")])
    return counts.take(pc.index_in(counts["doc_id"].unique(), counts["doc_id"]))
