import pytest

from polydrift.ingest.wikitext import Cleaner
from polydrift.text.blocks import Literal

CLEANER = Cleaner("en", {})


def outline(wikitext):
    article = CLEANER.article(wikitext)
    return [(b.kind, b.text, article.text[b.start : b.end]) for b in article.blocks]


def test_headings_have_their_levels():
    blocks = CLEANER.article("= A =\n== ''B'' ==\n====C====<!-- d -->\n=== E ==\n----F").blocks
    assert [(block.kind, block.level, block.text) for block in blocks] == [
        ("heading", 1, "A"),
        ("heading", 2, "B"),
        ("heading", 4, "C"),
        ("heading", 2, "E"),
        ("paragraph", 0, "F"),
    ]


def test_a_paragraph_runs_over_lines_and_an_item_does_not():
    assert outline("𝔸 b\nc\n* [[d]]\n*# e\nf\n\ng") == [
        (kind, text, text)
        for kind, text in [
            ("paragraph", "𝔸 b\nc"),
            ("item", "d"),
            ("item", "e"),
            ("paragraph", "f"),
            ("paragraph", "g"),
        ]
    ]


def test_highlighted_code_has_its_place_but_is_not_text():
    code = "if a:\n\n    b[[0]] = {{c}} # ''é''"
    page = f'Run:\n<syntaxhighlight lang="Python">\n{code}\n</syntaxhighlight>\nDone.'
    assert outline(page) == [
        ("paragraph", "Run:", "Run:"),
        ("code", code, ""),
        ("paragraph", "Done.", "Done."),
    ]
    assert CLEANER.article(page).blocks[1][2:8] == (4, 4, None, None, 0, "python")


@pytest.mark.parametrize("gap", ["", "\n"])
def test_preformatted_text_is_one_block_of_code(gap):
    assert outline(f"Run:\n<pre>{gap}* a\n\n  b{gap}</pre>\nDone.") == [
        ("paragraph", "Run:", "Run:"),
        ("code", "* a\n\n  b", "* a\n\nb"),
        ("paragraph", "Done.", "Done."),
    ]


def test_inline_code_and_addresses_are_literals():
    page = (
        "Type <code><nowiki>a[[0]]</nowiki> &lt; 1</code> or <source inline>b()</source>,\n"
        "see [https://c.org/?d=1&amp;e [[the]] guide] or [{{site}} home].\n"
        "* [[File:f.png|[https://g.org h]]] <tt>i</tt>"
    )
    assert [block.literals for block in CLEANER.article(page).blocks] == [
        (
            Literal("code", "a[[0]] < 1"),
            Literal("code", "b()"),
            Literal("link", "https://c.org/?d=1&e"),
        ),
        (Literal("code", "i"),),
    ]
