import importlib.util
import json
import re
import subprocess
from pathlib import Path

import pytest
import yaml
from hypothesis import example, given
from hypothesis import strategies as st

from polydrift.ingest.catalogues.entries import MOST_ENTRIES
from polydrift.storage.errors import InputError
from polydrift.text.blocks import ENTRY, FUZZY
from polydrift.text.entries import stem
from tests import needs
from tests.catalogues import PO, content, escaped, po, unit, xcstrings, xliff

MEMORY = "memory://catalogues"
JSON = """{
  "@metadata": {"authors": ["a"]},
  "menu": {"open": "Öffnen", "size": 3, "close": null},
  "file_one": "Eine Datei",
  "file_other": "{{count}} Dateien",
  "step_one": "Anfang",
  "hello": {"message": "Hallo",
            "description": "A greeting"},
  "days": ["Mo",
           "Di"]
}
"""
YAML = """de:
  base: &base
    no: Nein
    order: :day
    grouped: true
  form:
    <<: *base
    help: >
      Größe der
      Datei
    empty:
  files:
    other: "%{count} Dateien"
    one: Eine Datei
"""
ANDROID = """<?xml version="1.0" encoding="UTF-8"?>
<resources xmlns:xliff="urn:oasis:names:tc:xliff:document:1.2">
  <string name="brand" translatable="false">Zorvik</string>
  <string name="size">"Größe  von" <xliff:g id="n">%1$s</xliff:g>:\\n<b>l\\'\\u00e9</b></string>
  <color name="red">#f00</color>
  <string-array name="days"><item>Mo</item>
    <item>Di</item></string-array>
  <plurals name="files">
    <item quantity="one">Eine Datei</item> <!-- A note. -->
    <item quantity="other">%d
      Dateien</item>
  </plurals>
</resources>
"""
STRINGS = """/* A note; with "quotes". */
"size" = "Größe von \\"%@\\"\\U2026"; // Another.
open="Öffnen
und lesen";
"OK";
"""
PROPERTIES = """# A note.
size = Gr\\u00f6ße von \\
       {0}

open\\ all: Öffnen
"""
FLUENT = """-brand = Zorvik
    .gender = feminine
# A note.
size = Größe von { -brand }
    .title = Größe
files =
    { $n ->
        [one] Eine Datei
       *[other] { $n } Dateien
    }
"""
JSON_WITH_COMMENTS = """{ // "no": "key",
  /* Nor
     "this": "" */ "site": "https://a.org/*/x", "size": "Größe"
}
"""
XLIFF = xliff("1.2", ("a", "Size", "Größe"), ("b", "Open", ""))
SAMPLES = {
    "a.po": PO,
    "a.xlf": XLIFF,
    "a.json": JSON,
    "a.jsonc": JSON_WITH_COMMENTS,
    "a.yml": YAML,
    "a.xml": ANDROID,
    "a.strings": STRINGS,
    "a.xcstrings": xcstrings({"Size": {"de": unit("Größe")}, "Open": {"de": unit("Auf")}}),
    "a.properties": PROPERTIES,
    "a.ftl": FLUENT,
}


def entries(name, data):
    return [(b.key, b.text, b.line, b.last_line) for b in content(MEMORY, name, data).blocks]


def test_po():
    found = content(MEMORY, "de.po", PO)
    assert [(b.kind, b.text, b.line, b.last_line) for b in found.blocks] == [
        (ENTRY, "Protokolle rotieren", 9, 10),
        (ENTRY, "", 12, 13),
        (FUZZY, "Protokolle werden jede Nacht rotiert.", 17, 22),
        (ENTRY, "Größe von %(nmae)s", 26, 27),
        (ENTRY, "Eine Datei\n%d Dateien", 29, 32),
    ]
    assert [(b.key, b.text, b.line, b.last_line) for b in found.source_blocks[2:]] == [
        ("Logs are rotated every hour.", "Logs are rotated every hour.", 17, 19),
        ("status\x04Größe of %(name)s", "Größe of %(name)s", 26, 26),
        ("%d file", "%d file\n%d files", 29, 30),
    ]
    assert content(MEMORY, "de.po", PO, "en", is_derived=True).blocks == found.source_blocks


