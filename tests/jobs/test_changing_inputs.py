"""A run's tables are those of the input that its manifest names, whatever happens to the files."""

import os

import pytest

from polydrift import jobs
from polydrift.pipeline.corpus import views
from polydrift.pipeline.runs import directory
from tests.corpus import table
from tests.operations.rigging import at_step

CAT, DOG = (f"doc_id,lang,text\n1,en,{word}\n" for word in ("cat", "dog"))


@pytest.fixture
def file(tmp_path):
    (file := tmp_path / "a.csv").write_text(CAT)
    return file


@pytest.fixture
def ingest(file, client, tmp_path):
    def ingest(source=file, **settings):
        jobs.ingest(source, tmp_path / "run", client=client, **settings)
        return table(tmp_path / "run", "views")["text"].tolist()

    return ingest


def before(monkeypatch, module, name, action):
    function = getattr(module, name)

    def disturbed(*arguments):
        monkeypatch.undo()
        action()
        return function(*arguments)

    monkeypatch.setattr(module, name, disturbed)


@pytest.mark.parametrize("moment", [(directory, "worker_memory"), (views, "regroup")])
@pytest.mark.parametrize("content", [DOG, CAT + "2,en", None], ids=["whole", "half", "gone"])
def test_a_file_that_is_replaced_is_refused(ingest, file, monkeypatch, moment, content):
    def replace():
        stat = file.stat()
        if content is None:
            file.unlink()
        else:
            file.write_text(content)
            os.utime(file, ns=(stat.st_atime_ns, stat.st_mtime_ns))  # as `cp -p` may

    before(monkeypatch, *moment, replace)
    with pytest.raises(jobs.InputError, match=r"a\.csv was (changed|removed) while"):
        ingest()
    file.write_text(DOG)
    assert ingest() == ["dog"]


def test_a_page_of_a_tree(ingest, tmp_path, monkeypatch):
    (page := tmp_path / "site" / "en" / "a.md").parent.mkdir(parents=True)
    page.write_text("cat")
    before(monkeypatch, views, "regroup", lambda: page.write_text("dog"))
    with pytest.raises(jobs.InputError, match=r"a\.md was changed"):
        ingest(tmp_path / "site", pattern="{lang}/{path}.md")


def test_a_stopped_job_keeps_nothing_that_it_read_of_another_text(ingest, file, monkeypatch):
    def stop():
        raise KeyboardInterrupt

    before(monkeypatch, views, "regroup", lambda: file.write_text(DOG))
    with at_step("write views", 1, stop), pytest.raises(KeyboardInterrupt):
        ingest()
    file.write_text(CAT)
    assert ingest() == ["cat"]


def test_a_source_may_change_once_it_is_read_but_no_list_of_words(file, client, tmp_path):
    (words := tmp_path / "words.txt").write_text("cat 1\ndog -1\n")

    def tone(out):
        jobs.tone(file, tmp_path / out, lexicon=f"en={words}", method="count", client=client)

    with at_step("tokenize", 0, lambda: file.write_text(DOG)):
        tone("first")
    assert table(tmp_path / "first", "views")["text"].tolist() == ["cat"]
    with pytest.raises(jobs.InputError, match=r"a\.csv has changed"):
        tone("first")
    with (
        at_step("tokenize", 0, words.touch),
        pytest.raises(jobs.InputError, match=r"words\.txt was"),
    ):
        tone("second")
