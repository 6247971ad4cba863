from dataclasses import replace

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from polydrift import jobs
from polydrift.align.knowledge import Options
from polydrift.checks.article.conflicts import Conflicts
from polydrift.ingest.structure import blocks_of
from polydrift.scoring.examination import examine, nothing_learned
from polydrift.text.documents import Documents
from polydrift.text.fields import FIELDS
from tests.corpus import QUICK, generated, table


def documents_of(rows, source_lang=None):
    """Each row is a document's id, a language, a text and the fields of an infobox."""
    doc_ids, langs, texts, boxes = zip(*rows, strict=True)
    fields = pa.array([[("box", *field, []) for field in box.items()] for box in boxes], FIELDS)
    views = pa.table({"doc_id": doc_ids, "lang": langs, "text": texts, "fields": fields})
    return Documents.of(views, blocks_of, list(dict.fromkeys(langs)), source_lang)


def flagged(documents, knowledge):
    found = examine(documents, knowledge, checkers=[Conflicts()]).differences
    return [difference for difference in found if difference.flagged]


def conflicts(**texts):
    documents = documents_of([("a", lang, text, {}) for lang, text in texts.items()])
    return flagged(documents, nothing_learned(list(texts), Options()))


LIFE = "Ada Brook (3 May 1811 – 19 April 1882) was a painter."


@pytest.mark.parametrize(
    ("lang", "text", "value"),
    [
        ("de", "Ada Brook (* 3. Mai 1811 in York; † 19. April 1876) malte.", "19. April 1876"),
        ("de", "Ada Brook (* 8. Mai 1811 in York; † 19. April 1882) malte.", "8. Mai 1811"),
        ("ja", "エイダ（1811年5月3日 - 明治9年（1876年）4月19日）は画家。", "1876年"),
        ("ar", "آدا بروك (٣ مايو ١٨١٢ - ١٩ أبريل ١٨٨٢) رسامة.", "٣ مايو ١٨١٢"),
        ("ko", "에이다(1811년 5월 3일 ~ 1887년 4월 19일)는 화가이다.", "1887년 4월 19일"),
        ("de", "Ada Brook (1611–1882) malte.", "1611"),
        ("ltg", "Ada Bruka (1811—1883) beja.", "1883"),
    ],
)
def test_an_opening_gives_another_date(lang, text, value):
    (found,) = conflicts(en=LIFE, **{lang: text})
    assert (found.kind, found.lang, found.reference_lang) == ("conflict", lang, "en")
    assert found.check == "disputed_opening"
    assert f"gives {value}," in found.message
    assert value in found.text == text[found.start : found.end]
    assert found.reference_text == "(3 May 1811 – 19 April 1882)"
    assert found.confidence < 0.9


@pytest.mark.parametrize(
    ("lang", "text"),
    [
        ("ru", "Ада Брук (21 апреля 1811 — 7 апреля 1882) — художница."),
        ("ar", "آدا بروك (1226 هـ - 1299 هـ) رسامة."),
        ("ja", "エイダ（文化8年3月11日 - 明治15年4月19日）は画家。"),
        ("ko", "에이다(1811년 3월 11일 ~ 1882년 4월 19일)는 화가이다."),
        ("de", "Ada Brook (* um 1810; † 1882) malte."),
        ("de", "Ada Brook (* 1809 oder 1811; † 1882) malte."),
        ("de", "Ada Brook (* 3. Mai 1811) malt."),
    ],
)
def test_an_opening_gives_the_same_dates_in_another_way(lang, text):
    assert conflicts(en=LIFE, **{lang: text}) == []


def test_a_birth_is_not_held_against_a_death():
    assert conflicts(en="Ada Brook (died 1851) painted.", de="Ada Brook (* 1811) malte.") == []


def test_brackets_that_date_a_figure_are_no_life():
    en = "Orma (Vale until 1995) is a town."
    assert conflicts(en=en, de="Orma hat 2200 Einwohner (Stand 2009).") == []


@pytest.mark.parametrize(("year", "is_conflict"), [(1995, False), (1994, True)])
@pytest.mark.parametrize("langs", [("en", "de"), ("de", "en")])
def test_an_opening_date_that_the_other_gives_in_later_brackets(langs, year, is_conflict):
    texts = {
        "en": "Orma (1996–present), previously Vale (1802–1995), is a town.",
        "de": f"Orma (bis {year}: Vale) ist eine Stadt.",
    }
    assert len(conflicts(**{lang: texts[lang] for lang in langs})) == is_conflict


