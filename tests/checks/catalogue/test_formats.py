"""Messages in each syntax, and plural forms in each convention."""

import pytest

from tests.catalogues import android, differences, po, unit, xcstrings

RUSSIAN = (
    "nplurals=3; plural=(n%10==1 && n%100!=11 ? 0 : n%10>=2 && n%10<=4 && n%100/10!=1 ? 1 : 2);"
)
FAILS = "fail at run time"


def gettext(flags, source, translation, rule="nplurals=2; plural=(n != 1);"):
    header = po(("", f"Plural-Forms: {rule}\n" if rule else "Language: x\n"))
    return "po", None, f"{header}\n#, {flags}\n{po((source, translation))}"


def bundle(source, translation, ending="json"):
    return ending, *({"m": own} if isinstance(own, str) else own for own in (source, translation))


def lines(ending, form, source, translation):
    return ending, *(form.replace("TEXT", own) for own in (source, translation))


def resource(source, translation):
    return lines("xml", android('<string name="m">TEXT</string>'), source, translation)


def quantities(**forms):
    items = "".join(f'<item quantity="{name}">{text}</item>' for name, text in forms.items())
    return android(f'<plurals name="m">{items}</plurals>')


def extension(text, **placeholders):
    defined = {name: {"content": content} for name, content in placeholders.items()}
    return {"m": {"message": text, "placeholders": defined}}


def suffixed(**forms):
    return {f"m_{name}": text for name, text in forms.items()}


BOXES = "{n, plural, one {# box} other {# boxes}}"
COUNTED = suffixed(one="{{count}} box", other="{{count}} boxes")
FLUENT = "{ $n ->\n [one] A box\n *[other] { $n } boxes\n }"
FILES = ["%d file", "%d files"]
PLURAL = quantities(one="%d box", other="%d boxes")

