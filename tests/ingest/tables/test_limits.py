"""Small files that would fill a worker's memory. The limits are the real ones."""

import gzip
import io
import json
import random
import re
import subprocess
import sys
import zipfile

import openpyxl
import pyarrow as pa
import pytest

from polydrift.storage.location import Location
from tests import needs, wiki_files
from tests.ingest.tables.test_tables import cells, parquet, read

MB = 1 << 20
TOP, LINE = b"doc_id,lang,text\n", b'{"doc_id": 1, "lang": "en", "text": "a"}\n'
# Past the beginning that is sampled for its ratio.
NOISE = random.Random(0).randbytes(2 * MB).hex().encode()


def bomb(head, unit, compress=gzip.compress):
    """A gigabyte of `unit`."""
    return compress(head) + compress(unit * (8 * MB // len(unit))) * 128


def zstd(data):
    return pa.compress(data, "zstd", asbytes=True)


def texts(column, **options):
    count = len(column)
    columns = {"doc_id": pa.array(range(count)), "lang": pa.repeat("en", count), "text": column}
    return parquet(columns, compression="zstd", store_schema=False, **options)


def book(filled, **parts):
    """A workbook in which `parts` rewrite the files of those names."""
    needs.module("python_calamine")
    book, saved, rewritten = openpyxl.Workbook(), io.BytesIO(), io.BytesIO()
    book.active.append(["doc_id", "lang", "text"])
    book.active[filled] = 1
    book.save(saved)
    with (
        zipfile.ZipFile(saved) as old,
        zipfile.ZipFile(rewritten, "w", zipfile.ZIP_DEFLATED) as new,
    ):
        files = {name: old.read(name) for name in old.namelist()} | parts
        for name, content in files.items():
            new.writestr(name, content)
    return rewritten.getvalue()


def shared_string():
    rows = (b'<row><c r="A%d" t="s"><v>0</v></c></row>' % n for n in range(1, 100_000))
    sheet = b"<worksheet><sheetData>%s</sheetData></worksheet>" % b"".join(rows)
    strings = b"<sst><si><t>%s</t></si></sst>" % (b"a" * 32_000)
    return book("A2", **{"xl/worksheets/sheet1.xml": sheet, "xl/sharedStrings.xml": strings})


def page(opening, unit):
    return bomb(wiki_files.header().encode() + b"<page><title>A</title><revision>" + opening, unit)


RATIO, LONG, SIGNS = "unpacks to over 200 times", "over 67,108,864 characters", "of the signs"
BOMBS = {
    "line.jsonl.gz": (lambda: bomb(LINE + b'{"text": "', b"a"), f"line 2: it holds {LONG}"),
    "line.jsonl.zst": (lambda: bomb(b"", b"a", zstd), LONG),
    "lists.jsonl": (lambda: b'{"text": [' + b"[]," * 20 * MB, SIGNS),
    "blank.jsonl.gz": (lambda: bomb(b"", b"\n"), "100,000 lines in a row are blank"),
    "rows.jsonl.gz": (lambda: bomb(b"", LINE), RATIO),
    "keys.jsonl": (
        lambda: (
            LINE * 200
            + b"".join(json.dumps(dict.fromkeys(range(n))).encode() + b"\n" for n in (4000, 4100))
        ),
        "over 4,096 columns",
    ),
    "rows.tsv.zst": (lambda: bomb(TOP.replace(b",", b"\t"), b"\t\n", zstd), RATIO),
    "line.csv.gz": (lambda: bomb(TOP + b"1,en," + NOISE, b"a"), f"row 2: it holds {LONG}"),
    "cells.csv.gz": (lambda: bomb(TOP + NOISE, b"ab,"), "row 2: it holds over"),
    "quoted.csv.gz": (lambda: bomb(TOP + NOISE, b',"%s\n"' % (b"a" * 999)), LONG),
    "late.jsonl.gz": (lambda: bomb(LINE.replace(b'"a"', b'"%s"' % NOISE), b" " * MB + LINE), RATIO),
    "cell.parquet": (lambda: texts(pa.array(["a" * 65 * MB])), f"row 1: it holds {LONG}"),
    "page.parquet": (lambda: texts(pa.repeat("a" * MB, 140), use_dictionary=False), RATIO),
    "dictionary.parquet": (
        lambda: texts(pa.DictionaryArray.from_arrays([0] * 999 + [1] * 9999, ["a", "a" * MB])),
        RATIO,
    ),
    "far.xlsx": (lambda: book("XFD1048576"), "as far as column XFD and row 1,048,576"),
    "zip.xlsx": (lambda: book("A2", **{"xl/sharedStrings.xml": bytes(129 * MB)}), RATIO),
    "shared.xlsx": (shared_string, RATIO),
    "text.xml.gz": (lambda: page(b"<text>", b"a"), "over 128 MiB .* in the page 'A'"),
    "tags.xml.gz": (lambda: page(b"", b"<a/>"), "1,000,000 tags"),
}
READ_ALL = """
import json, resource, sys
from collections import Counter, deque
from polydrift.ingest.dumps.spans import Dump, Span
from polydrift.ingest.tables import is_table_file, table_pieces
from polydrift.storage.errors import InputError
from polydrift.storage.location import Location

resource.setrlimit(resource.RLIMIT_DATA, (2 * 10**9,) * 2)
for name in sys.stdin:
    file, refusal = Location.of(name.strip()), ""
    try:
        if is_table_file(file):
            deque((0 for piece in table_pieces(file, {}) for _ in piece.read(Counter())), 0)
        else:
            deque(Span(Dump.of(file), 0, file.size()).pages(), 0)
    except InputError as error:
        refusal = str(error)
    print(json.dumps(refusal), flush=True)
"""


@pytest.fixture(scope="module")
def reader():
    """One process with a cap of 2 GB, which is sent names and answers with their refusals."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", READ_ALL], text=True, **pipes) as process:
        yield process


@pytest.mark.parametrize("name", BOMBS)
def test_refused_under_a_cap(reader, tmp_path, name):
    make, cause = BOMBS[name]
    (file := tmp_path / name).write_bytes(make())
    print(file, file=reader.stdin, flush=True)
    refusal = json.loads(reader.stdout.readline())
    assert refusal.startswith(str(file))
    assert re.search(cause, refusal)


def test_the_limits_hold_for_each_row_and_not_for_the_file(tmp_path, monkeypatch):
    monkeypatch.setattr("polydrift.ingest.tables.lines.MAX_ROW", 50)
    monkeypatch.setattr("polydrift.ingest.tables.lines.MAX_VALUES", 5)
    for name, content in {"a.csv": TOP + b'1,en,"a\n"\n' * 99, "a.jsonl": LINE * 99}.items():
        (file := Location.of(tmp_path / name)).write(content)
        assert cells(read(file)) == [["1", "en", "a"]] * 99
