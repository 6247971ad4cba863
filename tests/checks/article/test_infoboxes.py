from dataclasses import replace

import pyarrow as pa
import pytest

from polydrift.align.knowledge import Options
from polydrift.checks.article.conflicts import Conflicts
from polydrift.ingest.structure import blocks_of
from polydrift.scoring.examination import Examination, nothing_learned
from polydrift.text.documents import Documents, Pair
from polydrift.text.fields import FIELDS

LANGS = ["en", "de", "fr", "es"]
NAMES = ["Orma", "Velk", "Tessu", "Harbin", "Quill", "Zandor", "Miro", "Pexa", "Lubna", "Fyrst"]
NAMES += ["Gauda", "Wick", "Nyssa", "Caldo"]


def link(label, doc_id):
    return label, [(label, 0, len(label), doc_id)]


def country(n):
    """The English fields. A value may come with its links."""
    name = NAMES[n % len(NAMES)]
    return {
        "capital": link(f"{name} City", f"capital{n}"),
        "largest": link(f"Port {NAMES[(n + 5) % len(NAMES)]}", f"port{n}"),
        "leader title1": "President",
        "leader name1": link(f"Ada {NAMES[(n + 3) % len(NAMES)]}", f"president{n}"),
        "leader title2": "Premier",
        "leader name2": link(f"Bo {NAMES[(n + 7) % len(NAMES)]}", f"premier{n}"),
        "area km2": f"{49_001 + 977 * n}",
        "area sq mi": f"{(49_001 + 977 * n) / 2.59:.0f}",
        "area rank": f"{n + 31}th",
        "lowest": f"-{n + 21} m",
        "population": f"{3_000_017 + 91_193 * n}",
        "population year": "2019",
        "population census": "",
        "currency": name[:3].upper(),
        "website": f"www.{name.lower()}gov.org",
        "zoom": f"{n + 3}",
    }


def translated(n, lang):
    """Another wiki names its fields apart, and seldom has the same zoom."""
    fields = {f"{lang} {name}": value for name, value in country(n).items()}
    return fields if n < 3 else fields | {f"{lang} zoom": f"{n + 4}"}


def documents_of(boxes):
    """`boxes` has the fields of each id and language."""
    fields = [
        [("box", name, *((v, []) if isinstance(v, str) else v)) for name, v in box.items() if v]
        for box in boxes.values()
    ]
    doc_ids, langs = zip(*boxes, strict=True)
    views = pa.table({"doc_id": doc_ids, "lang": langs, "fields": pa.array(fields, FIELDS)})
    return Documents.of(views.append_column("text", [[""] * len(views)]), blocks_of, LANGS, None)


@pytest.fixture(scope="module")
def knowledge():
    known = nothing_learned(LANGS, Options())
    boxes = {
        (f"c{n}", lang): translated(n, lang) if lang != "en" else country(n)
        for n in range(14)
        for lang in LANGS
    }
    views = documents_of(boxes).views
    pairs = [Pair(a, b, False) for a in views for b in views if a.doc_id == b.doc_id and a != b]
    tables = {
        lang: Conflicts().learn(lang, [p for p in pairs if p.view.lang == lang], known)
        for lang in LANGS
    }
    return replace(known, learned=lambda name, lang: tables[lang])


def examined(knowledge, en=None, **changes):
    """The conclusions and the facts of one more country, with some values changed."""
    boxes = {("x", "en"): country(20) | (en or {})}
    for lang, own in changes.items():
        boxes["x", lang] = translated(20, lang) | {f"{lang} {k}": v for k, v in own.items()}
    examination = Examination([Conflicts()], documents_of(boxes), knowledge)
    examination.start()
    conclusions = examination.finish({})
    return conclusions, examination.tables["facts"][0].to_pandas().set_index(["lang", "field"])


def conflicts(knowledge, en=None, **changes):
    return [d for d in examined(knowledge, en, **changes)[0].differences if d.flagged]


def marked(d):
    (gained,), (lost,) = d.gained, d.lost
    return d.text[gained["start"] : gained["end"]], d.reference_text[lost["start"] : lost["end"]]


@pytest.mark.parametrize(
    ("changes", "values"),
    [
        ({"currency": "TRY"}, ("TRY", "MIR")),
        ({"website": "https://elsewhere.net"}, ("https://elsewhere.net", "www.mirogov.org")),
        ({"capital": link("Dunholt", "other")}, ("Dunholt", "Miro City")),
        ({"leader name2": link("Cy Dunholt", "other")}, ("Cy Dunholt", "Bo Caldo")),
        ({"population": "4900001"}, ("4900001", "4823877")),
        ({"lowest": "41 m"}, ("41 m", "-41 m")),
        ({"lowest": "−47 m"}, ("−47 m", "-41 m")),
        ({"area km2": "70541", "area sq mi": "27236"}, ("70541", "68541")),
    ],
)
def test_a_fact_with_two_values_is_listed_once(knowledge, changes, values):
    (found,) = conflicts(knowledge, de=changes)
    assert marked(found) == values
    assert f"gives {values[0]}, and the en version gives {values[1]}." in found.message


