"""The stages from views to a fit, against plain loops and the one-process sampler."""

from collections import Counter
from dataclasses import replace
from functools import partial

import numpy as np
import pytest
from distributed import Client

from polydrift import sampler
from polydrift.pipeline.corpus import views
from polydrift.pipeline.corpus.sources import find_corpus
from polydrift.pipeline.corpus.tokens import corpus_specs, tokenize
from polydrift.pipeline.execution import costs
from polydrift.pipeline.execution.cluster import Cluster
from polydrift.pipeline.runs import upgrade
from polydrift.pipeline.settings.corpus import CorpusSettings
from polydrift.pipeline.topics import first_model as starts
from polydrift.pipeline.topics import rounds, teams, training
from polydrift.pipeline.topics.checkpoints import checkpoints
from polydrift.pipeline.topics.shards import cut_shards
from polydrift.pipeline.topics.shared_model import whole
from polydrift.pipeline.topics.vocabulary import build_vocabulary, cut
from polydrift.sampler import local
from polydrift.sampler.counts import Counts
from polydrift.text.tokenizers import TokenizerSpec, tokenizer
from tests.corpus import generated


def prepare(job, source, n_shards):
    settings = CorpusSettings()
    parts = views.write_views(job, find_corpus(source, settings), settings)
    tokens = tokenize(job, parts, corpus_specs(settings, parts), min_views=2)
    vocabulary = build_vocabulary(job, tokens, max_words=10_000)
    shards = cut_shards(job, tokens, vocabulary, n_shards, None)
    plan = sampler.Plan(topics=8, sweeps=8, burn_in=2, seed=1, n_shards=n_shards, sync_every=2)
    return vocabulary, shards, plan, partial(sampler.empty_model, vocabulary.lang_starts, 8)


def slice_into(monkeypatch, n_slices):
    monkeypatch.setattr(training, "count_slices", lambda _: n_slices)


def results(fit):
    states = [state for group in fit.states for state in group.result()]
    slices = [table.result() for table in fit.model.slices()]
    return states, whole(fit.model.synced.result(), slices), fit.trace


def test_shards_hold_the_words_of_the_text_in_equal_shares(job, source, monkeypatch):
    monkeypatch.setattr(views, "count_parts", lambda _: 20)
    vocabulary, shards, _, _ = prepare(job, source, 7)
    words = [(row["lang"], row["word"]) for row in vocabulary.read().to_pylist()]
    texts = generated()[0].set_index(["doc_id", "lang"])["text"]
    sizes, seen = [], Counter()
    for table in shards.views(range(7)):
        sizes.append(sum(map(len, table["tokens"].to_pylist())))
        seen.update(set(table["doc_id"].to_pylist()))
        for view in table.to_pylist():
            lang = view["lang"]
            split = [(lang, w) for w in tokenizer(TokenizerSpec(lang))(texts[view["doc_id"], lang])]
            assert [words[n] for n in view["tokens"]] == list(
                filter(set(words).__contains__, split)
            )
    assert set(seen.values()) == {1}
    assert len(seen) == (texts.groupby("doc_id").size() > 1).sum()
    assert sum(sizes) == shards.n_tokens
    assert max(sizes) < 1.2 * min(sizes)


@pytest.mark.parametrize(("n_shards", "bytes_a_token"), [(3, 16), (200, 16), (40, 10**6)])
def test_the_cluster_gives_what_one_process_gives(
    job, source, monkeypatch, n_shards, bytes_a_token
):
    """Also with empty shards, and with many groups on each worker."""
    monkeypatch.setattr(rounds, "_TASK_BYTES_A_TOKEN", bytes_a_token)
    _, shards, plan, first_model = prepare(job, source, n_shards)
    fit = training.train(job, shards, plan, first_model)
    assert len(fit.groups) == 2 if bytes_a_token == 16 else len(fit.groups) > 8
    expected = local.fit(shards.load(range(n_shards)), first_model(), plan)
    np.testing.assert_equal(results(fit), expected)


