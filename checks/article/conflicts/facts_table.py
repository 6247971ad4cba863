"""The rows of `facts/`: every field of an infobox, as it was read and as it compares."""

from collections.abc import Iterator, Sequence
from typing import Any

import pyarrow as pa

from polydrift.align.fields.facts import Fact, Figure
from polydrift.checks.article.conflicts.field_values import AGREES, CONFLICTS, NEWER, OLDER, UNKNOWN
from polydrift.checks.article.conflicts.infoboxes import Infobox

FACTS = pa.schema(
    dict.fromkeys(("doc_id", "lang", "title", "url", "template", "field", "value"), pa.string())
    | {"number": pa.float64(), "unit": pa.string(), "date": pa.string(), "as_of": pa.int32()}
    | {"links": pa.list_(pa.string())}
    | dict.fromkeys(("reference_lang", "reference_field", "reference_value"), pa.string())
    | {"reference_as_of": pa.int32(), "status": pa.string()}
)
# The order in which the first version's field takes its status from those of the others.
_TELLING = (OLDER, AGREES, CONFLICTS, NEWER, UNKNOWN)


def fact_rows(own: Infobox, others: Sequence[Infobox]) -> Iterator[dict[str, Any]]:
    """Yield a row for each field. `others` are the document's boxes that were compared, in order.

    A version is held against the first of them. That one is held against all the rest.
    """
    view, boxes = own.view, [box for box in others if box.facts]
    reference = next((box for box in boxes if box is not own), None)
    names = {"doc_id": view.doc_id, "lang": view.lang, "title": view.title}
    names["url"] = view.column("url", pa.string())
    for n, fact in enumerate(own.facts):
        row = names | _reading(fact) | {"status": UNKNOWN}
        row["reference_lang"] = reference and reference.view.lang
        found = [
            (box, match)
            for box, match in own.counterparts.get(n, ())
            if box is reference or own is boxes[0]
        ]
        if found:
            box, match = min(found, key=lambda pair: _TELLING.index(pair[1].outcome.status))
            other = box.facts[match.reference_field]
            row |= {"reference_lang": box.view.lang, "reference_field": other.field.name}
            row |= {"reference_value": other.field.value, "status": match.outcome.status}
            row["reference_as_of"] = other.latest and other.latest.as_of
        yield row


def _reading(fact: Fact) -> dict[str, Any]:
    field, figure = fact.field, fact.latest
    row: dict[str, Any] = {"template": field.template, "field": field.name, "value": field.value}
    row["links"] = list(dict.fromkeys(link.doc_id for link in fact.links if link.doc_id))
    if figure:
        unit = figure.value.unit and figure.value.unit.partition("-")[2]
        row |= {"number": figure.amount, "unit": unit, "as_of": figure.as_of}
    elif fact.dates:
        row["date"] = _iso_date(fact.dates[0])
    return row


def _iso_date(figure: Figure) -> str:
    """Return as much of it as is certain: 1278, 1278-09 or 1278-09-08."""
    days = set(figure.value.days)
    parts = [f"{part:02}" for part in days.pop() if part] if len(days) == 1 else []
    return "-".join([f"{int(figure.amount):04}", *parts])