@pytest.mark.parametrize(
    "changes",
    [
        {},
        {"zoom": "7"},
        {"area rank": "49th"},
        {"website": "http://de.mirogov.de/start"},
        {"currency": "MIR, EUR"},
        {"currency": "MR"},
        {"website": "mgv.org"},
        {"lowest": "-44 ± 5 m"},
        {"capital": link("Миро", "capital20")},
        {"capital": link("Mirò City", "a_duplicate")},
        {"capital": link("Dunholt", None)},
        {"lowest": "-135 ft"},
        {"area km2": "70541 (with islands)", "area sq mi": ""},
        {"population": "4900001", "population year": ""},
        {"leader title2": "Speaker", "leader name2": link("Cy Dunholt", "other")},
        {"leader name1": country(20)["leader name2"], "leader name2": country(20)["leader name1"]},
    ],
)
def test_what_is_no_conflict(knowledge, changes):
    assert conflicts(knowledge, de=changes) == []


def test_a_value_that_names_another_field_has_that_fields_link(knowledge):
    same = {"largest": "Miro City"}
    assert conflicts(knowledge, {"largest": "capital"}, de=same) == []
    (found,) = conflicts(knowledge, {"largest": "capital"}, de={})
    assert "gives Miro City. The field is “de largest” in de, and “largest” in en." in found.message


def test_of_two_years_the_earlier_is_older(knowledge):
    conclusions, facts = examined(
        knowledge, de={"population": "4100009", "population year": "2011"}
    )
    assert conclusions.differences == []
    de, en = facts.loc["de", "de population"], facts.loc["en", "population"]
    assert de[["number", "as_of", "reference_as_of"]].tolist() == [4100009, 2011, 2019]
    assert (de["status"], de["reference_field"], en["status"]) == ("older", "population", "newer")
    assert facts.loc[("de", "de capital"), "status"] == "agrees"
    assert list(facts.loc[("de", "de capital"), "links"]) == ["capital20"]
    assert facts.loc[("de", "de lowest"), ["number", "unit"]].tolist() == [-41, "meter"]
    assert len(facts) == 2 * sum(map(bool, country(20).values()))


def test_a_count_is_held_against_that_of_its_own_year(knowledge):
    census, earlier = {"population census": "4200005 (2011)"}, {"population year": "2011"}
    (found,) = conflicts(knowledge, census, de=earlier | {"population": "4700009"})
    assert marked(found) == ("4700009", "4200005")


def test_values_that_lie_further_apart_rank_higher(knowledge):
    near, far = (
        conflicts(knowledge, de={"area km2": area, "area sq mi": ""})[0].confidence
        for area in ("68542", "75141")
    )
    assert 0.5 < near < 0.6 < 0.75 < far < 0.9


@pytest.mark.parametrize("side", ["en", "de"])
def test_a_difference_id_changes_with_the_value_on_either_side(knowledge, side):
    def id_of(**values):
        boxes = {"en": {"population": "56594"}, "de": {"population": "56542"}} | values
        return conflicts(knowledge, **boxes)[0].difference_id

    assert id_of() != id_of(**{side: {"population": "96594"}})
    assert id_of() == id_of(de={"population": "56542", "zoom": "1"})


def test_the_odd_version_is_named_and_no_other_is_flagged(knowledge):
    conclusions, _ = examined(knowledge, de={}, fr={"currency": "TRY"})
    assert [(d.lang, d.check) for d in conclusions.differences] == [("fr", "odd_field")]
    assert [version.kind == "conflicting_facts" for version in conclusions.versions] == [0, 0, 1]


def test_a_tie_flags_both_versions_and_is_one_difference(knowledge):
    conclusions, _ = examined(knowledge, de={"currency": "TRY"})
    assert [version.kind for version in conclusions.versions] == ["conflicting_facts"] * 2
    assert len(conclusions.differences) == 1


def test_two_against_two_are_one_difference(knowledge):
    other = {"currency": "TRY"}
    (found,) = conflicts(knowledge, de={}, fr=other, es=other)
    assert found.check == "disputed_field"
    assert "fr and es versions give TRY, and the en and de versions give MIR" in found.message


def test_fields_of_one_name_are_compared_with_nothing_learned():
    boxes = {("x", "en"): country(1), ("x", "de"): country(1) | {"currency": "TRY", "zoom": "9"}}
    examination = Examination([Conflicts()], documents_of(boxes), nothing_learned(LANGS, Options()))
    examination.start()
    assert [marked(d) for d in examination.finish({}).differences] == [("TRY", "VEL")]
