import os
import pickle
import posixpath
from collections import Counter

import pytest

from polydrift.ingest.trees import tree_pieces
from polydrift.ingest.trees.patterns import Patterns
from polydrift.storage.errors import InputError
from polydrift.storage.location import Location


@pytest.fixture(params=["file", "memory"])
def root(request, tmp_path):
    return Location.of(f"{request.param}://{tmp_path}")


def read(root, *patterns, exclude=(), default_lang=None):
    left_out = Counter()
    pieces = pickle.loads(pickle.dumps(tree_pieces(root, patterns, exclude, default_lang)))
    return [row for p in pieces for t in p.read(left_out) for row in t.to_pylist()], left_out


DOCUSAURUS = ["docs/{path}.{md,mdx}", "i18n/{lang}/*-docs/current/{path}.{md,mdx}"]


@pytest.mark.parametrize(
    ("patterns", "default_lang", "path", "view"),
    [
        (["docs/{lang}/{path}.md"], None, "docs/pt_BR/a/b.MD", ("a/b", "pt-br")),
        (["docs/{lang}/{path}.md"], None, "docs/assets/a.md", None),
        (["docs/{lang}/{path}.md"], "en", "docs/api/a.md", ("api/a", "en")),
        (["docs/{lang}/{path}.md"], "en", "docs/ui/a.md", ("ui/a", "en")),
        (["./{path}.{lang}.md"], "en", "a/v1.2.zh-Hans.md", ("a/v1.2", "zh-hans")),
        (["{path}.{lang}.md"], "en", "node.js.md", ("node.js", "en")),
        (["{path}.md", "{path}.{lang}.md"], "en", "a.de.md", ("a", "de")),
        (["{path}_{lang}.md"], "en", "README_zh_CN.md", ("README", "zh-cn")),
        (["{path}-{lang}.md"], None, "how-to-de.md", ("how-to", "de")),
        (["{lang}/{path}.*"], None, "de/v1.2.html", ("v1.2", "de")),
        (["{path}/{lang}/{path}.md"], None, "blog/de/a/b.md", ("blog/a/b", "de")),
        (["{lang:tlh,en}/{path}.md"], None, "tlh/cafe\u0301.md", ("café", "tlh")),
        (DOCUSAURUS, "en", "i18n/fr/plugin-content-docs/current/a.mdx", ("a", "fr")),
        (DOCUSAURUS, "en", "docs/a.md", ("a", "en")),
    ],
)
def test_patterns(patterns, default_lang, path, view):
    assert Patterns(patterns, [], default_lang).match(path) == view


def test_exclusion():
    def excludes(glob):
        return Patterns(["{lang}/{path}.md"], [glob], None).is_excluded("en/drafts/a.md")

    assert all(map(excludes, ["drafts", "drafts/", "*/drafts/*", "**/drafts/**", "/en", "a.*"]))
    assert not any(map(excludes, ["draft", "/drafts", "en/*.md"]))


def test_every_file_is_read_or_counted(root):
    for path, content in {
        "en/a.md": "# Title\n\nOne\n\n```\nx\n```\n",
        "de/a.md": "\ufeff---\r\ntitle: Titel\r\n---\r\nEins\r\n\r\nZwei\r\n",
        "de/empty.md": "---\ntitle: Leer\n---\n",
        "de/drafts/b.md": "b",
        "de/logo.png": "",
        "README.md": "c",
        ".git/HEAD": "",
    }.items():
        (root / path).write(content.encode())
    (de, en), left_out = read(root, "{lang}/{path}.*", exclude=["drafts"])
    assert (de["doc_id"], de["lang"], de["title"], de["text"]) == (
        "a",
        "de",
        "Titel",
        "Eins\n\nZwei",
    )
    assert (en["file"], en["code_blocks"], en["headings"]) == ("en/a.md", ["x"], [0])
    assert left_out == {
        "excluded file": 1,
        "file that matches no pattern": 1,
        "file that is not Markdown, HTML or text": 1,
        "file with no prose": 1,
    }


def test_pieces_count_other_files_once(root, monkeypatch):
    monkeypatch.setattr("polydrift.ingest.trees._PIECE_FILES", 2)
    for name in ("en/a", "en/b", "en/c", "other"):
        (root / f"{name}.txt").write(b"text")
    rows, left_out = read(root, "{lang}/{path}.txt")
    assert (len(rows), left_out.total()) == (3, 1)


@pytest.mark.parametrize(
    ("pattern", "message"),
    [
        ("{path}.md", "--default-lang"),
        ("{lang}/*.md", "has no {path}"),
        ("{lang}/{name}/{path}.md", "Cannot read {name}"),
        ("docs/{lang}/{path}.md", "such as de/a.md"),
        ("{lang}/{path}.md", "a.md, line 2: not UTF-8"),
    ],
)
def test_errors_show_the_way_out(root, pattern, message):
    (root / "de/a.md").write("a\nGröße".encode("latin-1"))
    with pytest.raises(InputError, match=message):
        read(root, pattern)


def test_links_to_folders_are_followed_but_not_in_circles(tmp_path):
    for path in ("site/en/a.md", "german/a.md"):
        (tmp_path / path).parent.mkdir(parents=True)
        (tmp_path / path).write_text("text")
    (tmp_path / "site/de").symlink_to(tmp_path / "german")
    (tmp_path / "german/back").symlink_to(tmp_path / "site")
    rows, _ = read(Location.of(tmp_path / "site"), "{lang}/{path}.md")
    assert [row["file"] for row in rows] == ["de/a.md", "en/a.md"]


