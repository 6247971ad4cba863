from collections import Counter
from hashlib import blake2b

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from polydrift.ingest.structure import blocks_in, blocks_of
from polydrift.ingest.tables import table_pieces
from polydrift.ingest.trees import TreeFile, tree_views
from polydrift.ingest.trees.formats import read_content
from polydrift.pipeline.corpus.hashes import prose_hashes, text_hashes_of
from polydrift.storage.location import Location
from polydrift.text.block_column import block_column

PAGE = "# One\n\nSee [two](/a) and ![](b.png).\n\n```\nls\n```\n\nThree"


def views(*sources):
    return tree_views([(TreeFile("a.md", "a", "en"), "", read_content(s, ".md")) for s in sources])


@pytest.mark.parametrize(
    "edited",
    [
        PAGE.replace("/a", "/b"),
        PAGE.replace("b.png", "c.png"),
        PAGE.replace("ls", "rm"),
        PAGE.replace("```\nls\n```\n\nThree", "Three\n\n```\nls\n```"),
    ],
)
def test_an_edit_to_a_link_or_code_is_an_edit(edited):
    before, after = text_hashes_of(views(PAGE, edited))
    assert before != after


def test_moving_lines_is_no_edit():
    moved = "---\nweight: 1\n---\n\n<!-- a -->\n\n" + PAGE.replace(" and ", "\nand\n")
    before, after = text_hashes_of(views(PAGE, moved))
    assert before == after


def test_the_hash_of_format_1_can_still_be_had():
    released = blake2b(b'One\n\nSee two and .\n\nThree[["ls"], [0]]', digest_size=16).hexdigest()
    assert prose_hashes(views(PAGE)) == [released]


def test_a_text_that_leaves_nothing_out_keeps_its_hash():
    texts = ["Plain.", PAGE]
    table = pa.table({"text": texts, "blocks": block_column(texts, map(blocks_in, texts))})
    assert text_hashes_of(table) == [blake2b(t.encode(), digest_size=16).hexdigest() for t in texts]


def test_views_read_back_as_a_source_keep_their_blocks(tmp_path):
    stored = views(PAGE).drop_columns("origin")
    pq.write_table(stored, tmp_path / "views.parquet")
    [piece] = table_pieces(Location.of(tmp_path / "views.parquet"), {})
    [read] = piece.read(Counter())
    assert blocks_of(read, 0) == read_content(PAGE, ".md").blocks
    assert text_hashes_of(read) == text_hashes_of(stored)
