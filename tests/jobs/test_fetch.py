import bz2
import json
import random
import re
from datetime import UTC, datetime, timedelta
from email.utils import formatdate

import pytest

from polydrift import jobs
from polydrift.ingest.mirror import session
from polydrift.ingest.mirror.catalogue import find_dumps
from polydrift.jobs.demo.dump_writer import DumpEntry, write_dump
from polydrift.storage.errors import InputError, ServiceError
from polydrift.storage.location import Location
from tests import wiki_files
from tests.corpus import assert_refused, contents, polydrift, table
from tests.mirror import serve

PAGES = "dewiki-20260101-pages-articles-multistream.xml.bz2"


def dump_files(wiki, date):
    endings = [
        "pages-articles-multistream.xml.bz2",
        "pages-articles-multistream-index.txt.bz2",
        "page_props.sql.gz",
    ]
    names = [f"{wiki}-{date}-{ending}" for ending in endings]
    return {name: random.Random(name).randbytes(40_000) for name in names}


GERMAN = dump_files("dewiki", "20260101")


@pytest.fixture
def mirror(monkeypatch):
    monkeypatch.setattr(session, "FIRST_WAIT_SECONDS", 0.01)
    with serve() as mirror:
        needless = ["pages-articles.xml.bz2", "langlinks.sql.gz", "pagelinks.sql.gz"]
        mirror.publish(
            "dewiki", "20260101", GERMAN | {f"dewiki-20260101-{n}": b"x" for n in needless}
        )
        yield mirror


@pytest.fixture
def fetch(mirror, tmp_path):
    return lambda langs="de", out=tmp_path, **more: jobs.fetch(
        langs, out, mirror=mirror.url, **more
    )


def test_takes_the_newest_date_that_every_wiki_has_finished(mirror, fetch, tmp_path):
    for wiki, date, unfinished in [
        ("dewiki", "20251201", []),
        ("dewiki", "20260120", []),
        ("dewiki", "20260201", []),
        ("dewiki", "20260220", []),
        ("zh_yuewiki", "20251201", []),
        ("zh_yuewiki", "20260101", []),
        ("zh_yuewiki", "20260120", ["pagepropstable"]),
        ("zh_yuewiki", "20260201", ["articlesmultistreamdump"]),
    ]:
        mirror.publish(wiki, date, dump_files(wiki, date), unfinished)
    fetched = fetch(["de", "zh-yue"], tmp_path / "{date}")
    assert (fetched.date, fetched.out) == ("20260101", str(tmp_path / "20260101"))
    assert contents(tmp_path / "20260101") == GERMAN | dump_files("zh_yuewiki", "20260101")
    assert [warning.partition(" (")[0] for warning in fetched.warnings[:3]] == [
        "Passed over 20260220: zh_yuewiki has no pages of that date.",
        "Passed over 20260201: zh_yuewiki has not finished 20260201",
        "Passed over 20260120: zh_yuewiki has not finished 20260120",
    ]
    assert "pagepropstable is in progress" in fetched.warnings[2]
    assert fetch(date="2025-12-01", out=tmp_path / "old").date == "20251201"


def named(*endings, date="20260201"):
    return {f"dewiki-{date}-{ending}": ending.encode() for ending in endings}


PLAIN, PROPS, LINKS = "pages-articles.xml.bz2", "page_props.sql.gz", "langlinks.sql.gz"
FEBRUARY = dump_files("dewiki", "20260201") | named(PLAIN, PROPS, LINKS)
EXPORT = named("p1p5.xml.bz2", "p6p9.xml.bz2", date="2026-02-01")


