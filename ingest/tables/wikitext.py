"""Rows that bring wikitext in place of text."""

from collections import Counter
from collections.abc import Iterator

import pyarrow as pa
import pyarrow.compute as pc

from polydrift.ingest.dumps.pages import LONGEST_PAGE, REDIRECT, TOO_LONG
from polydrift.ingest.pieces import TITLES
from polydrift.ingest.wikitext import Cleaner, without_notes


def cleaned(rows: pa.Table, left_out: Counter[str]) -> Iterator[pa.Table]:
    """Yield the views of rows whose `text` is wikitext, and then the titles that are redirects."""
    redirects = []
    for lang in rows["lang"].unique().to_pylist():
        own, cleaner = rows.filter(pc.field("lang") == lang), Cleaner(lang, {})
        articles = {}
        pages = zip(own["title"].to_pylist(), own["text"].to_pylist(), strict=True)
        for row, (title, wikitext) in enumerate(pages):
            if redirect := REDIRECT.match(wikitext):
                left_out["redirect"] += 1
                redirects.append({"lang": lang, "title": title, "redirect": redirect[2]})
            elif len(wikitext) > LONGEST_PAGE:
                left_out[TOO_LONG] += 1
            else:
                articles[row] = cleaner.draft(without_notes(wikitext), title)
        left_out += cleaner.left_out
        if articles:
            yield _with_columns(own.take(list(articles)), cleaner.columns(list(articles.values())))
    if redirects:
        yield pa.Table.from_pylist(redirects, TITLES)


def _with_columns(rows: pa.Table, columns: dict[str, pa.Array]) -> pa.Table:
    """A column of the user's that has the name of one of these is kept as `source_NAME`."""
    kept = {}
    for name, column in zip(rows.column_names, rows.columns, strict=True):
        new_name = name
        while name != "text" and (new_name in columns or new_name in {*rows.column_names} - {name}):
            new_name = f"source_{new_name}"
        kept[new_name] = column
    return pa.table(kept | columns)
