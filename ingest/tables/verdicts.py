"""Reviewers' verdicts, as they come back from a spreadsheet."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple, cast

from polydrift.ingest.tables import _pieces, _reading, _TablePiece
from polydrift.ingest.tables.layout import Wanted, column_name
from polydrift.ingest.tables.rows import Batch, cell_text
from polydrift.storage.errors import InputError
from polydrift.storage.location import Location
from polydrift.text.languages import language_code

_VERDICTS = ("real", "false_alarm")
_FINGERPRINT = re.compile("fp[0-9a-f]{20}")
# The apostrophe that polydrift's CSV puts before what a spreadsheet would take for a formula.
_GUARD = re.compile(r"^'(?=[\s'=+@-])")


class Judged(NamedTuple):
    """What a verdict is about: the difference if one is named, else the version or the document.

    A spreadsheet may have turned the id 007 into 7. It leaves the other names alone.
    """

    doc_id: str
    lang: str
    difference_id: str
    # Empty in a row that someone typed.
    fingerprint: str


class _VerdictColumns(Wanted):
    def missing(self, header: Sequence[str]) -> list[str]:
        names = set(map(column_name, header))
        return [name for name in ("doc_id", "verdict") if name not in names]

    def refusal(self, header: Sequence[str], place: str) -> InputError:
        return InputError(
            f"{place}: no column {', '.join(map(repr, self.missing(header)))}. A table of verdicts "
            "has doc_id, verdict and fingerprint, as the report and `top --csv` write them."
        )


def read_verdicts(file: Location) -> dict[Judged, bool]:
    """The rows that have a verdict, each with whether that is `real`. The last word counts."""
    pieces = cast(list[_TablePiece], _pieces(file, _VerdictColumns({}, {}, content="verdict")))
    with _reading(file):
        batches = (batch for piece in pieces for batch in piece.rows.batches(Counter()))
        return dict(verdict for batch in batches for verdict in _verdicts(batch))


def _verdicts(batch: Batch) -> Iterator[tuple[Judged, bool]]:
    table = batch.table.rename_columns([column_name(name) for name in batch.table.column_names])
    for index, row in enumerate(table.to_pylist()):
        verdict, doc_id, lang, difference_id, fingerprint = (
            cell_text(row.get(name)).strip() for name in ("verdict", *Judged._fields)
        )
        if not verdict:
            continue
        if column_name(verdict) not in _VERDICTS:
            raise batch.error(
                index, f"the verdict is {verdict[:40]!r}. Write real, false alarm, or nothing."
            )
        if fingerprint and not _FINGERPRINT.fullmatch(fingerprint.lower()):
            raise batch.error(
                index, f"{fingerprint[:40]!r} is no fingerprint. Copy it again, or clear the cell."
            )
        if not (doc_id or fingerprint or difference_id):
            raise batch.error(index, "doc_id is empty. Fill it in, or remove the row.")
        doc_id = unicodedata.normalize("NFC", _GUARD.sub("", doc_id))
        judged = Judged(doc_id, language_code(lang), difference_id.lower(), fingerprint.lower())
        yield judged, column_name(verdict) == "real"
