from datetime import date
from itertools import pairwise

import pytest
from babel.dates import format_date
from babel.numbers import format_compact_decimal, format_decimal
from hypothesis import given, settings
from hypothesis import strategies as st

from polydrift.text.values import agree, spelled_values, values
from polydrift.text.values.units import conversion

LANGS = "ar bg bn ca cs de el en es fa fi fr he hi hu id it ja ka ko lt lv nl pl pt ru ta tr vi zh"


def only(written):
    lang, _, text = written.partition(": ")
    (value,) = values(text, lang)
    return value


@pytest.mark.parametrize("lang", LANGS.split())
def test_what_cldr_writes_is_read_back(lang):
    for month in range(1, 13):
        text = format_date(date(1931, month, 2 * month), "long", lang)
        (value,) = values(text, lang)
        assert (value.amounts[0], value.days) == (1931, ((month, 2 * month),)), text
    for amount in (12.5, 43_210, 7_654_321.25):
        text = format_decimal(amount, locale=lang, numbering_system="default")
        assert [value.amounts[0] for value in values(text, lang)] == [amount], text
    for amount in (300_000, 12_000_000, 4_500_000_000):
        text = format_compact_decimal(amount, format_type="long", locale=lang, fraction_digits=1)
        assert [value.amounts[0] for value in values(text, lang)] == [amount], text


SAME = [
    ("en: 300,000", "zh: 30 万"),
    ("en: 120 million", "zh-yue: 1.2 億"),
    ("en: 480,230,000", "ja: 4億8023万"),
    ("en: 25 million", "ja: 2千5百万"),
    ("en: 12,000", "ko: 1만 2000"),
    ("en: 2.5 lakh", "hi: २,५०,०००"),
    ("simple: 2 billion", "es: 2 mil millones"),
    ("en: 1,234.5", "ltg: 1 234,5"),
    ("en: 1,646", "ar: 1،646"),
    ("en: Python 3.11", "de: Python 3.11"),
    ("en: v1.20.3", "fr: 1.20.3"),
    ("en: 12 February 1809", "vi: 12 tháng 2 năm 1809"),
    ("en: Feb. 12th, 1809", "ja: １８０９年２月１２日"),
    ("en: 2001-03-04", "de: 4. 3. 2001"),
    ("en: 23 February 1947", "ar: 23 شباط / فبراير 1947"),
    ("en: March 1362", "ru: в марте 1362 года"),
    ("en: 1890", "ar: 1307 هـ"),
    ("en: 3 February 1890", "ar: 14 جمادى الآخرة 1307"),
    ("en: 3 February 1890", "fa: ۱۴ بهمن ۱۲۶۸"),
    ("en: 3 February 1890", "th: 3 กุมภาพันธ์ พ.ศ. 2433"),
    ("en: 3 February 1890", "ja: 明治23年2月3日"),
    ("en: September 26, 1641", "ja: 寛永18年8月22日"),
    ("en: 9 September 1828", "ru: 28 августа 1828"),
    ("en: 9 September 1828", "ru: 28 августа [9 сентября] 1828"),
    ("en: 22 February 1732", "de: 11. Februar 1731"),
    ("en: 100 miles", "de: 161 km"),
    ("en: 68 °F", "ru: 20 °C"),
    ("en: 10 sq mi", "zh: 26平方公里"),
]
CLOSE = [
    ("en: 10 million", "de: 10.234.567"),
    ("en: 3,400", "fr: 3 412"),
    ("en: 2.5 km", "es: 2,54 km"),
    ("en: about 170", "de: 153"),
    ("en: more than 50", "vi: 83"),
    ("ja: 1722年頃", "en: 1725"),
    ("en: c. 1722", "vi: năm 1723"),
    ("en: the 1960s", "de: 1964"),
    ("zh: 1960年代", "de: 1964"),
]
DIFFERENT = [
    ("en: 19 April 1882", "simple: 19 April 1876"),
    ("en: 19 April 1882", "ko: 1882년 4월 18일"),
    ("en: 19 April 1882", "es: 19 de mayo de 1882"),
    ("en: 9 September 1958", "ru: 27 августа 1958"),
    ("en: 1900", "de: 1903"),
    ("en: 800", "ja: 803年"),
    ("en: 1895", "ar: 1307 هـ"),
    ("en: 1891", "ja: 明治23年"),
    ("en: 3 million", "zh: 30万"),
    ("en: 2 million", "de: 3 Millionen"),
    ("en: 4317", "de: 4318"),
    ("en: about 170", "de: 320"),
    ("en: 100 miles", "de: 100 km"),
    ("en: 1.20.3", "de: 1.2.3"),
]