@pytest.mark.parametrize("version", ["1.2", "2.0"])
def test_xliff_states_and_inline_code(version):
    code, untouched = ("x", "new") if version == "1.2" else ("ph", "initial")
    source = xliff(
        version,
        ("a", f'Hi <{code} id="NAME"/>', f'Hallo <{code} id="NAME"/> <mrk>du</mrk>', "final"),
        ("b", "Open", "Open", untouched),
        ("c", "Close", "Zu", untouched),
        ("d", "Save", "<![CDATA[<b>Sichern</b>]]>"),
    )
    assert [(b.key, b.kind, b.text, b.line) for b in content(MEMORY, "de.xlf", source).blocks] == [
        ("a", ENTRY, "Hallo {NAME} du", 3),
        ("b", ENTRY, "", 4),
        ("c", FUZZY, "Zu", 5),
        ("d", ENTRY, "<b>Sichern</b>", 6),
    ]


def test_xliff_groups_segments_and_suggestions():
    source = """<xliff><file><group translate="no"><trans-unit id="x"><source>a</source>
        </trans-unit></group><trans-unit id="1" resname="menu.open"><source>b</source>
        <alt-trans><target>guess</target></alt-trans></trans-unit>
        <unit id="u"><segment><source>c</source><target>C</target></segment>
        <segment id="s"><source>d</source></segment></unit></file></xliff>"""
    found = [own[:3] for own in entries("de.xliff", source)]
    assert found == [("menu.open", "", 2), ("u/1", "C", 4), ("u/s", "", 5)]


def test_json():
    assert entries("de.json", JSON) == [
        ("menu.open", "Öffnen", 3, 3),
        ("menu.close", "", 3, 3),
        ("file_one", "Eine Datei", 4, 4),
        ("file_other", "{{count}} Dateien", 5, 5),
        ("step_one", "Anfang", 6, 6),
        ("hello", "Hallo", 7, 7),
        ("days.0", "Mo", 9, 9),
        ("days.1", "Di", 10, 10),
    ]


def test_yaml():
    assert entries("de.yml", YAML) == [
        ("base.no", "Nein", 3, 3),
        ("form.no", "Nein", 3, 3),
        ("form.help", "Größe der Datei", 8, 10),
        ("form.empty", "", 11, 11),
        ("files.other", "%{count} Dateien", 13, 13),
        ("files.one", "Eine Datei", 14, 14),
    ]


def test_json_with_comments():
    found = entries("de.json", JSON_WITH_COMMENTS)
    assert found == [("site", "https://a.org/*/x", 3, 3), ("size", "Größe", 3, 3)]


def test_lists_are_keyed_by_their_ids():
    source = """- {id: home, translation: Start}
- id: files
  translation: {one: Datei, other: Dateien}
- {id: card, title: Titel}"""
    keys = [key for key, *_ in entries("de.yml", source)]
    assert keys == ["home", "files.one", "files.other", "card.title"]


def test_android():
    assert entries("strings.xml", ANDROID) == [
        ("size", "Größe von %1$s: <b>l'é</b>", 4, 4),
        ("days[0]", "Mo", 6, 6),
        ("days[1]", "Di", 7, 7),
        ("files[one]", "Eine Datei", 9, 9),
        ("files[other]", "%d Dateien", 10, 11),
    ]


def test_apple_strings():
    assert entries("a.strings", STRINGS) == [
        ("size", 'Größe von "%@"…', 2, 2),
        ("open", "Öffnen und lesen", 3, 4),
        ("OK", "OK", 5, 5),
    ]