@pytest.mark.parametrize("odd", ["en", "de", "fr"])
def test_of_three_versions_the_odd_one_is_named(odd):
    texts = {lang: f"Ada ({1811 + (lang == odd)}–1882)." for lang in ("en", "de", "fr")}
    (found,) = conflicts(**texts)
    assert (found.lang, found.check, found.text) == (odd, "odd_opening", "(1812–1882)")
    assert "versions give 1811" in found.message


TOWN = (
    "Harbin Vale is a town beside Lake Orma. Monks from Tessaly founded its abbey in 1204. {} "
    "The Velmont railway reached Harbin Vale in 1868."
)
BRIDGE = "Engineer Marta Kessel completed the Orma viaduct in {}."
RUN = "Engineer Marta Kessel ran the Orma viaduct company {}."
PEOPLE = "The Orma district census counted {} permanent residents{}."


@pytest.mark.parametrize(
    ("sentence", "other", "is_conflict"),
    [
        (BRIDGE.format(1851), BRIDGE.format(1853), True),
        (PEOPLE.format("12,406", ""), PEOPLE.format("15,406", ""), True),
        (PEOPLE.format("12,406", " in 2010"), PEOPLE.format("15,406", " in 2010"), True),
        (PEOPLE.format("12,406", " in 2010"), PEOPLE.format("15,406", " in 2020"), False),
        (PEOPLE.format("12,406", " as of 2010"), PEOPLE.format("12,406", " as of 2012"), True),
        (BRIDGE.format("stone, intact as of 2010"), BRIDGE.format("stone, intact in 2012"), False),
        (PEOPLE.format("16.8 million", ""), PEOPLE.format("104", ""), False),
        (PEOPLE.format("12,406", ""), PEOPLE.format("12,000", ""), False),
        (PEOPLE.format("12,406", ""), PEOPLE.format("about 11,500", ""), False),
        (PEOPLE.format("12,406", ""), PEOPLE.format("11,001–13,001", ""), False),
        (BRIDGE.format("1851 after 21 years"), BRIDGE.format("1853 after 21 years"), True),
        (RUN.format("until 2019"), RUN.format("from 2020"), False),
        (RUN.format("until 2019"), RUN.format("until 2020"), True),
        (BRIDGE.format("mid-1851"), BRIDGE.format("mid-1853"), True),
        (BRIDGE.format(1851), "In 1853 Marta Kessel's Orma viaduct was completed.", True),
        (PEOPLE.format("12,406", ""), PEOPLE.format("17,913", ""), True),
        ("The Orma viaduct spans 105 miles.", "The Orma viaduct spans 169 km.", False),
        ("The Orma viaduct spans 105 miles.", "The Orma viaduct spans 840 furlongs.", False),
        ("The Orma viaduct spans 105 miles.", "The Orma viaduct spans 305 miles.", True),
    ],
)
def test_sentences_that_state_one_fact(sentence, other, is_conflict):
    found = conflicts(en=TOWN.format(sentence), simple=TOWN.format(other))
    assert [(d.reference_text, d.text) for d in found] == [(sentence, other)] * is_conflict


def test_a_message_keeps_minus_signs_and_marks_both_values():
    cold = "The Orma district weather station measured a record of {} °C."
    (found,) = conflicts(
        en=TOWN.format(cold.format("−41.5")), simple=TOWN.format(cold.format("-47.5"))
    )
    assert "gives -47.5 °C, and the en version gives −41.5 °C" in found.message
    assert [found.text[span["start"] : span["end"]] for span in found.gained] == ["-47.5 °C"]


def test_a_value_is_quoted_in_the_readers_language():
    vi = "Ada Brook (3 tháng 5 năm 1811 – 19 tháng 4 năm 1882) là họa sĩ."
    (found,) = conflicts(vi=vi, en=LIFE, simple=LIFE.replace("1882", "1876"))
    assert "vi and en versions give 19 April 1882." in found.message


def test_two_openings_against_two_are_one_difference():
    texts = {
        lang: f"Ada ({1811 + n // 2}–1882)." for n, lang in enumerate(["en", "de", "fr", "es"])
    }
    assert [found.check for found in conflicts(**texts)] == ["disputed_opening"]


def test_sentences_on_different_matters_are_no_conflict():
    story = "Harbin Vale is a town. " + BRIDGE.format(1851) + " It has 212 shops, as of 1990."
    assert conflicts(en=story, simple="Snow fell for weeks in 1853. Harbin Vale is a town.") == []


