import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from polydrift.ingest.wikitext import Cleaner
from polydrift.ingest.wikitext.unmarking import Unmarked
from tests.ingest.wikitext.test_properties import PIECES


def links_in(wikitext, lang="en", **options):
    article = Cleaner(lang, {}, **options).article(wikitext)
    return article.text, [(own.title, article.text[own.start : own.end]) for own in article.links]


@pytest.mark.parametrize(
    ("wikitext", "text", "links"),
    [
        ("𝔸 [[new_york#Parks|a '''city''']].", "𝔸 a city.", [("New york", "a city")]),
        ("[[AT&amp;T]] [[caf%C3%A9|b]]s", "AT&T bs", [("AT&T", "AT&T"), ("Café", "b")]),
        ("A.\n== [[b]] ==\n* [[c]]", "A.\n\nb\n\nc", [("B", "b"), ("C", "c")]),
        ("[[Alien: Isolation|a]] [[:b]]", "a b", [("Alien: Isolation", "a"), ("B", "b")]),
        ("[[:de:haus|a]] [[:en:b|c]] [[fr:d]]", "a c", [("de:Haus", "a"), ("B", "c")]),
        ("[[#Parks|a]] [[Help:b|c]] [[wikt:d]] [[:Category:e|f]]", "a c d f", []),
        ("[[File:a.jpg|b [[c]]]] [[d]]\n{|\n| [[e]]\n|}", "d", [("D", "d")]),
        ("a [[b| c ]] d [[e|<i></i>]]", "a c d", [("B", "c")]),
        ("[[H2O|H<sub>2</sub>O]] ([[a|{{b}}]])", "H₂O", [("H2O", "H₂O")]),
        ("In {{nowrap|[[a|b]]}} <nowiki>[[c]]</nowiki>", "In b [[c]]", [("A", "b")]),
        ("A {{ill|Ys|fr|Ville d'Ys|lt=town}}.", "A town.", [("fr:Ville d'Ys", "town")]),
        ("In {{flag|Chad}}.", "In Chad.", [("Chad", "Chad")]),
        ("[[თბილისი]]", "თბილისი", [("თბილისი", "თბილისი")]),
    ],
)
def test_a_link_has_its_target_and_the_place_of_its_label(wikitext, text, links):
    assert links_in(wikitext) == (text, links)


def test_a_wiki_may_keep_the_case_of_the_first_letter():
    assert links_in("[[iPod]]", capitalizes=False)[1] == [("iPod", "iPod")]


def test_a_link_to_another_wiki_stands_in_for_a_missing_article():
    assert links_in("町の{{仮リンク|イス|en|Ys|label=都}}だ。", "ja")[1] == [("en:Ys", "都")]


@settings(max_examples=300)
@given(st.lists(PIECES | st.text(max_size=2), max_size=30).map("".join))
def test_links_lie_in_order_in_any_text(wikitext):
    article = Cleaner("en", {}).article(wikitext)
    edges = [0, *(edge for link in article.links for edge in link[1:3]), len(article.text)]
    assert edges == sorted(edges)
    assert all(title and label for title, label in links_in(wikitext)[1])


@given(st.lists(st.text("\x10\x11\x12aé𝔸", max_size=12), max_size=4))
def test_unmarking_equals_a_pattern(texts):
    def plain(text):
        return re.sub("\x10[^\x10-\x12]*\x11|[\x10-\x12]", "", text)

    found = Unmarked(texts)
    assert found.texts.to_pylist() == list(map(plain, texts))
    for text, links in zip(texts, found.links(False).to_pylist(), strict=True):
        whole = re.finditer("\x10([^\x10-\x12]+)\x11[^\x10-\x12]+\x12", text)
        expected = [(m[1], *(len(plain(text[:edge])) for edge in m.span())) for m in whole]
        assert [tuple(link.values())[:3] for link in links] == expected
