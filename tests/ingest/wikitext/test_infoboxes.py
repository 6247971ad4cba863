import mwparserfromhell
import pytest
from hypothesis import given
from hypothesis import strategies as st

from polydrift.ingest.wikitext import Cleaner, definition_of
from polydrift.ingest.wikitext.parse_tree import arguments_of, parse

PERSON = """{{Други значения|Иванов}}
{{Личност_инфо <!-- a | b = c -->
| Име = ''Мила [[Иванов|Иванова]]'
| портрет = Мила.jpg
| родена_на = {{Дата|1931|7|9}}<ref>{{Книга|година=2001}}</ref>
| ръст = {{Мярка|170|cm|in}}{{Източник|2021|1|2}}
| деца = Ана<br />Боян {{Флаг}}
| награди =
* 𝔸 <span style="a">1</span>
* Б
| починала =
| модул = {{Спортист
  | клуб = Вихър
  | номер = 9
  | пост = вратар }}
}}
Мила е лекарка."""
RECORD = "{{Kasten\n| a = 1\n| b = zwei\n| c = 3\n}}"


def test_fields_are_what_a_reader_sees():
    article = Cleaner("bg", {}).article(PERSON)
    assert article.text == "Мила е лекарка."
    assert article.fields[0].links == (("Иванов", 5, 12, None),)
    assert [field[:3] for field in article.fields] == [
        ("личност инфо", "име", "Мила Иванова'"),
        ("личност инфо", "родена на", "9 юли 1931"),
        ("личност инфо", "ръст", "170 cm"),
        ("личност инфо", "деца", "Ана\nБоян"),
        ("личност инфо", "награди", "𝔸 1\nБ"),
        ("спортист", "клуб", "Вихър"),
        ("спортист", "номер", "9"),
        ("спортист", "пост", "вратар"),
    ]


@pytest.mark.parametrize(
    ("wikitext", "count"),
    [
        (RECORD, 3),
        ("{{Hinweis}}" * 20 + RECORD.replace("\n", ""), 3),
        ("{|\n| " + RECORD + "\n|}", 3),
        ("{{Stapel|" + RECORD + RECORD + "}}", 6),
        ("Text.\n== Mehr ==\n{{Infobox Ort|a=1}}", 1),
        ("Text.\n== Quellen ==\n" + RECORD, 0),
        ("Text " + RECORD, 0),
        ("* " + RECORD, 0),
        ("{{Bilder\n|breite=9\n|bild1=a.jpg\n|text1=A\n|bild2=b.jpg\n|text2=B}}", 0),
        ("{{Mängel\n|belege=2020年5月\n|stil=2021年10月\n|alt=2019年1月}}", 0),
        ("{{Zitat\n|text=Ja.\n|autor=Eva\n|jahr=1931}}", 0),
    ],
)
def test_shape_and_place_tell_an_infobox(wikitext, count):
    assert len(Cleaner("de", {}).article(wikitext).fields) == count


def test_its_page_tells_an_infobox_anywhere_and_gives_its_name():
    page = '{| class="wide infobox"\n| {{{a}}} || {{{b}}}\n|}'
    pages = {"Ort": definition_of(page), "Dorf": definition_of("", "Vorlage:Ort")}
    article = Cleaner("de", {}, pages.get).article("Text.\n== Mehr ==\n{{Dorf|a=1}}")
    assert article.fields == [("ort", "a", "1", ())]


@pytest.mark.parametrize("tangle", ["{{a|", "[[a|", "{{{a|}} {{b|}}}", "{{a|[[b|}}", "<b>''[//a "])
def test_no_tangle_takes_quadratic_time(tangle):
    # In quadratic time any of these would run into the suite's timeout.
    text = "{{a|b=1}}" + tangle * 10_000 + "]]" * 5_000
    assert (nodes := parse(text)) is None or nodes[0].parts[1] == (["b"], ["1"])


def test_brackets_that_nest_too_deeply_give_no_arguments():
    assert arguments_of("{{t|" * 31 + "}}" * 31) is not None
    assert arguments_of("{{t|" * 32 + "}}" * 32) is None


wikitext = st.recursive(
    st.sampled_from(["a", " é𝔸\n", "[[b|c=d]]", "=", "|", "{{{1|e}}}"]),
    lambda inner: st.lists(inner | inner.map("{{t|%s}}".__mod__), max_size=4).map(" ".join),
)


@given(wikitext)
def test_arguments_are_those_that_a_full_parser_finds(text):
    call = f"{{{{t|{text}}}}}"
    [template] = mwparserfromhell.parse(call).nodes
    expected = [(str(p.name) if p.showkey else None, str(p.value)) for p in template.params]
    assert arguments_of(call) == expected

    def written(nodes):
        return "".join(node if isinstance(node, str) else braced(node) for node in nodes)

    def braced(node):
        parts = (written(v) if k is None else f"{written(k)}={written(v)}" for k, v in node.parts)
        return ("{{{%s}}}" if node.is_parameter else "{{%s}}") % "|".join(parts)

    assert written(parse(call)) == call
    assert len(parse(call)[0].parts) == len(expected) + 1


@pytest.mark.parametrize(
    ("call", "expected"),
    [
        ("{{t|a=[[b|c=d}}", [("a", "[[b"), ("c", "d")]),
        ("{{t|a=b]]|c==}}", [("a", "b]]"), ("c", "=")]),
        (
            "{{t|[[a|[[b|c]]{{d|e}}=]]|{{{{{f}}}|g}}}}",
            [(None, "[[a|[[b|c]]{{d|e}}=]]"), (None, "{{{{{f}}}|g}}")],
        ),
        ("{{#if:[[a|b]]|c}}", [(None, "c")]),
        ("{{t|a={{b|c}}", [("a", "{{b"), (None, "c")]),
    ],
)
def test_brackets_pair_from_the_inside(call, expected):
    assert arguments_of(call) == expected
