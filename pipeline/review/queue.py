"""The order in which documents are worth reading, less those that have been judged."""

from collections.abc import Collection
from hashlib import blake2b
from json import dumps
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from polydrift.ingest.tables.verdicts import Judged, read_verdicts
from polydrift.pipeline.execution.progress import log
from polydrift.pipeline.review.changes import text_hashes
from polydrift.pipeline.runs.run import Run
from polydrift.pipeline.settings.base import flag
from polydrift.pipeline.settings.reading import QueueSettings
from polydrift.storage.errors import InputError

Row = dict[str, Any]

_ORDER = [
    ("first", "descending"),
    ("priority", "descending"),
    ("divergence", "descending"),
    ("doc_id", "ascending"),
]


def review_queue(run: Run, settings: QueueSettings, first: Collection[str] = ()) -> list[Row]:
    """Rows of `scores/` with their `fingerprint`: the documents in `first`, then the worst."""
    _require_langs(run, settings)
    judged = {row for file in settings.reviewed for row in read_verdicts(settings.locate(file))}
    rows = _worst(run, settings, settings.limit + len(judged), first)
    for doc_id, hashes in text_hashes(run, set(rows)).items():
        rows[doc_id]["fingerprint"] = _fingerprint(doc_id, hashes)
    if settings.reviewed:
        return _unjudged(run, list(rows.values()), judged, settings.limit)
    return list(rows.values())


def _fingerprint(doc_id: str, hashes: set[tuple[str, str]]) -> str:
    """A name for these versions of this document. Letters lead, so that it never is a number."""
    return "fp" + blake2b(dumps([doc_id, sorted(hashes)]).encode(), digest_size=10).hexdigest()


def _worst(run: Run, settings: QueueSettings, limit: int, first: Collection[str]) -> dict[str, Row]:
    leading = pa.array(list(first), pa.string())
    kept: list[pa.Table] = []
    for part in run.parts("scores", where=_condition(settings)):
        for lang in settings.langs:
            rows, langs = pc.list_parent_indices(part["langs"]), pc.list_flatten(part["langs"])
            part = part.take(rows.filter(pc.equal(langs, lang)))
        kept.append(part.append_column("first", pc.is_in(part["doc_id"], leading)))
        if sum(map(len, kept)) > 2 * limit:
            kept = [_head(kept, limit)]
    return {row["doc_id"]: row for row in _head(kept, limit).drop_columns("first").to_pylist()}


def _head(tables: list[pa.Table], limit: int) -> pa.Table:
    table = pa.concat_tables(tables)
    return table.take(pc.sort_indices(table, _ORDER)[: min(limit, len(table))])


def _condition(settings: QueueSettings) -> pc.Expression:
    length = pc.field("n_tokens")
    condition = pc.field("priority").is_valid() & (length >= settings.min_tokens)
    if settings.max_tokens is not None:
        condition &= length <= settings.max_tokens
    for column, values in ("kind", settings.kind), ("outlier_lang", settings.outlier_lang):
        if values:
            condition &= pc.field(column).isin(values)
    return condition


def _require_langs(run: Run, settings: QueueSettings) -> None:
    known = run.manifest.fact("langs", {})
    for name in ("langs", "outlier_lang"):
        if unknown := [lang for lang in getattr(settings, name) if lang not in known]:
            raise InputError(
                f"{flag(name)} names {', '.join(unknown)}, but the run has {', '.join(known)}."
            )


def _unjudged(run: Run, rows: list[Row], judged: set[Judged], limit: int) -> list[Row]:
    fingerprints = {row.fingerprint for row in judged}
    typed = {row.doc_id for row in judged if not row.fingerprint}
    if typed:
        log.warning("Verdicts with no fingerprint, which no edit can end: %d.", len(typed))
        found = run.documents("scores", typed, ["doc_id"])["doc_id"].to_pylist()
        if absent := typed.difference(found):
            log.warning("Of those, not in this run: %d, such as %r.", len(absent), min(absent))
    shown: list[Row] = []
    hidden = 0
    for row in rows:
        if len(shown) == limit:
            break
        if row["fingerprint"] in fingerprints or row["doc_id"] in typed:
            hidden += 1
        else:
            shown.append(row)
    back = {row["doc_id"] for row in shown} & {row.doc_id for row in judged}
    log.info("Judged documents: %d hidden, %d back since their text changed.", hidden, len(back))
    return shown