def test_teams_whose_workers_have_left_give_the_same(job, source, monkeypatch):
    """The two that remain do their tasks."""
    monkeypatch.setattr(teams, "BRANCHES", 2)
    monkeypatch.setattr(training, "_CHECKPOINT_SECONDS", (0, 0))
    slice_into(monkeypatch, 3)
    _, shards, plan, first_model = prepare(job, source, 14)
    present = job.cluster.workers()
    gone = [{**present[0], "address": f"inproc://gone/{n}"} for n in range(11)]
    monkeypatch.setattr(job.cluster, "workers", lambda: present + gone)
    fit = training.train(job, shards, plan, first_model)
    assert len(fit.model.teams.members) == 4
    expected = local.fit(shards.load(range(14)), first_model(), plan)
    np.testing.assert_equal(results(fit), expected)


def test_frozen_topics_in_slices_give_what_one_process_gives(job, source, monkeypatch):
    monkeypatch.setattr(training, "_CHECKPOINT_SECONDS", (0, 0))
    slice_into(monkeypatch, 3)
    _, shards, plan, first_model = prepare(job, source, 2)
    trained = local.fit(shards.load(range(2)), first_model(), plan)[1]
    plan = replace(plan, frozen=True)
    fit = training.train(job, shards, plan, lambda: trained)
    np.testing.assert_equal(results(fit), local.fit(shards.load(range(2)), trained, plan))


def test_no_worker_sends_a_slice_to_all_or_an_update_for_each_group(job, source, monkeypatch):
    monkeypatch.setattr(teams, "BRANCHES", 2)
    monkeypatch.setattr(rounds, "_TASK_BYTES_A_TOKEN", 10**7)
    slice_into(monkeypatch, 3)
    _, shards, plan, first_model = prepare(job, source, 24)
    options = {"threads_per_worker": 1, "dashboard_address": None, "set_as_default": False}
    options["scheduler_kwargs"] = {"dashboard_address": "127.0.0.1:0", "dashboard": False}
    with Client(n_workers=12, processes=False, **options) as client:
        own = replace(job, cluster=Cluster(client, patience=60))
        fit = training.train(own, shards, replace(plan, sweeps=1, burn_in=0), first_model)
        own.cluster.wait(fit.model.copies)
        client.run(lambda dask_worker: dask_worker.transfer_outgoing_log.clear())
        round = sampler.rounds(plan)[-1]
        _, after = rounds.submit_round(own.cluster, fit.groups, fit.states, fit.model, plan, round)
        own.cluster.wait([after.synced, *after.copies])
        logs = client.run(lambda dask_worker: list(dask_worker.transfer_outgoing_log)).values()
    assert len(fit.groups) == 24
    # Dask takes a copy from any worker that has one, so these are counted over all senders.
    copies = Counter(key for log in logs for transfer in log for key in transfer["keys"])
    of_slices = [n for key, n in copies.items() if key.startswith(("first", "relay"))]
    assert max(of_slices) <= 4  # to the holder's teammates, and to two teams below
    for log in logs:
        sent = Counter(key.split("-")[0] for transfer in log for key in transfer["keys"])
        assert sent["slice_of_update"] == 2  # one for each teammate
        assert sent["merge"] <= 1
        assert not sent["advance"] + sent["add_update"] + sent["apply"]


@pytest.mark.parametrize("damaged", [0, 1, 2])
def test_training_goes_on_from_the_last_sound_checkpoint(job, source, monkeypatch, caplog, damaged):
    monkeypatch.setattr(training, "_CHECKPOINT_SECONDS", (0, 0))
    _, shards, plan, first_model = prepare(job, source, 3)
    expected = results(training.train(job, shards, plan, first_model))
    kept = checkpoints(job.work / "checkpoints")
    assert len(kept) == 2
    for checkpoint in kept[:damaged]:
        content = bytearray((checkpoint.folder / "shard-1.npz").read())
        content[500] ^= 1
        (checkpoint.folder / "shard-1.npz").write(content)

    caplog.set_level("INFO", "polydrift")
    np.testing.assert_equal(results(training.train(job, shards, plan, first_model)), expected)
    assert caplog.text.count("is damaged") == damaged
    resumed = [c for c in kept if f"from the checkpoint {c.folder}" in caplog.text]
    assert resumed == kept[damaged : damaged + 1]