# Each is a language, and a file's ending with its source and translation.
SOUND = {
    "Persian digits": ("fa", gettext("c-format", "Row %d", "ردیف %Id")),
    "numbered stars": ("de", gettext("c-format", "%.*s in %s", "%3$s mit %2$.*1$s")),
    "no format": ("de", gettext("no-c-format", "Write %s here", "Hier schreiben")),
    "a form for nothing": (
        "lv",
        gettext("c-format", FILES, ["nav", "%d"], "nplurals=2; plural=n>0;"),
    ),
    "a range": ("ru", gettext("c-format, range: 1..7", FILES, ["файл", "%d a", "%d b"], RUSSIAN)),
    "the default rule": ("de", gettext("c-format", FILES, ["Eine", "%d Dateien"], None)),
    "Turkish per cent": ("tr", bundle("{pct}% of 25% done", "%{pct}, %25si bitti")),
    "a dropped gender": ("de", bundle("{g, select, male {He} other {They}} left", "Gegangen")),
    "an exact branch": ("de", bundle(BOXES, "{n, plural, =1 {eine Kiste} other {# Kisten}}")),
    "no millions": ("fr", bundle(BOXES, "{n, plural, one {# boîte} other {# boîtes}}")),
    "one form will do": ("tr", bundle(BOXES, "{n, plural, other {# kutu}}")),
    "Flutter's apostrophe": ("fr", bundle("Open {x}", "Ouvrir l'{x}", "arb")),
    "Laravel's capitals": ("de", bundle("Enter the :attribute.", ":Attribute fehlt.")),
    "MediaWiki": ("de", bundle("$1 {{PLURAL:$1|page|pages}}", "$1 {{GENDER:$2|auf}} {{SITENAME}}")),
    "Go": ("de", bundle("{{if .N}}{{.N}} left{{end}}", "{{ if .N }}noch {{ .N }}{{ end }}")),
    "a renamed placeholder": ("de", bundle(extension("Hi $A$", a="$1"), extension("$b$", B="$1"))),
    "Android's prose": ("de", resource("50% off", "50 % Rabatt")),
    "Android's order": ("de", resource("%s has %d%%", "%2$d %% hat %1$s")),
    "no MessageFormat": ("fr", lines("properties", "m=TEXT", "Can't open {0}", "L'objet {0}")),
    "a term": ("de", lines("ftl", "m = TEXT", "{ -brand } of { $x }", "Von { $x }")),
    "Japanese forms": ("ja", bundle(COUNTED, suffixed(other="{{count}}箱"))),
    "a plain text": ("ja", bundle({"m": {"one": "A", "other": "%{count} B"}}, {"m": "%{count}箱"})),
    "a lone other": ("ru", bundle({"m": {"other": "Home"}}, {"m": "Дом"})),
    "an option called other": ("ru", bundle(*({"m": {"a": t, "other": t}} for t in ("X", "Я")))),
    "numbered forms": (
        "ru",
        bundle({"m": "A box", "m_plural": "Boxes"}, suffixed(**dict.fromkeys("012", "Ящик"))),
    ),
}
# And the check, with words of its message.
FAULTY = {
    "%m": ("de", gettext("c-format", "lock %s: %m", "sperren: %m"), "placeholder", "lacks the"),
    "swapped": ("de", gettext("c-format", "%s at %d", "%d in %s"), "placeholder", FAILS),
    "mixed": ("de", gettext("c-format", "%s at %d", "%2$d in %s"), "message_syntax", "has none"),
    "a sign": ("de", gettext("python-format", "%(a)s 2%%", "%(a)s 2 %."), "message_syntax", "%%"),
    "a tuple": ("de", gettext("python-format", FILES, ["Eine", "%d D"]), "placeholder", FAILS),
    "a brace": ("de", gettext("python-brace-format", "{a}", "{a} }"), "message_syntax", "'}'"),
    "shell": ("de", gettext("sh-format", "In $dir", "In $ordner"), "placeholder", "$ordner"),
    "a line break": ("de", gettext("no-wrap", "Done\n", "Fertig"), "message_syntax", "line break"),
    "21": ("ru", gettext("c-format", FILES, ["a", "%d", "%d"], RUSSIAN), "plural_number", "21"),
    "two forms": (
        "ru",
        gettext("c-format", FILES, ["%d", "%d"], RUSSIAN),
        "plural_form",
        "0, 5, 6…",
    ),
    "no rule": ("ru", gettext("c-format", FILES, ["%d"] * 3, None), "plural_form", "header"),
    "a bad rule": (
        "de",
        gettext("c-format", FILES, ["%d"] * 2, "nplurals=2; plural=n;"),
        "plural_form",
        "header",
    ),
    "a keyword": (
        "es",
        bundle(BOXES, "{n, plural, one {#} otro {#}}"),
        "message_syntax",
        "“other”",
    ),
    "a category": ("es", bundle(BOXES, "{n, plural, uno {#} other {#}}"), "plural_form", "“uno”"),
    "few": (
        "pl",
        bundle(BOXES, "{n, plural, one {#} many {#} other {#}}"),
        "plural_form",
        "few (2",
    ),
    "no #": ("de", bundle(BOXES, "{n, plural, one {#} other {viele}}"), "plural_number", "other"),
    "an apostrophe": ("fr", bundle("{n, number} {x}", "{n} l'{x}"), "placeholder", "apostrophe"),
    "one gender": (
        "de",
        bundle("{g, select, a {A {x}} other {B {x}}}", "{g, select, a {Er} other {Sie {x}}}"),
        "placeholder",
        "{x} in its branch a",
    ),
    "Rails": ("de", bundle("Hi %{name}", "Hallo %{Name}"), "placeholder", FAILS),
    "Laravel": ("de", bundle("Sent to :address.", "An :adresse."), "placeholder", ":adresse"),
    "MediaWiki": (
        "de",
        bundle("$1 {{PLURAL:$1|a|b}}", "$1 {{PLURAL:$1|c|d}"),
        "message_syntax",
        "{{",
    ),
    "Go": ("de", bundle("Hi {{.Name}}", "Hallo {{Name}}"), "message_syntax", "dot"),
    "undefined": ("de", bundle(extension("$a$", a="$1"), extension("$a$")), "placeholder", "load"),
    "Android's type": ("de", resource("%1$s left", "%1$d übrig"), "placeholder", FAILS),
    "Android's sign": ("de", resource("%d%% done", "%d% fertig!"), "placeholder", FAILS),
    "Android's leftover": ("de", resource("Done", "%1$s fertig"), "placeholder", "%1$s"),
    "Android's apostrophe": ("fr", resource("Water", "L'eau"), "message_syntax", "backslash"),
    "Android's forms": ("cs", ("xml", PLURAL, PLURAL), "plural_form", "few (2, 3, 4)"),
    "Apple": (
        "de",
        lines("strings", '"m" = "TEXT";', "%d in %@", "%@ mit %d"),
        "placeholder",
        FAILS,
    ),
    "Xcode": (
        "ru",
        (
            "xcstrings",
            None,
            xcstrings({"%lld m": {"ru": {"variations": {"plural": {"other": unit("%lld")}}}}}),
        ),
        "plural_form",
        "one (1, 21",
    ),
    "Java": (
        "fr",
        lines("properties", "m=TEXT", "Open {0}", "L'objet {0}"),
        "placeholder",
        "apostrophe",
    ),
    "Fluent": ("de", lines("ftl", "m = TEXT", "Hi { $a }", "Hallo { $b }"), "placeholder", "$b"),
    "Fluent's junk": (
        "de",
        lines("ftl", "m = TEXT\n", "Hi { $a }", "Hi { $a"),
        "message_syntax",
        "}",
    ),
    "Fluent's forms": ("cs", lines("ftl", "m = TEXT", FLUENT, FLUENT), "plural_form", "few"),
    "i18next": ("ru", bundle(COUNTED, COUNTED), "plural_form", "few (2, 3, 4…), many"),
    "an empty form": ("de", bundle(COUNTED, COUNTED | {"m_one": ""}), "empty_form", "“m_one”"),
    "no forms": ("de", bundle(COUNTED | {"a": "A"}, {"a": "B"}), "absent_entry", "“m_one”"),
    "a key": ("de", bundle({"too_many": "No", "a": "A"}, {"a": "B"}), "absent_entry", "“too_many”"),
}