def test_a_string_catalogue_holds_every_language():
    forms = {"variations": {"plural": {"one": unit("%arg Datei"), "other": unit("%arg Dateien")}}}
    files = {"n": {"argNum": 1, "formatSpecifier": "lld", **forms}}
    source = xcstrings(
        {
            "Open": {"de": unit("Öffnen", "needs_review")},
            "%lld files": {"de": unit("%#@n@ da") | {"substitutions": files}},
            "Close": {},
        }
    )
    english, german = (content(MEMORY, "a.xcstrings", source, lang).blocks for lang in ("en", "de"))
    assert [b.text for b in english] == ["Open", "%lld files", "Close"]
    assert [(b.key, b.kind, b.text) for b in german] == [
        ("Open", FUZZY, "Öffnen"),
        ("%lld files", ENTRY, "%1$lld da"),
        ("%lld files/n[one]", ENTRY, "%lld Datei"),
        ("%lld files/n[other]", ENTRY, "%lld Dateien"),
    ]
    lines = source.split("\n")
    assert all(b.text in lines[b.line - 1] for b in (*english, german[0]))


def test_properties():
    found = entries("a.properties", PROPERTIES)
    assert found == [("size", "Größe von {0}", 2, 3), ("open all", "Öffnen", 5, 5)]


def test_fluent():
    assert entries("a.ftl", FLUENT) == [
        ("-brand", "Zorvik", 1, 1),
        ("size", "Größe von { -brand }", 4, 4),
        ("size.title", "Größe", 5, 5),
        ("files", "{ $n -> [one] Eine Datei *[other] { $n } Dateien }", 6, 10),
    ]


@pytest.mark.parametrize("name", SAMPLES)
def test_some_keys_are_read_as_in_the_whole_file(name):
    def without_offsets(blocks):
        return [block._replace(start=0, end=0) for block in blocks]

    whole = content(MEMORY, name, SAMPLES[name]).blocks
    for key in {stem(block.key) for block in whole}:
        found = content(MEMORY, name, SAMPLES[name], keys={key}).blocks
        assert without_offsets(found) == without_offsets(b for b in whole if stem(b.key) == key)


NAMES = st.sampled_from(["a", "b", "a.b", "a_one", "message", "id", "other", "0", "é", "de"])
TREES = st.recursive(
    st.just("x"), lambda own: st.dictionaries(NAMES, own) | st.lists(own), max_leaves=8
)


@given(st.dictionaries(NAMES, TREES, max_size=5), st.data())
def test_picking_the_lines_of_json_loses_nothing(tree, data):
    source = json.dumps(tree, indent=1, ensure_ascii=False)
    whole = entries("a.json", source)
    key = data.draw(st.sampled_from(["a", *(stem(own[0]) for own in whole)]))
    found = content(MEMORY, "a.json", source, keys={key}).blocks
    assert [(b.key, b.line) for b in found] == [(e[0], e[2]) for e in whole if stem(e[0]) == key]


YAML_TREES = st.recursive(
    st.sampled_from(["x", "it's: so", "a\nb: c\nd: e\n", "word " * 30, "1", ""]),
    lambda own: st.dictionaries(NAMES, own) | st.lists(own),
    max_leaves=8,
)


@given(st.dictionaries(NAMES, YAML_TREES, max_size=5), st.sampled_from([None, "|", '"']), st.data())
def test_picking_the_lines_of_yaml_loses_nothing(tree, style, data):
    source = yaml.dump(tree, default_style=style, allow_unicode=True, sort_keys=False)
    source = re.sub(r'"(\w+)":', r"\1:", source)
    whole = content(MEMORY, "a.yml", source).blocks
    key = data.draw(st.sampled_from(["a", *(stem(block.key) for block in whole)]))
    found = content(MEMORY, "a.yml", source, keys={key}).blocks
    expected = [(b.key, b.text, b.line) for b in whole if stem(b.key) == key]
    assert [(b.key, b.text, b.line) for b in found] == expected


def test_picking_the_entries_of_a_long_po_file_loses_nothing():
    others = "".join(f'msgid "Other {n}"\nmsgstr "x"\n\n' for n in range(600))
    last = '#, fuzzy\nmsgctxt "a"\nmsgid ""\n"Say \\"hel"\n  "lo\\" twice"\nmsgstr "y"\n'
    *_, whole = content(MEMORY, "a.po", others + last).blocks
    [found] = content(MEMORY, "a.po", others + last, keys={whole.key}).blocks
    assert found._replace(start=0, end=0) == whole._replace(start=0, end=0)


