import numpy as np
import pandas as pd
import paper
import paper_datasets as datasets
import paper_experiments as experiments
import paper_methods as methods
import pyarrow as pa
import pytest
from baselines.views import Views

from polydrift.pipeline.evaluation.metrics import auc

TOPICS, WORDS = 20, 100


@pytest.fixture(scope="module")
def corpus():
    """Drawn from PLTM. Each document has three topics of five words, so all are equally hard."""
    rng = np.random.default_rng(0)
    subjects = [rng.choice(TOPICS, 3, replace=False) for _ in range(200)]

    def views(lang):
        words = [rng.choice(topics, 60) * 5 + rng.integers(5, size=60) for topics in subjects]
        return Views(words, [f"{lang}{word}" for word in range(WORDS)])

    return views("a"), views("b")


@pytest.mark.parametrize("method", ["robust", "pltm"])
def test_topic_models_find_swaps_in_their_own_data(corpus, method):
    swapped, anomalous = datasets.swapped(corpus, 0.2, seed=0)
    scores = methods.anomaly_scores(method, swapped, TOPICS, sweeps=200, seed=0)
    assert anomalous.sum() == 40
    assert auc(scores[anomalous], scores[~anomalous]).value > 0.95


def test_sharing_topics_helps_until_views_are_swapped(corpus):
    """On short views: a long one tells its topics alone, and has little to gain from the other."""
    short = tuple(Views([words[:16] for words in own.words], own.vocabulary) for own in corpus)

    def perplexity(method, ratio):
        """The mean over six splits and chains."""
        return np.mean(
            [
                methods.perplexity(method, *datasets.split(short, ratio, seed), TOPICS, 200, seed)
                for seed in range(6)
            ]
        )

    misled = perplexity("pltm", 0.5)
    assert perplexity("pltm", 0) < perplexity("lda", 0) < misled
    assert perplexity("robust", 0.5) < misled


def test_the_same_words_are_held_out_at_every_ratio(corpus):
    (_, clean), (training, held_out) = (datasets.split(corpus, r, seed=0) for r in (0, 0.5))
    assert list(held_out[1].lengths()) == [30] * 40 + [0] * 160
    assert (held_out[1].counts() != clean[1].counts()).nnz
    assert np.array_equal(held_out[1].counts().sum(axis=0), clean[1].counts().sum(axis=0))
    whole = training[1].counts() + held_out[1].counts()
    assert np.array_equal(whole.sum(axis=0), corpus[1].counts().sum(axis=0))


def test_words_are_cut_at_both_ends_and_numbered_by_frequency():
    texts = [f"The w{i % 20} w{i % 20} only{i}" + " extra" * 9 * (i < 3) for i in range(100)]
    views = datasets.word_ids(pa.chunked_array([texts]), "en")
    assert [views.vocabulary[word] for word in views.words[50]] == ["w10", "w10"]
    assert views.vocabulary[0] == "extra"


def test_every_result_is_written_and_a_rerun_measures_nothing(corpus, tmp_path, monkeypatch):
    monkeypatch.setattr(datasets, "load", lambda name: corpus)
    size = paper.Size(40, 10, 2, (2, 4), 4, (0.0, 0.3), small_sweeps=10, small_repeats=2)
    tables = paper.reproduce(tmp_path, size)
    results = pd.read_csv(tmp_path / "results.csv")
    assert ",".join(results) == "measure,corpus,method,topics,anomaly_ratio,value,standard_error"
    assert set(results.method) == {"robust", "pltm", "corrlda", "lda", "rcca", "pcca", "ocsvm"}
    assert len(results) == len(set().union(*experiments.experiments(size).values()))
    assert results.notna().all(axis=None)
    assert {file.stem for file in tmp_path.glob("*.png")} == {f"figure-{n}" for n in range(2, 6)}

    monkeypatch.delattr(paper, "measure")
    monkeypatch.setattr(paper.report, "draw_figures", lambda *_: None)
    assert paper.reproduce(tmp_path, size) == tables
    assert paper.earlier_results(tmp_path, paper.QUICK) == {}
