import json
from collections import Counter

import pyarrow as pa
import pyarrow.parquet as pq

from polydrift.ingest.trees import tree_views
from polydrift.ingest.trees.formats import read_content
from polydrift.ingest.trees.reading import TreeFile
from polydrift.pipeline.corpus.hashes import text_hashes_of
from polydrift.pipeline.review.hashes import edited_langs, judged_hashes
from polydrift.pipeline.runs.dated import open_dated
from polydrift.storage.location import Location
from polydrift.text.block_column import stored_blocks
from tests.made_runs import as_format_1, found, made_run

BODY = "```\nls\n```\n\n# One\n\nSee [two](/two).\n\n{% include note.md %}\n"
FRONT_MATTER = "---\ndescription: All about [one](/one)\nsummary: In short\n---\n"


def stored(folder, table, rows, version):
    """A made run whose table has these rows."""
    run = made_run(folder, {"a": {"en": "One."}}, [])
    for file in (run / table).iterdir():
        pq.write_table(rows if pq.read_metadata(file).num_rows else rows[:0], file)
    return in_format(run, version)


def in_format(run, version):
    manifest = json.loads((run / "_manifest.json").read_text())
    (run / "_manifest.json").write_text(json.dumps(manifest | {"format_version": version}))
    return open_dated(Location.of(run))


def page(source, dropped=()):
    views = tree_views([(TreeFile("en/a.md", "a", "en"), "", read_content(source, ".md"))])
    views = views.drop_columns(list(dropped))
    return views.append_column("text_hash", pa.array(text_hashes_of(views)))


def test_reading_front_matter_is_no_edit_and_ends_no_verdict(tmp_path):
    before = page(BODY, dropped=["include_lines", "front_matter_fault"])
    old = stored(tmp_path / "old", "views", before, 2)
    new = stored(tmp_path / "new", "views", page(FRONT_MATTER + BODY), 3)
    edited = stored(tmp_path / "edited", "views", page(FRONT_MATTER + BODY.replace("/t", "/")), 3)
    assert edited_langs(old, new, ["a"]) == {}
    assert edited_langs(old, edited, ["a"]) == edited_langs(new, edited, ["a"]) == {"a": {"en"}}
    own, *former = judged_hashes(new, ["a"])["a"]
    assert {"en": before["text_hash"][0].as_py()} in former
    assert own not in former


def test_a_table_gains_the_columns_that_it_lacks(tmp_path):
    pages = {"a": {"en": "Port 80.", "es": "Puerto 8."}}
    run = made_run(tmp_path, pages, [found("a", "es", "changed", 0.9, "8", "80")])
    for file in (run / "differences").iterdir():
        pq.write_table(pq.read_table(file).drop_columns(["lost", "gained"]), file)
    old = in_format(run, 2)
    for table in old.read("differences"), old.documents("differences", ["a"]):
        assert table.select(["text", "lost"]).to_pylist() == [{"text": "8", "lost": None}]


def test_a_tree_of_format_1_keeps_its_headings_and_code(tmp_path):
    stored(tmp_path / "new", "views", page(BODY), 3)
    old = open_dated(Location.of(as_format_1(tmp_path / "new", tmp_path / "old")))
    pieces = old.view_pieces(old.files("views"))
    [as_source] = [views for piece in pieces for views in piece.read(Counter()) if len(views)]
    for views in as_source, old.documents("views", ["a"]):
        blocks = stored_blocks(views["text"][0].as_py(), views["blocks"][0])
        assert [(b.kind, b.text, b.start, b.end) for b in blocks] == [
            ("heading", "One", 0, 3),
            ("paragraph", "See two.", 5, 13),
            ("code", "ls", 13, 13),
        ]
