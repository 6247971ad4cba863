"""The stages from views to a fit, against plain loops and the one-process sampler."""

from collections import Counter
from dataclasses import replace
from functools import partial

import numpy as np
import pytest

from polydrift import sampler
from polydrift.pipeline.corpus import views
from polydrift.pipeline.corpus.sources import find_corpus
from polydrift.pipeline.corpus.tokens import corpus_specs, tokenize
from polydrift.pipeline.execution import costs
from polydrift.pipeline.settings.corpus import CorpusSettings
from polydrift.pipeline.topics import rounds, training
from polydrift.pipeline.topics.checkpoints import checkpoints
from polydrift.pipeline.topics.shards import cut_shards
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


def results(fit):
    states = [state for group in fit.states for state in group.result()]
    return states, fit.synced.result().model, fit.trace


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


def test_the_updates_of_many_workers_are_summed_as_a_tree(job, source, monkeypatch):
    """Most of them have left, so the two that remain do their tasks."""
    _, shards, plan, first_model = prepare(job, source, 20)
    present = job.cluster.workers()
    gone = [{**present[0], "address": f"inproc://gone/{n}"} for n in range(2 * rounds._FAN_IN)]
    monkeypatch.setattr(job.cluster, "workers", lambda: present + gone)
    fit = training.train(job, shards, plan, first_model)
    assert len({group.worker for group in fit.groups}) > 2 * rounds._FAN_IN
    expected = local.fit(shards.load(range(20)), first_model(), plan)
    np.testing.assert_equal(results(fit), expected)


def test_a_worker_sends_one_update_however_many_groups_it_has(job, source, monkeypatch):
    monkeypatch.setattr(rounds, "_TASK_BYTES_A_TOKEN", 10**6)
    _, shards, plan, first_model = prepare(job, source, 40)
    client, groups = job.cluster.client, rounds.form_groups(job.cluster, shards, [])
    synced = job.cluster.submit(rounds.Synced, first_model())
    client.run(lambda dask_worker: dask_worker.transfer_outgoing_log.clear())
    first = sampler.rounds(plan)[0]
    job.cluster.wait([rounds.submit_round(job.cluster, groups, [], synced, plan, first)[1]])
    logs = client.run(lambda dask_worker: list(dask_worker.transfer_outgoing_log)).values()
    sent = [key for log in logs for transfer in log for key in transfer["keys"]]
    assert len(groups) > 8
    assert len([key for key in sent if not key.startswith(("Synced", "discard"))]) == 1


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


def test_a_checkpoint_with_wide_counts_resumes_alike(job, source, monkeypatch, caplog):
    """Earlier releases stored every topic in 32 bits and every count in 64."""
    monkeypatch.setattr(training, "_CHECKPOINT_SECONDS", (0, 0))
    _, shards, plan, first_model = prepare(job, source, 3)
    expected = results(training.train(job, shards, plan, first_model))
    newest = checkpoints(job.work / "checkpoints")[0]
    model = newest.read_model()
    starts, topics, counts = model.word_topics
    wide = Counts(starts, topics.astype(np.int32), counts.astype(np.int64))
    newest.write_model(model._replace(word_topics=wide))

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
