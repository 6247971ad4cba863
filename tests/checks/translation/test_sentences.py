"""Words that a paired block omits, adds or replaces."""

import re
from dataclasses import replace
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from polydrift import jobs
from polydrift.align.blocks.pairing import USUAL_PROPORTION
from polydrift.align.equivalence import Segment, judge
from polydrift.align.knowledge import Options
from polydrift.align.words.segment_matching import strongest_stretches
from polydrift.pipeline.runs.dated import open_dated
from polydrift.storage.location import Location
from tests.corpus import save, table

# Two made-up languages with no letter in common. A word translates the one of the same number.
WORDS = {
    lang: [f"{a}{b}{c}{b}{a}" for a in consonants for b in vowels for c in consonants]
    for lang, consonants, vowels in (("en", "bdgkt", "aei"), ("de", "lmnrs", "ouy"))
}
FAULTS = {"0": "omitted_words", "1": "added_words", "2": "replaced_words"}


def written(lang, numbers):
    return " ".join(WORDS[lang][n] for n in numbers)


@pytest.fixture(scope="module")
def corpus():
    """Documents of one sentence. The first three have a fault in their middle."""
    rng = np.random.default_rng(0)
    rows, marks = [], {}
    for n in range(400):
        words = rng.permutation(75).tolist()
        start, middle, other, end = words[:6], words[6:14], words[14:22], words[22:27]
        source, translation = {0: (middle, []), 1: ([], middle), 2: (middle, other)}.get(
            n, (middle, middle)
        )
        marks[str(n)] = written("en", source), written("de", translation)
        for lang, own in ("en", source), ("de", translation):
            rows.append((str(n), lang, written(lang, start + own + end).capitalize() + "."))
    return pd.DataFrame(rows, columns=["doc_id", "lang", "text"]), marks


@pytest.fixture(scope="module")
def run(corpus, client, tmp_path_factory):
    folder = tmp_path_factory.mktemp("sentences")
    settings = {"source_lang": "en", "pairs": True, "topics": 8, "sweeps": 4}
    jobs.run(save(corpus[0], folder / "views.parquet"), folder / "run", client=client, **settings)
    return folder / "run"


@pytest.mark.parametrize(
    ("doc_id", "kind"), [("0", "missing"), ("1", "extra"), ("2", "changed")], ids=FAULTS.values()
)
def test_a_clause_is_flagged_once_with_its_words(run, corpus, doc_id, kind):
    found = table(run, "differences").query("flagged and doc_id == @doc_id and kind == @kind")
    [row] = found.to_dict("records")
    marked = [
        " ".join(text[span["start"] : span["end"]] for span in spans)
        for text, spans in ((row["reference_text"], row["lost"]), (row["text"], row["gained"]))
    ]
    assert tuple(marked) == corpus[1][doc_id]
    evidence = table(run, "evidence").query("lang == 'de'").set_index("doc_id")
    assert evidence[f"{FAULTS[doc_id]}_log_odds"].idxmax() == doc_id


def test_sound_pairs_pass(run):
    flagged = table(run, "differences").query("flagged and check in @FAULTS.values()")
    assert set(flagged["doc_id"]) <= set(FAULTS)


def test_one_query_gives_the_sound_pairs(run, corpus):
    pairs = table(run, "pairs")
    assert set(pairs.query("equivalence < 0.5")["doc_id"]) == set(FAULTS)
    texts = corpus[0].set_index(["doc_id", "lang"])["text"]
    assert len(pairs) == 400
    for pair in pairs.itertuples():
        assert texts[pair.doc_id, "de"][pair.start : pair.end] == pair.text
        assert texts[pair.doc_id, "en"] == pair.reference_text


def test_the_glossary_has_whole_words(run):
    sure = table(run, "glossary").query("probability > 0.5")
    found = dict(zip(sure["word"], sure["reference_word"], strict=True))
    assert found == dict(zip(WORDS["de"], WORDS["en"], strict=True))
    assert set(zip(sure["lang"], sure["reference_lang"], strict=True)) == {("de", "en")}


def test_topic_shares_are_whole_vectors(run):
    shares = table(run, "topic_shares").groupby(["doc_id", "lang"])["share"]
    assert np.allclose(shares.sum(), 1)
    assert shares.size().max() > 5 == table(run, "view_scores")["topics"].map(len).max()


def test_the_manual_s_queries(run, monkeypatch):
    page = (Path(__file__).parents[3] / "docs" / "consumers.md").read_text()
    queries = re.findall(r"```sql\n(.*?)```", page.partition("## Corpora")[2], re.S)
    monkeypatch.chdir(run)
    pairs, words, topics = (duckdb.sql(query).df() for query in queries)
    assert (len(pairs), len(words)) == (400 - len(FAULTS), len(WORDS["de"]))
    assert topics["views"].sum() == pytest.approx(table(run, "view_scores")["n_tokens"].gt(0).sum())


def test_a_pair_is_judged_alike_whatever_is_beside_it(run, corpus):
    knowledge = open_dated(Location.of(run)).knowledge(Options("en"))
    texts = corpus[0]["text"].tolist()
    pairs = [*zip(texts[:40:2], texts[1:40:2], strict=True), ("…", "Lolol"), ("Babab", "?")]
    segments = [Segment(*pair, n % 5, USUAL_PROPORTION) for n, pair in enumerate(pairs)]
    for known in knowledge, replace(knowledge, learned=lambda *_: {}):
        alone = [judge([segment], ("en", "de"), known).log_odds for segment in segments]
        assert np.array_equal(np.hstack(alone), judge(segments, ("en", "de"), known).log_odds)


@given(st.lists(st.lists(st.integers(-3, 3), max_size=6), min_size=1, max_size=4))
def test_the_strongest_stretch_is_the_greatest_of_all_sums(segments):
    values = np.array([value for own in segments for value in own], float)
    places = np.arange(len(values))
    found = strongest_stretches(values, np.cumsum([0, *map(len, segments)]), places, places + 1)
    for own, evidence, start, end in zip(segments, *found, strict=True):
        sums = [sum(own[a:b]) for a in range(len(own)) for b in range(a + 1, len(own) + 1)]
        assert evidence == max([0, *sums]) == values[start:end].sum()
