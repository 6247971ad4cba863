"""The search for rivals, through its stages, against a scan."""

import numpy as np
import pyarrow as pa
import pytest

from polydrift.align.glossary import empty_glossary
from polydrift.align.knowledge import Options
from polydrift.kernels.sparse_rows import compact, heaviest
from polydrift.pipeline.anchors import search as stages
from polydrift.pipeline.anchors.model import AnchorModel, Contents, rows_in
from polydrift.pipeline.corpus.views import Views
from polydrift.pipeline.execution import shuffle
from polydrift.search import inverted_index as rivals
from polydrift.search.opening_topics import anchors_and_topics
from polydrift.search.signatures import LENGTH
from polydrift.storage.location import Location
from polydrift.storage.parquet import read_parquet, write_parquet
from tests.pipeline.test_shuffle import InPlace

LANGS = ["en", "de"]
N_VIEWS = 120


@pytest.fixture(scope="module")
def corpus():
    """Few words, so that many views tie. Every other document's views have one text."""
    rng = np.random.default_rng(0)
    texts = [" ".join(map(str, rng.integers(30, size=6))) for _ in range(N_VIEWS)]
    texts[1::4] = texts[::4]
    doc_ids = [f"d{row // 2}" for row in range(N_VIEWS)]
    columns = doc_ids, LANGS * (N_VIEWS // 2), [""] * N_VIEWS, texts
    return pa.table(list(columns), ["doc_id", "lang", "title", "text"])


def searched(corpus, n_parts, folder):
    """Each view's rival with their fit, the signatures, and how many of those were sent."""
    job, size = InPlace(), N_VIEWS // n_parts
    job.work = folder = Location.of(folder)
    views = Views(folder / "views", n_parts, dict.fromkeys(LANGS, N_VIEWS // 2))
    model = AnchorModel(folder / "model", Contents(langs=LANGS, n_parts=n_parts, n_views=N_VIEWS))
    for lang in LANGS:
        worths, none = empty_glossary().worths, empty_glossary().word_pairs
        model.write(lang, worths=worths, word_pairs=none, word_topics=none)
    for part in range(n_parts):
        write_parquet(views.part(part), corpus.slice(part * size, size))
    search, sent = stages.search_rivals(job, views, model, False, Options())
    signed, found = [read_parquet(search.signatures(part)) for part in range(n_parts)], {}
    for part, bucket in enumerate(sent):
        own = *anchors_and_topics(rows_in(signed[part])), model.lang_numbers(signed[part]["lang"])
        for row in stages.best_rivals(bucket, *own, search).to_pylist():
            found.setdefault(part * size + row["row"], (row["doc_id"], row["fit"]))
    n_sent = sum(len(table) for bucket in sent for table in bucket.tables())
    return found, rows_in(pa.concat_tables(signed)), n_sent


@pytest.fixture(autouse=True)
def small_limits(monkeypatch):
    monkeypatch.setattr(rivals, "HOLDERS", 3)
    monkeypatch.setattr(rivals, "_SEARCHES_AT_ONCE", 7)
    monkeypatch.setattr(stages, "KEYS", 4)
    monkeypatch.setattr(shuffle, "FAN_OUT", 3)


def scanned(signed):
    """For each view, those that it meets; the fits of all views; and the products of their keys."""
    dense, keys = (compact(rows)[0].toarray() for rows in (signed, heaviest(signed, 4)))
    held = np.zeros_like(keys)
    for lang in (0, 1):
        for key in range(keys.shape[1]):
            holders = lang + 2 * np.argsort(-keys[lang::2, key], kind="stable")[:3]
            held[holders, key] = keys[holders, key]
    by_keys = keys @ held.T
    met = {
        view: {o: by_keys[view, o] for o in range(1 - view % 2, N_VIEWS, 2) if o != view ^ 1}
        for view in range(N_VIEWS)
    }
    met = {view: {o: score for o, score in own.items() if score} for view, own in met.items()}
    return (
        {view: own for view, own in met.items() if own},
        dense @ dense.T / LENGTH**2,
        keys @ keys.T,
    )


@pytest.mark.parametrize("n_parts", [1, 5])
def test_the_search_equals_a_scan_of_the_views_that_hold_a_key(corpus, n_parts, tmp_path):
    found, signed, _ = searched(corpus, n_parts, tmp_path)
    met, fits, _ = scanned(signed)
    best = {view: max(own, key=fits[view].__getitem__) for view, own in met.items()}
    assert len(best) > 100
    assert found == {view: (f"d{rival // 2}", fits[view, rival]) for view, rival in best.items()}


def test_a_shortlist_holds_those_in_question_however_the_corpus_is_cut(
    corpus, tmp_path, monkeypatch
):
    monkeypatch.setattr(stages, "EXHAUSTIVE_VIEWS", 0)
    monkeypatch.setattr(rivals, "_SHORTLIST", 3)
    whole, signed, _ = searched(corpus, 1, tmp_path / "whole")
    monkeypatch.setattr(stages, "_VIEWS_A_BUCKET", 30)
    found, _, n_sent = searched(corpus, 12, tmp_path / "cut")
    assert found == whole
    assert n_sent <= 3 * N_VIEWS
    met, fits, by_keys = scanned(signed)
    assert found.keys() == met.keys()
    for view, scores in met.items():
        ranked = [*sorted(scores.values(), reverse=True), 0, 0, 0]
        bar = by_keys[view, view ^ 1] / 2
        # Of views whose keys fit equally well, any may be on it.
        surely = [o for o, score in scores.items() if score >= bar and score > ranked[3]]
        maybe = [o for o, score in scores.items() if score >= min(max(bar, ranked[2]), ranked[0])]
        assert found[view][1] >= fits[view, surely].max(initial=0)
        assert found[view] in [(f"d{other // 2}", fits[view, other]) for other in maybe]
