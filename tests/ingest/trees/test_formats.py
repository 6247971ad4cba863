import re
from typing import NamedTuple

import pytest
from hypothesis import given
from hypothesis import strategies as st

from polydrift.ingest.trees.formats import PAGES, read_content
from polydrift.text.blocks import CODE, LINK


class Columns(NamedTuple):
    title: str
    paragraphs: list[str]
    headings: list[int]
    code_blocks: list[str]


def columns(source, ending=".md"):
    content = read_content(source, ending)
    paragraphs = content.text.split("\n\n") if content.text else []
    return Columns(content.title, paragraphs, content.headings, content.code_blocks)


PROSE = {
    "inline": ("A *b* **c** [d](u) ![e](i.png) `f_g` ~~h~~ &amp;\ni", ["A b c d f_g h & i"]),
    "list and table": ("- [x] a\n- b\n\n| c | d |\n|--|--|\n| e | f |", ["a", "b", "c d", "e f"]),
    "wrapped japanese": ("東京は\n首都です。\nTokyo", ["東京は首都です。 Tokyo"]),
    "original in a comment": ("<!--\nOld\n\n```\nx\n```\n{{< note >}}\n-->\nNew", ["New"]),
    "hugo note": ("a\n{{< note >}}\nKeep *this*.\n{{< /note >}}\nb", ["a", "Keep this.", "b"]),
    "hugo one line": ('{{% alert title="Mind" %}}The gap.{{% /alert %}}', ["Mind The gap."]),
    "hugo nested": (
        '{{< tabs >}}\n  {{% tab "Linux" %}}\n      Run it.\n  {{% /tab %}}\n{{< /tabs >}}',
        ["Linux", "Run it."],
    ),
    "hugo term in a sentence": (
        'Each\n{{< glossary_tooltip text="node" term_id="n" >}}\nruns {{< param "v" >}}it.',
        ["Each node runs it."],
    ),
    "hugo variable starts a line": ('Version\n{{< param "v" >}} is new.', ["Version is new."]),
    "hugo links": (
        '[a]({{< ref "x.md" >}}) [b][r]\n\n[r]: {{< relref "y" >}}\n[s]: {{< ref "z" >}}',
        ["a b"],
    ),
    "hugo figure": ('{{< figure src="a.png"\n  caption="A map" >}}', ["A map"]),
    "docusaurus": (
        ":::tip[Hint]\nOne\n:::\n\n:::note Old style\nTwo\n:::\n::::info\nThree\n::::",
        ["Hint", "One", "Old style", "Two", "Three"],
    ),
    "components": (
        "import Tabs from '@theme/Tabs';\nimport {\n  A,\n} from './a';\n\n"
        "export const B = () => (\n  <b>no</b>\n);\n\n"
        '<Tabs values={[{a: \'>\'}]}>\n  <TabItem value="a" label="Apple">\n\n'
        "    It is **red**. {/* todo */}\n\n  </TabItem>\n</Tabs>",
        ["Apple", "It is red."],
    ),
    "import is a word too": (
        "import duties rose\n\nexport fell",
        ["import duties rose", "export fell"],
    ),
    "mkdocs": (
        '!!! note "Mind"\n\n    One\n\n    ??? tip inline end\n        Two\n\n    Three\n\n'
        '=== "Tab"\n\n    - Four\n\n/// warning | Careful\nFive\n///',
        ["Mind", "One", "Two", "Three", "Tab", "Four", "Careful", "Five"],
    ),
    "admonition in a list": (
        "1. One\n\n    !!! note\n        Two\n\n2. Three",
        ["One", "Two", "Three"],
    ),
    "attributes": (
        '[TOC]\n\n# A {#a}\n\n## B { #b .c }\n\n![](x.png){ width="3" }c[^1]\n{: .note}\n\n[^1]: d',
        ["A", "B", "c", "d"],
    ),
    "jekyll": (
        "* TOC\n{:toc}\n\n{% comment %}no{% endcomment %}\n{% if a %}\n[One]({{ site.url }}/a)\n"
        '{% endif %}\n{% include note.html content="Two" %}',
        ["One", "Two"],
    ),
    "hugo term with no text": (
        'Each\n{{< glossary_tooltip term_id="control-plane" >}}\nruns.',
        ["Each control plane runs."],
    ),
    "docsy tabs of text": (
        "{{< tabpane text=true >}}\n{{< tab Linux >}}\nRun it.\n{{< /tab >}}\n{{< /tabpane >}}",
        ["Run it."],
    ),
    "mdn macros": (
        "{{JSRef}}\n\nA {{jsxref(\"Promise\")}}, an {{HTMLElement('a')}}, {{rfc(7231)}} and "
        '{{ Glossary("CSS", "style, sheets") }}.{{EmbedLiveSample("x", 1)}}\n\n- a\n  - : b',
        ["A Promise, an <a>, RFC 7231 and style, sheets.", "a", "b"],
    ),
    "footnotes and definitions": (
        "a[^1]\n\n[^1]: b\nc\n\n    d\n[^2]: e\n\nTerm\n:   f\n\n    g\n\n: h\n\n    i",
        ["a", "b c", "d", "e", "Term", "f", "g", "h", "i"],
    ),
    "mkdocstrings": (
        "a\n\n::: pkg.mod.Class\n    options:\n      members:\n        - b"
        "\n\n      c: d\n\n::: e.f\n\ng",
        ["a", "g"],
    ),
    "vitepress": ("::: details Open\na\n:::\n\n<<< @/b.js#c{2} [d]\n\ne", ["Open", "a", "e"]),
    "docusaurus imports make it mdx": (
        "import A from '@theme/A';\n\na {props.b}\n\n      c",
        ["a", "c"],
    ),
    "myst": (
        "(label)=\n% hidden\n# A\n\n````{admonition} B\n:class: tip\n\n{ref}`c <x>` {py:func}`~m.d`"
        "\n```{note} e\nf\n```\n````\n\n+++\n\n:::{figure} g.png\n---\nwidth: 3\n---\nh\n:::\n\n"
        "```{toctree}\nintro\n```\n\n50\n% more",
        ["A", "B", "c d", "e f", "h", "50 % more"],
    ),
    "github alert": ("> [!NOTE]\n> One", ["One"]),
    "html in markdown": (
        "<details>\n<summary>One</summary>\n**Two**\n</details>\n\n<div>\n\n    Three<br>four\n\n"
        "</div>\n<script>\na\n\nb\n</script>",
        ["One", "Two", "Three four"],
    ),
    "markup shown as code": ("`{{< a >}}` and `<!--` b `-->`", ["{{< a >}} and <!-- b -->"]),
    "signs in prose": ("If a < b, {x} costs $5 or $6.", ["If a < b, {x} costs $5 or $6."]),
    "a rule is no front matter": ("---\n\nOne\n\n---\n\nTwo", ["One", "Two"]),
    "stray elements hide nothing": (
        "Use <title> or <select> or <script> here.\n\nTwo",
        ["Use or or here.", "Two"],
    ),
}