def test_a_fast_fit_stops_early_and_alike_from_any_checkpoint(job, source, monkeypatch):
    monkeypatch.setattr(training, "_CHECKPOINT_SECONDS", (0, 0))
    vocabulary, shards, _, _ = prepare(job, source, 3)
    plan = sampler.settling_plan(8, 1, 3, n_tokens=2000, n_documents=1)
    start = partial(starts.first_model, shards, vocabulary.lang_starts, plan)
    expected = local.fit(shards.load(range(3)), start(), plan)
    assert expected[2][-1].sweep < plan.sweeps
    for _ in ("afresh", "from a checkpoint after burn-in"):
        np.testing.assert_equal(results(training.train(job, shards, plan, start)), expected)


def test_a_checkpoint_with_one_wide_table_resumes_alike(job, source, monkeypatch, caplog):
    """Format 1 stored the table with the model, topics in 32 bits and counts in 64."""
    monkeypatch.setattr(training, "_CHECKPOINT_SECONDS", (0, 0))
    _, shards, plan, first_model = prepare(job, source, 3)
    expected = results(training.train(job, shards, plan, first_model))
    newest = checkpoints(job.work / "checkpoints")[0]
    starts, topics, counts = newest.read_slice(0, 1)
    wide = Counts(starts, topics.astype(np.int32), counts.astype(np.int64))
    newest.write_model(newest.read_model()._replace(word_topics=wide))
    (newest.folder / "slice-0-of-1.npz").remove()
    slice_into(monkeypatch, 4)
    monkeypatch.setattr("polydrift.pipeline.topics.teams.count_slices", lambda _: 4)
    upgrade._slice_checkpoints(job.work)

    caplog.set_level("INFO", "polydrift")
    np.testing.assert_equal(results(training.train(job, shards, plan, first_model)), expected)
    assert f"from the checkpoint {newest.folder}" in caplog.text


def test_a_checkpoint_of_another_schedule_resumes_at_its_sweep(job, source, monkeypatch):
    monkeypatch.setattr(training, "_CHECKPOINT_SECONDS", (0, 0))
    _, shards, plan, first_model = prepare(job, source, 2)
    training.train(job, shards, replace(plan, sync_every=1), first_model)
    fit = training.train(job, shards, replace(plan, sweeps=12, sync_every=None), first_model)
    assert [point.sweep for point in fit.trace] == [1, 2, 3, 4, 5, 6, 7, 9, 11, 12]


def test_workers_with_too_little_memory_are_warned_of(job, source, monkeypatch):
    _, shards, plan, first_model = prepare(job, source, 2)
    training.train(job, shards, plan, first_model)
    assert job.warnings == []
    monkeypatch.setattr(costs, "_BYTES_A_COUNT", 10**9)
    training.train(job, shards, plan, first_model)
    assert "cannot spill to disk" in job.warnings[0]


def test_the_cut_drops_frequent_and_rare_words():
    spectrum = Counter({1: 9000, 2: 900, 5: 500, 40: 300, 201: 20, 1900: 5})
    assert cut(spectrum, n_views=2000, max_words=10_000) == (5, 200)
    assert cut(spectrum, n_views=2000, max_words=100) == (40, 200)


def test_the_cut_leaves_a_small_corpus_its_words():
    assert cut(Counter({1: 30, 2: 50, 5: 40, 10: 6}), n_views=10, max_words=10_000) == (2, 5)
