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
from tests import needs
from tests.catalogues import PO, content, escaped, po, xliff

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
XLIFF = xliff("1.2", ("a", "Size", "Größe"), ("b", "Open", ""))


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


def test_keys_that_are_sentences_stand_for_their_empty_values():
    found = content(MEMORY, "en.json", '{"Open the file": "", "Close": ""}', "en")
    assert found.text == "Open the file\n\nClose"


@pytest.mark.parametrize(
    ("name", "source"), [("a.po", PO), ("a.xlf", XLIFF), ("a.json", JSON), ("a.yml", YAML)]
)
def test_a_file_as_editors_save_it_reads_the_same(name, source):
    saved = [
        "\ufeff" + source.replace("\n", "\r\n"),
        source.rstrip("\n"),
        source + "\n\n",
        source.replace('"\n', '" \t\n'),
    ]
    if "UTF-8" in source:
        saved.append(source.replace("UTF-8", "windows-1252").encode("cp1252"))
    if name == "a.xlf":
        saved.append(source.replace("UTF-8", "UTF-16").encode("utf-16"))
    for data in saved:
        assert content(MEMORY, name, data) == content(MEMORY, name, source)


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
    for name, source in {"a.po": PO, "a.xlf": XLIFF, "a.json": JSON, "a.yml": YAML}.items():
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
    "tab.yml": ("a:\n\tb: c", "line 2: not valid YAML"),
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