@pytest.mark.parametrize(
    ("failed", "expected", "warning"),
    [
        (["articlesmultistreamdump"], named(PLAIN, PROPS), "taking articlesdump: .* failed"),
        (["articlesmultistreamdump", "pagepropstable"], named(PLAIN, LINKS), "taking langlinks"),
        (["articlesmultistreamdump", "articlesdump"], EXPORT | named(PROPS), "taking the content"),
        (
            ["articlesmultistreamdump", "articlesdump", "pagepropstable", "langlinkstable"],
            EXPORT | {name: data for name, data in GERMAN.items() if "props" in name},
            "taking pagepropstable of 20260101",
        ),
    ],
)
def test_takes_the_best_that_is_done_and_keeps_to_it(
    mirror, fetch, tmp_path, failed, expected, warning
):
    mirror.publish("dewiki", "20260201", FEBRUARY, failed=failed)
    mirror.publish_export("dewiki", "2026-02-01", EXPORT)
    fetched = fetch()
    assert (fetched.date, contents(tmp_path)) == ("20260201", expected)
    assert re.search(warning, " ".join(fetched.warnings))
    mirror.publish("dewiki", "20260201", FEBRUARY)
    assert fetch().downloaded_bytes == 0


def test_a_dump_whose_tables_failed_is_passed_over(mirror, fetch):
    mirror.publish("dewiki", "20260201", FEBRUARY, failed=["pagepropstable", "langlinkstable"])
    fetched = fetch()
    assert fetched.date == "20260101"
    assert re.match(
        "Passed over 20260201: .*pagepropstable is marked as failed", fetched.warnings[0]
    )


def test_old_dumps_get_a_warning_or_past_max_age_a_refusal(mirror, fetch, tmp_path):
    date = f"{datetime.now(UTC) - timedelta(days=100):%Y%m%d}"
    mirror.publish("fiwiki", date, dump_files("fiwiki", date))
    result = polydrift("fetch", "fi", "--out", tmp_path, "--mirror", mirror.url, "--max-age", 98)
    assert_refused(result, f"{date} at {mirror.url} are 10[01] days old, past --max-age 98")
    assert not contents(tmp_path)
    assert fetch("fi", max_age=101).warnings == []
    assert "days old" in fetch("fi").warnings[0]


def test_exports_alone(mirror, fetch, tmp_path):
    files = {f"fiwiki-2026-02-01-p{n}p{n}.xml.bz2": bytes([n]) * 999 for n in (1, 2)}
    first, second = files
    mirror.publish_export("fiwiki", "2026-02-01", files)
    mirror.publish_export("fiwiki", "2026-03-01", {"fiwiki-2026-03-01-p1p1.xml.bz2": b"x"}, False)
    mirror.faults |= {first: ["no range"], second: [None, "cut", "corrupt"]}
    fetched = fetch("fi")
    assert (fetched.date, fetched.total_bytes, contents(tmp_path)) == ("20260201", 1998, files)
    assert "export is unfinished" in fetched.warnings[0]
    assert "--links" in fetched.warnings[1]
    mirror.publish_export("fiwiki", "2026-04-01", {"../a.xml.bz2": b"x"})
    with pytest.raises(ServiceError, match="no plain file name"):
        fetch("fi")


def test_fetched_exports_are_read_and_aligned(mirror, fetch, tmp_path, client):
    for lang in ("de", "fi"):
        wiki = f"{lang}wiki"
        write_dump(
            Location.of(tmp_path / "old"), lang, "20260120", [DumpEntry(1, "A", "Old", "Q1")]
        )
        pages = [wiki_files.page(1, text="New"), wiki_files.page(2, "Diskussion:A", ns=1)]
        parts = {
            f"{wiki}-2026-02-01-p{n}p{n}.xml.bz2": bz2.compress(wiki_files.dump([page], lang))
            for n, page in enumerate(pages, 1)
        }
        mirror.publish_export(wiki, "2026-02-01", parts)
    mirror.publish_folder(tmp_path / "old")
    for date in ("20260120", None):
        fetch("de,fi", tmp_path / "dumps", date=date)
    jobs.ingest(tmp_path / "dumps", tmp_path / "runs/{date}", client=client)
    views = table(tmp_path / "runs" / "20260201", "views")
    assert views[["doc_id", "text"]].values.tolist() == [["Q1", "New"]] * 2


@pytest.mark.parametrize(
    ("lang", "wiki"), [("nb", "nowiki"), ("be-tarask", "be_x_oldwiki"), ("NAN", "zh_min_nanwiki")]
)
def test_a_language_whose_wiki_has_another_code(mirror, fetch, tmp_path, lang, wiki):
    mirror.publish(wiki, "20260101", files := dump_files(wiki, "20260101"))
    fetch(lang)
    assert contents(tmp_path) == files


