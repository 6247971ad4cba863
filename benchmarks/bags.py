"""Real corpora as word ids, for the benchmarks that call the sampler directly."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from polydrift import sampler
from polydrift.kernels.arrays import starts_of
from polydrift.text.tokenizers import TokenizerSpec, tokenizer


class Bags(NamedTuple):
    """Documents that each have a view, with at least one word, in every language."""

    documents: list[list[np.ndarray]]
    lang_starts: np.ndarray

    @property
    def n_tokens(self) -> int:
        return sum(len(view) for document in self.documents for view in document)

    def shards(self, n: int) -> list[sampler.Shard]:
        """Runs of equally many documents."""
        edges = np.linspace(0, len(self.documents), n + 1).astype(int)
        return [_shard(self.documents[start:end]) for start, end in pairwise(edges)]


def tokenize(views: pa.Table, langs: Sequence[str]) -> Bags:
    """`corpora.aligned(..., langs)` without words in under 5 views or over a tenth of them."""
    columns, lang_starts = [], [0]
    for lang in langs:
        texts = views.filter(np.asarray(views["lang"]) == lang)["text"].to_pylist()
        words = list(map(tokenizer(TokenizerSpec(lang)), texts))
        spread = Counter(word for view in words for word in dict.fromkeys(view))
        kept = [word for word, n in spread.most_common() if 5 <= n <= len(words) / 10]
        ids = {word: lang_starts[-1] + rank for rank, word in enumerate(kept)}
        columns.append([np.array([ids[w] for w in view if w in ids], np.int32) for view in words])
        lang_starts.append(lang_starts[-1] + len(kept))
    documents = [list(views) for views in zip(*columns, strict=True) if all(map(len, views))]
    order = np.random.default_rng(0).permutation(len(documents))
    return Bags([documents[d] for d in order], np.array(lang_starts))


def hold_out(bags: Bags, seed: int = 0) -> tuple[Bags, Bags]:
    """The paper's split: half the words of each view of a fifth of the documents are held out."""
    generator = np.random.default_rng(seed)
    kept, held = [], []
    for document in bags.documents:
        tested = generator.random() < 0.2
        masks = [generator.permutation(len(view)) < tested * (len(view) // 2) for view in document]
        kept.append([view[~mask] for view, mask in zip(document, masks, strict=True)])
        held.append([view[mask] for view, mask in zip(document, masks, strict=True)])
    return Bags(kept, bags.lang_starts), Bags(held, bags.lang_starts)


def swap(bags: Bags, share: float, seed: int) -> tuple[Bags, np.ndarray]:
    """A share of the documents pass their last views round. Also gives which documents did."""
    order = np.random.default_rng(seed).permutation(len(bags.documents))
    chosen, documents = order[: round(share * len(order))], list(bags.documents)
    for taker, giver in zip(chosen, np.roll(chosen, 1), strict=True):
        documents[taker] = [*bags.documents[taker][:-1], bags.documents[giver][-1]]
    return Bags(documents, bags.lang_starts), np.isin(np.arange(len(order)), chosen)


def _shard(documents: list[list[np.ndarray]]) -> sampler.Shard:
    views = [view for document in documents for view in document]
    langs = np.array([lang for document in documents for lang in range(len(document))])
    return sampler.build_shard(
        starts_of(np.array([len(document) for document in documents])),
        starts_of(np.array([len(view) for view in views])),
        langs,
        np.concatenate(views),
    )