@pytest.mark.parametrize(("source", "paragraphs"), PROSE.values(), ids=PROSE)
def test_markup_goes_and_prose_stays(source, paragraphs):
    page = columns(source)
    assert (page.paragraphs, page.code_blocks) == (paragraphs, [])


@pytest.mark.parametrize(
    "source",
    [
        "```sh\nif a: \n    <!-- {{ b }} -->\n```",
        "- \n  ~~~\n  if a:\n      <!-- {{ b }} -->\n  ~~~",
        '=== ""\n\n    ```py title="x"\n    if a:\n        <!-- {{ b }} -->\n    ```',
        "{{< highlight py >}}\nif a:\n    <!-- {{ b }} -->\n{{< /highlight >}}",
        "{% highlight py %}\nif a:\n    <!-- {{ b }} -->\n{% endhighlight %}",
        '<CodeBlock language="py">\n{`if a:\n    <!-- {{ b }} -->`}\n</CodeBlock>',
        "{{< tabpane >}}\n{{< tab lang=py >}}"
        "\nif a:\n    <!-- {{ b }} -->\n{{< /tab >}}{{< /tabpane >}}",
        '{{< tab codelang="py" >}}\nif a:\n    <!-- {{ b }} -->\n{{< /tab >}}',
        "```{code-block} py\n:linenos:\n\nif a:\n    <!-- {{ b }} -->\n```",
        ":::{code-block} py\nif a:\n    <!-- {{ b }} -->\n:::",
        "```{python}\nif a:\n    <!-- {{ b }} -->\n```",
        "<pre><code>if a:\n    &lt;!-- {{ b }} --&gt;</code></pre>",
    ],
)
def test_code_is_kept_apart(source):
    page = columns(f"# One\n\n{source}\n\nTwo\n\nThree\n---")
    assert page == ("One", ["One", "Two", "Three"], [0, 2], ["if a:\n    <!-- {{ b }} -->"])


def test_indented_code():
    page = columns("!!! note\n    One\n\n        a\n\nTwo\n\n    b")
    assert (page.paragraphs, page.code_blocks) == (["One", "Two"], ["a", "b"])


