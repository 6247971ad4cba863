"""What a page is to hold: the worst documents, and each language's gaps and absent pages."""

from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import groupby
from operator import itemgetter

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from polydrift.pipeline.review import stored, worklists
from polydrift.pipeline.review.queue import Review, review_queue
from polydrift.pipeline.review.stored import Row

# An absent page is a line with no text, so a page has room for so many in a document's place.
_PAGES_TO_A_DOCUMENT = 15
# Of each language, however many there are.
_FEWEST = 3
_ORDER = [("lang", "ascending"), ("kind", "ascending"), ("worth", "descending")]


@dataclass(frozen=True)
class Selection:
    # The documents of the queue, each with its place in it.
    ranks: dict[str, int]
    # The versions that lack most, by id and language, each with its place among its language's.
    lacking: dict[tuple[str, str], int]
    # How many versions of each language have a gap.
    with_gaps: Counter[str]
    # Rows of `differences/` for absent pages and orphans, each with such a place as its `rank`.
    pages: list[Row]

    @classmethod
    def of(cls, review: Review, limit: int, first: Collection[str]) -> "Selection":
        settings = review.settings
        if settings.lang:
            queue = worklists.flagged_versions(review)
        else:
            # The page sorts for itself, and has a filter for kinds.
            queue = review_queue(review, first, warns_of_floods=False)
        doc_ids = dict.fromkeys(row["doc_id"] for row in queue)
        n_langs = len(settings.lang or review.run.manifest.fact("langs"))
        lacking = _Best(max(limit // n_langs, _FEWEST))
        pages = _Best(max(_PAGES_TO_A_DOCUMENT * limit // n_langs, _FEWEST))
        is_page = pc.field("kind").isin(stored.PAGE_KINDS)
        # No gap is of any kind that a filter can name.
        for part in () if settings.kind else worklists.sized_parts(review, stored.IS_GAP | is_page):
            versions = part.filter(~is_page).group_by(["doc_id", "lang", "kind"])
            summed = versions.aggregate([("worth", "sum")])
            lacking.add(summed.rename_columns({"worth_sum": "worth"}))
            pages.add(part.filter(is_page))
        return cls(
            {doc_id: rank for rank, doc_id in enumerate(doc_ids)},
            {(row["doc_id"], row["lang"]): row["rank"] for row in lacking.rows()},
            lacking.counts,
            list(pages.rows()),
        )


class _Best:
    """Of each language and kind, the rows of most `worth`."""

    def __init__(self, most: int) -> None:
        self._most = most
        self._kept: list[pa.Table] = []
        self.counts: Counter[str] = Counter()

    def add(self, rows: pa.Table) -> None:
        self.counts.update(
            {x["values"]: x["counts"] for x in rows["lang"].value_counts().to_pylist()}
        )
        joined = pa.concat_tables([*self._kept, rows]).sort_by([*_ORDER, ("doc_id", "ascending")])
        groups = joined.group_by(["lang", "kind"]).aggregate([([], "count_all")])
        sizes = groups.sort_by(_ORDER[:2])["count_all"].to_numpy()
        places = np.arange(len(joined)) - np.repeat(sizes.cumsum() - sizes, sizes)
        self._kept = [joined.filter(places < self._most)]

    def rows(self) -> Iterator[Row]:
        rows = (row for table in self._kept for row in table.to_pylist())
        for _, group in groupby(rows, itemgetter("lang", "kind")):
            yield from (row | {"rank": rank} for rank, row in enumerate(group))
