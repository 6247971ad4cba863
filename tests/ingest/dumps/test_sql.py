import gzip
from contextlib import suppress
from unittest.mock import patch

import pytest
from hypothesis import given
from hypothesis import strategies as st

from polydrift.ingest.dumps import streams
from polydrift.ingest.dumps.sql import read_rows
from polydrift.ingest.dumps.streams import Packed
from polydrift.storage.errors import InputError
from polydrift.storage.location import Location
from tests.wiki_files import sql

COLUMNS = ["ll_from", "ll_lang", "ll_title"]
TRAPS = [b"'", b"''", b"\\", b"),(", b");\n", b"NULL", b"0x", b"INSERT INTO x VALUES", b"\xff\0"]
STRINGS = st.lists(st.sampled_from(TRAPS) | st.binary(max_size=4), max_size=4).map(b"".join)
ROWS = st.lists(st.tuples(st.integers(-9, 2**40), st.none() | STRINGS, STRINGS), max_size=6)
TABLE = sql("langlinks", [(n, "fr", "L'Isle (a),(b);") for n in range(4)], rows_a_statement=2)


def rows_of(file, columns=COLUMNS):
    return list(read_rows(Packed.of(file), columns))


@given(ROWS, st.booleans(), st.integers(1, 7), st.integers(1, 400))
def test_values_come_through_unchanged(stored, rows, row_a_line, rows_a_statement, chunk_bytes):
    file = stored(sql("langlinks", rows, row_a_line, rows_a_statement))
    with patch.object(streams, "CHUNK_BYTES", chunk_bytes):
        assert rows_of(file, COLUMNS[::-1]) == [(c, b, b"%d" % a) for a, b, c in rows]


@given(st.integers(0, len(TABLE)), st.integers(0, 9), STRINGS)
def test_any_edit_gives_rows_or_a_message(stored, position, length, insertion):
    with suppress(InputError):
        rows = rows_of(stored(TABLE[:position] + insertion + TABLE[position + length :]))
        assert len(rows) == 4


def test_rows_whose_insert_is_mangled_are_not_skipped(stored):
    with pytest.raises(InputError, match="malformed near byte"):
        rows_of(stored(TABLE.replace(b"INSERT", b"INS", 1)))


def test_every_cut_before_the_end_of_the_table_is_an_error(stored):
    for size in range(TABLE.index(b"\n"), TABLE.index(b"ENABLE KEYS")):
        with pytest.raises(InputError, match=f"cut off at byte {size}"):
            rows_of(stored(TABLE[:size]))


def test_a_cut_off_gzip_file_is_an_error(stored):
    with pytest.raises(InputError, match="cut off"):
        rows_of(stored(gzip.compress(TABLE)[:-3]))


@pytest.mark.parametrize("opening", [b"(1,'a','", b"(1,'a','\\", b"(", b"(1,'a','b"])
def test_an_endless_value_is_refused(stored, opening):
    table = TABLE[: TABLE.index(b"(0,")] + opening + b"x ''" * 600_000
    with pytest.raises(InputError, match="malformed"):
        rows_of(stored(table))


def test_other_options_of_mysqldump(stored):
    table = (
        b"INSERT IGNORE INTO `langlinks` (`ll_title`, `ll_from`, `ll_lang`) VALUES\r\n"
        b"(_binary 'it''s', 1, 0x6465),\r\n  ('', 2, NULL);\r\n"
    )
    assert rows_of(stored(table)) == [(b"1", b"de", b"it's"), (b"2", None, b"")]


def test_another_table_is_refused(stored):
    with pytest.raises(InputError, match="names no column ll_from"):
        rows_of(stored(sql("page_props", [])))


def test_real_tables(data):
    folder = Location.of(data / "dumps/sql")
    real = folder / "avwiki-latest-langlinks.sql.gz"
    text = gzip.decompress(real.read())
    assert len(rows_of(real, ["ll_from"])) == text.count(b"'),(") + text.count(b"INSERT INTO")
    props = rows_of(folder / "rmwiki-20240301-page_props.sql.gz", ["pp_page", "pp_value"])
    assert (b"799", b"Q72") in props
    titles = [t for (t,) in rows_of(folder / "xxwiki-langlinks.mariadb10.11.sql", ["ll_title"])]
    assert titles[2:7] == [b"A (b),(c)", b'say "hi"', b"back\\", b"NULL", b""]
    assert len(rows_of(folder / "xxwiki-page_props.mariadb10.11.sql", ["pp_value"])) == 4
    assert len(rows_of(folder / "rmwiki-20240301-page.sql.gz", ["page_lang"])) == 7
