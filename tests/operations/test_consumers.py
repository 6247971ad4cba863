"""The queries of docs/consumers.md, read from the page."""

import json
import re
import shutil

import pytest

from polydrift import jobs
from tests import needs
from tests.corpus import table
from tests.operations.processes import ROOT

needs.module("deltalake")
PAGE = (ROOT / "docs" / "consumers.md").read_text()
EXAMPLES = dict(re.findall(r"### (\w+)\n\n```python\n(.*?)```", PAGE, re.DOTALL))


@pytest.fixture(scope="module")
def lake(undisturbed, small_run, tmp_path_factory):
    """Of each corpus the latest run is published first. Those of `site` have no dump date."""
    lake = tmp_path_factory.mktemp("lake")
    earlier = {
        "wikipedia": (undisturbed, {"dump_date": "20251201", "finished": "2099-01-01T00:00:00Z"}),
        "site": (small_run, {"finished": "2001-01-01T00:00:00Z"}),
    }
    for corpus, (run, changes) in earlier.items():
        older = shutil.copytree(run, lake / "runs" / corpus)
        manifest = json.loads((older / "_manifest.json").read_text())
        (older / "_manifest.json").write_text(json.dumps(manifest | changes | {"run_id": corpus}))
        for own in (run, older):
            jobs.publish(own, lake / "scores", corpus=corpus)
    return lake


@pytest.mark.parametrize("corpus", ["wikipedia", "site"])
@pytest.mark.parametrize("library", ["DuckDB", "Polars", "pandas"])
def test_the_queries_give_what_plain_loops_give(library, corpus, lake, undisturbed, small_run):
    run = undisturbed if corpus == "wikipedia" else small_run
    found = {"LAKE": str(lake), "CORPUS": corpus}
    exec(EXAMPLES[library], found)
    assert found["run_id"] == jobs.status(run).outcome.run_id

    rows = table(run).dropna(subset="priority").itertuples()
    worst = sorted((-r.priority, r.doc_id) for r in rows if r.flagged)
    assert list(found["worst"]["doc_id"]) == [doc_id for _, doc_id in worst[:10]]

    german = [row["doc_id"] for row in jobs.top(run, lang="de")]
    assert list(found["german"]["doc_id"]) == german != []
    places = [row["message"] for row in jobs.top(run, lang="de", differences=True)]
    assert sorted(found["places"]["message"]) == sorted(places)

    views = {(view.doc_id, view.lang) for view in table(run, "views").itertuples()}
    missing = sorted(d for d, lang in views if lang == "en" and (d, "de") not in views)
    assert sorted(found["missing"]["doc_id"]) == missing != []