@pytest.mark.parametrize(("a", "b"), SAME + CLOSE + DIFFERENT)
def test_agreement(a, b):
    for first, second in ((a, b), (b, a)):
        assert agree(only(first), only(second)) == ((a, b) not in DIFFERENT)
        assert agree(only(first), only(second), exactly=True) == ((a, b) in SAME)


def test_the_ends_of_a_range_share_their_scale_and_unit():
    low, high = values("from 3 to 5 million km", "en")
    assert (low.amounts[0], low.unit, high.amounts[0]) == (3e6, "length-kilometer", 5e6)
    assert agree(low, only("de: 4.200.000 km"))
    assert not agree(high, only("de: 7.200.000 km"))
    assert [value.amounts[0] for value in values("1939–45", "en")] == [1939, 1945]
    assert [value.days for value in values("3–5 May 1990", "en")] == [((5, 3),), ((5, 5),)]


def test_a_list_of_days_is_parted_at_its_commas():
    assert [v.days for v in values("May 11, June 20", "en")] == [((5, 11),), ((6, 20),)]


def test_offsets_count_characters_of_the_text():
    text = "İzmir 😀 had 4.4\xa0million people on 31 December 2020."
    found = [text[value.start : value.end] for value in values(text, "en")]
    assert found == ["4.4\xa0million", "31 December 2020"]


@pytest.mark.parametrize(
    ("lang", "text", "figure"),
    [
        ("en", "Someone took three steps", "3"),
        ("en", "the twelfth step", "12"),
        ("de", "dreißig Schritte", "30"),
        ("ru", "две книги", "2"),
        ("zh", "共三十五万人", "350000"),
        ("ja", "二〇一八年", "2018"),
        ("fr", "en mars", "3月"),
    ],
)
def test_spelled_values(lang, text, figure):
    (value,) = spelled_values(text, lang)
    assert agree(value, only(f"ja: {figure}"), exactly=True)


PIECES = [
    *"0123456789٣३.,-/ ()年月万",
    "1999",
    "000",
    "May ",
    " million",
    " km",
    " mi",
    "c. ",
    "明治",
]


@settings(derandomize=True, max_examples=400, deadline=None)
@given(st.lists(st.sampled_from(PIECES)).map("".join), st.sampled_from(["en", "ja", "ar", "??"]))
def test_every_digit_lies_in_one_value_that_agrees_with_itself(text, lang):
    found = values(text, lang)
    assert all(a.end <= b.start for a, b in pairwise(found))
    read = "".join(text[value.start : value.end] for value in found)
    assert sum(map(str.isdecimal, read)) == sum(map(str.isdecimal, text))
    assert all(agree(value, value, exactly=True) for value in found)
    assert all(agree(a, b) == agree(b, a) for a, b in pairwise(found))


@pytest.mark.parametrize(
    ("unit", "into", "expected"),
    [
        ("length-inch", "length-millimeter", 254),
        ("area-square-mile", "area-acre", 6400),
        ("mass-pound", "mass-ounce", 160),
        ("volume-gallon", "volume-liter", 37.854),
        ("speed-knot", "speed-kilometer-per-hour", 18.52),
        ("duration-millisecond", "duration-second", 0.01),
        ("power-horsepower", "power-kilowatt", 7.457),
        ("digital-gigabyte", "digital-megabyte", 10_000),
        ("temperature-celsius", "temperature-fahrenheit", 50),
    ],
)
def test_ten_of_a_unit(unit, into, expected):
    factor, offset = conversion(unit, into)
    assert 10 * factor + offset == pytest.approx(expected, rel=1e-3)


def test_a_symbol_in_lower_case_is_not_taken_for_its_capital():
    assert only("es: 301 m").unit == "length-meter"
