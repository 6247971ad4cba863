"""Two made-up languages that share no spelling, so that only a learned glossary joins them."""

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pytest

from polydrift import jobs
from polydrift.align.glossary import empty_glossary
from polydrift.align.knowledge import Options
from polydrift.align.passages import new_passages, pair_features
from polydrift.align.words.excerpt_matches import digression_span, stretch_measures
from polydrift.align.words.glossary_training import Lesson, teach
from polydrift.align.words.match import Match
from polydrift.checks.article.passages import Passages
from polydrift.ingest.structure import blocks_of
from polydrift.scoring.examination import nothing_learned
from polydrift.text.documents import FOLDS, Documents
from polydrift.text.stems import stemmed
from tests import corpus

RNG = np.random.default_rng(0)
LETTERS = {"en": "bdgaeo", "de": "lmnuih"}
WORDS = {
    lang: ["".join(RNG.choice(list(own), 9)) for _ in range(300)] for lang, own in LETTERS.items()
}


def written(meanings, lang, numbered=False):
    """Numbers give the first round of teaching something to go by."""
    return " ".join(
        " ".join(WORDS[lang][m] for m in own).capitalize() + f" {own[0]}" * numbered + "."
        for own in meanings
    )


@pytest.fixture(scope="module")
def glossary():
    rng, lessons = np.random.default_rng(1), []
    for n in range(120):
        meanings = rng.integers(299, size=(6, 7))
        if n % FOLDS == 0:
            meanings[0, 3] = 299
        texts = (written(meanings, lang, numbered=True) for lang in ("de", "en"))
        lessons.append(Lesson(*texts, n % FOLDS))
    nothing = empty_glossary()
    return replace(nothing, word_pairs=teach(nothing, lessons, nothing.worths))


@pytest.fixture
def knowledge(glossary):
    rare = empty_glossary().worths._replace(rarity=np.array([400], np.int32))
    glossaries = {
        "de": replace(glossary, worths=rare),
        "en": replace(empty_glossary(), worths=rare),
    }
    return replace(nothing_learned(["en", "de"], Options()), glossary=glossaries.get)


def documents(texts, source_lang=None, titles=None):
    columns = {"doc_id": ["a"] * len(texts), "lang": list(texts), "text": list(texts.values())}
    table = pa.table(columns | {"title": titles or [""] * len(texts)})
    return Documents.of(table, blocks_of, ["en", "de", "fr"], source_lang)


def strength(glossary, own, other, fold):
    texts = stemmed(WORDS["de"][own]), stemmed(WORDS["en"][other])
    return Match.of(*texts, (glossary, empty_glossary()), fold).found_anywhere()[0][0]


def test_words_are_learned_from_matched_sentences_of_other_folds(glossary):
    assert np.mean([strength(glossary, m, m, 0) > 0.7 for m in range(299)]) > 0.95
    assert np.mean([strength(glossary, m, m + 1, 0) > 0.7 for m in range(299)]) < 0.02
    assert [strength(glossary, 299, 299, fold) > 0 for fold in range(FOLDS)] == [0, 1, 1, 1, 1]


def test_a_long_article_finds_its_partners_past_a_gap_and_a_move(glossary):
    meanings = np.random.default_rng(2).integers(299, size=(3000, 8))
    kept = [*range(1000), *range(1500, 2999), 1200]
    texts = stemmed(written(meanings[kept], "de")), stemmed(written(meanings, "en"))
    partners = Match.of(*texts, (glossary, empty_glossary()), 0).partners
    right = partners.other == np.array(kept)[partners.own]
    assert partners.own[right].tolist() == list(range(len(kept)))
    assert np.mean(right) > 0.95


def test_a_sentence_without_a_counterpart_is_new_on_its_side_alone(knowledge):
    meanings = np.arange(70).reshape(7, 10)
    texts = {"de": written(meanings, "de"), "en": written(np.delete(meanings, 3, axis=0), "en")}
    both = documents(texts)
    [(start, end)], theirs = new_passages(both.pair(0), knowledge)
    added = written(meanings[3:4], "de").removesuffix(".")
    assert added in texts["de"][start:end]
    assert end - start < 1.3 * len(added)
    assert theirs == []
    assert new_passages(both.pair(1), knowledge) == ([], [(start, end)])