@pytest.mark.parametrize(
    ("front_matter", "title"),
    [
        ('---\nweight: 1\ntitle: "A: b" # c\n---', "A: b"),
        ("---\ntitle: A: b\nbad: [\n---", "A: b"),
        ("\n---\ntitle: >\n  A\n  b\n---", "A b"),
        ("---\ntitle: no\n---", "no"),
        ("---\nmenu:\n  title: Other\n---", "Heading"),
        ("---\n---", "Heading"),
        ("<!-- licence -->\n+++\ntitle = 'A'\n+++", "A"),
        ('{\n  "title": "A"\n}', "A"),
    ],
)
def test_title(front_matter, title):
    page = columns(f"{front_matter}\n## Heading\n\n---\n")
    assert (page.title, page.paragraphs) == (title, ["Heading"])


def test_mdx_expressions_go():
    assert columns("Hello {props.name}there", ".mdx").paragraphs == ["Hello there"]


def test_no_indent_makes_code_in_mdx():
    source = (
        "     One\n\n1. Two\n\n         <Tab>\n\n       ```py\n       if a:\n           b\n"
        "       ```\n\n           Three\n        - Four\n\n[r]:\n      /u\n\n        [Five][r]"
    )
    page = columns(source, ".mdx")
    assert page.paragraphs == ["One", "Two", "Three", "Four", "Five"]
    assert page.code_blocks == ["if a:\n    b"]


def test_markdown_is_read_within_html_and_not_within_code():
    page = columns("<details>\n**One**\n</details>\n\n- <div>\n  *Two*\n\n```\n<div>\n```")
    assert (page.paragraphs, page.code_blocks) == (["One", "Two"], ["<div>"])


@pytest.mark.parametrize("marker", ["- ", ">"])
def test_markdown_at_any_depth(marker):
    assert columns(marker * 5000 + "One\n\nTwo").paragraphs == ["One", "Two"]


def test_html_keeps_the_main_content():
    page = columns(
        '<?xml version="1.0"?><html><head><meta charset="latin-1"><title>Größe - Site</title>'
        "<style>p {}</style></head><body><div>Menu</div><main><nav>Contents</nav>"
        '<h1>Größe<a class="headerlink">¶</a></h1><p>One <b>t</b>wo<!-- no --><p>Three'
        "<pre><span>a</span>\n b</pre></main><footer>Legal</footer>",
        ".html",
    )
    assert page == ("Größe", ["Größe", "One two", "Three"], [0], ["a\n b"])


def test_html_without_landmarks_at_any_depth():
    page = columns(
        "<title>Name</title>" + "<div>" * 5000 + "One {{ page.x }}<footer>Legal", ".html"
    )
    assert page == ("Name", ["One"], [], [])


def test_text_is_not_markup():
    assert columns("# a *b*\nc \n \n\nd\n", ".txt").paragraphs == ["# a *b*\nc", "d"]


MARKUP = [
    *("{{<", ">}}", "{%", "%}", "{{", "{", "}", "<!--", "<A ", "<div>", "<pre>", "`", "```", '"'),
    *("!!! a", ":::", "---", "+++", "title:", "[", "$$", "\n", "\n\n", "    ", "\t", "> ", "a"),
    *("```{note}", ":::{code}", "{ref}`", "[^1]: ", ": ", "<CodeBlock>", "</CodeBlock>", "% "),
    *('{{< tab codelang="a" >}}', "{{< /tab >}}", ".. note:: ", ".. code::", "::", "====", "* "),
]


@given(st.lists(st.sampled_from(MARKUP)).map("".join))
def test_any_markup_gives_well_formed_paragraphs(source):
    for page in (columns(source, ending) for ending in PAGES):
        assert all(p.strip() and "\n\n" not in p and "\0" not in p for p in page.paragraphs)
        assert set(page.headings) <= set(range(len(page.paragraphs)))


@given(st.lists(st.sampled_from([*MARKUP, "<p>", "![](i)", "|", "\ufdd0", "- "])).map("".join))
def test_any_markup_gives_blocks_in_order_within_the_file(source):
    for ending in PAGES:
        content = read_content(source, ending)
        lines = [line for block in content.blocks for line in (block.line, block.last_line)]
        assert lines == sorted(lines)
        assert all(1 <= line <= source.count("\n") + 1 for line in lines)
        spans = [content.text[block.start : block.end] for block in content.blocks]
        assert " ".join(spans).split() == content.text.split()


PAGE = """---
title: Backups
---
<!--
The source, kept
in a comment.
-->
## Take one {#take}

Run `srv backup`, as
[the guide][guide] says. {{< figure
  src="a.png" >}}

![A map](/map%20one.png)

:::tip[Hint]
1. See [this]({{< ref "restore.md" >}}).

   Then wait.

   ```sh title="x"
   srv backup
   ```
:::

{{< highlight go >}}
a()
b()
{{< /highlight >}}

| Name | Size |
|---|---|
| `a` | 3 |

<ul>
<li>One
more</li>
<li>Two</li>
</ul>

Last[[last]]
====

[guide]: /docs/guide#é
"""


