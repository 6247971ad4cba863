import mwparserfromhell
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from polydrift.ingest.wikitext import Cleaner
from polydrift.ingest.wikitext.brackets import outermost

CLEANER = Cleaner("en", {})
PAGE_LIMIT = 2 * 1024 * 1024
MARKUP = (
    "{{ }} {{{ }}} [[ ]] [ ] | = {| |} ! < > <ref> </ref> <nowiki> </nowiki> <!-- --> <rt> "
    "<table> '' ''' -{ }- zh: ; : * # __ & &#x ( ) , . {{x}} {{nowrap| {{convert| {{frac| "
    "{{nihongo| {{dts| {{#switch: {{#if: {{plural: [[File: [//a 1 a "
    "{{x| {{#expr: {{Infobox|a= 1931 <pre> </pre> <source> </source> <code> </code> "
    "[[a]] [[b| [[:de:c| <p> &#32;"
)
PIECES = st.sampled_from([*MARKUP.split(), " ", "\n", "\u3000", "\x15", "\x1a"])

words = st.text(st.characters(categories=["L", "M", "N"]), min_size=1, max_size=8)
phrases = st.tuples(
    words, st.sampled_from(["", ",", ".", "'s", ":", "; (a)", " [1]", " < 2", " & b", " = c", "。"])
).map("".join)
paragraphs = st.lists(phrases, min_size=1, max_size=8).map(" ".join)
plain_prose = st.lists(paragraphs, max_size=4).map("\n\n".join)


@given(plain_prose)
def test_plain_prose_is_unchanged(prose):
    assert CLEANER.prose(prose) == prose


@given(
    paragraphs, st.sampled_from(["''%s''", "[[a|%s]]", "<b>%s</b>", "{{nowrap|1=%s}}", "== %s =="])
)
def test_markup_around_prose_leaves_the_prose(prose, markup):
    assert CLEANER.prose(markup % f"a {prose} z") == f"a {prose} z"


@settings(max_examples=300)
@given(st.lists(PIECES | st.text(max_size=2), max_size=30).map("".join))
def test_any_text_gives_tidy_paragraphs(wikitext):
    prose = CLEANER.prose(wikitext)
    assert not set(prose) & set("\x10\x11\x12\x13\x14\x15\x16\x17\x18\x1a\x1b")
    assert "\n\n\n" not in prose
    assert all(line == line.strip() for line in prose.split("\n"))


@given(
    st.recursive(
        st.sampled_from(["a", "b c", "[[d|e]]"]),
        lambda inner: st.lists(inner | inner.map("{{t|%s}}".__mod__), max_size=3).map(" ".join),
    )
)
def test_templates_are_where_a_full_parser_finds_them(text):
    parsed = mwparserfromhell.parse(text).filter_templates(recursive=False)
    found = [text[start:end] for start, end in outermost(text, "{{", "}}")]
    assert found == [str(template) for template in parsed]


@pytest.mark.parametrize(
    ("opener", "closer"),
    [
        ("{{a|", ""),
        ("{{nowrap|word ", "}}"),
        ("[[File:a|", ""),
        ("[[a:b|word ", "]]"),
        ("[http://a b ", ""),
        ("<ref>word ", ""),
        ("<span a ", ""),
        ("\n{| word", ""),
        ("<table>word ", "</table>"),
        ("-{word ", "}-"),
        ("word ''' ", ""),
        ("(word {{a}}, ", ")"),
        ("__WORD_", ""),
    ],
)
def test_the_largest_page_of_bad_markup_ends(opener, closer):
    # In quadratic time any of these would run into the suite's timeout.
    count = PAGE_LIMIT // len(opener + closer)
    assert CLEANER.prose(f"Lead.\n\n{opener * count}{closer * count}").startswith("Lead.")


@settings(max_examples=300)
@given(st.lists(PIECES | st.text(max_size=2), max_size=30).map("".join))
def test_blocks_cover_the_text_in_order(wikitext):
    article = CLEANER.article(wikitext)
    edges = [0, *(edge for block in article.blocks for edge in block[2:4]), len(article.text)]
    assert edges == sorted(edges)
    gaps = zip(edges[::2], edges[1::2], strict=True)
    assert not "".join(article.text[start:end] for start, end in gaps).strip()
    for block in article.blocks:
        assert block.kind == "code" or block.text == article.text[block.start : block.end]
