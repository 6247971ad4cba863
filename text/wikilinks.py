"""Links to other articles, as the column `links` of `views/` and within its `fields`."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc


class Wikilink(NamedTuple):
    # The target as MediaWiki spells it, before any redirect. In another wiki, "en:Title".
    title: str
    # The characters of the label, in the view's text or the field's value.
    start: int
    end: int
    # The target's document, if it is known.
    doc_id: str | None = None


WIKILINKS = pa.list_(
    pa.struct({"title": pa.string(), "start": pa.int32(), "end": pa.int32(), "doc_id": pa.string()})
)
# Matches the title of a link into another wiki.
OF_ANOTHER_WIKI = r"^[a-z][a-z-]*:"


def as_wikilinks(column: pa.Array) -> pa.Array | None:
    """Return a column as `WIKILINKS`, or None if it holds something else. Ids may be absent."""
    members = members_of(column, WIKILINKS, ("title", "start", "end"))
    return None if members is None else with_members(column, members, WIKILINKS)


def members_of(
    column: pa.Array, kind: pa.DataType, required: tuple[str, ...]
) -> dict[str, pa.Array] | None:
    """Return the flat members of a column of lists of structs, with the types that `kind` gives.

    An absent member is all null, and one that is itself a list is left as it is. The result is
    None if the column has another shape, or lacks a required member.
    """
    if not (pa.types.is_list(column.type) and pa.types.is_struct(column.type.value_type)):
        return None
    given = dict(zip(column.type.value_type.names, column.flatten().flatten(), strict=True))
    if not given.keys() >= set(required):
        return None
    members = {}
    for name, wanted in zip(kind.value_type.names, kind.value_type, strict=True):
        member = given.get(name, pa.nulls(len(given[required[0]]), wanted.type))
        try:
            members[name] = member if pa.types.is_list(wanted.type) else member.cast(wanted.type)
        except (pa.ArrowInvalid, pa.ArrowNotImplementedError):
            return None
    return members


def with_members(column: pa.Array, members: dict[str, pa.Array], kind: pa.DataType) -> pa.Array:
    """Return lists of type `kind` that are as long as the column's, and hold these members."""
    offsets = np.zeros(len(column) + 1, np.int32)
    np.cumsum(np.asarray(pc.list_value_length(column).fill_null(0)), out=offsets[1:])
    structs = pa.StructArray.from_arrays(list(members.values()), fields=list(kind.value_type))
    return pa.ListArray.from_arrays(offsets, structs, kind, mask=column.is_null())
