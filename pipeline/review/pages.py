"""The title, address and revision of the pages that a row speaks of."""

from collections.abc import Iterable, Iterator

import pyarrow as pa
import pyarrow.compute as pc

from polydrift.pipeline.runs.run import Run

_PAGE = pa.schema({"title": pa.string(), "url": pa.string(), "revision_id": pa.int64()})


def with_pages(run: Run, differences: Iterable[pa.Table]) -> Iterator[pa.Table]:
    """Yield each part of `differences/` with those columns of both versions, null if unknown."""
    pages = run.parts("views", ["doc_id", "lang", *_PAGE.names])
    for part, views in zip(differences, pages, strict=True):
        # A user's table may lack such a column, or have one of another type.
        known = set(zip(views.column_names, views.schema.types, strict=True))
        keys = _keys(views, "lang")
        for side in ("", "reference_"):
            rows = pc.index_in(_keys(part, f"{side}lang"), keys)
            for field in _PAGE:
                column = (
                    views[field.name].take(rows)
                    if (field.name, field.type) in known
                    else pa.nulls(len(part), field.type)
                )
                part = part.append_column(side + field.name, column)
        yield part


def _keys(rows: pa.Table, lang: str) -> pa.Array:
    return pc.binary_join_element_wise(rows["doc_id"], rows[lang], "\0").combine_chunks()
