import pytest

from polydrift.pipeline.corpus.sources import find_corpus
from polydrift.pipeline.settings.corpus import SourceSettings
from polydrift.storage.errors import InputError


def test_a_folder_is_read_wherever_it_lies_but_not_the_runs_inside(tmp_path):
    folder = tmp_path / "_work" / ".data"
    for path in ("a.csv", "_b.csv", "old/_manifest.json", "old/c.csv", "new/_work/x", "new/d.csv"):
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text("doc_id,lang,text\n1,en,cat\n")
    assert [file.name for file in find_corpus(folder, SourceSettings()).inputs] == ["a.csv"]
    with pytest.raises(InputError, match="needs --pattern"):
        find_corpus(folder, SourceSettings(exclude="a.csv"))
