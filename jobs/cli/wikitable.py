"""Rows as a MediaWiki table, for a project page."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from html import escape
from typing import Any

from polydrift.jobs.cli.output import printable

# A title with any other character is no page's, or would not stay text inside a link.
_PLAIN_TITLE = re.compile(r"[^\[\]{}|<>#&%~\\]{1,255}")
_WIKI_CODE = re.compile(r"[a-z]{2,12}(?:-[a-z]{2,12})*")


def wikitable(columns: Sequence[str], rows: Iterable[Mapping[str, Any]]) -> Iterator[str]:
    """Yield its lines. The title of a version links to the page in its wiki."""
    yield '{| class="wikitable sortable"'
    yield "! " + " !! ".join(columns)
    for row in rows:
        yield "|-"
        for name in columns:
            yield f"| {_title(row) if name == 'title' else _cell(row[name])}".rstrip()
    yield "|}"


def _title(row: Mapping[str, Any]) -> str:
    title, lang = printable(row["title"] or ""), row.get("lang") or ""
    if _PLAIN_TITLE.fullmatch(title) and _WIKI_CODE.fullmatch(lang):
        return f"[[:{lang}:{title}|{_cell(title)}]]"
    return _cell(title)


def _cell(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.2f}"
    if isinstance(value, int):
        return str(value)
    # With `<` escaped, no text can close the tag.
    return f"<nowiki>{escape(printable(value), quote=False)}</nowiki>" if value else ""
