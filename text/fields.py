"""The fields of a view's infoboxes, as the column `fields` of `views/`."""

from typing import NamedTuple

import pyarrow as pa


class Field(NamedTuple):
    # The infobox's name and the parameter's, in lower case and with spaces for underscores.
    template: str
    name: str
    # What a reader sees, without markup or references. The items of a list are a line each.
    value: str


FIELDS = pa.list_(pa.struct(dict.fromkeys(Field._fields, pa.string())))