@pytest.mark.parametrize("name", SOUND)
def test_sound_messages_raise_nothing(name):
    lang, files = SOUND[name]
    assert [d.message for d in differences(*files, lang)] == []


@pytest.mark.parametrize("name", FAULTY)
def test_faulty_messages(name):
    lang, files, check, words = FAULTY[name]
    [found] = differences(*files, lang)
    assert (found.check, found.flagged) == (check, True)
    assert words in found.message


def test_a_french_form_for_0_and_1_is_only_listed():
    [found] = differences(*bundle(BOXES, "{n, plural, one {une boîte} other {# boîtes}}"), "fr")
    assert (found.check, found.flagged) == ("plural_number", False)


def test_a_crash_ranks_above_a_wrong_message_and_that_above_a_gap():
    source = dict.fromkeys(("crash", "wrong", "gap"), "Hi %{name}")
    found = differences("json", source, {"gap": "", "wrong": "Hallo", "crash": "Hallo %{wer}"})
    assert [d.section for d in sorted(found, key=lambda d: -d.confidence)] == list(source)
    assert [FAILS in d.message for d in found] == [False, False, True]


def test_spans_mark_the_placeholders_whatever_the_white_space():
    forms = ["%(n)d  in\n\t%(dir)s", "  %(n)d  in\n\t%(ordner)s"]
    [found] = differences(*gettext("python-format", [forms[0]] * 2, forms))
    marked = [
        text[span["start"] : span["end"]]
        for text, spans in ((found.reference_text, found.lost), (found.text, found.gained))
        for span in spans
    ]
    assert marked == ["%(dir)s", "%(ordner)s"]
