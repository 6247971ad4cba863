"""Each kind of markup, with the exact text that it should give."""

import json

import pytest

from polydrift.ingest.wikitext import Cleaner

LINKS = [
    ("en", "[[Salt]]s and [[Sodium chloride|brine]]", "Salts and brine"),
    (
        "en",
        "[[Dune: Part Two]], [[Ark|Ark: II]], [[:Category:Ships|ships]]",
        "Dune: Part Two, Ark: II, ships",
    ),
    ("en", "[[wikt:keel]] and [[en:Hull|hull]]", "keel and hull"),
    ("en", "A [[image : b.png|left|See [[w:c|d]] [http://e.org f]]] boat", "A boat"),
    ("en", "A [[File:b.png|as told [sic]]] boat", "A boat"),
    ("en", "[[Media:Song.ogg|A song]]", "A song"),
    ("en", "Oars.\n[[fr:Aviron]]\n[[be-tarask:Вясло]]\n[[category:Boats|*]]", "Oars."),
    ("ru", "[[Изображение:a|мини|Вид]]Река.[[К:Реки]]", "Река."),
    ("ar", "[[صورة:a|تصغير]]نهر[[تصنيف:أنهار]]", "نهر"),
    ("vi", "[[Hình:a|nhỏ]]Sông[[Thể_loại:Sông]]", "Sông"),
    ("xx", "[[Picture:a.JPG|thumb|Words]]Text", "Text"),
    ("en", "See [https://a.org/?b=c|d the [old] map] [//a.org].", "See the [old] map."),
    ("en", "[{{site}} Home] at http://a.org [not a link]", "Home at http://a.org [not a link]"),
]
QUOTES = [
    ("en", "''a'' '''b''' '''''c''''' ''''''d''''''", "a b c 'd'"),
    ("it", "Valle dell'''Adige'' e dell''''Arno'''", "Valle dell'Adige e dell'Arno"),
    ("fr", "'''Ys''' et l'''Iroise''", "Ys et l'Iroise"),
    ("en", "''open\nThe ''Ark'''s bow", "open\nThe Ark's bow"),
    ("en", "''{{lang|la|''ave''}}'' ''a''<ref/>''b'' ''[[C|''c'']]''", "ave ab c"),
    ("en", "''Ark''{{'}}s and ''Ark''<nowiki/>'s", "Ark's and Ark's"),
]
TAGS = [
    ("en", 'A<REF name="a/b">{{c|</REF > b<ref name=d / > c<ref>e</ref>.', "A b c."),
    ("en", "A.{{efn|b<ref>c</ref>}}{{#tag:ref|d}}<references>\n<ref>e</ref></references>", "A."),
    ("en", "A\n<gallery>\nb.jpg|c\n</gallery><timeline>d</timeline>\nE", "A\n\nE"),
    ("en", "Run <syntaxhighlight inline>a[[0]]</syntaxhighlight><source>b</source>", "Run a[[0]]"),
    (
        "en",
        "<nowiki>* ''a'' <!-- b --> &lt;</nowiki> <pre>{{c}}</pre>",
        "* ''a'' <!-- b --> < {{c}}",
    ),
    ("en", "a\n<!-- <ref> -->\nb<!---->c", "a\nbc"),
    ("en", "a<br/>b</br>c<p>d</p><poem>e\nf</poem>", "a b c\n\nd\n\ne\nf"),
    ("en", "10<sup>-6</sup> H<sub>2</sub>O 4<sup>th</sup>", "10⁻⁶ H₂O 4th"),
    ("en", '<span style="display:none">007</span>a <T> if x<y', "a <T> if x<y"),
    ("ja", "<ruby><rb>鯖</rb><rt>さば</ruby>だ", "鯖だ"),
    ("en", "5&nbsp;m &#x3b1; &amp;lt; &notes; a&copy=1 b&shy;c", "5 m α &lt; &notes; a&copy=1 bc"),
]
SWITCHES = [
    ("en", "__NOTOC__A __notoc__b__EXPECTED_UNCONNECTED_PAGE__", "A b"),
    ("de", "__KEIN_INHALTSVERZEICHNIS__\nText{{SORTIERUNG:Text}}", "Text"),
    ("ru", "__БЕЗ_ОГЛАВЛЕНИЯ__Текст", "Текст"),
    ("ja", "__目次非表示__本文＿＿目次＿＿", "本文"),
    ("en", "__init__, <code>__FILE__</code> and _____", "__init__, __FILE__ and _____"),
]
FUNCTIONS = [
    (
        "en",
        "{{formatnum:1200|R}} {{FORMATNUM: {{nowrap|3}} }} {{uc:a}}{{lcfirst:BC}}",
        "1200 3 AbC",
    ),
    ("en", "{{#if:x|[[a|b]]|c}} {{#if: {{{1|}}} |d|e}} {{#ifeq:1|2|f|g}}", "b e g"),
    ("en", "{{#switch:b|a=1|b|c=2|3}} {{#switch:z|#default=4|a=5}} {{#switch:z|a=6|7}}", "2 4 7"),
    ("en", "2 {{plural:2|oar|oars}}{{DEFAULTSORT:Oar}}{{#invoke:a|b}}{{CURRENTYEAR}}", "2 oars"),
    ("en", "{{{1|a}}}{{{2}}}", "a"),
]
TEMPLATES = [
    ("en", "{{convert|5|-|7|km2|sqmi|0}}, {{cvt|6|ft|2|in|m|abbr=on}}", "5–7 km², 6 ft 2 in"),
    ("en", "{{Birth_date and age|df=y|1950|03|4}}; {{as of|2020}}", "4 March 1950; As of 2020"),
    ("en", "{{Template:Nowrap| [[E=mc2|a]] {{small|1=b=c}} {{!}} d}}", "a b=c | d"),
    ("en", "{{frac|2}} {{frac|1|3|4}} {{val|1.5|e=3|u=m}}", "1/2 1 3/4 1.5×10³ m"),
    (
        "en",
        "{{nihongo|Eel|鰻|unagi}} {{ill|Aal|de|lt=eel}} {{lang-ru|угорь}}",
        "Eel (鰻, unagi) eel угорь",
    ),
    ("en", "He said:{{quote|text=Row.|author=Al}}We did.", "He said:\n\nRow.\n\nWe did."),
    ("en", "{{plainlist|\n* a\n* b\n}}{{div col|2}}", "a\nb"),
    ("de", "{{frS|pont}}, {{Vorlage:Höhe|80}}{{Gis|x}}", "pont, 80 m"),
    ("fr", "{{date||mai|1900}}, {{XIXe siècle}}, {{unité|3|km|2}}", "mai 1900, XIXe siècle, 3 km²"),
    ("es", "{{fecha|2|5|1808}}, {{siglo|XIX}}", "2 de mayo de 1808, siglo XIX"),
    ("it", "{{M|12|u=km}} {{TA|a b}}", "12 km a b"),
    ("pt", "{{fmtn|900|m}} no {{séc|XV}}", "900 m no século XV"),
    ("ru", "{{нп5|Мост|моста|en|Bridge}} {{дата|1|5|1900}}", "моста 1 мая 1900"),
    (
        "ja",
        "{{仮リンク|橋 (川)|en|Bridge|label=橋}}は{{生年月日と年齢|1950|3|4}}",
        "橋は1950年3月4日",
    ),
    ("zh-yue", "{{tsl|en|Bridge|橋}}", "橋"),
    ("fi", "Silta ({{k-en|bridge}}) {{murtoluku|1|2}}", "Silta (bridge) 1/2"),
    ("vi", "{{ngày sinh|1950|3|4}}", "4 tháng 3 năm 1950"),
    ("ko", "{{llang|en|bridge}} {{출생일|1950|3|4}}", "bridge 1950년 3월 4일"),
    ("ar", "{{إنج|bridge}}", "bridge"),
    ("pl", "{{link-interwiki|Most|Q=Q1|tekst=mostu}}", "mostu"),
    ("nl", "Brug ({{taal|en|bridge}})", "Brug (bridge)"),
]
VARIANTS = [
    ("zh", "-{zh-tw:軟體; zh-cn:软件;}-和-{zh-hk:巴士}-", "软件和巴士"),
    ("zh", "-{H|zh-cn:甲;zh-tw:乙}--{T|丙}--{A|zh-hans:丁;zh-hant:戊}--{}-", "丁"),
    (
        "zh",
        "-{R|zh-cn:甲}- -{乙-{丙}-}- -{{{lang|en|x}}}- {{nowrap|-{A|丁}-}}",
        "zh-cn:甲 乙丙 x 丁",
    ),
    ("sr", "Име -{Linux}-", "Име Linux"),
]
BLOCKS = [
    ("en", "a\n==B==<!-- c -->\n=== ''D'' ===\ne\r\n\r\n\r\nf", "a\n\nB\n\nD\n\ne\n\nf"),
    ("en", "a:\n* b\n** {{cite}}.\n#: c\nd\n----\ne", "a:\n\nb\nc\n\nd\n\ne"),
    ("en", "a\n:{|\n|b\n{|\n|c\n|}\nd\n|}e", "a\n\ne"),
    ("en", "a<TABLE border=1><tr><td><table></table>b</table>c", "a\n\nc"),
    ("en", "a\n{|\n! b\n|-\n| c\n{{end}}\nd\n== E ==\n{{top}}\n| f\n|}\ng", "a\n\nd\n\nE\n\ng"),
    ("en", "!Kung is a language.", "!Kung is a language."),
]
UNCLOSED = [
    ("en", "{{Infobox\n| a = {{b}}\n| c = d\nProse {{lang|fr|ici}}.", "Prose ici."),
    ("en", "A {{cite web|url=b|date=2001 boat {{sails", "A boat sails"),
    ("en", "A {{b|c=<pre>d</pre> boat {{uc:<pre>oar</pre>}}", "A boat OAR"),
    ("en", "A [[boat and [[oar|oars]] or [[sail] b c}}", "A boat and oars or sail b c"),
    ("en", "[[File:a.jpg|thumb|A [[b]]\nA [[c|boat", "A boat"),
    ("en", "A <ref>boat <math>and <nowiki>''oars", "A boat and oars"),
    ("en", "A [http://a.org boat\nsails", "A boat\nsails"),
    ("en", "== Title\nText", "Title\n\nText"),
]
HOLES = [
    ("en", "Ys ({{IPAc-en|i}}; {{respell|ees}}) sank (<ref>a</ref>) (({{b}})).", "Ys sank."),
    ("en", "Ys ({{a}}; 400–500, {{b}}) and (Is ({{c}}))", "Ys (400–500) and (Is)"),
    ("en", "a, {{b}}, {{c}}, d <math>e</math>. The U.S.{{f}}, {{g}} .NET", "a, d. The U.S., .NET"),
    ("en", "A caf&eacute;{{a}}, then", "A café, then"),
    ("ja", "湖（{{a}}、{{b}}）は「{{c}}」深い。", "湖は深い。"),
    ("en", "Call f() or g( ) , then{{a}} stop", "Call f() or g( ) , then stop"),
]
KINDS = [LINKS, QUOTES, TAGS, SWITCHES, FUNCTIONS, TEMPLATES, VARIANTS, BLOCKS, UNCLOSED, HOLES]


