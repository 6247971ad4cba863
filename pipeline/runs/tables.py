"""The columns of the tables that a run publishes. docs/tables.md says what they mean."""

from collections.abc import Mapping
from typing import Any

import pyarrow as pa

MAIN_TOPICS = pa.list_(pa.struct({"topic": pa.int32(), "share": pa.float64()}))

SCORES = pa.schema(
    {
        "doc_id": pa.string(),
        "title": pa.string(),
        "n_views": pa.int32(),
        "langs": pa.list_(pa.string()),
        "n_tokens": pa.int64(),
        "score": pa.float64(),
        "divergence": pa.float64(),
        "divergence_se": pa.float64(),
        "outlier_lang": pa.string(),
        "mismatch": pa.float64(),
        "priority": pa.float64(),
        "flagged": pa.bool_(),
        "kind": pa.string(),
        "finding": pa.string(),
        "reason": pa.string(),
    }
)
VIEW_SCORES = pa.schema(
    {
        "doc_id": pa.string(),
        "lang": pa.string(),
        "title": pa.string(),
        "n_tokens": pa.int64(),
        "divergence": pa.float64(),
        "mismatch": pa.float64(),
        "priority": pa.float64(),
        "suggested_doc_id": pa.string(),
        "topics": MAIN_TOPICS,
        "flagged": pa.bool_(),
        "kind": pa.string(),
        "finding": pa.string(),
        "file": pa.string(),
        "suggestion_confidence": pa.float64(),
    }
)
_PLACE = {"text": pa.string(), "start": pa.int64(), "end": pa.int64(), "file": pa.string()}
_PLACE |= {"line": pa.int64(), "last_line": pa.int64()}
DIFFERENCES = pa.schema(
    dict.fromkeys(("doc_id", "lang", "reference_lang", "kind"), pa.string())
    | {"confidence": pa.float64(), "flagged": pa.bool_()}
    | dict.fromkeys(("message", "section"), pa.string())
    | _PLACE
    | {f"reference_{name}": kind for name, kind in _PLACE.items()}
    | dict.fromkeys(("difference_id", "recurrence_id", "check"), pa.string())
    | dict.fromkeys(
        ("lost", "gained"), pa.list_(pa.struct({"start": pa.int64(), "end": pa.int64()}))
    )
    | dict.fromkeys(("markup", "reference_markup"), pa.string())
)
COVERAGE = pa.schema(
    {"lang": pa.string()} | dict.fromkeys(("documents", "flagged", "absent", "orphans"), pa.int64())
)
PAIR_SCORES = pa.schema(
    {
        "doc_id": pa.string(),
        "lang_a": pa.string(),
        "lang_b": pa.string(),
        "divergence": pa.float64(),
        "mismatch": pa.float64(),
    }
)
CLUSTERS = pa.schema({"doc_id": pa.string(), "langs": pa.list_(pa.string()), "topics": MAIN_TOPICS})
TOPIC_SHARES = pa.schema(
    {"doc_id": pa.string(), "lang": pa.string(), "topic": pa.int32(), "share": pa.float64()}
)
TOPICS = pa.schema(
    {
        "topic": pa.int32(),
        "lang": pa.string(),
        "rank": pa.int32(),
        "word": pa.string(),
        "probability": pa.float64(),
    }
)


def table_of(columns: Mapping[str, Any], schema: pa.Schema) -> pa.Table:
    """The schema's columns, in its order and types."""
    return pa.table({name: columns[name] for name in schema.names}).cast(schema)
