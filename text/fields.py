"""The fields of a view's infoboxes, as the column `fields` of `views/`."""

from collections.abc import Sequence
from typing import NamedTuple

import pyarrow as pa

from polydrift.text.wikilinks import WIKILINKS, Wikilink, as_wikilinks, members_of, with_members


class Field(NamedTuple):
    # The infobox's name and the parameter's, in lower case and with spaces for underscores.
    template: str
    name: str
    # What a reader sees, without markup or references. The items of a list are a line each.
    value: str
    links: Sequence[Wikilink] = ()


_TEXTS = ("template", "name", "value")
FIELDS = pa.list_(pa.struct(dict.fromkeys(_TEXTS, pa.string()) | {"links": WIKILINKS}))


def as_fields(column: pa.Array) -> pa.Array | None:
    """Return a column as `FIELDS`, or None if it holds something else. Links may be absent."""
    members = members_of(column, FIELDS, _TEXTS)
    if members is None:
        return None
    none = pa.scalar([], WIKILINKS)
    links = as_wikilinks(members["links"])
    members["links"] = (
        pa.repeat(none, len(members["name"])) if links is None else links.fill_null(none)
    )
    return with_members(column, members, FIELDS)
