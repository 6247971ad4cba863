"""The measurements behind each figure and table, and how one is taken."""

from dataclasses import dataclass
from functools import cache
from itertools import product
from typing import NamedTuple

import numpy as np
import paper_datasets as datasets
import paper_methods as methods
from baselines import polylingual

from polydrift.pipeline.evaluation.metrics import Estimate, auc
from polydrift.sampler import top_words

# Written independently in unlike languages, as the paper's Japanese and Finnish were.
MAIN = "fulltext-simple-vi"
# The small setting needs long views: 50 tokens of the 100 commonest words.
LONG, SHORT = "fulltext-en-vi", "leads-en-de"
CORPORA = (
    *(MAIN, "fulltext-simple-ko", "fulltext-simple-ar", "fulltext-ko-vi", "kyoto-ja-en"),
    *(f"leads-en-{lang}" for lang in ("ar", "de", "es", "ru", "zh")),
)
FULL_SIZE, FULL_SIZE_TOPICS = (LONG, SHORT), 100
SMALL, TFIDF = "-small", "-tfidf"  # endings of a corpus's name
TOPIC_MODELS = "robust", "pltm", "corrlda", "lda"
GAUSSIAN = "rcca", "pcca", "ocsvm"


@dataclass(frozen=True)
class Size:
    """The defaults are the paper's."""

    documents: int = 5000
    sweeps: int = 1000
    repeats: int = 10
    topics: tuple[int, ...] = (100, 200, 300, 400, 500, 600, 700)
    main_topics: int = 700
    ratios: tuple[float, ...] = (0.0, 0.1, 0.2, 0.3, 0.4, 0.5)
    small_sweeps: int = 1000
    small_repeats: int = 10


class Cell(NamedTuple):
    """The key of a row of `results.csv`."""

    measure: str
    corpus: str
    method: str
    topics: int
    anomaly_ratio: float


def experiments(size: Size) -> dict[str, list[Cell]]:
    def perplexities(*axes) -> list[Cell]:
        return [Cell("perplexity", *key) for key in product(*axes)]

    def aucs(corpus: str, *axes) -> list[Cell]:
        keys = [
            *product([corpus], ["robust", "pltm", *GAUSSIAN], *axes),
            *product([corpus + TFIDF], GAUSSIAN, *axes),
        ]
        return [Cell("auc", *key) for key in keys]

    return {
        "figure-3": perplexities([MAIN], TOPIC_MODELS, [size.main_topics], size.ratios),
        "figure-4": aucs(LONG + SMALL, [8], [0.1, 0.2, 0.3, 0.4, 0.5]),
        "figure-5": aucs(LONG + SMALL, [2, 4, 8, 16, 32], [0.2]),
        "full-size": [cell for name in FULL_SIZE for cell in aucs(name, [FULL_SIZE_TOPICS], [0.2])],
        "table-1": perplexities(CORPORA, ["robust", "pltm"], [size.main_topics], [0.3]),
        "short-views": perplexities([SHORT], ["robust", "pltm"], [size.main_topics], [0.0, 0.5]),
        "figure-2": perplexities([MAIN], TOPIC_MODELS, size.topics, [0.3]),
    }


def measure(cell: Cell, size: Size) -> Estimate:
    """The mean over sampled datasets. A whole corpus is one dataset, with DeLong's error."""
    if cell.measure == "perplexity":
        # Swaps change nothing that one language's own LDA sees.
        cell = cell._replace(anomaly_ratio=0.0) if cell.method == "lda" else cell
        values = [_perplexity(cell, size, seed) for seed in range(size.repeats)]
    elif SMALL in cell.corpus:
        values = [_auc(cell, size.small_sweeps, seed).value for seed in range(size.small_repeats)]
    else:
        return _auc(cell, size.sweeps, seed=0)
    return Estimate(np.mean(values), np.std(values, ddof=1) / np.sqrt(len(values)))


@cache
def _perplexity(cell: Cell, size: Size, seed: int) -> float:
    corpus = datasets.sample(datasets.load(cell.corpus), size.documents, seed)
    training, held_out = datasets.split(corpus, cell.anomaly_ratio, seed)
    return methods.perplexity(cell.method, training, held_out, cell.topics, size.sweeps, seed)


def _auc(cell: Cell, sweeps: int, seed: int) -> Estimate:
    corpus = datasets.load(cell.corpus.removesuffix(TFIDF).removesuffix(SMALL))
    if SMALL in cell.corpus:
        corpus = datasets.small_sample(corpus, seed)
    corpus, anomalous = datasets.swapped(corpus, cell.anomaly_ratio, seed)
    tfidf = cell.corpus.endswith(TFIDF)
    scores = methods.anomaly_scores(cell.method, corpus, cell.topics, sweeps, seed, tfidf)
    return auc(scores[anomalous], scores[~anomalous])


def aligned_topics(size: Size, n_topics: int = 8, n_words: int = 6) -> list[list[str]]:
    """Table 2: each language's words in the topics that are largest in their smaller language."""
    corpus = datasets.sample(datasets.load(MAIN), size.documents, seed=0)
    model = polylingual.train(corpus, size.main_topics, size.sweeps, seed=0).model
    words, top = np.array(corpus[0].vocabulary + corpus[1].vocabulary), top_words(model, n_words)
    return [
        [", ".join(words[top.word[(top.topic == topic) & (top.lang == lang)]]) for lang in (0, 1)]
        for topic in np.argsort(-model.totals.min(axis=0))[:n_topics]
    ]