def test_keys_that_are_sentences_stand_for_their_empty_values():
    found = content(MEMORY, "en.json", '{"Open the file": "", "Close": ""}', "en")
    assert found.text == "Open the file\n\nClose"


@pytest.mark.parametrize("name", SAMPLES)
def test_a_file_as_editors_save_it_reads_the_same(name):
    source = SAMPLES[name]
    saved = [
        "\ufeff" + source.replace("\n", "\r\n"),
        source.rstrip("\n"),
        source + "\n\n",
        source.replace('"\n', '" \t\n'),
    ]
    if "UTF-8" in source:
        saved.append(source.replace("UTF-8", "windows-1252").encode("cp1252"))
    if name == "a.properties":
        saved.append(source.encode("latin-1"))
    if name in ("a.xlf", "a.xml", "a.strings"):
        saved.append(source.replace("UTF-8", "UTF-16").encode("utf-16"))
    for data in saved:
        found, clean = (
            content(MEMORY, name, own)._replace(file_text=None) for own in (data, source)
        )
        assert found == clean


TEXTS = st.text("aß語 \n\"\\'<&>#:{}%-\u2028", max_size=12).map(lambda text: f"x{text}x")


@given(st.dictionaries(TEXTS, st.tuples(TEXTS, TEXTS), min_size=1, max_size=4))
@example({"xx": ("xx", "xx")})
def test_every_format_gives_back_what_was_written(messages):
    bundle = {key: target for key, (_, target) in messages.items()}
    files = {
        "a.po": po(*bundle.items()),
        "a.json": json.dumps(bundle, indent=1),
        "a.yml": yaml.safe_dump(bundle, sort_keys=False),
        "a.xlf": xliff("1.2", *((key, *escaped(*own)) for key, own in messages.items())),
        "a.xliff": xliff("2.0", *((key, *escaped(*own)) for key, own in messages.items())),
    }
    expected = [(key, " ".join(text.split())) for key, text in bundle.items()]
    for name, source in files.items():
        found = content(MEMORY, name, source)
        assert [(b.key, found.text[b.start : b.end]) for b in found.blocks] == expected, name
        lines = [block.line for block in found.blocks]
        assert lines == sorted(set(lines)), name


@given(st.data())
def test_a_damaged_file_is_read_or_refused_by_name(data):
    for name, source in SAMPLES.items():
        start = data.draw(st.integers(0, len(source)))
        end = start + data.draw(st.sampled_from([0, 1, 7, 30, 1000]))
        damaged = source[:start] + data.draw(st.text('"\n[{&*:<#\\\0', max_size=2)) + source[end:]
        try:
            found = content(MEMORY, name, damaged)
        except InputError as error:
            assert name in str(error)  # noqa: PT017
        else:
            assert all(1 <= b.line <= b.last_line <= damaged.count("\n") + 1 for b in found.blocks)


