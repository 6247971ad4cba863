"""Wikilinks as anchors: a target's `doc_id` is the same in every language."""

import zlib
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from polydrift.kernels.arrays import Ints
from polydrift.text.spelling import Form, in_channel
from polydrift.text.wikilinks import WIKILINKS


class LinkAnchors(NamedTuple):
    """The links whose target is known: the characters of each label, and the target's anchor."""

    starts: Ints
    ends: Ints
    anchors: Ints

    @classmethod
    def joined(cls, parts: Sequence["LinkAnchors"]) -> "LinkAnchors":
        return cls(*map(np.concatenate, zip(NO_LINKS, *parts, strict=True)))

    def chosen(self, index: Ints | slice) -> "LinkAnchors":
        return LinkAnchors(*(column[index] for column in self))

    def moved(self, old_starts: Sequence[int], new_spans: Ints) -> "LinkAnchors":
        """Return the links within some stretches of their text, which are in order.

        Each stretch is copied to one of `new_spans` in another text, where its links then lie.
        """
        if not (len(self.anchors) and len(old_starts)):
            return NO_LINKS
        stretches = np.searchsorted(old_starts, self.starts, "right") - 1
        shifts = (new_spans[:, 0] - old_starts)[stretches]
        links = LinkAnchors(self.starts + shifts, self.ends + shifts, self.anchors)
        return links.chosen(
            np.flatnonzero((stretches >= 0) & (links.ends <= new_spans[stretches, 1]))
        )


NO_LINKS = LinkAnchors(*np.empty((3, 0), np.int64))


def resolved_links(views: pa.Table) -> tuple[Ints, pa.StructArray]:
    """Return the row of each link of some views whose target is known, and those links."""
    if "links" not in views.column_names or views["links"].type != WIKILINKS:
        return np.empty(0, np.int64), pa.array([], WIKILINKS.value_type)
    column = views["links"].combine_chunks()
    links = column.flatten()
    is_known = links.field("doc_id").is_valid()
    return np.asarray(pc.list_parent_indices(column).filter(is_known)), links.filter(is_known)


def link_anchors(views: pa.Table) -> tuple[Ints, LinkAnchors]:
    """Return the row of each link of some views whose target is known, and their anchors."""
    rows, links = resolved_links(views)
    starts, ends = (np.asarray(links.field(n).fill_null(0), np.int64) for n in ("start", "end"))
    coded = links.field("doc_id").cast(pa.binary()).dictionary_encode()
    hashes = np.fromiter(map(zlib.crc32, coded.dictionary.to_pylist()), np.int64)
    return rows, LinkAnchors(starts, ends, in_channel(hashes, Form.LINK)[np.asarray(coded.indices)])


def link_anchors_by_view(views: pa.Table) -> list[LinkAnchors]:
    """Return each view's own."""
    rows, links = link_anchors(views)
    if not len(rows):
        return [NO_LINKS] * len(views)
    edges = rows.searchsorted(np.arange(len(views) + 1)).tolist()
    return [links.chosen(slice(*edges[row : row + 2])) for row in range(len(views))]
