import pytest

from polydrift.ingest.dumps.files import dump_date, files_to_read, is_dump_file
from polydrift.ingest.dumps.wikis import survey, url_prefix
from polydrift.storage.errors import InputError
from polydrift.storage.location import Location
from tests.wiki_files import FOOTER, header


@pytest.fixture
def folder(tmp_path):
    return Location.of(tmp_path)


def touch(folder, names):
    for name in names:
        (folder / name).write(b"x")
    return [folder / name for name in names]


@pytest.mark.parametrize(
    ("read", "passed_over"),
    [
        (
            "pages-articles-multistream.xml.bz2 pages-articles-multistream-index.txt.bz2",
            "pages-articles.xml.bz2 pages-articles1.xml-p1p9.bz2 pages-meta-current.xml.bz2 "
            "pages-articles-multistream1.xml-p1p9.bz2 "
            "pages-articles-multistream-index1.txt-p1p9.bz2",
        ),
        (
            "pages-articles-multistream1.xml-p1p9.bz2 "
            "pages-articles-multistream-index1.txt-p1p9.bz2 "
            "pages-articles2.xml-p10p19.bz2 pages-articles2.xml-p20p29.bz2",
            "pages-articles1.xml-p1p9.bz2 pages-meta-history1.xml-p1p3.7z",
        ),
        (
            "p1p9.xml.bz2 p10p19.xml.bz2 page_props.sql.gz langlinks.sql.gz page.sql.gz",
            "md5sums.txt stub-articles.xml.gz abstract.xml.gz pages-logging.xml.gz image.sql.gz "
            "pages-articles.xml.bz2-rss.xml all-titles-in-ns0.gz",
        ),
    ],
)
def test_reads_one_form_of_the_newest_date(folder, read, passed_over):
    names = f"{read} {passed_over}".split()
    files = touch(
        folder, [f"dewiki-{d}-{name}" for d in ("20251220", "2026-01-01") for name in names]
    )
    assert all(map(is_dump_file, files))
    assert {f.name for f in files_to_read(files)} == {
        f"dewiki-2026-01-01-{n}" for n in read.split()
    }
    assert dump_date(files) == "20260101"


def test_a_dump_alone_finds_its_own_index_and_tables(folder):
    own = [
        "pages-articles-multistream.xml.bz2",
        "pages-articles-multistream-index.txt.bz2",
        "page_props.sql.gz",
    ]
    editions = ["dewiki-20260101", "dewiki-20260201", "dewikivoyage-20260101"]
    files = touch(folder, [f"{edition}-{name}" for edition in editions for name in own])
    assert set(files_to_read(files[:1])) == set(files[:3])


def test_two_dates_are_both_read_under_different_codes(folder):
    files = touch(folder, [f"dewiki-{date}-pages-articles.xml" for date in (20250101, 20260101)])
    assert files_to_read(files, {"*-2025*": "de-old"}) == files


@pytest.mark.parametrize("name", ["links.tsv", "dewiki-20260101-links.csv.gz", "README.md"])
def test_other_files_are_no_dumps(folder, name):
    assert not is_dump_file(folder / name)


def write_header(folder, name, *fields):
    (folder / name).write((header(*fields) + FOOTER).encode())
    return folder / name


@pytest.mark.parametrize(
    ("name", "fields", "code", "prefix"),
    [
        ("a.xml", ("simplewiki", "", "en"), "simple", "https://simple.wikipedia.org/wiki/"),
        ("a.xml", ("zh_yuewiki", "http://h/wiki/A/B", "yue"), "zh-yue", "http://h/wiki/"),
        ("a.xml", ("", "https://no.wikipedia.org/wiki/A", "nb"), "no", "https://no.wikipedia.org/wiki/"),
        ("nowiki-x.xml", ("", "", "nb"), "no", "https://no.wikipedia.org/wiki/"),
        ("a.xml", ("my_wiki", "http://h/wiki/index.php?title=A", "fi"), "fi", "http://h/wiki/index.php?title="),
        ("a.xml", ("", "", "fi"), "fi", None),
        ("wrong.xml", ("enwiki", "https://en.wikipedia.org/wiki/A", "en"), "it", "https://it.wikipedia.org/wiki/"),
    ],
)  # fmt: skip
def test_wiki_codes_and_addresses(folder, name, fields, code, prefix):
    given = {"wro*": "it"} if name == "wrong.xml" else {}
    found = survey([write_header(folder, name, *fields)], [], given)
    (wiki,) = found.wikis
    assert (wiki.code, url_prefix(wiki.dumps[0], code)) == (code, prefix)
    assert bool(found.warnings) == (code == "fi")


def test_a_sister_project_is_not_mixed_with_its_wikipedia(folder):
    files = [write_header(folder, f"{name}.xml", name) for name in ("dewiki", "dewikivoyage")]
    assert survey(files, [], {}).codes == ["de", "dewikivoyage"]
    assert survey(files[1:], [], {}).codes == ["de"]


def test_tables_go_to_their_wiki_or_are_counted(folder):
    files = [write_header(folder, "export.xml", "dewiki"), write_header(folder, "b.xml", "fiwiki")]
    tables = touch(folder, ["dewiki-latest-page_props.sql", "b-langlinks.sql", "x-page_props.sql"])
    found = survey(files + tables, [], {})
    assert [list(wiki.tables) for wiki in found.wikis] == [["page_props"], ["langlinks"]]
    assert "x-page_props.sql is not used" in found.warnings[0]
    assert len(survey(files + tables, ["fi"], {"x-*": "fi"}).wikis[0].tables) == 2


def test_refusals(folder):
    file = write_header(folder, "a.xml", "", "", "")
    with pytest.raises(InputError, match=r"--wiki 'a\.xml=CODE'"):
        survey([file], [], {})
    with pytest.raises(InputError, match="matches the name of no dump"):
        survey([file], [], {"b*": "de"})
    with pytest.raises(InputError, match="no dump of pages"):
        survey(touch(folder, ["dewiki-20260101-stub-articles.xml.gz"]), [], {})
