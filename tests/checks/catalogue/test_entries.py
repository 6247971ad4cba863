import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests import catalogues
from tests.catalogues import po

ICU = "{n, plural, one {a file} other {# files of {user}}}"
FAITHFUL = [
    ("%s of %d", "%2$d von %1$s"),
    ("{} and {}", "{1} und {0}"),
    ("Hi {{ name }}", "Hallo {{name}}"),
    ("100% sure, 50%off", "100 % sicher, 50 % Rabatt"),
    ("Completely done", "100%ig fertig"),
    ("%b %d, %Y", "%e. %B %Y"),
    ("%a, %d", "%d. (%u)"),
    ("Costs $25", "Kostet 25 $"),
    ("See https://a.org/en/x%20d", "Siehe https://a.org/de/x%20d"),
    (ICU, "{n, plural, one {Datei} other {{n} von {user}}}"),
    ("{0} none|{1} one|]1,Inf] %count%", "{0} keine|[1,Inf] %count%"),
    (["%d file in %s", "%d files in %s"], ["Eine Datei in %2$s", "%d Dateien in %s"]),
    (["One file", "%(n)d files"], ["%(n)d файл", "%(n)d файла", "%(n)d файлов"]),
    ("See :ref:`setup` and :term:`node`.", "Siehe :ref:`Start <setup>` und :term:`Knoten`."),
    ("Put it in :file:`{prefix}/lib`.", "Nach :file:`{Präfix}/lib` damit."),
    ("Wait 1,000.5 seconds", "1.000,5 Sekunden warten"),
    ("7", "1"),
    ("Save as JPEG over the USB port", "Über den USB-Anschluss als JPG speichern"),
    ("Either True, False or None", "Entweder True, False oder None"),
    ("OK", "OK"),
    ("Red Hat Enterprise Linux Server Edition", "Red Hat Enterprise Linux Server Edition"),
]
FAULTY = [
    ("Hi %s", "Hallo", "placeholder", "lacks the placeholder %s"),
    ("%s has %d", "%d hat %s", "placeholder", "%d, %s where its source has %s, %d"),
    ("Hi %(name)s", "Hallo %(name) da", "placeholder", "%(name) where its source has %(name)s"),
    ("Hi {name}", "Hallo {Name}", "placeholder", "{Name} where its source has {name}"),
    ("Hi {{name}}", "Hallo {name}", "placeholder", "lacks the placeholder {{name}}"),
    ("Hi %{name}", "Hallo {name}", "placeholder", "lacks the placeholder %{name}"),
    ("Hi", "Hallo {name}", "placeholder", "{name}, which its source does not have"),
    ("Copy %1 to %2", "Kopiere %1", "placeholder", "%2"),
    ("By $1", "Von", "placeholder", "$1"),
    (ICU, "{n, plural, one {Datei} other {# Dateien}}", "placeholder", "{user}"),
    (["%d file", "%d files"], ["%d Datei", "Dateien"], "placeholder", "%d"),
    (["%d file", "%d files"], ["%d Datei", ""], "empty_form", "empty plural form"),
    ("See :ref:`setup`.", "Siehe :ref:`Start`.", "entry_markup", ":ref:`setup`"),
    ("Use ``--keep``.", "Nimm ``--days``.", "entry_markup", "``--keep``"),
    ("Read <1>this</1>.", "Lies dies.", "entry_markup", "</1>"),
    ("Export as SVG", "Als PNG exportieren", "entry_term", "PNG where its source has SVG"),
    (
        "Cancel",
        "Das Zimmer wird bis zum Abend für Sie freigehalten.",
        "entry_length",
        "times as long",
    ),
    (
        "If you leave now, all that you have not saved is lost.",
        "Achtung",
        "entry_length",
        "% of the",
    ),
    (
        "The train is late today.",
        "Le train est en retard aujourd'hui.",
        "foreign_entry",
        "reads as fr",
    ),
    ("Kept for 30 days", "14 Tage aufbewahrt", "entry_number", "14"),
    ("The file could not be saved.", "The file could not be saved.", "copied_entry", "still in en"),
]


def differences(source):
    return catalogues.differences("po", None, source)


def test_faithful_entries_raise_no_alarm():
    assert [d.message for d in differences(po(*FAITHFUL))] == []


@pytest.mark.parametrize(("source", "translation", "check", "words"), FAULTY)
def test_faults(source, translation, check, words):
    [found] = differences(po((source, translation)))
    assert (found.check, found.flagged) == (check, True)
    assert words in found.message


def test_a_translator_may_ask_that_an_entry_be_ignored():
    assert differences("# polydrift: ignore\n" + po(("Hi %s", "Hallo"))) == []


MARKS = ["%(a)s", "%(b)d", "%1$s", "%{c}", "{d}", "{0}", "{{ e }}", "${f}", "$1", "%g_h%", "%2"]


@given(st.lists(st.sampled_from(MARKS), unique=True, min_size=1), st.randoms())
def test_placeholders_may_move_and_not_go(marks, random):
    source, moved = " and ".join(marks), random.sample(marks, len(marks))
    assert differences(po((source, "、".join(moved)))) == []
    [found] = differences(po((source, "、".join(["nichts", *moved[1:]]))))
    [span] = found.lost
    assert source[span["start"] : span["end"]] in moved[0]


def test_an_entry_is_reported_once_for_the_worst_fault_that_is_not_disabled():
    source = po(("Kept %s for 30 days", "14 Tage aufbewahrt"))
    for disable, check in ([], "placeholder"), (["placeholder"], "entry_number"):
        assert [d.check for d in catalogues.differences("po", None, source, disable=disable)] == [
            check
        ]


def test_an_extra_key_is_listed_and_not_flagged():
    [found] = catalogues.differences("json", {"a": "Next"}, {"a": "Weiter", "b": "Mehr laden"})
    assert (found.check, found.flagged, found.section) == ("extra_entry", False, "b")
    assert "Remove" not in found.message


@pytest.mark.parametrize(("lang", "flagged"), [("en-GB", False), ("de", True)])
def test_a_variety_of_the_sources_language_may_hold_only_what_differs(lang, flagged):
    [found] = catalogues.differences("json", {"a": "Color", "b": "Next"}, {"a": "Colour"}, lang)
    assert (found.check, found.flagged) == ("absent_entry", flagged)


def test_the_shared_cases(data):
    cases = list(map(json.loads, (data / "drift/entries.jsonl").read_text().splitlines()))
    assert cases
    for case in cases:
        found = catalogues.differences(
            case["ext"], case["source"], case["translation"], case["lang"]
        )
        flagged, expect = [d for d in found if d.flagged], case["expect"]
        assert bool(flagged) == bool(expect), case["id"]
        assert not expect or any(
            d.kind in expect["kind"]
            and expect["holds"] in f"{d.text} {d.reference_text} {d.section}"
            for d in flagged
        ), case["id"]