@pytest.mark.parametrize("name", ["", "dumpstatus.json", PAGES], ids=["lists", "status", "file"])
def test_a_403_asks_for_a_contact(mirror, fetch, name):
    mirror.faults[name] = [(403, {})] * 2
    with pytest.raises(ServiceError, match=r"403 Forbidden\. Give .* --contact"):
        fetch()


def test_a_bucket_as_mirror_answers_403_for_the_exports_that_it_lacks(mirror, fetch):
    mirror.faults[""] = [None, (403, {})]
    assert fetch().date == "20260101"


def test_a_server_that_sends_a_byte_at_a_time_is_given_up_on(mirror, fetch):
    mirror.faults[PAGES] = ["drip"] * 100
    with pytest.raises(ServiceError, match=f"{PAGES} has broken off 20 times"):
        fetch()


def test_keeps_sound_files_and_replaces_damaged_ones(fetch, tmp_path):
    assert fetch().downloaded_bytes == 120_000
    assert fetch().downloaded_bytes == 0
    (tmp_path / PAGES).write_bytes(bytes(40_000))
    assert fetch().downloaded_bytes == 40_000
    assert contents(tmp_path) == GERMAN


def test_a_download_may_break_off_more_often_than_it_may_fail(mirror, fetch, tmp_path):
    mirror.faults[PAGES] = ["cut"] * 4
    assert fetch(retries=0).downloaded_bytes == 120_000
    assert mirror.asked_for(PAGES)[1].headers["Range"] == "bytes=20000-"
    assert contents(tmp_path) == GERMAN


def test_a_later_fetch_goes_on_where_a_failed_one_stopped(mirror, fetch, tmp_path):
    mirror.faults[PAGES] = ["cut", (503, {}), (503, {})]
    with pytest.raises(ServiceError, match=f"{PAGES}: the server answers 503"):
        fetch(retries=1)
    assert not (tmp_path / PAGES).exists()
    (tmp_path / PAGES).write_bytes(b"as if this were one part of many")
    with pytest.raises(InputError, match="has not finished"):
        jobs.dry_run(tmp_path)
    (tmp_path / PAGES).unlink()
    fetch()
    assert mirror.asked_for(PAGES)[-1].headers["Range"] == "bytes=20000-"
    assert contents(tmp_path) == GERMAN


@pytest.mark.parametrize("faults", [["cut", "no range"], ["corrupt"], ["cut", "corrupt"]])
def test_outlasts_a_faulty_server(mirror, fetch, tmp_path, faults):
    mirror.faults[PAGES] = list(faults)
    fetch()
    assert contents(tmp_path) == GERMAN


@pytest.mark.parametrize(
    "served", [bytes(40_000), GERMAN[PAGES] + b"more"], ids=["other", "longer"]
)
def test_a_wrong_checksum_leaves_no_file(mirror, fetch, tmp_path, served):
    mirror.files[f"/dewiki/20260101/{PAGES}"] = served
    with pytest.raises(ServiceError, match="failed its sha1 checksum"):
        fetch()
    assert not list(tmp_path.glob(f"*{PAGES}*"))


@pytest.fixture
def waits(monkeypatch):
    """The seconds that a session asks to sleep, on a clock that only sleeping moves."""
    asked = []
    monkeypatch.setattr(session.Session, "_sleep", lambda _, seconds: asked.append(seconds))
    clock = type("Clock", (), {"monotonic": lambda: sum(asked), "time": lambda: 1e9 + sum(asked)})
    monkeypatch.setattr(session, "time", clock)
    return asked


def test_backs_off(mirror, fetch, waits):
    mirror.faults["dumpstatus.json"] = [(500, {})] * 4
    fetch()
    assert list(filter(None, waits)) == pytest.approx([0.01, 0.02, 0.04, 0.08], abs=0.003)