def test_blocks_keep_their_lines_keys_and_literals():
    blocks = read_content(PAGE, ".md").blocks
    guide = ((CODE, "srv backup"), (LINK, "/docs/guide#é"), (LINK, "a.png"))
    assert [(b.kind, b.text, b.line, b.last_line, b.level, b.key, b.literals) for b in blocks] == [
        ("heading", "Take one", 8, 8, 2, "take", ()),
        ("paragraph", "Run srv backup, as the guide says.", 10, 11, 0, None, guide),
        ("paragraph", "", 14, 14, 0, None, ((LINK, "/map one.png"),)),
        ("paragraph", "Hint", 16, 16, 0, None, ()),
        ("item", "See this.", 17, 17, 0, None, ((LINK, "restore.md"),)),
        ("paragraph", "Then wait.", 19, 19, 0, None, ()),
        ("code", "srv backup", 21, 23, 0, "sh", ()),
        ("code", "a()\nb()", 26, 29, 0, "go", ()),
        ("row", "Name\tSize", 31, 31, 0, None, ()),
        ("row", "a\t3", 33, 33, 0, None, ((CODE, "a"),)),
        ("item", "One more", 36, 37, 0, None, ()),
        ("item", "Two", 38, 38, 0, None, ()),
        ("heading", "Last", 41, 41, 1, "last", ()),
    ]


def test_what_is_embedded_is_a_link():
    source = 'a\n\n<iframe\n src="/v"></iframe>\n\n{{< figure src="m.png" caption="Map" >}}\n\nb'
    blocks = read_content(source, ".md").blocks
    assert [(b.text, b.start, b.line, [text for _, text in b.literals]) for b in blocks] == [
        ("a", 0, 1, []),
        ("", 1, 3, ["/v"]),
        ("Map", 3, 6, ["m.png"]),
        ("b", 8, 8, []),
    ]


def test_a_condition_is_no_block():
    blocks = read_content("{#if fw === 'pt'}\n\nOne\n{:else}\n\nTwo\n\n{/if}", ".md").blocks
    assert [block.text for block in blocks] == ["One", "Two"]


def test_blocks_of_html():
    source = (
        '<html>\n<head><title>T</title></head>\n<body class="a\nb">\n<h2 id="x">One</h2>\n'
        '<!-- a\nb -->\n<p>\n  Two <a\n href="/u">and</a>\n  <code>c</code>\n</p>\n'
        '<pre><code class="language-py">a\nb</code></pre>\n<img src="i.png">'
    )
    blocks = read_content(source, ".html").blocks
    assert [(b.kind, b.text, b.line, b.last_line, b.key, b.literals) for b in blocks] == [
        ("heading", "One", 5, 5, "x", ()),
        ("paragraph", "Two and c", 9, 11, None, ((LINK, "/u"), (CODE, "c"))),
        ("code", "a\nb", 13, 14, "py", ()),
        ("paragraph", "", 15, 15, None, ((LINK, "i.png"),)),
    ]


def test_blocks_of_a_text_file():
    blocks = read_content("---\ntitle: T\n---\n\n  One.\n\n\n\nTwo.\n", ".txt").blocks
    assert [(b.text, b.start, b.line) for b in blocks] == [("One.", 0, 5), ("Two.", 6, 9)]


@pytest.mark.parametrize("comment", ["<!-- polydrift: {} -->", "{{/* polydrift: {} */}}"])
@pytest.mark.parametrize(
    ("source", "ignored"),
    [
        ("a\n\n@ignore\nb\n\nc", "b"),
        ("a\n\nb @ignore\n\nc", "b"),
        ("a\n\n@ignore-start\n\nb\n\n- c\n\n@ignore-end\nd", "bc"),
        ("a\n\n@ignore-start\n\nb\n\nc", "bc"),
        ("a\n\nb\n\n@ignore-page", "ab"),
        ("```\n@ignore-page\n```\n\na\n\n@ignore", ""),
    ],
)
def test_comments_ask_that_blocks_be_ignored(comment, source, ignored):
    source = re.sub(r"@([\w-]+)", lambda request: comment.format(request[1]), source)
    assert "".join(b.text for b in read_content(source, ".mdx").blocks if b.ignored) == ignored


def test_a_comment_above_the_front_matter_counts():
    source = "<!-- polydrift: ignore-page -->\n---\ntitle: T\n---\nOne"
    assert [block.ignored for block in read_content(source, ".md").blocks] == [True]
