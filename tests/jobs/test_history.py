import pandas as pd
import pytest

from polydrift import jobs
from polydrift.ingest.trees.git import Checkout
from polydrift.ingest.trees.history import Base, find_bases
from polydrift.ingest.trees.reading import TreeFile
from polydrift.storage.location import Location
from tests import corpus
from tests.git import DE, EN, TREE, Repository

HOURLY = EN.replace("every night", "every hour")
THEN = EN.encode(), TreeFile("en/a.md", "", "en")


def recording(commit, entry="source_commit: {} # checked"):
    return DE.replace("---\n", f"---\n{entry.format(commit)}\n", 1)


def bases(site, name="a", key="source_commit"):
    files = [TreeFile(f"{lang}/{name}.md", name, lang) for lang in ("en", "de")]
    checkout = Checkout.of(Location.of(site.folder / "docs"), "--history")
    found = find_bases(checkout, files, "en", [key])
    return found.known.get(f"de/{name}.md") or next(iter(found.unknown))


@pytest.fixture
def site(tmp_path):
    return Repository(tmp_path / "site")


def test_the_last_commit_counts_and_a_renaming_does_not(site):
    first = site.commit({"docs/en/a.md": EN, "docs/de/a.md": DE})
    assert bases(site) == Base(first, None)
    site.commit({"docs/en/a.md": HOURLY})
    site.commit(
        {"docs/en/a.md": None, "docs/de/a.md": None} | {"docs/en/b.md": HOURLY, "docs/de/b.md": DE}
    )
    assert bases(site, "b") == Base(first, THEN)
    site.write({"docs/de/b.md": DE + "Mehr."})
    assert bases(site, "b") == "not committed"


def test_a_recorded_commit_comes_first(site):
    first = site.commit({"docs/en/a.md": EN})
    site.commit({"docs/en/a.md": HOURLY, "docs/de/a.md": recording(first[:10])})
    assert bases(site) == Base(first, THEN)
    site.commit({"docs/de/a.md": recording(first, "l10n:\n  from: '{}'")})
    assert bases(site, key="l10n.from") == Base(first, THEN)
    for unknown in ("0" * 40, "main"):
        site.commit({"docs/de/a.md": recording(unknown)})
        assert bases(site) == "that record no commit of this repository"


def test_what_history_cannot_serve_is_refused(site, tmp_path):
    site.commit({"en/a.md": EN, "de/a.md": DE})
    site.commit({})
    site.git("clone", "--depth=1", site.folder.as_uri(), tmp_path / "shallow")
    with pytest.raises(jobs.InputError, match="shallow clone"):
        jobs.run(tmp_path / "shallow", tmp_path / "run", history=True, **TREE)
    with pytest.raises(jobs.InputError, match="needs --pattern and --source-lang"):
        jobs.run(site.folder, tmp_path / "run", history=True)


def test_history_decides_and_is_part_of_the_run(site, client, tmp_path):
    views = corpus.generated()[0].query("lang in ('en', 'de')")
    pages = {f"{view.lang}/{view.doc_id}.md": view.text for view in views.itertuples()}
    shortened = DE[: DE.index("## Fehlersuche")]
    site.commit(pages | {"en/a.md": EN, "de/a.md": DE, "en/b.md": EN, "de/b.md": shortened})
    site.commit({"en/a.md": HOURLY})
    site.write({"en/c.md": EN, "de/c.md": shortened})
    settings = {"history": True, "client": client, **TREE, **corpus.QUICK}
    jobs.run(site.folder, tmp_path / "run", **settings)
    flagged = pd.read_parquet(tmp_path / "run/differences").query(
        "flagged and doc_id.str.len() < 2"
    )
    assert sorted(zip(flagged["file"], flagged["check"], strict=True)) == [
        ("de/a.md", "source_changed"),
        ("de/c.md", "missing"),
    ]
    site.commit({})
    with pytest.raises(jobs.InputError, match=r"\(git history\) has changed"):
        jobs.run(site.folder, tmp_path / "run", **settings)
