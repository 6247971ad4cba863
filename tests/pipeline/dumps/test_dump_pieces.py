import bz2
import gzip
from collections import Counter
from datetime import UTC, datetime

import pytest

from polydrift.ingest.dumps import spans
from polydrift.pipeline.corpus import dumps
from polydrift.pipeline.corpus.dumps import alignment
from polydrift.pipeline.settings.corpus import SourceSettings
from polydrift.storage.errors import InputError
from polydrift.storage.location import Location
from tests.wiki_files import dump, long_pages, multistream, page, sql


@pytest.fixture
def folder(tmp_path):
    return Location.of(tmp_path / "dumps")


def write_wiki(folder, lang, pages, items=None, langlinks=None):
    (folder / f"{lang}wiki-20260101-pages-articles.xml").write(dump(pages, lang))
    if items is not None:
        rows = [
            (n, "wikibase_item", item, None) if item else (n, "disambiguation", "", None)
            for n, item in items.items()
        ]
        table = gzip.compress(sql("page_props", rows))
        (folder / f"{lang}wiki-20260101-page_props.sql.gz").write(table)
    if langlinks is not None:
        (folder / f"{lang}wiki-20260101-langlinks.sql").write(sql("langlinks", langlinks, True))


def read(job, files, **settings):
    dumps.check_dumps(files, SourceSettings(**settings))
    pieces = dumps.dump_pieces(job, files, SourceSettings(**settings))
    tables = (table for piece in pieces for table in piece.read(Counter()))
    return [row for table in tables if "text" in table.column_names for row in table.to_pylist()]


def doc_ids(views):
    by_page = {f"{view['lang']}:{view['page_id']}": view["doc_id"] for view in views}
    assert len(by_page) == len(views)
    return by_page


@pytest.fixture(params=[1000, 5], ids=["one bucket", "many buckets"])
def any_buckets(request, monkeypatch):
    monkeypatch.setattr(alignment, "BUCKET_ROWS", request.param)
    monkeypatch.setattr(dumps, "PIECE_BYTES", request.param * 4)


def test_wikidata_ids_align_and_everything_else_is_counted(job, folder, any_buckets):
    german = [page(1, "A & B?", "'''Fett''' da."), page(2, text=""), page(3), page(4), page(5)]
    german += [page(6, redirect="A"), page(7, "Diskussion:A", ns=1)]
    write_wiki(folder, "de", german, {1: "Q1", 3: None, 4: "Q2", 5: "Q2", 6: "Q1", 99: "Q3"})
    write_wiki(folder, "en", [page(1), page(2)], {1: "Q2", 2: "Q1"})
    write_wiki(folder, "fr", [page(1, text="{{disambiguation}}"), page(2)])
    write_wiki(folder, "it", [page(1)], {1: "Q1"})
    views = read(job, folder.files(), langs="de,en,fr")
    assert doc_ids(views) == {"de:1": "Q1", "en:2": "Q1", "en:1": "Q2"} | {
        name: name for name in ("de:2", "de:4", "de:5", "fr:2")
    }
    first = next(view for view in views if view["title"] == "A & B?")
    assert (first["text"], first["revision_id"]) == ("Fett da.", 11)
    assert first["timestamp"] == datetime(2026, 1, 1, tzinfo=UTC)
    assert first["url"] == "https://de.wikipedia.org/wiki/A_%26_B%3F"
    assert job.left_out == {
        "disambiguation page": 2,
        "redirect": 1,
        "page outside the article namespace": 1,
        "dump file in another language": 1,
        "Wikidata id in conflict": 2,
    }
    assert "Nothing aligns the pages of fr." in job.warnings[0]


def test_links_match_titles_as_mediawiki_does(job, folder, tmp_path, any_buckets):
    german = [page(1, "New York"), page(2, "Ziel"), page(3, "Alt", redirect="Ziel")]
    german += [page(4, "Kreis", redirect="Kreis"), page(5, "Eins"), page(6, "Zwei"), page(7, "Rom")]
    write_wiki(folder, "de", german, {7: "Q220"})
    write_wiki(folder, "fr", [page(1, "Été"), page(2, "But"), page(3, "Trois"), page(4, "Rome")])
    rows = "007,de,new_York 007,fr,été b,de,Alt b,fr,But c,de,Eins c,de,Zwei c,fr,Trois "
    rows += "d,de,Rom d,fr,Rome e,de,Kreis e,fr,Rien e,sv,Nej 007,fr,Été"
    (tmp_path / "links.csv").write_text("\n".join(["doc_id,lang,title", *rows.split()]), "utf-8")
    assert doc_ids(read(job, folder.files(), links=tmp_path / "links.csv")) == {
        "de:1": "007", "fr:1": "007",
        "de:2": "b", "fr:2": "b",
        "de:5": "de:5", "de:6": "de:6", "fr:3": "c",
        "de:7": "Q220", "fr:4": "Q220",
    }  # fmt: skip
    assert job.left_out == {
        "redirect": 2,
        "--links row in conflict": 2,
        "--links row that names no article": 2,
        "--links row in another language": 1,
    }