@pytest.mark.parametrize("value", ["90", formatdate(1e9 + 90, usegmt=True)])
def test_honours_retry_after(mirror, fetch, waits, value):
    mirror.faults["dumpstatus.json"] = [(429, {"Retry-After": value})]
    fetch()
    assert sum(waits) == pytest.approx(90)


def test_names_itself_and_opens_three_connections(mirror, fetch):
    for wiki in ("fiwiki", "svwiki"):
        mirror.publish(wiki, "20260101", dump_files(wiki, "20260101"))
    mirror.seconds_a_request = 0.05
    fetch("de,fi,sv", contact="ops@example.org")
    assert 1 < mirror.most_connections <= 3
    (agent,) = {request.headers["User-Agent"] for request in mirror.requests}
    assert agent.startswith("polydrift/")
    assert "ops@example.org" in agent


@pytest.mark.parametrize("name", ["../page_props.sql", "a/../../page_props", "..\\page_props"])
def test_no_name_leads_out_of_the_folder(mirror, fetch, tmp_path, name):
    mirror.publish("dewiki", "20260101", GERMAN | {name: b"x"})
    with pytest.raises(ServiceError, match="no plain file name"):
        fetch(out=tmp_path / "out")
    assert not contents(tmp_path)


@pytest.mark.parametrize(
    ("arguments", "kind", "cause"),
    [
        ({"langs": "xx"}, InputError, "xxwiki lists no dumps"),
        ({"langs": "../de"}, InputError, "not a wiki's code"),
        ({"date": "20200101"}, InputError, "no dump of 20200101. It has 20260101"),
        ({"date": "January"}, InputError, "YYYYMMDD"),
        ({"langs": "fi"}, ServiceError, "fiwiki has not finished 20260101"),
        ({"out": __file__}, InputError, "is a file"),
    ],
)
def test_refusals(mirror, fetch, arguments, kind, cause):
    mirror.publish("fiwiki", "20260101", dump_files("fiwiki", "20260101"), ["pagepropstable"])
    with pytest.raises(kind, match=cause):
        fetch(**arguments)


def test_resumes_into_a_store_that_is_not_local(mirror, fetch, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    mirror.faults[PAGES] = ["cut", (403, {})]
    with pytest.raises(ServiceError, match="403 Forbidden"):
        fetch(out="memory://fetched/{date}")
    fetched = fetch(out="memory://fetched/{date}")
    assert mirror.asked_for(PAGES)[-1].headers["Range"] == "bytes=20000-"
    assert not contents(tmp_path)
    store = Location.of(fetched.out)
    assert {name: (store / name).read() for name in GERMAN} == GERMAN
    with monkeypatch.context() as patch:
        patch.delattr(Location, "open")  # nothing is read back
        assert fetch(out=fetched.out).downloaded_bytes == 0
    (store / PAGES).write(bytes(40_000))
    assert fetch(out=fetched.out).downloaded_bytes == 40_000
    store.remove()


def test_reads_a_real_status_file(mirror, data):
    mirror.files["/enwiki/20240801/dumpstatus.json"] = (data / "dumps/dumpstatus.json").read_bytes()
    files = find_dumps(session.Session(mirror.url, retries=0), ["en"], "20240801").files
    kinds = [sum(word in file.name for file in files) for word in (".xml-p", "index", "page_props")]
    assert kinds == [67, 67, 1]
    assert len(files) == sum(kinds)


def test_a_monthly_job_needs_no_edit(mirror, tmp_path, client):
    for date in ("20260201", "20260301"):
        for lang in ("de", "fi"):
            write_dump(Location.of(tmp_path / date), lang, date, [DumpEntry(1, "A", date, "Q1")])
        mirror.publish_folder(tmp_path / date)
        done = polydrift(
            "fetch", "de", "fi", "--out", tmp_path / "dumps", "--mirror", mirror.url, "--json"
        )
        fetched = json.loads(done.stdout)
        assert (fetched["date"], len(fetched["files"])) == (date, 6)
        jobs.ingest(tmp_path / "dumps", tmp_path / "runs/{date}", client=client)
        views = table(tmp_path / "runs" / date, "views")
        assert views[["doc_id", "text"]].values.tolist() == [["Q1", date]] * 2
