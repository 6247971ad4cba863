import bz2
import csv
import datetime
import gzip
import io
import json
import lzma
import pickle
import random
from collections import Counter

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from polydrift.ingest.tables import is_table_file, read_links, table_pieces
from polydrift.storage.errors import InputError
from polydrift.storage.location import Location
from tests import needs

HEADER = ["doc_id", "lang", "text"]
ROWS = [["007", "no", "NA"], ["nan", "pt-br", 'Größe, "a";\tb\n\nc']]


def delimited(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **{"lineterminator": "\n", **dialect}).writerows(rows)
    return text.getvalue()


def parquet(table, **options):
    data = io.BytesIO()
    pq.write_table(pa.table(table), data, **options)
    return data.getvalue()


def workbook(**sheets):
    needs.module("python_calamine")
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.create_chartsheet("Chart").add_chart(openpyxl.chart.BarChart())
    data = io.BytesIO()
    book.save(data)
    return data.getvalue()


@pytest.fixture
def save(tmp_path):
    def save(name, content):
        file = Location.of(tmp_path / name)
        file.write(content.encode() if isinstance(content, str) else content)
        return file

    return save


def read(file, left_out=None, **columns):
    pieces = pickle.loads(pickle.dumps(table_pieces(file, columns)))
    left_out = Counter() if left_out is None else left_out
    return pa.concat_tables(table for piece in pieces for table in piece.read(left_out))


def cells(table, names=HEADER):
    return [[row[name] for name in names] for row in table.to_pylist()]


CSV = delimited([HEADER, *ROWS])
JSONL = "".join(json.dumps(dict(zip(HEADER, row, strict=True))) + "\n" for row in ROWS)
SAVED = {
    "plain.csv": CSV,
    "BOM-CRLF.CSV": "\ufeff" + CSV.replace("\n", "\r\n"),
    "mac.csv": CSV.replace("\n", "\r"),
    "semicolons.csv": "sep=;\n" + delimited([HEADER, *ROWS], delimiter=";"),
    "title.csv": delimited([["Export, May", "", ""], [], HEADER, [], ROWS[0], [""] * 3, ROWS[1]]),
    "typed.csv": delimited([[" Doc ID", "LANG ", "Text"], ROWS[0], ["nan ", " PT_br", ROWS[1][2]]]),
    "margins.csv": delimited([["", *row, ""] for row in [HEADER, *ROWS]]),
    "joined.csv": delimited([HEADER, ROWS[0], HEADER, ROWS[1]]),
    "quoted.tsv": delimited([HEADER, *ROWS], delimiter="\t"),
    "a.csv.gz": gzip.compress(CSV.encode()),
    "a.CSV.BZ2": bz2.compress(CSV.encode()),
    "a.jsonl": "\ufeff" + JSONL.replace("\n", "\r\n\r\n"),
    "a.ndjson.xz": lzma.compress(JSONL.encode()),
    "a.jsonl.zst": pa.compress(JSONL.encode(), "zstd", asbytes=True),
    "a.parquet": parquet(dict(zip(HEADER, zip(*ROWS, strict=True), strict=True))),
}


@pytest.mark.parametrize("name", SAVED)
def test_however_it_was_saved(save, name):
    file = save(name, SAVED[name])
    table = read(file)
    assert is_table_file(file)
    assert cells(table) == ROWS
    assert table.column_names == ["doc_id", "lang", "title", "text", "origin"]


def test_other_files_are_not_tables(save):
    names = ["~$a.xlsx", "._a.csv", "a.sql.gz", "_manifest.json", "csv", "a.parquet.gz"]
    assert not any(is_table_file(save(name, "")) for name in names)


def test_workbook(save):
    first = [["Export"], [], [None, *HEADER], [None, 7, "no", "NA"], [], [None, 7.5, "de", 1]]
    second = [["TEXT", "lang", "doc_id"], ["a", "fi", "007"]]
    left_out = Counter()
    table = read(save("a.xlsx", workbook(Notes=[["Hi"]], One=first, Two=second)), left_out)
    assert cells(table) == [["7", "no", "NA"], ["7.5", "de", "1"], ["007", "fi", "a"]]
    assert table["origin"][1].as_py().endswith("a.xlsx, sheet 'One', row 6")
    assert left_out == {"sheet without the table's header": 1}