LAUGHS = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
REFUSED = {
    "cut.po": ('msgid "a"\nmsgstr "cut of', "line 2: not valid gettext"),
    "merge.po": ('<<<<<<< HEAD\nmsgid "a"\nmsgstr "b"', "line 1: not valid gettext"),
    "alone.po": ('msgid "a"\n\nmsgid "b"\nmsgstr "c"', "line 1: not valid gettext"),
    "blank.po": ("\n" * 200_000 + "x", "line 200001: not valid gettext"),
    "latin.po": (PO.encode("latin-1"), "line 26: not UTF-8"),
    "many.po": ('msgid "a"\nmsgstr ""\n' * (MOST_ENTRIES + 2), "more than 100,000 entries"),
    "open.xlf": ("<xliff>\n<file>", "line 2: not valid XML"),
    "other.xlf": ("<TS/>", "no XLIFF"),
    "laughs.xlf": (f'<!DOCTYPE xliff [<!ENTITY e0 "ha">{LAUGHS}]><xliff>&e9;</xliff>', "entit"),
    "comma.json": ('{\n"a": "b"\n"c": "d"}', "line 3: not valid JSON"),
    "deep.json": ("[" * 100_000, "more than 100 levels"),
    "last.json": ('{"a": "b",\n}', r"line 1: not valid JSON \(a trailing comma"),
    "tab.json": ('{\n"a": "b\tc"}', "line 2: .*a tab inside a string"),
    "quotes.json": ("{'a': 'b'}", "not in straight double quotes"),
    "merge.json": ('{\n<<<<<<< HEAD\n"a": "b"}', "line 2: .*merge conflict"),
    "layout.xml": ("<LinearLayout/>", "no file of Android resources"),
    "few.xml": (ANDROID.replace('"one"', '"eins"'), "line 9: a quantity of files is none of"),
    "end.strings": ('"a" = "b";\n"c" = "d"\n"e" = "f";', "line 2: .*a semicolon is missing"),
    "other.xcstrings": ("{}", "no sourceLanguage"),
    "path.properties": ("a = b\nc = C:\\\\\\users", r"line 2: .users is no escape"),
    "stray.ftl": ("a = b\nno entry\n", "line 2: not valid Fluent"),
    "deep.ftl": ("a = " + "{" * 5000, "nested too deeply"),
    "tab.yml": ("ä:\n\tb: c", r"line 2: not valid YAML \(a tab"),
    "deep.yml": ("[" * 101 + "a" + "]" * 101, "more than 100 levels"),
    "deeper.yml": ("- " * 100_000, "nest"),
    "loop.yml": ("a: &a [*a]", "no anchor"),
    "laughs.yml": (
        f"a0: &a0 {'long ' * 1000}\n"
        + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n},' * 10}]\n" for n in range(9)),
        "spells out more than",
    ),
    "large.json": (" " * (17 << 20), "past the limit of 16 MiB"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_refusals_name_the_file_and_the_cause(name, tmp_path):
    source, message = REFUSED[name]
    with pytest.raises(InputError, match=f"{name}.*{message}"):
        content(tmp_path, name, source)


def test_an_entity_is_not_fetched(tmp_path):
    (tmp_path / "note.txt").write_text("private words")
    (tmp_path / "names.dtd").write_text('<!ENTITY note "private words">')
    for doctype in (
        f'[<!ENTITY note SYSTEM "{tmp_path}/note.txt">]',
        f'SYSTEM "{tmp_path}/names.dtd"',
    ):
        source = xliff("1.2", ("a", "b", "&note;")).replace("\n", f"<!DOCTYPE xliff {doctype}>", 1)
        with pytest.raises(InputError, match="&note; is not expanded"):
            content(tmp_path, "de.xlf", source)


def test_real_catalogues_are_counted_as_gettext_counts_them(tmp_path):
    """Django ships no fuzzy entry, so some of its files are also merged with today's template."""
    needs.module("django")
    msgfmt, msgmerge = needs.program("msgfmt"), needs.program("msgmerge")
    locale = Path(importlib.util.find_spec("django").origin).parent / "conf/locale"
    files, totals = sorted(locale.glob("*/LC_MESSAGES/django.po"))[::3], [0, 0, 0]
    for n, file in enumerate(files[::3]):
        template = locale / "en/LC_MESSAGES/django.po"
        subprocess.run([msgmerge, "-q", "--previous", file, template, "-o", tmp_path / f"{n}.po"])
    for file in [*files, *tmp_path.iterdir()]:
        command = [msgfmt, "--statistics", "-o", "-", file]
        said = subprocess.run(command, capture_output=True, env={"LC_ALL": "C"}).stderr.decode()
        counts = (re.search(rf"(\d+) {w}", said) for w in ("translated", "fuzzy", "untranslated"))
        expected = [int(count[1]) if count else 0 for count in counts]
        kinds = [
            b.kind if b.text else None for b in content(MEMORY, "a.po", file.read_bytes()).blocks
        ]
        assert [kinds.count(kind) for kind in (ENTRY, FUZZY, None)] == expected, file
        totals = [total + count for total, count in zip(totals, expected, strict=True)]
    assert all(totals)
