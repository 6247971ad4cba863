"""Templates that are filled in from their own pages."""

import pytest

from polydrift.ingest.wikitext import Cleaner, definition_of
from polydrift.ingest.wikitext.expressions import calculate


def cleaner(pages, redirects=None):
    definitions = {title: definition_of(page) for title, page in pages.items()}
    definitions |= {title: definition_of("", to) for title, to in (redirects or {}).items()}
    return Cleaner("de", {}, definitions.get)


@pytest.mark.parametrize(
    ("page", "arguments", "shown"),
    [
        ("{{{2}}}/{{{1}}} {{{Ort|hier}}}{{{3}}}", "|a|b", "b/a hier"),
        ("{{{Ort|hier}}}-{{{ort|{{{1|c}}}}}}", "| Ort = [[x|y]] ", "y-c"),
        ("({{{1|leer}}})x", "|1=a=b", "(a=b)x"),
        (
            "a<noinclude>b{{c</noinclude><includeonly>d</includeonly><!-- <noinclude> -->e",
            "",
            "ade",
        ),
        ("a<onlyinclude>b</onlyinclude>c<onlyinclude>d</onlyinclude>", "", "bd"),
        ("a<noinclude>\n== Doku ==", "", "a"),
        ("{{#if:{{{1|}}}|ja|nein}} {{#if:{{{2}}}|ja|nein}}", "| ", "nein ja"),
        ("{{#ifeq:{{{1}}}|7|sieben|x=y}} {{#ifeq:a|b|c|x=y}}", "|07", "sieben x=y"),
        ("{{#switch:{{{1}}}|1=Jan|2|3=Mär|#default=?}} {{#switch:z|a=1|d}}", "|2", "Mär d"),
        ("{{#expr:{{{1}}}*1.609 round 1}} {{#ifexpr:{{{1}}}>=10|weit|nah}}", "|10", "16.1 weit"),
        ("{{#iferror:{{#expr:1/0}}|kaputt}} {{padleft:{{{1}}}|3}}", "|7", "kaputt 007"),
        ("{{{{{|safesubst:}}}uc:{{PAGENAME}}}}{{#if:{{NAMESPACE}}|x}}", "", "YS"),
        ("''{{Innen|{{{1}}}|mit=b}}''[[Kategorie:{{#invoke:k}}]]<ref>c</ref>", "|a", "a+b"),
        ('<span title="{{CURRENTYEAR}}">1931</span> ({{#invoke:Alter|a}} Jahre)', "", "1931"),
        ("{{lang|en|{{{1}}}}}!", "|bridge", "bridge!"),
        ('{{{1}}}<sup class="noprint"><sup>?</sup> Beleg</sup>', "|alt", "alt"),
        ("<sup>[[Hilfe:Belege|Beleg?]]</sup>[[Kategorie:Unbelegt]]", "|Grund", ""),
        ("<b>{{{name}}}</b>{{#invoke:Prüfung}}", "|name=Ys", "Ys"),
        ("<div>{{{1}}}</div>", "|Kasten", ""),
        ("a\n{|\n|{{{1}}}\n|}", "|Kasten", ""),
        # What the page cannot tell is left to the shape.
        ("{{#invoke:Datum|lang}}", "|1931|7|9", "9. Juli 1931"),
        ("{{#if:{{Fehlt}}|a|b}}", "|41|m", "41 m"),
        ("{{T|{{{1}}}}}", "|endlos", "endlos"),
    ],
)
def test_a_page_gives_what_mediawiki_would_show(page, arguments, shown):
    pages = {"T": page, "Innen": "{{{1}}}+{{{mit}}}"}
    prose = cleaner(pages).prose(f"Vor {{{{T{arguments}}}}} nach", "Ys")
    assert prose == " ".join(f"Vor {shown} nach".split())


def test_a_page_comes_before_a_rule_and_a_redirect_leads_to_either():
    redirects = {"H": "Vorlage:Höhe", "Br": "Vorlage:Bruch", "Kreis": "Vorlage:Kreis"}
    wiki = cleaner({"Höhe": "{{{1}}} m ü. NN"}, redirects)
    assert wiki.prose("{{Höhe|8}}, {{H|9}}, {{Br|1|2}}{{Kreis}}") == "8 m ü. NN, 9 m ü. NN, 1/2"


def test_alone_on_a_line_prose_stays_and_notices_go():
    pages = {
        "Satz": "Der Ort hat {{{1}}} Einwohner.",
        "Haupt": ":''Siehe [[{{{1}}}]]''",
        "Leiste": "{{Navi|" + "[[a]] " * 6 + "}}",
        "Karte": "[[Datei:Karte.png|9px]] Hier klicken",
        "Navi": "{{{1}}}",
    }
    page = "{{Haupt|Ys}}\n{{Satz|90}}\n{{Leiste}}\n{{Karte}}"
    assert cleaner(pages).prose(page) == "Der Ort hat 90 Einwohner."


def test_a_page_can_mark_a_disambiguation():
    pages = {
        "Kasten": "<div>{{#ifeq:{{{art}}}|wahl|__DISAMBIG__}}</div>",
        "Wahl": "{{Kasten|art=wahl}}",
        "Liste": "{{Kasten|art=liste}}",
    }
    marks = [
        cleaner(pages).article(f"Ys:\n{{{{{n}}}}}").is_disambiguation for n in ("Wahl", "Liste")
    ]
    assert marks == [True, False]


@pytest.mark.parametrize("body", ["{{N|{{{1}}}}}{{N|{{{1}}}}}", "{{N|{{{1}}}{{{1}}}{{{1}}}}}"])
def test_pages_that_multiply_their_work_or_output_are_given_up(body):
    pages = {f"T{n}": body.replace("N", f"T{n + 1}") for n in range(50)} | {"T50": "{{{1}}}"}
    assert cleaner(pages).prose("a {{T0|b}} " * 5000) == "a b " * 4999 + "a b"


@pytest.mark.parametrize(
    ("expression", "result"),
    [
        ("2 + 3 * 4 ^ 2", "50"),
        ("-2 ^ 2", "4"),
        ("10 - 2 - 3", "5"),
        ("-7 mod 3", "-1"),
        ("1/3", "0.33333333333333"),
        ("2.5 round 0", "3"),
        ("1234 round -2", "1200"),
        ("floor(1.5e1 / 2) = 7 and not 0", "1"),
        ("007", "7"),
        ("", ""),
        *((wrong, None) for wrong in ("1 +", "(1", "1 2", "a", "inf", "9^9^9^9", "(" * 5000)),
    ],
)
def test_expressions(expression, result):
    assert calculate(expression) == result
