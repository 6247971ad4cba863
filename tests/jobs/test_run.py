import json

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from polydrift import jobs
from polydrift.pipeline.corpus import views as views_stage
from tests.corpus import QUICK, contents, generated, save, table

TABLES = ("scores", "view_scores", "pair_scores", "clusters", "topics")


def assert_same_tables(run, other):
    for name in TABLES:
        pd.testing.assert_frame_equal(table(run, name), table(other, name), check_exact=True)


def test_planted_faults_score_high_in_the_right_language(small_run):
    scores = table(small_run).set_index("doc_id")
    faults = pd.Series(generated()[1])
    swapped = scores.loc[faults.index[faults == "different_subject"]]
    assert swapped["score"].mean() > 0.9
    assert scores.drop(faults.index)["score"].mean() < 0.1
    assert set(swapped["outlier_lang"]) <= {"de", "es"}


def test_the_tables_agree_with_each_other_and_the_manifest(small_run):
    manifest = json.loads((small_run / "_manifest.json").read_text())
    n_views = table(small_run, "views").groupby("doc_id").size()
    scores = table(small_run).set_index("doc_id")
    assert scores["n_views"].to_dict() == n_views[n_views > 1].to_dict()
    assert manifest["left_out"] == {"document with one view": (n_views == 1).sum()}
    clustered = table(small_run, "clusters").explode("langs")
    in_model = table(small_run, "view_scores")
    assert sorted(zip(clustered.doc_id, clustered.langs, strict=True)) == sorted(
        zip(in_model.doc_id, in_model.lang, strict=True)
    )
    assert len(table(small_run, "pair_scores")) == (n_views * (n_views - 1) // 2).sum()
    assert manifest["tokens"] == in_model["n_tokens"].sum() == scores["n_tokens"].sum()
    assert manifest["trace"][-1]["sweep"] == QUICK["sweeps"]
    for name in TABLES:
        assert manifest["tables"][name]["rows"] == len(table(small_run, name))
        assert not any(
            map(pa.types.is_unsigned_integer, pq.read_table(small_run / name).schema.types)
        )
    listed = {file for entry in manifest["tables"].values() for file in entry["files"]}
    assert set(contents(small_run)) == listed | {"_manifest.json"}


def test_one_worker_gives_the_same_tables(source, small_run, tmp_path):
    jobs.run(source, tmp_path, workers=1, shards=3, **QUICK)
    assert_same_tables(tmp_path, small_run)


def test_another_seed_gives_other_scores(source, small_run, client, tmp_path):
    jobs.run(source, tmp_path, client=client, shards=3, seed=1, **QUICK)
    assert not table(tmp_path)["divergence"].equals(table(small_run)["divergence"])


def test_files_order_and_parts_change_nothing(small_run, client, tmp_path, monkeypatch):
    shuffled = generated()[0].sample(frac=1, random_state=0)
    shuffled[:100].to_csv(tmp_path / "a.csv", index=False)
    save(shuffled[100:], tmp_path / "b.parquet")
    jobs.ingest(tmp_path, tmp_path / "ingested", client=client)
    monkeypatch.setattr(views_stage, "count_parts", lambda _: 19)
    jobs.run(tmp_path / "ingested", tmp_path / "run", client=client, shards=3, **QUICK)
    assert_same_tables(tmp_path / "run", small_run)


def test_a_document_that_cannot_be_scored_has_nulls_and_a_reason(client, tmp_path):
    views = generated()[0]
    short = pd.DataFrame({"doc_id": "007", "lang": ["en", "de"], "title": "", "text": ["a", "b"]})
    source = save(pd.concat([views, short]), tmp_path / "views.parquet")
    outcome = jobs.run(source, tmp_path / "run", client=client, topics=4, sweeps=12)
    row = table(tmp_path / "run").set_index("doc_id").loc["007"]
    assert row[["score", "divergence"]].isna().all()
    assert row["reason"] == "too_few_tokens"
    assert outcome.left_out["document with too few tokens"] == 1
    assert any("--sweeps" in warning for warning in outcome.warnings)


def test_only_a_small_corpus_is_warned_of(small_run, client, tmp_path):
    source = save(generated(50)[0], tmp_path / "views.parquet")
    outcome = jobs.run(source, tmp_path / "run", client=client, topics=4, sweeps=12)
    scored = table(tmp_path / "run")["score"].count()
    assert outcome.warnings[0].startswith(f"Only {scored} documents can be scored")
    assert not any("can be scored" in w for w in jobs.status(small_run).outcome.warnings)


def test_score_judges_unseen_documents_with_frozen_topics(small_run, client, tmp_path):
    views, faults = generated(100, seed=5)
    jobs.score(
        save(views, tmp_path / "new.parquet"), tmp_path / "run", model=small_run, client=client
    )
    scores = table(tmp_path / "run").set_index("doc_id")["score"]
    assert scores[[d for d, kind in faults.items() if kind == "different_subject"]].mean() > 0.9
    assert scores.drop(list(faults)).mean() < 0.2
    assert contents(tmp_path / "run" / "model") == contents(small_run / "model")


def test_score_refuses_a_language_that_the_model_lacks(small_run, client, tmp_path):
    source = save(generated(100)[0].replace({"lang": {"es": "fi"}}), tmp_path / "new.parquet")
    with pytest.raises(jobs.InputError, match="knows de, en, es, but not fi"):
        jobs.score(source, tmp_path / "run", model=small_run, client=client)


def test_init_from_keeps_the_topic_numbers(small_run, client, tmp_path):
    source = save(generated(200, seed=5)[0], tmp_path / "new.parquet")
    jobs.run(source, tmp_path / "run", init_from=small_run, client=client, sweeps=20, seed=3)
    before = {t.topic: set(t.words.get("en", [])) for t in jobs.topics(small_run, words=12)}
    after = {t.topic: set(t.words.get("en", [])) for t in jobs.topics(tmp_path / "run", words=12)}
    assert sum(len(words & after.get(topic, set())) >= 6 for topic, words in before.items()) >= 15
    with pytest.raises(jobs.InputError, match="has 24"):
        jobs.run(source, tmp_path / "other", init_from=small_run, client=client, topics=5)


def test_score_passes_over_what_its_model_does(source, client, tmp_path, caplog):
    def quoted(run):
        return table(tmp_path / run, "differences")["text"].dropna().str.contains("e").sum()

    jobs.run(source, tmp_path / "run", client=client, topics=4, sweeps=4, ignore="e")
    settings = {"model": tmp_path / "run", "client": client, "sweeps": 4}
    jobs.score(source, tmp_path / "same", **settings)
    with caplog.at_level("WARNING", "polydrift"):
        jobs.score(source, tmp_path / "other", ignore="^Footer", **settings)
    assert quoted("run") == quoted("same") == 0 < quoted("other")
    assert "--ignore takes the place of the model's" in caplog.text
