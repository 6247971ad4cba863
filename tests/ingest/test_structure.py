import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st

from polydrift.ingest.structure import blocks_in
from polydrift.text.blocks import LINK, plain_blocks

SENTENCES = (
    "The server keeps its archives on a second disk, and deletes the oldest when that is full. "
    "Nobody has to watch over it, though a look at the log now and then does no harm."
)


def test_markdown_in_a_table_points_into_the_raw_text():
    text = "# One\n\nSee [the\nguide](/g).\n\n```sh\nls\n```\n\n- Two"
    blocks = blocks_in(text)
    assert [(b.kind, b.text, text[b.start : b.end], b.line) for b in blocks] == [
        ("heading", "One", "One", 1),
        ("paragraph", "See the guide.", "See [the\nguide](/g).", 3),
        ("code", "ls", "ls", 6),
        ("item", "Two", "Two", 10),
    ]
    assert blocks[1].literals == ((LINK, "/g"),)


def test_html_on_one_line_is_shared_out():
    text = "<h1>One</h1><p>Two <b>three</b></p><p>Four <i>five</i></p>"
    assert [(b.text, text[b.start : b.end]) for b in blocks_in(text)] == [
        ("One", "One"),
        ("Two three", "</h1><p>Two <b>three</b></p><p>"),
        ("Four five", "Four <i>five</i></p>"),
    ]


@given(st.lists(st.sampled_from(["# a", "\n", "\n\n", "<p>", "*b*", " c", "```", "![](i.j)"])))
def test_spans_never_overlap(pieces):
    text = "# Title\n\n" + "".join(pieces)
    offsets = [offset for block in blocks_in(text) for offset in (block.start, block.end)]
    assert offsets == sorted(offsets)
    assert offsets[-1] <= len(text)


@pytest.mark.parametrize(
    "text",
    [
        f"History\n{SENTENCES}\n{SENTENCES}",
        "It reached\n# 1 in the charts.\nHe said ``no'' to Ka`b and `Ali [1](sic).",
        f"He built `Suichikudo` there.\n{SENTENCES}",
        "One sentence stands on each line of this.\nSo does the second, which is as long.\nEnd.",
        "Albert Einstein, physicist from Ulm\nMarie Curie, chemist from Warsaw\nNiels Bohr",
    ],
)
def test_prose_is_a_block_to_a_line(text):
    assert blocks_in(text) == plain_blocks(text)


def test_wrapped_paragraphs_are_joined():
    wrapped = textwrap.fill(SENTENCES, 60)
    blocks = blocks_in(f"Archives\n\n{wrapped}\n\n{wrapped}")
    assert [(b.kind, b.text, b.line, b.last_line) for b in blocks] == [
        ("heading", "Archives", 1, 1),
        ("paragraph", SENTENCES, 3, 5),
        ("paragraph", SENTENCES, 7, 9),
    ]