@pytest.mark.parametrize(("lang", "wikitext", "prose"), [case for kind in KINDS for case in kind])
def test_markup_gives_its_prose(lang, wikitext, prose):
    assert Cleaner(lang, {}).prose(wikitext) == prose


@pytest.mark.parametrize(("name", "count"), [("cases", 32), ("templates", 7), ("lookups", 1)])
def test_reported_faults_of_other_cleaners(data, name, count):
    lines = (data / f"dumps/wikitext/{name}.jsonl").read_text("utf-8").splitlines()
    assert len(lines) == count
    for case in map(json.loads, lines):
        prose = Cleaner(case["lang"], {}).prose(case["wikitext"])
        assert all(words in prose for words in case["must_contain"]), (case["id"], prose)
        assert not any(words in prose for words in case["must_not_contain"]), (case["id"], prose)


def test_siteinfo_names_the_namespaces_of_an_unknown_wiki():
    cleaner = Cleaner("intranet", {4: "Team", 6: "Scan", 10: "Form", 14: "Shelf"})
    assert (
        cleaner.prose("[[Scan:a|b]][[Team:Rules]] {{Form:nowrap|c}}[[shelf:d]]") == "Team:Rules c"
    )


def test_the_title_is_text():
    assert Cleaner("en", {}).prose("{{PAGENAME}} is a band.", "*''A''") == "*''A'' is a band."


@pytest.mark.parametrize(
    ("lang", "wikitext", "expected"),
    [
        ("en", "Ys may be:\n{{ Disambiguation | geo }}", True),
        ("de", "{{Vorlage:Begriffsklärung}}", True),
        ("ja", "{{人名の曖昧さ回避}}", True),
        ("xx", "__DISAMBIG__", True),
        ("en", "Ys{{disambiguation needed}}{{italic disambiguation}}", False),
        ("en", "<!-- {{dab}} --><nowiki>{{dab}}</nowiki>", False),
        ("de", "{{Begriffsklärungshinweis}}", False),
        ("en", "{{dp}}", False),
    ],
)
def test_disambiguation(lang, wikitext, expected):
    assert Cleaner(lang, {}).article(wikitext).is_disambiguation is expected
