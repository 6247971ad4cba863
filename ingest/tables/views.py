"""Rows of any format to checked views, with types that every reader of Parquet takes."""

import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from polydrift.ingest.dumps.pages import REDIRECT
from polydrift.ingest.tables.layout import Wanted
from polydrift.ingest.tables.limits import MAX_ROW, TOO_LONG
from polydrift.ingest.tables.rows import Batch, cell_text
from polydrift.storage.errors import InputError
from polydrift.text.block_column import BLOCKS
from polydrift.text.fields import as_fields
from polydrift.text.languages import language_code
from polydrift.text.wikilinks import as_wikilinks

_WIDER = {
    pa.uint8(): pa.int16(),
    pa.uint16(): pa.int32(),
    pa.uint32(): pa.int64(),
    pa.uint64(): pa.int64(),
    pa.float16(): pa.float32(),
    pa.date64(): pa.date32(),
    pa.null(): pa.string(),
    pa.large_string(): pa.string(),
    pa.string_view(): pa.string(),
    pa.large_binary(): pa.binary(),
    pa.binary_view(): pa.binary(),
}


def views(batch: Batch, wanted: Wanted, left_out: Counter[str]) -> Iterator[pa.Table]:
    """One table for a long batch; one for each language of a wide one."""
    layout = wanted.layout(batch.table.column_names, batch.place)
    size = len(batch.table)
    shared = {role: _strings(batch, index) for role, index in layout.roles.items()}
    shared["doc_id"] = _mapped(shared["doc_id"], lambda text: unicodedata.normalize("NFC", text))
    shared.setdefault("title", pa.repeat("", size))
    shared["origin"] = pa.array(
        [f"{batch.place}, {batch.unit} {number}" for number in batch.numbers], pa.string()
    )
    extras = {name: _extra(batch, index) for name, index in layout.extras.items()}
    for name, conformed in ("fields", as_fields), ("links", as_wikilinks):
        if name in extras and (column := conformed(extras[name])) is not None:
            extras[name] = column
    if layout.languages:
        versions = [
            {"lang": pa.repeat(lang, size), wanted.content: _strings(batch, index)}
            for lang, index in layout.languages.items()
        ]
    else:
        versions = [{"lang": _mapped(shared["lang"], language_code)}]
    for version in versions:
        columns = shared | version
        order = [name for name in ("doc_id", "lang", "title", "text", "origin") if name in columns]
        table = pa.table({name: columns[name] for name in order} | extras)
        filled = pc.not_equal(table[wanted.content], "")
        if "source_blocks" in extras and extras["source_blocks"].type == BLOCKS:
            # An earlier run's catalogue of which nothing is translated has entries, and no text.
            filled = pc.or_(filled, table["blocks"].is_valid())
        for role in ("doc_id", "lang"):
            for index in np.flatnonzero(pc.and_(filled, pc.equal(table[role], ""))).tolist():
                is_redirect = layout.is_wikitext and REDIRECT.match(table["text"][index].as_py())
                if role == "lang" or not is_redirect:
                    raise batch.error(index, f"{role} is empty. Fill it in, or remove the row.")
        if empty := size - pc.sum(filled).as_py():
            left_out["empty cell" if layout.languages else "row with no text"] += empty
            table = table.filter(filled)
        if not len(table):
            continue
        if wanted.content == "title":
            yield table.select(["doc_id", "lang", "title"])
        elif layout.is_wikitext:
            # Slow to load, and few tables need it.
            from polydrift.ingest.tables.wikitext import cleaned

            yield from cleaned(table, left_out)
        else:
            yield table


def _mapped(strings: pa.Array, function: Callable[[str], str]) -> pa.Array:
    coded = strings.dictionary_encode()
    values = [function(value) for value in coded.dictionary.to_pylist()]
    return pa.array(values, pa.string()).take(coded.indices)


def _strings(batch: Batch, index: int) -> pa.Array:
    """A column as trimmed text with Unix line ends, and "" for null."""
    column, name = batch.table.column(index).combine_chunks(), batch.table.field(index).name
    if pa.types.is_nested(column.type):
        raise InputError(
            f"{batch.place}: the column '{name}' holds {column.type}, not text. "
            "Convert it to a string, or choose another with --columns."
        )
    if pa.types.is_floating(column.type) or column.type == pa.uuid():
        column = pa.array(map(cell_text, column.to_pylist()), pa.string())
    try:
        column = column.cast(pa.string())
        column.validate(full=True)
    except pa.ArrowInvalid as error:
        cells = column.cast(pa.binary()).fill_null(b"").to_pylist()
        row = next(
            i for i, cell in enumerate(cells) if cell.decode(errors="ignore").encode() != cell
        )
        raise batch.error(row, f"'{name}' is not valid UTF-8. Write it as UTF-8.") from error
    column = column.fill_null("")
    if column.nbytes > MAX_ROW:
        row = pc.index(pc.greater(pc.utf8_length(column), MAX_ROW), True).as_py()
        if row >= 0:
            raise batch.error(row, f"{TOO_LONG}. Split the document.")
    if pc.any(pc.match_substring_regex(column, "\r")).as_py():
        column = pc.replace_substring_regex(column, "\r\n?", "\n")
    return pc.utf8_trim_whitespace(column)


def _extra(batch: Batch, index: int) -> pa.Array:
    column = batch.table.column(index).combine_chunks()
    if batch.from_text:
        column = _strings(batch, index)
        return pc.if_else(pc.equal(column, ""), None, column)
    try:
        options = pc.CastOptions(_portable(column.type), allow_time_truncate=True)
        return pc.cast(column, options=options)
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError) as error:
        raise InputError(
            f"{batch.place}: the column '{batch.table.column_names[index]}' cannot be stored "
            f"({error}). Convert it to a string, or remove it."
        ) from error


def _portable(kind: pa.DataType) -> pa.DataType:
    """The nearest type that pandas, DuckDB, Polars and Spark all read."""
    if isinstance(kind, pa.BaseExtensionType):
        return _portable(kind.storage_type)
    if pa.types.is_dictionary(kind):
        return _portable(kind.value_type)
    if pa.types.is_timestamp(kind):
        return pa.timestamp("us", "UTC")
    if pa.types.is_time(kind):
        return pa.string()
    if pa.types.is_struct(kind):
        return pa.struct([(field.name, _portable(field.type)) for field in kind])
    if pa.types.is_map(kind):
        return pa.map_(_portable(kind.key_type), _portable(kind.item_type))
    if pa.types.is_nested(kind):
        return pa.list_(_portable(kind.value_type))
    return _WIDER.get(kind, kind)
