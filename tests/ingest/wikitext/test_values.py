"""No value is invented, and none loses its unit. `{{x` stands for a name in any language."""

import pyarrow.parquet as pq
import pytest

from polydrift.ingest.wikitext import Cleaner, definition_of


def value_of(wikitext, cleaner):
    fields = cleaner.article(f"{{{{Infobox\n| a = {wikitext}\n}}}}").fields
    return fields[0].value if fields else None


@pytest.mark.parametrize(
    "wikitext",
    [
        "{{#property:P1082}} (2019)",
        "[[{{#property:P17}}]] (north)",
        "{{x|property|raw|P2044}} m",
        "{{x|Ys (Isle of)}}",
        "{{x|11|Berlijn}}",
        "{{x|DE-BE|11000000}}",
        "{{x|01001}}",
        "{{Einwohner|11000000}}",
        "ca. {{x}} in 2019",
        "'''{{x|Ys}}''' <small>[[Rank|(8.)]]</small><br>[[Rank|2nd in the land]]",
        "{{convert|{{x|Ys}}|km2|sqmi}}",
        "{{x|{{x}}|891|km2}}",
        "{{#expr: {{x|Ys}}/891 round 0}}/km2",
        "{{#if:{{x}}|1|2}}",
        "{{#switch:{{x|Ys}}|a=1|2}}",
        "34–{{x|Ys}}",
        "{{x|891|km|2}}",
    ],
)
def test_a_value_that_is_looked_up_is_left_out_and_counted(wikitext):
    cleaner = Cleaner("en", {})
    assert value_of(wikitext, cleaner) is None
    assert cleaner.left_out == {"value in an infobox that a template looks up": 1}


@pytest.mark.parametrize(
    ("wikitext", "value"),
    [
        ("{{x}} $5 billion", "$5 billion"),
        ("{{x|Chad}} [[Chad]]", "Chad"),
        ("{{de}} Ys {{x}}", "Ys"),
        ("9,000 ({{x|year}})", "9,000"),
        ("{{x|9000}}", "9000"),
        ("{{x|br|Kêr Is}}", "Kêr Is"),
        ("{{x|[[A]]|[[B]]}}", "A, B"),
        ("[[.ad]]<sup>f</sup> 5 km<sup>2</sup>", ".ad 5 km²"),
        ("1244{{x}}1990", "1244 1990"),
        ("Lands of Ys{{!}}land", "land"),
    ],
)
def test_what_is_plain_to_see_stays(wikitext, value):
    cleaner = Cleaner("en", {})
    assert value_of(wikitext, cleaner) == value
    assert not cleaner.left_out


@pytest.mark.parametrize(
    "template",
    [
        "{{x|p2044}}",
        "{{x|11|Berlijn}}",
        "{{x|Ys}}",
        "{{x|Berlin|ohneTz}}",
        "{{UN Population|Chad}}",
        "{{Size of town|Chad}}",
        "{{formatnum:{{x|Chad}}}}",
        "{{Zahl|Chad}}",
    ],
)
def test_a_sentence_does_not_show_the_key_of_a_value(template):
    pages = {"Zahl": definition_of("{{#property:P1082|from={{{1}}}}}")}
    cleaner = Cleaner("en", {}, pages.get)
    assert cleaner.prose(f"It has {template} people.", "Ys") == "It has people."
    assert cleaner.left_out == {"value in a sentence that a template looks up": 1}


def test_words_before_a_unit_are_a_key():
    assert Cleaner("en", {}).prose("It has {{x|Chad}} km² of land.") == "It has km² of land."


@pytest.mark.parametrize(
    ("lang", "wikitext", "value"),
    [
        ("sk", "{{km|70|m}}", "70 km"),
        ("cs", "{{km2|891}}", "891 km²"),
        ("it", "{{m|5|km}}", "5 km"),
        ("pt", "{{m|5|km}}", "5 km"),
        ("oc", "{{unitat|891|km|2}}", "891 km²"),
        ("de", "{{x|120|Kilometer}}", "120 Kilometer"),
        ("de", "{{x|3,6|Millionen}}", "3,6 Millionen"),
        ("sv", "{{x|120|enhet=km}}", "120 km"),
        ("sv", "{{x|ft=6|in=2}}", "6 ft 2 in"),
        ("ru", "891 {{км2}}", "891 км²"),
        ("ko", "{{x|891|km2|sqmi}}", "891 km²"),
    ],
)
def test_a_measure_keeps_its_unit(lang, wikitext, value):
    cleaner = Cleaner(lang, {})
    assert value_of(wikitext, cleaner) == value
    assert cleaner.prose(f"A {wikitext} b") == f"A {value} b"


TABLE = """{| %s
! colspan="2" | Ys
|-
| '''Flag''' || '''Arms'''
|-
| [[File:a.svg|9px]] || [[File:b.svg|9px]]
|-
! [[Land|Country]]:
| style="a" | {{x|Ys
|b}} [[Far|Fern]]
|-
| '''Area''' ||
|-
| - Total || {{convert|14|km2}}
|-
| People || {{#property:P1082}}
|}
"""
ROWS = [("table", "country", "Fern"), ("table", "area total", "14 km²")]
PROSE = "Ys is a town that the sea has covered for a long time, as the story has it.\n"
HTML = "<table>" + "".join(f"<tr><th>{a}</th><td>{a}1</td></tr>" for a in "abc") + "</table>"


@pytest.mark.parametrize(
    ("wikitext", "rows"),
    [
        (TABLE % "" + PROSE, ROWS),
        (PROSE + TABLE % 'align="right"', ROWS),
        (PROSE + TABLE % 'class="wikitable"', []),
        ("== Data ==\n" + TABLE % 'align="right"', []),
        ("{|\n" + "|-\n| 1990 || 5\n" * 4 + "|}", []),
        (HTML, [("table", a, f"{a}1") for a in "abc"]),
    ],
)
def test_an_infobox_may_be_a_table(wikitext, rows):
    assert [field[:3] for field in Cleaner("en", {}).article(wikitext).fields] == rows


def test_an_inline_rule_does_not_hide_a_box_of_its_name():
    page = "{{НП\n| статус = Город\n| страна = Ис\n| площадь = 14\n}}\nЭто {{нп|Ис|город}}."
    article = Cleaner("ru", {}).article(page)
    assert (article.text, len(article.fields)) == ("Это город.", 3)


def test_berlin_gives_fields_in_most_wikis_and_none_holds_a_key(data):
    pages = pq.read_table(data / "facts/berlin.parquet").to_pylist()
    boxes = [Cleaner(p["lang"], {}).article(p["wikitext"], p["title"]).fields for p in pages]
    assert sum(map(bool, boxes)) >= 99
    values = {field.value for box in boxes for field in box}
    assert not values & {"11 Berlijn", "ohneTz", "DATE", "дата", "iso2", "bild1", "(8.)", "%"}
