import json
import subprocess

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score, roc_auc_score

from polydrift import jobs
from polydrift.pipeline.corpus import views
from polydrift.pipeline.runs.run import Run
from polydrift.pipeline.tone import fitting, groups
from polydrift.pipeline.tone.reading import document_tones
from polydrift.storage.location import Location
from tests.lexicon.generated import SIGNS, generate

WORDS = np.array([f"{'good' if sign > 0 else 'bad'}{i}" for i, sign in enumerate(SIGNS)])
TABLES = ("tone", "tone_gaps", "tone_words")


def reviews(lang, seed):
    bags, labels, domains, _ = generate(300, n_domains=3, n_groups=3, length=80, seed=seed)
    texts = [
        " ".join([*np.repeat(WORDS, counts.astype(int)), *map("w{}".format, np.flatnonzero(held))])
        for counts, held in zip(bags.counts.toarray(), bags.presence.toarray(), strict=True)
    ]
    columns = {"text": texts, "label": labels > 0, "truth": domains, "Shop Name": bags.groups}
    return pd.DataFrame({"doc_id": [f"d{i}" for i in range(300)], "lang": lang, **columns})


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tone")
    special = pd.DataFrame(
        [
            ("opposed", "en", "Good0 good1 GOOD1 good2 good3 good4 w1"),
            ("opposed", "de", "bad20 bad21 bad22 bad23 bad24 w1"),
            ("opposed", "fr", "good0"),
            ("silent", "en", "w1 w2"),
            ("silent", "de", "good0 bad20"),
        ],
        columns=["doc_id", "lang", "text"],
    )
    pd.concat([reviews("en", 0), reviews("de", 1), special]).to_parquet(folder / "in.parquet")
    (folder / "good.txt").write_bytes("\n".join(WORDS[:20]).encode() + b"\nvery good\ncaf\xe9")
    (folder / "bad.txt").write_text("\n".join(WORDS[20:]))
    (folder / "scored.tsv").write_text("\n".join(map("{}\t{}".format, WORDS, SIGNS)))
    (folder / "foreign.tsv").write_text("bueno\t1\nmalo\t-1")
    (folder / "lopsided.tsv").write_text("good0\t1\nmalo\t-1")
    return folder


@pytest.fixture(scope="module")
def tone(folder, client, tmp_path_factory):
    def tone(source=folder / "in.parquet", **settings):
        out = tmp_path_factory.mktemp("out")
        both = {"en": (folder / "good.txt", folder / "bad.txt"), "DE": folder / "scored.tsv"}
        jobs.tone(source, out, client=client, **{"lexicon": both} | settings)
        return out

    return tone


@pytest.fixture(scope="module")
def plain(tone):
    return tone()


def read(out, table="tone"):
    return pd.read_parquet(out / table)


def manifest(out):
    return json.loads((out / "_manifest.json").read_text())


def with_truth(out):
    truth = read(out, "views").dropna(subset="label").rename(columns={"label": "positive"})
    return read(out).merge(truth, on=["doc_id", "lang"]).fillna({"tone": 0})


def test_tone_follows_the_hidden_labels(plain):
    scored = with_truth(plain).dropna(subset="label")
    assert roc_auc_score(scored.positive.astype(bool), scored.tone) > 0.9
    assert (scored.label == (scored.tone > 0)).all()
    assert np.allclose(scored.probability, 1 / (1 + np.exp(-scored.tone * scored.n_tokens)))


def test_whatever_has_no_tone_has_a_reason_and_is_counted(plain):
    scores = read(plain).set_index(["doc_id", "lang"])
    assert scores.reason["opposed", "fr"] == "no_lexicon"
    assert scores.reason["silent", "en"] == "no_lexicon_word"
    assert (scores.tone.isna() == scores.reason.notna()).all()
    assert manifest(plain)["left_out"] == {
        "lexicon_entry_not_utf8": 1,
        "lexicon_entry_phrase": 1,
        **scores.reason.value_counts(),
    }
    assert "not UTF-8" in manifest(plain)["warnings"][0]


def test_gaps_are_in_each_languages_standard_deviations(plain):
    scores = read(plain)
    naive = scores.groupby("lang").tone.transform(lambda t: (t - t.mean()) / t.std(ddof=0))
    assert np.allclose(scores.standard_tone, naive, equal_nan=True)
    ranges = naive.groupby(scores.doc_id).agg(lambda t: t.max() - t.min())
    gaps = read(plain, "tone_gaps").set_index("doc_id")
    assert gaps.reason["silent"] == "too_few_scored_views"
    assert np.allclose(gaps.gap.dropna(), ranges[gaps.gap.dropna().index])
    assert gaps.gap.idxmax() == "opposed"


