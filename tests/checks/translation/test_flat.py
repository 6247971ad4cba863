"""Text with no markup is aligned by sentences."""

import pytest

from tests.checks.translation.pages import flat, found_in

ENGLISH = [
    "The 🌉 bridge at Zorvik opened in 1887.",
    "Ann Quellmar designed it after a long journey through the valleys of Norway and Sweden.",
    "A flood destroyed two of its 14 arches in 1902, and the repairs took the town many years.",
    "Trams crossed it until 1961, when the council replaced them with buses from Tarnow.",
    "It is 310 metres long.",
    "Since 1995 only cyclists may use it.",
]
GERMAN = [
    "Die 🌉 Brücke bei Zorvik wurde 1887 eröffnet.",
    "Ann Quellmar entwarf sie nach einer langen Reise durch die Täler Norwegens und Schwedens.",
    "Eine Flut zerstörte 1902 zwei ihrer 14 Bögen, und die Reparatur kostete den Ort viele Jahre.",
    "Bis 1961 fuhren Trams darüber, dann ersetzte der Rat sie durch Busse aus Tarnow.",
    "Sie ist 310 Meter lang.",
    "Seit 1995 dürfen nur Radfahrer sie nutzen.",
]


@pytest.mark.parametrize("between", [" ", "\n", "\n\n"])
def test_the_same_sentences_in_other_paragraphs_are_no_difference(between):
    assert found_in(flat(en=" ".join(ENGLISH), de=between.join(GERMAN))) == []


def test_missing_and_extra_sentences_have_exact_offsets():
    english, german = "  ".join(ENGLISH), " ".join(GERMAN[:2] + GERMAN[4:])
    [found] = found_in(flat(en=english, de=german))
    assert (found.kind, found.flagged) == ("missing", True)
    assert english[found.reference_start : found.reference_end] == "  ".join(ENGLISH[2:4])
    assert german[: found.start] == " ".join(GERMAN[:2])
    [found] = found_in(flat(de=german, en=english))
    assert found.kind == "extra"
    assert english[found.start : found.end] == found.text == "  ".join(ENGLISH[2:4])


def test_a_changed_number_names_its_sentence():
    [found] = found_in(flat(en=" ".join(ENGLISH), de=" ".join(GERMAN).replace("1961", "1916")))
    assert (found.check, found.flagged, found.reference_text) == ("number", True, ENGLISH[3])


@pytest.mark.parametrize(
    ("english", "japanese", "is_flagged"),
    [
        ("In 672 the army left on August 3.", "672年、軍は7月2日に出発した。", False),
        ("In 672 the army left on June 3.", "672年、軍は7月2日に出発した。", True),
        ("In 2022 the army left on August 3.", "2022年、軍は7月2日に出発した。", True),
        ("The town makes 70% of the salt.", "この町は塩の7割を生産する。", False),
        ("The town makes 60% of the salt.", "この町は塩の7割を生産する。", True),
        ("The last boat leaves at 4.20pm.", "最終の船は16時20分に出発する。", False),
        ("The 48 vows fall into three classes.", "誓願は3つの種類に分けられる。", False),
        ("The vows fall into 48 classes.", "誓願は3つの種類に分けられる。", True),
    ],
)
def test_a_figure_may_be_counted_in_the_other_languages_way(english, japanese, is_flagged):
    found = found_in(flat(en=english, ja=japanese))
    assert any(own.flagged for own in found if own.check == "number") == is_flagged


def test_a_translation_may_mark_no_ends_of_sentences():
    unbroken = " ".join(GERMAN).replace(".", "")
    assert not any(found.flagged for found in found_in(flat(en=" ".join(ENGLISH), de=unbroken)))
