"""The datasets of the paper's sections 4.1 and 5.2, drawn from the corpora at hand."""

from collections import Counter
from functools import cache

import corpora
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from baselines.views import Corpus, Views

from polydrift.pipeline.evaluation.faults import plant
from polydrift.pipeline.topics.vocabulary import cut
from polydrift.text.tokenizers import TokenizerSpec, token_ids

SHORTEST_VIEW = 5
SMALL_DOCUMENTS, SMALL_WORDS, SMALL_SHORTEST_VIEW = 100, 100, 50
MOST_DOCUMENTS = 5000


@cache
def load(name: str) -> Corpus:
    """A corpus such as `leads-en-de`, with polydrift's tokens and vocabulary."""
    source, *langs = name.split("-")
    table = corpora.aligned(source, langs, MOST_DOCUMENTS)
    first, second = (word_ids(table.filter(pc.field("lang") == x)["text"], x) for x in langs)
    return _at_least((first, second), SHORTEST_VIEW)


def word_ids(texts: pa.ChunkedArray, lang: str) -> Views:
    """Words are numbered from the most frequent."""
    tokens, words = token_ids(TokenizerSpec(lang), texts)
    uncut = Views(list(tokens.to_numpy(zero_copy_only=False)), words.to_pylist())
    counts = uncut.counts()
    holding = (counts > 0).sum(axis=0)
    fewest, most = cut(Counter(holding.tolist()), len(texts), max_words=len(holding))
    by_frequency = np.argsort(-counts.sum(axis=0), kind="stable")
    kept = by_frequency[((fewest <= holding) & (holding <= most))[by_frequency]]
    ids = np.full(len(holding), -1, np.int32)
    ids[kept] = np.arange(len(kept))
    views = (ids[view] for view in uncut.words)
    return Views([view[view >= 0] for view in views], words.take(kept).to_pylist())


def _at_least(corpus: Corpus, tokens: int) -> Corpus:
    first, second = corpus
    kept = np.flatnonzero(np.minimum(first.lengths(), second.lengths()) >= tokens)
    return first.take(kept), second.take(kept)


def sample(corpus: Corpus, documents: int, seed: int) -> Corpus:
    """Random documents, with the tokens of each view in random order."""
    rng = np.random.default_rng(seed)
    chosen = rng.permutation(len(corpus[0].words))[:documents]
    first, second = (
        views._replace(words=[rng.permutation(views.words[d]) for d in chosen]) for views in corpus
    )
    return first, second


def small_sample(corpus: Corpus, seed: int) -> Corpus:
    """Section 5.2: the most frequent words alone, and documents that have enough of them."""
    first, second = (
        Views([view[view < SMALL_WORDS] for view in words], vocabulary[:SMALL_WORDS])
        for words, vocabulary in corpus
    )
    return sample(_at_least((first, second), SMALL_SHORTEST_VIEW), SMALL_DOCUMENTS, seed)


def swap_order(documents: int, ratio: float, seed: int) -> np.ndarray:
    """Whose second view each document has once `ratio` of them are swapped."""
    ids = [f"{document:09}" for document in range(documents)] * 2
    langs = ["first"] * documents + ["second"] * documents
    table = pa.table({"doc_id": ids, "lang": langs, "title": ids, "text": ids})
    views, _ = plant(table, {"swap": ratio}, seed, langs=["second"])
    return np.array(views["text"].to_pylist()[1::2], int)


def swapped(corpus: Corpus, ratio: float, seed: int) -> tuple[Corpus, np.ndarray]:
    """The corpus with views swapped, and which documents are anomalies."""
    order = swap_order(len(corpus[0].words), ratio, seed)
    return (corpus[0], corpus[1].take(order)), order != np.arange(len(order))


def split(corpus: Corpus, ratio: float, seed: int) -> tuple[Corpus, Corpus]:
    """Training and held-out words of a `sample`: a fifth of it holds out half of each view.

    Views are swapped within that fifth and within the rest. So the same words are held out at
    every ratio, and a change of perplexity is the swaps' doing alone.
    """
    documents = len(corpus[0].words)
    tested = documents // 5
    order = [
        *swap_order(tested, ratio, seed),
        *tested + swap_order(documents - tested, ratio, seed),
    ]
    training, held_out = [], []
    for words, vocabulary in corpus[0], corpus[1].take(order):
        halves = [np.split(view, [len(view) // 2 * (d < tested)]) for d, view in enumerate(words)]
        held_out.append(Views([half for half, _ in halves], vocabulary))
        training.append(Views([rest for _, rest in halves], vocabulary))
    return (training[0], training[1]), (held_out[0], held_out[1])