def test_quotes_in_a_raw_tsv_are_text(save):
    file = save("a.tsv", 'doc_id\tlang\ttitle\nQ1\ten\t"Heroes" (song)\nQ1\tde\t"Heroes"\n')
    (links,) = read_links(file)
    assert links.to_pydict() == {
        "doc_id": ["Q1", "Q1"],
        "lang": ["en", "de"],
        "title": ['"Heroes" (song)', '"Heroes"'],
    }


def test_wide(save):
    left_out = Counter()
    table = read(save("a.csv", "doc_id,url,EN,pt_BR,QA\n1,u,a,b,ok\n2,v,c, ,\n"), left_out)
    assert cells(table, [*HEADER, "url"]) == [
        ["1", "en", "a", "u"],
        ["2", "en", "c", "v"],
        ["1", "pt-br", "b", "u"],
    ]
    assert left_out == {"empty cell": 1}


def test_named_columns(save):
    file = save("a.csv", "ID,no,English,Deutsch,lang,text,origin\n1,2,a,b,fi,c,web\n")
    wide = read(file, doc_id="id", en="english", de="Deutsch")
    assert cells(wide, [*HEADER, "no"]) == [["1", "en", "a", "2"], ["1", "de", "b", "2"]]
    long = read(file, doc_id="id", text="English")
    assert cells(long, [*HEADER, "source_text", "source_origin"]) == [["1", "fi", "a", "c", "web"]]


def test_json_lines_need_not_agree(save):
    lines = [{"doc_id": 1, "lang": "en", "text": None}] * 200
    lines.append({"doc_id": 2.0, "lang": "en", "text": "a", "title": "T", "tags": ["é"]})
    left_out = Counter()
    table = read(save("a.jsonl", "\n".join(map(json.dumps, lines))), left_out)
    assert cells(table, ["doc_id", "title", "tags"]) == [["2", "T", '["é"]']]
    assert left_out == {"row with no text": 200}


def test_huge_cell(save):
    text = "word\n" * 400_000 + "end"
    assert cells(read(save("a.csv", delimited([HEADER, ["1", "en", text]])))) == [["1", "en", text]]


def test_parquet_types_are_made_portable(save):
    columns = {
        "doc_id": [7],
        "text": pa.array(["a"], pa.large_string()),
        "count": pa.array([255], pa.uint8()),
        "hash": pa.array([2**64 - 1], pa.uint64()),
        "team": pa.array(["x"]).dictionary_encode(),
        "seen": pa.array([[1_000_000_001]], pa.large_list(pa.timestamp("ns"))),
    }
    table = read(save("lang=de/part-0.parquet", parquet(columns)))
    moment = datetime.datetime.fromtimestamp(1, datetime.UTC)
    assert cells(table, ["lang", *columns]) == [
        ["de", "7", "a", 255, str(2**64 - 1), "x", [moment]]
    ]
    assert [table[name].type for name in ("count", "team", "seen")] == [
        pa.int16(),
        pa.string(),
        pa.list_(pa.timestamp("us", "UTC")),
    ]


@pytest.mark.parametrize(("group_rows", "pieces"), [(250, 4), (2000, 1)])
def test_parquet_is_cut_and_streamed(save, monkeypatch, group_rows, pieces):
    monkeypatch.setattr("polydrift.ingest.tables.parquet.PIECE_BYTES", 4_000_000)
    monkeypatch.setattr("polydrift.ingest.tables.parquet.BATCH_BYTES", 200_000)
    texts = [random.Random(seed).randbytes(5000).hex() for seed in range(2000)]
    columns = {"doc_id": range(1, 2001), "lang": ["en"] * 2000, "text": texts}
    options = {"row_group_size": group_rows, "write_batch_size": 10, "use_dictionary": False}
    found = table_pieces(save("a.parquet", parquet(columns, **options)), {})
    before, peak, rows = pa.total_allocated_bytes(), 0, []
    for table in (table for piece in found for table in piece.read(Counter())):
        peak = max(peak, pa.total_allocated_bytes() - before)
        rows += cells(table, ["doc_id", "origin"])
    assert len(found) == pieces
    assert [origin.split()[-1] for _, origin in rows] == [str(n) for n in columns["doc_id"]]
    assert all(origin.endswith(f"row {doc_id}") for doc_id, origin in rows)
    assert peak < 8_000_000


