import pytest

from polydrift.ingest.malformed import Malformed
from polydrift.ingest.trees.formats import read_content

LANDING = {
    "yaml": "---\nlayout: home\nhero:\n  tagline: Backups for **50** [machines](/m)\nfeatures:\n"
    "  - title: Fast\n    icon: rocket\n---\n",
    "toml": "+++\nlayout = 'home'\n[hero]\ntagline = 'Backups for **50** [machines](/m)'\n"
    "[[features]]\ntitle = 'Fast'\nicon = 'rocket'\n+++\n",
    "json": '{\n"layout": "home",\n"hero": {\n"tagline": "Backups for **50** [machines](/m)"},\n'
    '"features": [{\n"title": "Fast",\n"icon": "rocket"}]\n}\n',
}


@pytest.mark.parametrize("page", LANDING.values(), ids=list(LANDING))
def test_a_landing_page_has_blocks(page):
    content = read_content(page, ".md")
    assert content.text == "Backups for 50 machines\n\nFast"
    assert [(b.key, b.line, content.text[b.start : b.end]) for b in content.blocks] == [
        ("hero.tagline", 4, "Backups for 50 machines"),
        ("features.title", 6, "Fast"),
    ]
    assert content.blocks[0].literals == (("link", "/m"),)
    assert content.front_matter_fault is None


def test_settings_are_no_prose():
    settings = """
        title: The page
        linkTitle: Page
        subtitle: 按钮
        weight: 10
        slug: the-page
        date: 2024-01-02
        default_lang_commit: 0a1b2c3d
        author: Ann B. and Carl D. of the Example Co. in Lund
        tags: [one, two]
        cSpell:ignore: some rare words
        developer_note: Keep the entries of this table sorted.
        sidebar: {label: Page, order: 2}
        head: [{tag: style, content: 'body { color: red }'}]
        image: {caption: ./cover.png}
        summary: false
    """.replace("\n        ", "\n").rstrip()
    content = read_content(f"---{settings}\n---\nBody.", ".md")
    assert (content.text, content.front_matter_fault) == ("Body.", None)


def test_a_sentence_is_prose_under_any_key():
    page = "---\nwarning: >\n  Do not call this\n  from your own code.\nmode: not in use\n---\n"
    [block] = read_content(page, ".md").blocks
    assert (block.text, block.line, block.last_line) == (
        "Do not call this from your own code.",
        2,
        4,
    )


@pytest.mark.parametrize(
    ("front_matter", "line", "cause"),
    [
        ("---\ntitle: Log\ndescription: Log: a record\n---", 3, "not YAML"),
        ("---\ntitle: Log\ndescription：Log:a record\nweight: 1\n---", 3, "not YAML"),
        ('---\ntitle: Log\ndescription: "Log: a record\nweight: 1\n---', 3, "not YAML"),
        ("---\ntitle: Log\ndescription: 'Log: a record'\ntitle: Again\n---", 4, "given twice"),
        ("---\ntitle: Log\ndescription: 'Log: a record'", 1, "closes"),
        ("---\ntitle: Log\nhero:\n  tagline: Log: a record\n  icon: a\n---", 4, "not YAML"),
    ],
)
def test_broken_yaml_is_named_and_still_read(front_matter, line, cause):
    content = read_content(f"{front_matter}\n\nBody.", ".md")
    fault = content.front_matter_fault
    assert (content.title, fault.line) == ("Log", line)
    assert cause in fault.cause
    assert fault.text == front_matter.split("\n")[line - 1]
    assert content.text.replace(":a", ": a") == "Log: a record\n\nBody."


@pytest.mark.parametrize("front_matter", ["+++\na = 1\nb = c d\n+++", '{\n"a": 1,\n"b": c\n}'])
def test_broken_toml_and_json_are_named(front_matter):
    assert read_content(f"{front_matter}\nBody.", ".md").front_matter_fault.line == 3


def test_aliases_are_not_expanded_and_depth_is_limited():
    levels = [f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]" for n in range(1, 30)]
    page = "\n".join(["---", "text: &a0 Once", *levels, "---"])
    assert read_content(page, ".md").text == "Once"
    with pytest.raises(Malformed, match="nested"):
        read_content(f"---\na: {'[' * 500}{']' * 500}\n---\n", ".md")


@pytest.mark.parametrize(
    ("tag", "ending", "is_include"),
    [
        ('{{% include "note.md" %}}', ".md", True),
        ("{{% docs/languages/intro Go %}}", ".md", True),
        ("{% include note.html %}", ".md", True),
        ('--8<-- "note.md"', ".md", True),
        ("{!note.md!}", ".md", True),
        ("{{#include note.md}}", ".md", True),
        ("<!--@include: ./note.md-->", ".md", True),
        ("```{include} note.md\n```", ".md", True),
        ("<Note />\n\nimport Note from './_note.mdx';", ".mdx", True),
        (".. include:: note.rst", ".rst", True),
        ("<Note />\n\nimport Note from './note.js';", ".mdx", False),
        ("{{< youtube abc >}}", ".md", False),
        ("{{% alert %}}\nMind.\n{{% /alert %}}", ".md", False),
        ('Use version {{% param "version" %}}', ".md", False),
        ("```\n{% include note.html %}\n```", ".md", False),
    ],
)
def test_includes(tag, ending, is_include):
    assert read_content(f"One.\n\n{tag}\n\nTwo.\n", ending).include_lines == [3] * is_include
