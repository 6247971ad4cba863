"""Which views of a large corpus the glossary is learned from."""

from types import SimpleNamespace

import numpy as np
import pyarrow as pa
import pytest

from polydrift.pipeline.anchors.samples import SAMPLE_VIEWS, favours, in_sample, mean_yields
from polydrift.pipeline.corpus.views import Views
from polydrift.storage.location import Location
from polydrift.storage.parquet import write_parquet

IN_TURN = SimpleNamespace(map=lambda _, task, items, *shared: [task(i, *shared) for i in items])


@pytest.mark.parametrize("n_parts", [1, 3])
def test_articles_among_stubs_are_learned_from_and_the_sample_stays_bounded(tmp_path, n_parts):
    n = 60_000
    texts = ["An article. " * 300 if row % 100 == 0 else "A stub. " * 10 for row in range(n)]
    rows = [(str(row), lang, text) for row, text in enumerate(texts) for lang in ("de", "en")]
    rows += [(f"alone {row}", "de", texts[0]) for row in range(6000)]
    table = pa.table(list(zip(*rows, strict=True)), ["doc_id", "lang", "text"])
    views, aligned = Views(Location.of(tmp_path), n_parts, {}), {"de": n, "en": n}
    for part in range(n_parts):
        size = len(table) // n_parts
        write_parquet(views.part(part), table.slice(part * size, size))

    means = mean_yields(IN_TURN, views, aligned)
    assert means == dict.fromkeys(aligned, pytest.approx(0.01 * 3000**2 + 0.99 * 80**2))
    chosen = in_sample(table, aligned, favour=favours(table, means))[: 2 * n : 2]
    assert chosen[::100].all()
    assert np.sum(chosen) - n // 100 == pytest.approx(SAMPLE_VIEWS, rel=0.05)


def test_no_view_of_a_small_corpus_is_favoured(tmp_path):
    table = pa.table({"doc_id": ["a", "b"], "lang": ["de", "de"], "text": ["x", "x" * 5000]})
    means = mean_yields(IN_TURN, Views(Location.of(tmp_path), 1, {}), {"de": SAMPLE_VIEWS})
    assert favours(table, means).tolist() == [1, 1]
