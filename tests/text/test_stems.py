import re
import unicodedata

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from polydrift.align.glossary import empty_glossary
from polydrift.align.words.links import side
from polydrift.align.words.match import Match
from polydrift.text.spelling import whole_anchors
from polydrift.text.stems import stemmed, stemmed_texts


def words(text):
    found = stemmed(text)
    return [text[start:end] for start, end in zip(found.starts, found.ends, strict=True)]


def stems(text):
    found = stemmed(text)
    return found.stems[found.terms].tolist()


@given(st.text(alphabet="abAßÄéжЖλ07٣한글寺𠀀カナ😀;!\n"))
def test_words_and_stems_are_those_of_a_pattern_and_of_the_anchors(text):
    expected = re.findall(r"[abAßÄéжЖλ]+|\d+|[한글]+|[寺𠀀]|[カナ]+", text)
    assert words(text) == expected
    assert stems(text) == [whole_anchors(word.casefold())[0] for word in expected]


@pytest.mark.parametrize("text", ["Tiếng Việt có dấu", "한국어 문장", "ガラスの城"])
def test_decomposed_text_has_the_same_stems_at_its_own_offsets(text):
    decomposed = unicodedata.normalize("NFD", text)
    assert stems(decomposed) == stems(text)
    assert [unicodedata.normalize("NFC", word) for word in words(decomposed)] == words(text)


def test_grouped_digits_are_one_number():
    assert stems("1,234,567 or 1 234 567 or ١٢٣٤٥٦٧")[::2] == stems("1234567") * 3
    assert words("in 1990, 12 men") == ["in", "1990", "12", "men"]


def test_thai_is_cut_into_words():
    assert words("ภาษาไทยง่าย") == ["ภาษา", "ไทย", "ง่าย"]


def test_texts_stand_in_for_sentences():
    assert stemmed_texts(["One. Two.", "", "three"]).sentence_starts.tolist() == [0, 2, 2, 3]


@pytest.mark.parametrize(
    ("text", "same", "other"),
    [
        ("Београд је главни град Србије", "Beograd je glavni grad Srbije", "Dunav teče ka moru"),
        ("中華人民共和國的國際貿易", "中华人民共和国的国际贸易", "湖水很深而且寒冷"),
        ("القاهرة عاصمة جمهورية مصر", "القاهره عاصمه جمهوريه مصر", "النيل نهر طويل جدا"),
        ("Tchaikovsky in Washington", "Чайковский в Вашингтоне", "Прокофьев в Одессе"),
    ],
)
def test_close_languages_and_scripts_match_by_spelling_alone(text, same, other):
    nothing = empty_glossary(), empty_glossary()
    match = Match.of(stemmed(text), stemmed_texts([other, same]), nothing, 0)
    assert match.partners.other.tolist() == [1]
    assert match.partners.similarity[0] > 0.4


def test_a_close_reading_links_loanwords_in_devanagari_by_their_sound():
    def strengths(is_close):
        texts = stemmed("लंदन टीम"), stemmed("London team")
        return Match(*(side(t, empty_glossary(), 0, is_close) for t in texts)).found_anywhere()[0]

    assert strengths(False).tolist() == pytest.approx([0.5, 0])
    assert strengths(True).tolist() == pytest.approx([0.7, 0.15])


def test_words_within_spans_are_as_if_only_those_were_read():
    text, spans = (
        "Lake Orma. A lake in `code` lies by 3 lakes.",
        np.array([[0, 10], [21, 21], [28, 44]]),
    )
    found, expected = stemmed(text).within(spans), stemmed(text, spans)
    for name, column in found._asdict().items():
        assert np.array_equal(column, getattr(expected, name)), name
