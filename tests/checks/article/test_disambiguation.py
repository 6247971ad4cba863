from dataclasses import replace

import pyarrow as pa
import pytest

from polydrift.align.knowledge import Options
from polydrift.checks.article.disambiguation import Disambiguation
from polydrift.ingest.structure import blocks_of
from polydrift.scoring.examination import examine, nothing_learned
from polydrift.text.documents import Documents

ARTICLE = "Mercury is the planet nearest to the Sun. It has no moons."
LANGS = ["en", "de", "zh"]


def documents(*pages):
    rows = [
        {"doc_id": f"Q{n}", "lang": own, "title": name, "text": words}
        for n, (lang, title, text, english) in enumerate(pages)
        for own, name, words in [(lang, title, text), ("en", "Mercury", english)]
    ]
    return Documents.of(pa.Table.from_pylist(rows), blocks_of, LANGS, None)


def kinds(lang, title, text, english=ARTICLE, knowledge=None):
    knowledge = knowledge or nothing_learned(LANGS, Options())
    found = examine(documents((lang, title, text, english)), knowledge, [Disambiguation()])
    return [version.kind for version in found.versions if version.cause]


@pytest.mark.parametrize(
    "page",
    [
        (
            "de",
            "Merkur",
            "Merkur steht für:\nMerkur (Planet)\nMerkur (Mythologie), ein Gott\nEin Zug",
        ),
        ("zh", "水星 (消歧义)", "水星可以指：\n\n水星，行星\n水星计划\n水星汽车"),
    ],
)
def test_a_list_of_meanings_beside_an_article_is_named_as_one(page):
    assert kinds(*page) == ["disambiguation"]


@pytest.mark.parametrize(
    "text",
    [
        "Merkur hat folgende Schichten:\nKern\nMantel\nKruste",
        "Merkur ist der innerste Planet des Sonnensystems und hieß früher:\nMerkur A\nMerkur B",
    ],
)
def test_an_article_that_opens_with_a_list_is_none(text):
    assert kinds("de", "Merkur", text) == []


def test_two_lists_of_meanings_belong_together():
    english = "Mercury may refer to:\nMercury (planet)\nMercury (element)"
    assert kinds("de", "Merkur", "Merkur steht für:\nMerkur (Planet)\nMerkur (Zug)", english) == []


def test_the_formula_of_other_pages_gives_away_one_whose_entries_have_other_names():
    page = "de", "Merkur", "Merkur steht für:\neinen Planeten\neinen Gott"
    others = documents(
        *(
            ("de", n, f"{n} steht für:\n{n} (Planet)\n{n} (Gott)", ARTICLE)
            for n in ("Mars", "Pluto")
        )
    )
    blank = nothing_learned(LANGS, Options())
    tables = Disambiguation().learn("de", [others.pair(0), others.pair(2)], blank)
    taught = replace(blank, learned=lambda checker, lang: tables)
    assert kinds(*page) == []
    assert kinds(*page, knowledge=taught) == ["disambiguation"]
