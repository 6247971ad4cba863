import json
from collections import Counter

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from sklearn.metrics import roc_auc_score

from polydrift import jobs
from polydrift.pipeline.evaluation.faults import FAULTS
from polydrift.pipeline.evaluation.topic_fit import TrainingShards
from polydrift.storage.location import Location
from tests.corpus import QUICK, generated, polydrift, save, table

SETTINGS = QUICK | {"documents": 160, "compare_topics": [3, 24], "shards": 2}


@pytest.fixture(scope="module")
def evaluated(source, client, tmp_path_factory):
    out = tmp_path_factory.mktemp("evaluated")
    return out, jobs.evaluate(source, out, client=client, **SETTINGS)


def test_the_figures_follow_from_the_published_rows(evaluated):
    out, evaluation = evaluated
    planted = table(out, "planted")
    assert evaluation.documents == 160 < evaluation.aligned_documents
    assert {row.fault for row in evaluation.detection} == set(FAULTS)
    for row in evaluation.detection:
        rows = planted[planted["fault"].isin([row.fault, "untouched"])]
        expected = roc_auc_score(rows["fault"] == row.fault, rows[row.signal].fillna(-9))
        assert (row.documents, row.auc) == (8, pytest.approx(expected))
    assert all((out / "plots" / f"{n}.png").stat().st_size for n in ("detection", "topic_fit"))


def test_swaps_are_found_and_too_few_topics_show(evaluated, source, client, tmp_path):
    _, evaluation = evaluated
    # One evaluation plants only eight swaps, so its AUCs are uncertain by a tenth.
    settings = SETTINGS | {"compare_topics": [24], "client": client}
    more = [jobs.evaluate(source, tmp_path / str(n), seed=n, **settings) for n in (1, 2, 3)]
    rows = pd.DataFrame(vars(row) for own in (evaluation, *more) for row in own.detection)
    aucs = rows.query("fault == 'swap'").groupby("signal")["auc"].mean()
    assert min(aucs["priority"], aucs["mismatch"]) > 0.9
    assert aucs.min() > 0.8
    flagged = {row.fault: row.flagged for row in evaluation.findings}
    assert flagged["swap"] > 0.5 > flagged["untouched"]
    few, enough = evaluation.topic_fit
    assert few.perplexity > enough.perplexity
    assert few.coherence < enough.coherence


def test_the_command_prints_what_the_function_returned(evaluated, source):
    out, evaluation = evaluated
    flags = ["--topics", 24, "--sweeps", 60, "--sync-every", 5, "--documents", 160, "--shards", 2]
    command = ["evaluate", source, "--out", out, *flags, "--compare-topics", "3,24"]
    printed = json.loads(polydrift(*command, "--json").stdout)
    assert printed["topic_fit"] == [vars(fit) for fit in evaluation.topic_fit]
    assert f"{evaluation.detection[0].auc:.3f} ± " in polydrift(*command).stdout


def test_the_order_of_the_input_changes_nothing(evaluated, client, tmp_path):
    backwards = save(generated()[0][::-1], tmp_path / "backwards.parquet")
    again = jobs.evaluate(backwards, tmp_path / "out", client=client, **SETTINGS)
    assert (again.detection, again.topic_fit) == (evaluated[1].detection, evaluated[1].topic_fit)


def test_half_of_a_fifth_of_the_documents_is_held_out():
    words = np.random.default_rng(0).integers(50, size=(1000, 20), dtype=np.int32)
    views = pa.table(
        {
            "doc_id": [str(n // 2) for n in range(1000)],
            "lang": ["de", "en"] * 500,
            "tokens": [*words],
        }
    )
    kept, held = TrainingShards(Location.of("."), ["de", "en"], [20_000], 1, 100, seed=0).split(
        views
    )
    sizes = Counter(map(tuple, np.diff(held.view_starts).reshape(-1, 2)))
    assert sizes.keys() == {(0, 0), (10, 10)}
    assert sizes[10, 10] == pytest.approx(100, abs=30)
    both = [*kept.words[kept.tokens], *held.words[held.tokens]]
    assert sorted(both) == sorted(words.flat)


def test_too_few_documents_are_refused(client, tmp_path):
    small = save(generated()[0].sort_values("doc_id")[:30], tmp_path / "small.parquet")
    with pytest.raises(jobs.InputError, match="planting faults needs 40"):
        jobs.evaluate(small, tmp_path / "out", client=client)


def test_on_a_tree_untouched_documents_are_flagged_as_a_run_flags_them(client, tmp_path):
    """Every third translation lacks a block of code, which is no part of a view's text."""
    views = generated(100)[0].query("lang != 'es'")
    for view in views.itertuples():
        is_stale = view.lang == "de" and int(view.doc_id[1:]) % 3 == 0
        code = "" if is_stale else "```sh\nmake install\nmake check\n```\n"
        file = tmp_path / "site" / view.lang / f"{view.doc_id}.md"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(f"# {view.title}\n\n{view.text}\n\n{code}")
    settings = QUICK | {"pattern": ["{lang}/{path}.md"], "source_lang": "en", "client": client}
    jobs.run(tmp_path / "site", tmp_path / "run", **settings)
    jobs.evaluate(tmp_path / "site", tmp_path / "out", compare_topics=[3], **settings)

    untouched = table(tmp_path / "out", "planted").query("fault == 'untouched'").set_index("doc_id")
    in_run = table(tmp_path / "run").set_index("doc_id")["flagged"][untouched.index]
    is_stale = untouched.index.str[1:].astype(int) % 3 == 0
    assert in_run[is_stale].mean() > 0.5
    assert (untouched["flagged"] == in_run).mean() > 0.95
