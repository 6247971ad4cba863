from collections import Counter

import pyarrow as pa
import pytest

from polydrift.ingest.dumps import spans
from polydrift.pipeline.corpus import dumps
from polydrift.pipeline.corpus.hashes import prose_hashes, text_hashes_of
from polydrift.pipeline.settings.corpus import SourceSettings
from polydrift.storage.location import Location
from tests.wiki_files import dump, long_pages, page

BOX = "{{Ort\n| name = Ys\n| höhe = %s\n| land = Fern\n}}\nYs liegt {{h|80}} hoch.{{Beleg}}"


@pytest.fixture
def folder(tmp_path):
    return Location.of(tmp_path / "dumps")


def read(job, folder):
    pieces = dumps.dump_pieces(job, folder.files(), SourceSettings())
    tables = [table for piece in pieces for table in piece.read(Counter())]
    tables = [table for table in tables if "text" in table.column_names]
    return pa.concat_tables(tables).sort_by("doc_id")


def test_template_pages_serve_their_own_wiki_wherever_they_lie(job, folder, monkeypatch):
    pages = [page(101, text=BOX % 80), page(102, "Vorlage:Höhe", "veraltet", ns=10)]
    pages += [*long_pages(20, 3000), page(103, "Vorlage:H", ns=10, redirect="Vorlage:Höhe")]
    pages += [page(104, text="Ys:\n{{Wahl}}"), page(105, "Vorlage:Wahl", "__DISAMBIG__", ns=10)]
    (folder / "a.xml").write(dump(pages))
    (folder / "b.xml").write(dump([page(102, "Vorlage:Höhe", "{{{1}}} Fuß", ns=10, day=2)]))
    (folder / "c.xml").write(dump([page(101, text=BOX % 80)], "fr"))
    whole = read(job, folder)
    texts = dict(zip(whole["doc_id"].to_pylist(), whole["text"].to_pylist(), strict=True))
    assert (texts["de:101"], texts["fr:101"]) == ("Ys liegt 80 Fuß hoch.", "Ys liegt 80 hoch.")
    assert job.left_out["disambiguation page"] == 1
    assert job.facts["dropped_templates"] == {"de": {"beleg": 1}, "fr": {"beleg": 1}}

    monkeypatch.setattr(spans, "SMALLEST_SPAN", 15_000)
    cut = job.within("cut")
    assert read(cut, folder) == whole
    assert len((cut.work / "done/read-dumps").children()) > 4
    assert cut.facts == job.facts


def test_an_edit_to_a_field_is_an_edit(job, folder):
    moved = (BOX % 80).replace("| name = Ys\n", "").replace("Fern", "Fern|name=Ys")
    (folder / "a.xml").write(
        dump([page(1, text=BOX % 80), page(2, text=moved), page(3, text=BOX % 81)])
    )
    views = read(job, folder)
    assert tuple(views["fields"][2].as_py()[1].values()) == ("ort", "höhe", "81", [])
    first, reordered, edited = text_hashes_of(views)
    assert first == reordered != edited
    assert len(set(prose_hashes(views))) == 1
