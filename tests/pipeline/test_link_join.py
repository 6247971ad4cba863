import random

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from polydrift.pipeline.corpus import views
from polydrift.pipeline.corpus.sources import find_corpus
from polydrift.pipeline.execution import shuffle
from polydrift.pipeline.settings.corpus import SourceSettings
from polydrift.storage.errors import InputError
from polydrift.storage.location import Location
from polydrift.text.fields import FIELDS
from tests.pipeline.dumps.test_dump_pieces import write_wiki
from tests.wiki_files import page, sql

BOX = "{{Ort\n| name = Ys\n| land = bei [[%s|Fern]]\n| höhe = 3\n}}\n"


def ingested(job, source, **options):
    settings = SourceSettings(**options)
    found = views.write_views(job, find_corpus(str(source), settings), settings)
    return pq.read_table(found.folder.path)


def targets(table, title):
    [view] = (view for view in table.to_pylist() if view["title"] == title)
    in_fields = [link["doc_id"] for field in view["fields"] for link in field["links"]]
    return [(link["title"], link["doc_id"]) for link in view["links"]], in_fields


def test_links_of_dumps_resolve_as_in_mediawiki(job, tmp_path):
    text = "[[new_York]] [[New York#Parks|a]] [[NYC]] [[big apple]] [[New york]] [[Kreis]] "
    text += "[[Ohne]] [[Bank]] [[Fehlt]] [[:en:NY|b]]"
    german = [page(1, "Start", BOX % "NYC" + text), page(2, "New York"), page(3, "Ohne")]
    german += [page(4, "NYC", redirect="New_York#Name"), page(5, "Big apple", redirect="NYC")]
    german += [page(6, "Kreis", redirect="Kreis"), page(7, "Bank")]
    folder = Location.of(tmp_path / "dumps")
    write_wiki(folder, "de", german, {2: "Q60", 7: None})
    english = [page(1, "New York City"), page(2, "NY", redirect="New York City"), page(3, "Fehlt")]
    write_wiki(folder, "en", english, {1: "Q60"})
    links, in_fields = targets(ingested(job, folder), "Start")
    assert in_fields == ["Q60"]
    assert links == [
        *((title, "Q60") for title in ("New York", "New York", "NYC", "Big apple")),
        ("New york", None),
        ("Kreis", None),
        ("Ohne", "de:3"),
        ("Bank", None),
        ("Fehlt", None),
        ("en:NY", "Q60"),
    ]


def test_sql_tables_and_listed_titles_know_what_a_partial_dump_lacks(job, tmp_path):
    folder = Location.of(tmp_path / "dumps")
    pages = [page(1, "Start", "[[Neu York]] [[NYC]] [[Alt]] [[Rom]] [[Weg]] [[Rede]]")]
    pages += [page(2, "Alt", redirect="Neu York")]
    write_wiki(folder, "de", pages, {1: "Q1", 5: "Q60", 8: "Q8"})
    titles = [(1, 0, "Start"), (5, 0, "Neu_York"), (6, 0, "NYC"), (7, 0, "Weg"), (8, 1, "Rede")]
    (folder / "dewiki-20260101-page.sql").write(sql("page", titles))
    redirects = [(6, 0, "Neu_York", ""), (7, 0, "Neu_York", "wikt")]
    (folder / "dewiki-20260101-redirect.sql").write(sql("redirect", redirects))
    (tmp_path / "links.csv").write_text("doc_id,lang,title\nQ220,de,rom\nother,de,Neu York")
    links, _ = targets(ingested(job, folder, links=tmp_path / "links.csv"), "Start")
    assert [doc_id for _, doc_id in links] == ["Q60", "Q60", "Q60", "Q220", None, None]


def test_a_table_may_bring_wikitext(job, tmp_path):
    rows = [
        ("a", "de", "Start", BOX % "Fernland" + "'''Ys''' an [[see]], [[Meer]], [[Twin]].", "x"),
        ("b", "de", "see", "Ein See.", "y"),
        ("", "de", "Meer", "#WEITERLEITUNG [[See]]", "z"),
        ("d", "de", "Twin", "Eins.", "z"),
        ("e", "de", "Twin", "Zwei.", "z"),
    ]
    columns = ["doc_id", "lang", "title", "Wikitext", "links"]
    pd.DataFrame(rows, columns=columns).to_csv(tmp_path / "t.csv", index=False)
    (tmp_path / "links.csv").write_text("doc_id,lang,title\nQ5,de,Fernland\nQ6,de,See")
    table = ingested(job, tmp_path / "t.csv", links=tmp_path / "links.csv").sort_by("doc_id")
    assert table["text"][0].as_py() == "Ys an see, Meer, Twin."
    assert targets(table, "Start") == ([("See", "b"), ("Meer", "b"), ("Twin", None)], ["Q5"])
    assert table["source_links"].to_pylist() == ["x", "y", "z", "z"]
    assert +job.left_out == {"redirect": 1}
    # A run's directory serves as a source, and loses no id.
    again = ingested(job.within("again"), job.out / "views").sort_by("doc_id")
    assert again["links"] == table["links"]
    assert again["fields"] == table["fields"]


def test_fields_without_links_are_read_in_any_order(job, tmp_path):
    box = [{"value": "3", "name": "höhe", "template": "ort"}]
    columns = {"doc_id": ["a", "b"], "lang": ["de"] * 2, "text": ["A"] * 2, "fields": [box, None]}
    pq.write_table(pa.table(columns), tmp_path / "t.parquet")
    fields = ingested(job, tmp_path / "t.parquet").sort_by("doc_id")["fields"]
    assert fields.type == FIELDS
    assert fields.to_pylist() == [[box[0] | {"links": []}], None]


def test_links_beside_plain_text_are_refused(job, tmp_path):
    (tmp_path / "t.csv").write_text("doc_id,lang,title,text\na,de,A,Text")
    (tmp_path / "links.csv").write_text("doc_id,lang,title\na,de,A")
    with pytest.raises(InputError, match="no source is a dump or wikitext"):
        ingested(job, tmp_path / "t.csv", links=tmp_path / "links.csv")


def test_the_sharded_join_equals_a_dictionary(job, tmp_path, monkeypatch):
    draw = random.Random(0)
    redirects = {f"R{n}": draw.choice("RTT") + str(draw.randrange(40)) for n in range(40)}
    linked = [[draw.choice("RT") + str(draw.randrange(50)) for _ in range(9)] for _ in range(30)]
    rows = [(f"d{n}", f"T{n}", f"[[{']] [['.join(own)}]]") for n, own in enumerate(linked)]
    rows += [(title, title, f"#REDIRECT [[{target}]]") for title, target in redirects.items()]
    frame = pd.DataFrame(rows, columns=["doc_id", "title", "wikitext"]).assign(lang="en")
    frame.to_parquet(tmp_path / "t.parquet")
    monkeypatch.setattr(views, "count_parts", lambda _: shuffle.FAN_OUT + 2)
    table = ingested(job, tmp_path / "t.parquet")

    def followed(title):
        for _ in range(3):
            title = redirects.get(title, title)
        return {f"T{n}": f"d{n}" for n in range(30)}.get(title)

    for n, own in enumerate(linked):
        assert targets(table, f"T{n}")[0] == [(title, followed(title)) for title in own]
