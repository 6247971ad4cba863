"""Infoboxes that are written as tables: rows of a label and a value, before the first heading."""

import re
from collections.abc import Iterator

from polydrift.ingest.wikitext.markers import BLANK
from polydrift.ingest.wikitext.parse_tree import own_signs

# The `template` of their fields.
TABLE = "table"

_FEWEST_ROWS, _LONGEST_LABEL = 3, 80
_OPENER = re.compile(rf"\n[:{BLANK}]*+\{{\|(.*+)|<(?i:table)\b([^<>]*+)>")
_AT_THE_SIDE = re.compile(r"infobox|float|toccolours|align\s*+=\W*+(?:right|left)", re.I)
_PARAGRAPH = re.compile(r"\n[^\s{}|!<:\[*#_=].{60}")
# Each edge of a table or row, and each opening of a cell. The mask hides those within templates.
_EDGE = re.compile(
    rf"\n[:{BLANK}]*+(?:(?P<opens>\{{\|).*+|(?P<closes>\|\}})|\|[-+].*+|(?P<cell>[|!]))"
    r"|(?P<next>\|\||!!)"
    r"|<(?i:(?P<table>table)|(?P<end>/table)|/?tr|(?P<tag>t[dh]))\b[^<>]*+>"
)
_PICTURE = re.compile(r"\.(?:jpe?g|png|svg|gif)\s*+[|\]]", re.I)
_BOLD = "'''"
_DIGIT = re.compile(r"\d")
_LETTER = re.compile(r"[^\W\d]")
_SUB_LABEL = "-–—•·*"
_LABEL_SIGNS = _SUB_LABEL + " :：\xa0"


def label_value_rows(page: str) -> list[tuple[str, str]]:
    """Return the wikitext of the two-cell rows of a table at the side of a page, or at its top."""
    lead = page[: page.find("\n==") + 1 or len(page)]
    if "{|" not in lead and "<table" not in lead:
        return []
    prose = _PARAGRAPH.search(lead)
    for opener in _OPENER.finditer(lead):
        if not prose or opener.start() < prose.start() or _AT_THE_SIDE.search(opener[0]):
            rows = _without_captions(
                [row for row in _rows(lead[opener.start() :]) if len(row) == 2]
            )
            return rows if len(rows) >= _FEWEST_ROWS else []
    return []


def field_names(labels: list[str]) -> Iterator[str]:
    """Yield each plain label as a field's name, or "" if it is none.

    A label that opens with a dash, such as "- Total", is named after the last one without.
    """
    above = ""
    for label in labels:
        name = " ".join(label.lower().split()).strip(_LABEL_SIGNS)
        if not _LETTER.search(name) or len(name) > _LONGEST_LABEL:
            yield ""
        elif label.lstrip()[0] in _SUB_LABEL:
            yield f"{above} {name}".lstrip()
        else:
            yield (above := name)


def _without_captions(rows: list[list[str]]) -> list[tuple[str, str]]:
    """Leave out pictures that stand side by side, and the names above or below them."""
    pictures = [False, *(all(map(_PICTURE.search, row)) for row in rows), False]
    return [
        (label, value)
        for n, (label, value) in enumerate(rows)
        if not (pictures[n + 1] or _are_captions(label, value, pictures[n] or pictures[n + 2]))
    ]


def _are_captions(label: str, value: str, is_beside_pictures: bool) -> bool:
    """Two captions are set alike, and have no figures."""
    is_alike = (_BOLD in label, ":" in label) == (_BOLD in value, ":" in value)
    return is_alike and (is_beside_pictures or _BOLD in label) and not _DIGIT.search(value)


def _rows(text: str) -> Iterator[list[str]]:
    """The cells of each row of the table that opens the text. A row of headers has none."""
    signs = own_signs(text) or ""
    cells: list[tuple[bool, str]] = []
    depth, start, is_header = 0, None, False
    for edge in _EDGE.finditer(text) if signs else ():
        pipe = edge[0].find("|")
        if pipe >= 0 and signs[edge.start() + pipe] != "|":
            continue
        if start is not None:
            # Attributes come before a cell's first pipe.
            start = signs.find("|", start, edge.start()) + 1 or start
            cells.append((is_header, text[start : edge.start()].strip()))
        start = edge.end() if edge.lastgroup in ("cell", "next", "tag") else None
        if start is None:
            yield [] if all(header for header, _ in cells) else [cell for _, cell in cells]
            cells = []
        elif not edge["next"]:
            is_header = (edge["cell"] or edge["tag"]).lower() in ("!", "th")
        depth += (edge.lastgroup in ("opens", "table")) - (edge.lastgroup in ("closes", "end"))
        if not depth:
            return