def test_language_links_align_what_has_no_wikidata_id(job, folder, any_buckets):
    links = [
        (1, "nb", "page_1"),  # one way, and on from there to sv
        (2, "no", "Alt"),  # by a redirect
        (3, "no", "Page 3"),  # returned, so it beats the next
        (4, "no", "Page 3#Teil"),
        (5, "no", "Page 5"),  # level with the next, so neither counts
        (6, "no", "Page 5"),
        (7, "no", "Page 7"),  # which has an id
        (8, "no", b"Cut \xe6"),
        (8, "ja", "Not read"),
    ]
    write_wiki(folder, "de", [page(n) for n in range(1, 9)], langlinks=links)
    norwegian = [*(page(n) for n in (1, 2, 3, 5, 7)), page(9, "Alt", redirect="Page 2")]
    write_wiki(folder, "no", norwegian, {7: "Q7"}, [(1, "sv", "Page 1"), (3, "de", "Page 3")])
    write_wiki(folder, "sv", [page(1)])
    tied = {
        name: doc_id
        for name, doc_id in doc_ids(read(job, folder.files())).items()
        if name != doc_id
    }
    assert tied == {
        "no:1": "de:1", "sv:1": "de:1", "no:2": "de:2", "no:3": "de:3", "de:7": "Q7", "no:7": "Q7"
    }  # fmt: skip
    assert job.left_out["language link in conflict"] == 3
    assert job.left_out["language link to no article"] == 1
    assert "language link in conflict" in job.warnings[0]


def test_a_long_chain_of_links_is_one_document(job, folder, monkeypatch):
    monkeypatch.setattr(alignment, "BUCKET_ROWS", 5)
    langs = ["fi", "ca", "sv", "de", "it", "ar", "ko", "es"]
    for lang, following in zip(langs, [*langs[1:], "xx"], strict=True):
        write_wiki(folder, lang, [page(1)], langlinks=[(1, following, "Page 1")])
    assert [view["doc_id"] for view in read(job, folder.files())] == ["ar:1"] * 8


def test_pages_given_many_times_are_kept_once(job, folder, monkeypatch):
    monkeypatch.setattr(spans, "SMALLEST_SPAN", 40_000)
    pages = long_pages(30, 5000)
    streams, index = multistream(pages)
    for name, content in {
        "dewiki-20260101-pages-articles-multistream.xml.bz2": streams,
        "dewiki-20260101-pages-articles-multistream-index.txt.bz2": bz2.compress(index),
        "dewiki-20260101-pages-articles.xml": dump(pages),
        "dewiki-20260101-pages-articles1.xml-p1p9.bz2": bz2.compress(dump(pages[:9])),
        "dewiki-20251201-pages-articles.xml": dump([*pages, page(99, "Deleted since")]),
        "copy.xml": dump(pages),
        "export.xml.gz": gzip.compress(
            dump([page(1, text="Newer.", day=2), page(2, "Moved", day=2)])
        ),
    }.items():
        (folder / name).write(content)
    views = {view["page_id"]: view for view in read(job, folder.files())}
    assert sorted(views) == list(range(1, 31))
    assert (views[1]["text"], views[2]["title"]) == ("Newer.", "Moved")
    assert job.left_out == {
        "dump file of an older date": 1,
        "dump file that repeats another": 2,
        "page that was given twice": 30,
        "page whose id a newer page has": 2,
    }


def test_a_cut_off_dump_is_refused_unless_allowed(job, folder):
    (folder / "cut.xml").write(dump([page(1), page(2)])[:-60])
    with pytest.raises(InputError, match=r"cut\.xml is cut off .* in the page 'Page 2'"):
        read(job.within("strict"), folder.files())
    assert doc_ids(read(job, folder.files(), allow_truncated=True)) == {"de:1": "de:1"}
    assert job.left_out == {"end of a cut-off dump": 1}


def test_a_cut_off_table_is_never_allowed(job, folder):
    write_wiki(folder, "de", [page(1)], {1: "Q1"})
    table = folder / "dewiki-20260101-page_props.sql.gz"
    table.write(table.read()[:-30])
    with pytest.raises(InputError, match=r"page_props\.sql\.gz is cut off"):
        read(job, folder.files(), allow_truncated=True)


def test_an_unknown_language_is_refused_early(folder):
    write_wiki(folder, "de", [page(1)])
    with pytest.raises(InputError, match="--langs names fr, but the dumps are of de"):
        dumps.check_dumps(folder.files(), SourceSettings(langs="de,fr"))


def test_every_real_dump_is_read(job, data):
    files = Location.of(data / "dumps/xml").files()
    codes = {f"berlin-{lang}*": lang for lang in ("de", "fi", "fr", "it", "zh")}
    views = read(
        job, files, wiki=codes, allow_truncated=True, links=data / "dumps/aligned_titles.tsv"
    )
    langs = Counter(view["lang"] for view in views)
    assert set(langs) == {
        *codes.values(),
        "aa",
        "bg",
        "el",
        "elwikivoyage",
        "en",
        "ja",
        "ltg",
        "vi",
    }
    assert job.left_out["end of a cut-off dump"] == 3
    assert {view["lang"] for view in views if view["doc_id"] == "1954"} == {"el", "vi"}
    pages = sum(n for reason, n in job.left_out.items() if "page" in reason or reason == "redirect")
    assert len(views) + pages == 6948  # the </page> tags in the files