def test_a_finished_run_explains_a_gap(plain):
    run = Run.open(Location.of(plain), needs="tone")
    found = document_tones(run, ["opposed", "silent", "unknown"])
    assert found.keys() == {"opposed", "silent"}
    assert found["silent"].gap is None
    opposed = found["opposed"]
    de, en, fr = opposed.views
    assert (opposed.most_positive_lang, opposed.most_negative_lang) == ("en", "de")
    assert opposed.gap == en.standard_tone - de.standard_tone
    assert ("good1", 2) in [(word.word, word.count) for word in en.words]
    weights = [word.weight for word in de.words]
    assert weights == sorted(weights)
    assert sum(weights) == pytest.approx(de.tone * 6, abs=1e-3)
    assert (fr.reason, fr.words) == ("no_lexicon", [])


@pytest.mark.parametrize("settings", [{}, {"method": "hdp", "group_by": "Shop Name"}])
def test_neither_parts_nor_the_place_of_the_fit_nor_labels_change_a_table(
    tone, folder, tmp_path, monkeypatch, settings
):
    whole = tone(**settings)
    monkeypatch.setattr(views, "count_parts", lambda text_bytes: 3)
    monkeypatch.setattr(fitting, "SMALL", 0)
    monkeypatch.setattr(fitting, "_FAN_IN", 8 if settings else 2)
    unlabelled = pd.read_parquet(folder / "in.parquet").drop(columns=["label", "truth"])
    unlabelled[::-1].to_parquet(tmp_path / "unlabelled.parquet")
    cut = tone(tmp_path / "unlabelled.parquet", **settings)
    for table in TABLES:
        pd.testing.assert_frame_equal(read(whole, table), read(cut, table), check_exact=True)
    if settings:
        english = with_truth(whole).query("lang == 'en'").dropna(subset="component")
        assert adjusted_rand_score(english.truth, english.component) > 0.9
        assert read(cut, "tone_words").query("lang == 'en'").component.nunique() == 3


def test_several_lexicons_add_up(tone, folder, plain):
    lexicons = [f"en={folder}/good.txt,{folder}/bad.txt", f"en={folder}/scored.tsv"]
    twice = tone(lexicon=lexicons, langs="en")
    once = read(plain).query("lang == 'en'")
    assert np.array_equal(read(twice).tone, 2 * once.tone, equal_nan=True)
    assert read(twice, "tone_words").lexicon.value_counts().to_dict() == {0: 40, 1: 40}


def test_a_language_in_which_nothing_is_learned_gets_nulls_and_a_warning(tone, folder):
    out = tone(lexicon=f"en={folder}/lopsided.tsv", langs="en")
    assert set(read(out).reason) == {"no_weights_learned"}
    assert "--method count" in manifest(out)["warnings"][0]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"lexicon": []}, "Give --lexicon"),
        ({"lexicon": "words.txt"}, "write LANG=POSITIVE,NEGATIVE"),
        ({"lexicon": "en={}/absent.txt"}, "absent.txt does not exist"),
        ({"lexicon": "en={}/foreign.tsv"}, "shares no word with the views in en"),
        ({"lexicon": "es={}/foreign.tsv"}, "names es, but the views are in de, en, fr"),
        ({"method": "hdp", "group_by": "shop"}, "no such column.*shop_name"),
        ({"method": "hdp", "group_by": "doc_id"}, "more than 100 groups"),
    ],
)
def test_bad_input_is_refused(tone, folder, monkeypatch, settings, message):
    monkeypatch.setattr(groups, "MAX_GROUPS", 100)
    settings = {name: value and value.format(folder) for name, value in settings.items()}
    with pytest.raises(jobs.InputError, match=message):
        tone(**settings)


def test_the_command_counts_words(folder, client, tmp_path):
    command = ["polydrift", "tone", folder / "in.parquet", "--out", tmp_path, "--method", "count"]
    command += ["--lexicon", f"en={folder}/good.txt,{folder}/bad.txt"]
    command += ["--scheduler", client.scheduler.address]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "lexicon_entry_phrase 1" in done.stdout
    assert read(tmp_path).set_index(["doc_id", "lang"]).tone["opposed", "en"] == 6 / 7


@pytest.mark.parametrize(("method", "least"), [("bayeslex", 0.80), ("mixture", 0.835)])
def test_auc_on_amazon_reviews(tone, data, method, least):
    liu = data / "sentiment/lexicons/liu"
    lexicon = f"en={liu}/positive-words.txt,{liu}/negative-words.txt"
    scored = with_truth(tone(data / "sentiment/amazon4.parquet", lexicon=lexicon, method=method))
    assert roc_auc_score(scored.positive, scored.tone) >= least
