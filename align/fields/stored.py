"""A `FieldModel` as tables, for a run's `model/`."""

from collections.abc import Mapping
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from polydrift.align.fields.pairing import FieldModel


def as_tables(models: Mapping[str, FieldModel]) -> dict[str, pa.Table]:
    """Return a table for each member of one language's models, given by reference language."""
    tables: dict[str, list[pa.Table]] = {}
    for lang, model in models.items():
        for name, member in model._asdict().items():
            langs = pa.repeat(pa.scalar(lang), len(member[0]))
            tables.setdefault(name, []).append(
                pa.table({"reference_lang": langs} | member._asdict())
            )
    return {name: pa.concat_tables(parts) for name, parts in tables.items()}


def from_tables(tables: Mapping[str, pa.Table], reference_lang: str) -> FieldModel:
    """Return the model for one reference language. It is empty if none was learned."""
    members: dict[str, Any] = {}
    for name, empty in FieldModel()._asdict().items():
        if name in tables:
            rows = tables[name].filter(pc.field("reference_lang") == reference_lang)
            members[name] = type(empty)(*(rows[column].to_numpy() for column in empty._fields))
    return FieldModel(**members)
