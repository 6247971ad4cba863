import numpy as np
import py3langid

from polydrift.text.language_identification import identify, labels_of, language_scores

TEXTS = {
    "de": "Der Zug kommt heute wegen Bauarbeiten später.",
    "uk": "Зверніться до провідника, якщо потрібна допомога.",
    "zh": "这列火车今天因为施工晚点了。",
    "en": "THE TRAIN IS LATE, THE TRAIN IS LATE",
}


def test_scores_are_the_librarys_whatever_the_batch():
    scores, _ = language_scores([*TEXTS.values(), ""])
    for text, own in zip(TEXTS.values(), scores, strict=False):
        ranked = [score for _, score in py3langid.rank(text)]
        assert np.allclose(np.sort(own)[::-1][:2], ranked[:2], rtol=1e-4)
        assert np.array_equal(own, language_scores([text])[0][0])


def test_only_other_languages_have_a_lead():
    langs, leads = identify(list(TEXTS.values()), labels_of("de-AT"))
    assert langs.tolist() == list(TEXTS)
    assert (leads > 2).tolist() == [False, True, True, True]
    assert identify(["", "12 345"], labels_of("de")).leads.max() < 1


def test_japanese_without_kana_is_not_chinese():
    leads = identify(["国立国会図書館東京本館利用案内", TEXTS["zh"]], labels_of("ja")).leads
    assert (leads > 2).tolist() == [False, True]