TOP = "doc_id,lang,text\n1,en,a\n"
FAULTS = {
    "id.csv": (TOP + "\n,de,b\n", "row 4: doc_id is empty"),
    "lang.csv": (TOP + "2, ,b\n", "row 3: lang is empty"),
    "long.csv": (TOP + "2,de,b, c\n", "row 3: the header has 3 columns, and this row 4. Put"),
    "short.csv": (TOP + "2,b\n", "row 3: the header has 3 columns, and this row 2"),
    "quote.csv": (TOP + '2,de,"b\n3,de,c\n', "row 3: a quoted cell does not end"),
    "latin.csv": ((TOP + "2,de,Größe\n").encode("latin-1"), "row 3: .* not valid UTF-8"),
    "utf16.csv": (TOP.encode("utf-16"), "row 1: .* not valid UTF-8"),
    "header.csv": ("Export\nkey;lang;body\n1;en;a\n", "(?s)row 2: .*'key'.*--columns doc_id="),
    "twice.csv": ("doc_id,lang,text,Text\n", "2 columns are named 'text'"),
    "empty.csv": ("\n", "is empty"),
    "cut.csv.gz": (gzip.compress(CSV.encode())[:-9], "damaged, cut off"),
    "cut.jsonl": (JSONL[:-5], "line 2: not JSON"),
    "array.jsonl": ("[1]", "line 1: not an object"),
    "half.jsonl": (JSONL.replace("NA", r"\ud83d"), "line 1: .* not valid UTF-8"),
    "text.parquet": (TOP, "damaged, cut off"),
    "bytes.parquet": (
        parquet({"doc_id": [1, 2], "lang": ["en", "de"], "text": [b"a", b"\xff"]}),
        "row 2: 'text' is not valid UTF-8",
    ),
    "list.parquet": (parquet({"doc_id": [1], "lang": ["en"], "text": [["a"]]}), "not text"),
    "text.xlsx": (TOP, "workbook|'xlsx' extra"),
}


@pytest.mark.parametrize("name", FAULTS)
def test_errors_name_the_place(save, name):
    content, message = FAULTS[name]
    with pytest.raises(InputError, match=message) as caught:
        read(save(name, content))
    assert name in str(caught.value)


def test_columns_the_wrong_way_round(save):
    with pytest.raises(InputError, match="as in text=body"):
        read(save("a.csv", CSV), body="text")


@pytest.mark.parametrize(
    ("categories", "options"),
    [
        (False, {}),
        (False, {"row_group_size": 700}),
        (True, {}),
        (False, {"use_dictionary": False, "column_encoding": {"text": "DELTA_BYTE_ARRAY"}}),
    ],
)
def test_parquet_is_sized_by_its_decoded_text(tmp_path, monkeypatch, categories, options):
    monkeypatch.setattr("polydrift.ingest.tables.parquet_size._PROBE_BYTES", 1 << 20)
    monkeypatch.setattr("polydrift.ingest.tables.parquet.BATCH_BYTES", 1 << 20)
    texts = pa.array([f"{'word ' * 1000}{n % 20}" for n in range(2000)])
    columns = {"doc_id": list(map(str, range(2000))), "lang": ["en"] * 2000}
    columns["text"] = texts.dictionary_encode() if categories else texts
    (tmp_path / "t.parquet").write_bytes(parquet(columns, **options))
    pieces = table_pieces(Location.of(tmp_path / "t.parquet"), {})
    assert sum(piece.text_bytes for piece in pieces) == pytest.approx(texts.nbytes, rel=0.05)
    assert max(table.nbytes for piece in pieces for table in piece.read(Counter())) < 1.1 * 2**20


def test_parquet_whose_longest_texts_come_first_is_not_taken_for_larger(tmp_path, monkeypatch):
    monkeypatch.setattr("polydrift.ingest.tables.parquet_size._PROBE_BYTES", 1 << 16)
    texts = pa.array([f"{n} " * (20_000 // n) for n in range(1, 2001)])
    columns = {"doc_id": list(map(str, range(2000))), "lang": ["en"] * 2000, "text": texts}
    (tmp_path / "t.parquet").write_bytes(parquet(columns))
    [piece] = table_pieces(Location.of(tmp_path / "t.parquet"), {})
    assert piece.text_bytes == pytest.approx(texts.nbytes, rel=0.1)