def town(n, **changes):
    """Two wikis name their fields apart, and each has a layout field of its own."""
    en = {"founded": f"{1200 + n}", "height": f"{301 + 7 * n} m", "zoom": f"{10 + n}"}
    en |= {"population total": f"{10_007 + 911 * n:,}", "population as of": "2010"}
    de = {"gründung": f"{1200 + n}", "höhe": f"{301 + 7 * n} m", "breite": f"{250 + n}"}
    de |= {"einwohner": f"{10_007 + 911 * n}", "einwohner stand": "2010"}
    return [(f"t{n}", "en", "", en), (f"t{n}", "de", "", de | changes)]


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({}, []),
        ({"gründung": "1250"}, [("gründung = 1250", "founded = 1220")]),
        ({"einwohner": "31.337"}, [("einwohner = 31.337", "population total = 28,227")]),
        ({"einwohner": "31.337", "einwohner stand": "2020"}, []),
        ({"einwohner": "31.337 (2020)", "einwohner stand": ""}, []),
        ({"höhe": "1447 ft"}, []),
        ({"breite": "999"}, []),
    ],
)
def test_fields_are_paired_by_the_values_that_agree_elsewhere(changes, expected):
    knowledge = nothing_learned(["en", "de"], Options())
    corpus = documents_of([row for n in range(12) for row in town(n)])
    pairs = [pair for _, pair in corpus.pairs() if pair.view.lang == "de"]
    tables = {"de": Conflicts().learn("de", pairs, knowledge), "en": {}}
    learned = set(tables["de"]["agreement"]["field"].to_pylist())
    assert learned == {"einwohner", "gründung", "höhe"}
    documents = documents_of(town(20, **changes))
    assert flagged(documents, knowledge) == []
    found = flagged(documents, replace(knowledge, learned=lambda signal, lang: tables[lang]))
    assert [(d.text, d.reference_text) for d in found] == expected


def test_a_run_flags_conflicts_but_not_the_figures_of_a_mislink(client, tmp_path):
    views, faults = generated()
    sound = sorted(set(views["doc_id"].value_counts().loc[lambda n: n == 3].index) - set(faults))
    odd, tied, boxed, *towns = sound[:15]
    strays = [doc_id for doc_id, fault in faults.items() if fault == "different_subject"]
    years = {(odd, "de"): 1812, (odd, "en"): 1811, (odd, "es"): 1811}
    years |= {(tied, "de"): 1812, (tied, "en"): 1811}
    years |= {(d, lang): 1811 + n for d in strays for n, lang in enumerate(["en", "de", "es"])}
    views["text"] = [
        f"({years[key]}–1882) {text}" if (key := (doc_id, lang)) in years else text
        for doc_id, lang, text in views[["doc_id", "lang", "text"]].to_numpy()
    ]
    # The largest language, which is every view's reference, has no infoboxes.
    _, second, third = views["lang"].value_counts().sort_index().nlargest(3).index
    boxes = {}
    for n, doc_id in enumerate([boxed, *towns]):
        for lang, row in zip(
            (second, third), town(n, **({} if n else {"höhe": "9 m"})), strict=True
        ):
            boxes[doc_id, lang] = [("box", *field, []) for field in row[3].items()]
    fields = pa.array(map(boxes.get, zip(views["doc_id"], views["lang"], strict=True)), FIELDS)
    source = tmp_path / "views.parquet"
    pq.write_table(pa.Table.from_pandas(views).append_column("fields", fields), source)
    jobs.run(source, tmp_path / "run", client=client, **QUICK)
    scores = table(tmp_path / "run").set_index("doc_id")
    assert scores.loc[[odd, tied], "kind"].tolist() == ["conflicting_facts"] * 2
    assert scores.loc[[odd, tied], "outlier_lang"].fillna("").tolist() == ["de", ""]
    versions = table(tmp_path / "run", "view_scores").set_index(["doc_id", "lang"])
    assert versions.loc[tied, "flagged"][["de", "en"]].tolist() == [True, True]
    coverage = table(tmp_path / "run", "coverage").set_index("lang")["flagged"]
    assert coverage.to_dict() == versions["flagged"].groupby("lang").sum().to_dict()
    rows = table(tmp_path / "run", "differences")
    assert rows.loc[rows["check"] == "disputed_field", "doc_id"].tolist() == [boxed]
    mislinked = rows[(rows["kind"] == "different_subject") & rows["flagged"]]
    assert len(mislinked) >= 5
    for side in ("lang", "reference_lang"):
        sides = rows.loc[rows["kind"] == "conflict", ["doc_id", side]]
        assert sides.rename(columns={side: "lang"}).merge(mislinked).empty
