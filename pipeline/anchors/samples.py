"""Which views a run learns from: a bounded number of each language's, by a hash of the id."""

from collections import Counter
from collections.abc import Mapping

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from polydrift.kernels.arrays import Floats, Ints
from polydrift.pipeline.corpus.tokens import document_starts
from polydrift.pipeline.corpus.views import Views
from polydrift.pipeline.execution.job import Job
from polydrift.pipeline.execution.shuffle import key_hashes
from polydrift.storage.parquet import read_parquet

SAMPLE_VIEWS = 6000
# About as much of a view as its anchors are read from.
OPENING_BYTES = 3000


def in_sample(
    views: pa.Table,
    aligned: Mapping[str, int],
    size: int = SAMPLE_VIEWS,
    favour: Floats | float = 1.0,
) -> NDArray[np.bool_]:
    """About `size` of each language's `aligned` views. `favour` multiplies a view's chance."""
    # The hash's high bits choose the part, so the low ones spread the sample over all parts.
    draws = key_hashes(views["doc_id"]) % 2**20
    return np.asarray(draws * _by_lang(views, aligned) < size * favour * 2**20)


def mean_yields(job: Job, views: Views, aligned: Mapping[str, int]) -> dict[str, float]:
    """For `favours`, of the languages that have more views than a sample holds."""
    large = [lang for lang, n in aligned.items() if n > SAMPLE_VIEWS]
    parts = job.map("size views", _yields_by_lang, range(views.n_parts if large else 0), views)
    totals = sum(map(Counter, parts), Counter[str]())
    return {lang: totals[lang] / aligned[lang] for lang in large}


def favours(views: pa.Table, means: Mapping[str, float]) -> Floats:
    """Longer views are likelier, or a wiki's stubs would crowd out the articles that teach most.

    None is less likely for that, so the sample at most doubles.
    """
    return np.asarray(np.maximum(1, _yields(views) / _by_lang(views, means)))


def _yields(views: pa.Table) -> Ints:
    """The pairs of words that a document offers grow with the square of its length."""
    lengths = np.asarray(pc.binary_length(views["text"]), np.int64)
    return np.asarray(lengths.clip(1, OPENING_BYTES) ** 2)


def _yields_by_lang(part: int, source: Views) -> dict[str, int]:
    views = read_parquet(source.part(part), ["doc_id", "lang", "text"])
    sizes = np.diff(document_starts(views))
    own = pa.table({"lang": views["lang"], "yield": _yields(views) * np.repeat(sizes > 1, sizes)})
    sums = own.group_by("lang", use_threads=False).aggregate([("yield", "sum")])
    return dict(zip(sums["lang"].to_pylist(), sums["yield_sum"].to_pylist(), strict=True))


def _by_lang(views: pa.Table, values: Mapping[str, float]) -> Floats:
    """Infinite for a view whose language has none."""
    langs = pc.index_in(views["lang"], pa.array(list(values), pa.string())).fill_null(-1)
    return np.asarray(np.array([*values.values(), np.inf])[np.asarray(langs)])
