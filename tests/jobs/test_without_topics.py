"""A corpus that is too small or too bare for topics runs every other check."""

import pandas as pd
import pytest

from polydrift import jobs
from tests.corpus import QUICK, save, table

PAGE = {
    "en": "# Backups\n\nThe server keeps 30 copies of each file.\n\nRun `save --all` nightly.\n",
    "de": "# Sicherungen\n\nDer Server behält 30 Kopien jeder Datei.\n\n"
    "Führen Sie jede Nacht `save --all` aus.\n",
}
TREE = {"pattern": "{lang}/{path}.md"}


def site(folder, **edits):
    for lang, text in (PAGE | edits).items():
        (folder / lang).mkdir(parents=True)
        (folder / lang / "a.md").write_text(text)
    return folder


@pytest.fixture(scope="module")
def sound(client, tmp_path_factory):
    folder = tmp_path_factory.mktemp("one-document")
    outcome = jobs.run(
        site(folder / "site"), folder / "run", client=client, source_lang="en", **TREE
    )
    assert outcome.warnings == []
    return folder / "run"


def test_one_document_has_a_reason_and_no_score(sound):
    [row] = table(sound).to_dict("records")
    assert pd.isna(row["score"])
    assert (row["reason"], row["flagged"]) == ("no_topics", False)
    assert jobs.topics(sound) == []


def test_every_reader_copes(sound, client, tmp_path):
    edited, run = site(tmp_path / "site", de=PAGE["de"].replace("30", "40")), tmp_path / "run"
    jobs.score(edited, run, model=sound, client=client, **TREE)
    [worst] = jobs.top(run)
    assert "40" in worst["finding"]
    assert jobs.explain(run, "a").differences[0].check == "number"
    assert jobs.report(run, tmp_path / "report.html").documents == 1
    assert jobs.publish(run, tmp_path / "delta").rows == 1
    assert [change.change for change in jobs.diff(sound, run)] == ["drifted"]
    assert [change.doc_id for change in jobs.check(run, baseline=sound)] == ["a"]
    assert jobs.compare(edited / "en/a.md", edited / "de/a.md", langs="en,de", model=sound).flagged


def test_a_larger_corpus_learns_topics_after_it(sound, source, client, tmp_path):
    jobs.run(source, tmp_path, init_from=sound, client=client, topics=QUICK["topics"], sweeps=4)
    assert table(tmp_path)["score"].notna().all()


def test_a_corpus_in_which_no_word_recurs(client, tmp_path):
    words = iter(f"{a}{b}{c}" for a in "bdfgk" for b in "aeiou" for c in "lmnrs")
    rows = [(str(n), lang, next(words)) for n in range(30) for lang in PAGE]
    source = save(pd.DataFrame(rows, columns=["doc_id", "lang", "text"]), tmp_path / "a.parquet")
    jobs.run(source, tmp_path / "run", client=client)
    assert table(tmp_path / "run")["reason"].tolist() == ["no_topics"] * 30