def test_what_is_no_file_is_counted(tmp_path):
    (tmp_path / "en").mkdir()
    (tmp_path / "en/a.md").write_text("text")
    (tmp_path / "en/gone.md").symlink_to("nowhere")
    (tmp_path / "en/self.md").symlink_to("self.md")
    (tmp_path / "de").symlink_to("de")
    os.mkfifo(tmp_path / "en/pipe.md")
    rows, left_out = read(Location.of(tmp_path), "{lang}/{path}.md")
    assert (len(rows), left_out) == (1, {"broken link or unreadable folder": 4})


def nested_list(depth):
    return "".join(f"{'  ' * level}- item\n" for level in range(depth)) + "\nThe end."


def test_a_deep_list_is_read_whole(root):
    (root / "en/a.md").write(nested_list(100).encode())
    assert read(root, "{lang}/{path}.md")[0][0]["text"].split("\n\n") == ["item"] * 100 + [
        "The end."
    ]


TOO_DEEP = {
    "yaml": (f"---\ntitle:\n  {'- ' * 5000}a\n---\na", "line 1: its front matter"),
    "toml": (f"+++\na = {'[' * 5000}\n+++\na", "line 1: its front matter"),
    "toml key": (f"+++\n{'a.' * 50_000}a = 1\n+++\na", "line 1: its front matter"),
    "json": ('{"a":' * 50_000 + "1}\na", "line 1: its front matter"),
}


@pytest.mark.parametrize(("source", "message"), TOO_DEEP.values(), ids=TOO_DEEP)
def test_what_is_nested_too_deeply_is_refused(tmp_path, source, message):
    (Location.of(tmp_path) / "en/a.md").write(source.encode())
    with pytest.raises(InputError, match=f"en/a.md, {message}"):
        read(Location.of(tmp_path), "{lang}/{path}.md")


ENGLISH = {"index": "This is the start of the guide.", "setup": "You can install it with one line."}
GERMAN = {"index": "Hier beginnt die Anleitung.", "setup": "Eine Zeile genügt zur Installation."}
SECTION = {"index": "How to use the library from your code.", "files": "It reads from a disk."}


def langs_of(root, folders, pattern="{lang}/{path}.md", default_lang=None):
    for folder, pages in folders.items():
        for name, text in pages.items():
            (root / posixpath.join(folder, f"{name}.md")).write(text.encode())
    rows, _ = read(root, pattern, default_lang=default_lang)
    return {posixpath.dirname(row["file"]): row["lang"] for row in rows}


@pytest.mark.parametrize("top", ["", "en"])
def test_content_tells_languages_from_other_folders(root, top):
    languages = dict.fromkeys(["sr@latin", "ca-valencia", "ast", "de-informal", "ml"], GERMAN)
    languages |= {"fr": ENGLISH, "en-gb": ENGLISH}
    sections = {"ts": SECTION, "os": {"index": SECTION["index"]}, "io": {"files": SECTION["files"]}}
    sections |= {"old": ENGLISH, "how-to": SECTION}
    found = langs_of(
        root, {top: ENGLISH} | languages | sections, default_lang=None if top else "en"
    )
    expected = {top: "en"} | {name: name for name in languages}
    assert found == expected | ({} if top else dict.fromkeys(sections, "en"))


def test_a_folder_in_doubt_is_asked_about(root):
    folders = {"": ENGLISH, "de": GERMAN, "ts": {"setup": SECTION["index"]}}
    with pytest.raises(InputError, match=r"whether ts is a language(?s:.*)\{lang:de,fr\}"):
        langs_of(root, folders, default_lang="en")
    found = langs_of(root, folders, "{lang:de}/{path}.md", "en")
    assert found == {"": "en", "de": "de", "ts": "en"}


def test_a_wildcard_lets_in_no_settings_as_bundles(root):
    (root / "en/a.md").write(b"text")
    (root / "en/_toctree.yml").write(b"- title: Start")
    assert [row["file"] for row in read(root, "{lang}/{path}.*")[0]] == ["en/a.md"]


@pytest.mark.parametrize(
    ("patterns", "path", "view"),
    [
        (["{lang}.json"], "pt_BR.json", ("messages", "pt-br")),
        (["web/app.{lang}.{yml,yaml}"], "web/app.de.yml", ("web/app", "de")),
        (["po/{lang}.po", "po/app.pot"], "po/app.pot", ("po", "en")),
    ],
)
def test_a_pattern_with_no_path_gives_one_document(patterns, path, view):
    assert Patterns(patterns, [], "en").match(path) == view


@pytest.mark.parametrize(
    ("settings", "front_matter", "text"),
    [
        ("export default {}", "", "a\n\nc"),
        ("export default {}", "---\nmdx:\n  format: md\n---\n", "a {b}"),
        ("export default {markdown: {format: 'detect'}}", "", "a {b}"),
    ],
)
def test_docusaurus_reads_md_as_mdx(tmp_path, settings, front_matter, text):
    (tmp_path / "docusaurus.config.ts").write_text(settings)
    (Location.of(tmp_path) / "docs/en/a.md").write(f"{front_matter}a {{b}}\n\n    c".encode())
    assert read(Location.of(tmp_path / "docs"), "{lang}/{path}.md")[0][0]["text"] == text