def test_what_is_usual_for_two_languages_excuses_a_weak_glossary_and_a_longer_text(knowledge):
    meanings = np.arange(60).reshape(6, 10)

    def pair(n_sentences):
        texts = {"de": written(meanings[:n_sentences], "de"), "en": written(meanings[:2], "en")}
        return documents(texts).pair(0)

    def features(knowledge, n_sentences):
        tables = Passages().learn("de", [pair(4)], knowledge)
        taught = replace(knowledge, learned=lambda *_: tables)
        return next(pair_features(pair(n_sentences), taught))[1]

    assert features(knowledge, 4)["longer.text"] == pytest.approx(0)
    assert features(knowledge, 6)["longer.text"] == pytest.approx(np.log(61 / 41))
    assert features(knowledge, 4)["glossary"] == pytest.approx(0)
    guessing = replace(knowledge, glossary=lambda lang: empty_glossary())
    texts = {"de": written(meanings, "de", True), "en": written(meanings, "en", True)}
    numbered = documents(texts).pair(0)
    tables = Passages().learn("de", [numbered], guessing)
    _, found = next(pair_features(numbered, replace(guessing, learned=lambda *_: tables)))
    assert (found["glossary"] < -0.2).all()


@pytest.mark.parametrize(
    ("source_lang", "judged"),
    [(None, {"de-en", "fr-en", "en-de"}), ("en", {"de-en", "fr-en", "en-de", "en-fr"})],
)
def test_spans_cover_each_judged_view_even_without_words(source_lang, judged):
    texts = {"de": "«Eins 😀 zwei». Drei!\n", "en": "One, two.", "fr": "…"}
    nothing = nothing_learned(["en", "de", "fr"], Options(source_lang))
    table = Passages().measure(documents(texts, source_lang), nothing).tables["passages"]
    found = {
        f"{lang}-{other}": "".join(texts[lang][span.start : span.end] for span in own.itertuples())
        for (lang, other), own in table.to_pandas().groupby(["lang", "reference_lang"])
    }
    assert found == {pair: texts[pair[:2]] for pair in judged}


@pytest.mark.parametrize("n_sentences", [9, 150])
def test_foreign_text_is_measured_and_located(knowledge, n_sentences):
    rng, third = np.random.default_rng(3), n_sentences // 3
    own, other = rng.integers(60, size=(2, n_sentences, 8))
    spoilt = own.copy()
    spoilt[third : 2 * third] += 100
    sound, faulty = (
        documents({"de": written(meanings, "de"), "en": written(other, "en")})
        for meanings in (own, spoilt)
    )
    before, after = (stretch_measures(d, knowledge) for d in (sound, faulty))
    for name in ("stretch_odds", "stretch_contrast", "stretch_cohesion"):
        assert after[name][0] > max(before[name][0], after[name][1]) + 0.2
    span = np.array(digression_span(faulty.pair(0), knowledge)) / len(faulty.views[0].text)
    assert span == pytest.approx([1 / 3, 2 / 3], abs=1 / 16)


def test_pairs_measure_together_as_they_do_alone(knowledge):
    rng, rows = np.random.default_rng(4), []
    for n, size in enumerate([6, 0, 1, 90, 6, 3, 9]):
        for lang in ("de", "en"):
            meanings = rng.integers(40, size=(size, 6))
            title, text = written(meanings[:1, :2], lang), written(meanings, lang, numbered=True)
            rows.append({"doc_id": str(n), "lang": lang, "title": title, "text": text})

    def measured(rows):
        some = Documents.of(pa.Table.from_pylist(rows), blocks_of, ["en", "de"], None)
        return np.array(list(stretch_measures(some, knowledge).values()))

    alone = np.hstack([measured(rows[n : n + 2]) for n in range(0, len(rows), 2)])
    assert np.isfinite(alone).any(axis=1).all()
    np.testing.assert_array_equal(measured(rows), alone)


def test_score_writes_passages_with_a_model_that_was_trained_without(small_run, client, tmp_path):
    views = corpus.generated()[0].query("lang != 'es'").sort_values(["doc_id", "lang"])[:80]
    source = corpus.save(views, tmp_path / "views.parquet")
    jobs.score(source, tmp_path / "out", model=small_run, client=client, passages=True, sweeps=12)
    passages = corpus.table(tmp_path / "out", "passages")
    aligned = views[views.duplicated("doc_id", keep=False)]
    lengths = (passages["end"] - passages["start"]).groupby([passages.doc_id, passages.lang]).sum()
    stored = corpus.table(tmp_path / "out", "views").set_index(["doc_id", "lang"])["text"]
    assert len(lengths) == len(aligned)
    assert lengths.tolist() == stored[lengths.index].str.len().tolist()
    assert passages["novelty"].between(0, 1).all()
    assert not (small_run / "passages").exists()
