from dataclasses import replace

import numpy as np
import pyarrow as pa
import pytest

from polydrift.align.knowledge import Options
from polydrift.checks.article.gaps import MOST_GAPS, MOST_REFERENCES, Gaps
from polydrift.checks.article.gaps.passage_alignment import Overlap
from polydrift.ingest.structure import blocks_of
from polydrift.scoring.examination import examine, nothing_learned
from polydrift.text.blocks import HEADING, plain_blocks
from polydrift.text.documents import Documents

THEMES = {
    "en": ["History", "Climate", "Economy", "Sport"],
    "fi": ["Menneisyys", "Sää", "Talous", "Urheilu"],
    "de": ["Geschichte", "Wetter", "Wirtschaft", "Leibesübungen"],
}
CITATIONS = "\n\n".join(f"Oak, A. B. (19{n}0). Towns. Leeds: Fen, pp. 1{n}." for n in range(9))


def prose(*seed):
    """Three paragraphs of made-up names, which are the same in every language."""
    rng = np.random.default_rng(seed)
    words = ["".join(rng.choice(list("aeioubdgklmnprst"), 7)) for _ in range(120)]
    return "\n\n".join(" ".join(words[n : n + 40]).capitalize() + "." for n in (0, 40, 80))


def article(lang, themes=range(4), doc=0):
    sections = [f"## {THEMES[lang][n]}\n\n{prose(doc, n)}" for n in themes]
    return "\n\n".join([prose(doc, 99), *sections])


def documents(*texts):
    rows = [
        {"doc_id": str(n), "lang": lang, "text": text}
        for n, document in enumerate(texts)
        for lang, text in document.items()
    ]
    return Documents.of(pa.Table.from_pylist(rows), blocks_of, list(texts[0]), None)


def taught(corpus):
    knowledge, pairs = nothing_learned(list(corpus[0]), Options()), documents(*corpus).pairs()
    pairs = [pair for _, pair in pairs]
    tables = {
        lang: Gaps().learn(lang, [pair for pair in pairs if pair.view.lang == lang], knowledge)
        for lang in knowledge.langs
    }
    return replace(knowledge, learned=lambda signal, lang: tables[lang])


def found(knowledge=None, **texts):
    knowledge = knowledge or nothing_learned(list(texts), Options())
    differences = examine(documents(texts), knowledge).differences
    return [difference for difference in differences if difference.check == "gap"]


def named(knowledge=None, **texts):
    return [(gap.lang, gap.section) for gap in found(knowledge, **texts)]


def test_a_gap_spans_its_section_says_where_it_belongs_and_flags_nothing():
    fi, en = article("fi"), article("en", [1, 2, 3])
    [gap] = found(en=en, fi=fi)
    assert (gap.kind, gap.lang, gap.reference_lang, gap.flagged) == ("missing", "en", "fi", False)
    assert gap.message == 'The fi version has a section "Menneisyys" that this one lacks.'
    assert fi[gap.reference_start : gap.reference_end] == f"Menneisyys\n\n{prose(0, 0)}"
    assert en[gap.start :].startswith("Climate")
    assert en.splitlines()[gap.line - 1] == "## Climate"
    versions = examine(documents({"en": en, "fi": fi}), nothing_learned(["en", "fi"], Options()))
    assert {version.cause for version in versions.versions} == {None}


def test_gaps_go_both_ways():
    assert named(en=article("en", [0, 1, 2]), fi=article("fi", [1, 2, 3])) == [
        ("en", "Urheilu"),
        ("fi", "History"),
    ]


def test_content_under_another_heading_or_none_is_no_gap():
    reordered = article("fi", [3, 0, 2, 1]) + "\n\nLoppu."
    assert named(en=article("en"), fi=reordered) == []
    assert named(en=article("en"), fi=reordered.replace("## Talous\n\n", "")) == []


def test_a_missing_section_stands_for_its_subsections():
    en = article("en").replace("## Climate", "### Climate")
    assert named(en=en, fi=article("fi", [2, 3])) == [("fi", "History")]
    assert named(en=en, fi=article("fi", [0, 2, 3])) == [("fi", "History > Climate")]


def test_a_section_that_two_references_have_is_one_gap():
    texts = {"en": article("en"), "de": article("de", [0, 1, 2]), "fi": article("fi", [1, 2])}
    assert named(**texts) == [("de", "Sport"), ("fi", "History"), ("fi", "Sport")]
    texts["en"] = article("en", [1, 2, 3])
    assert sorted(named(**texts)) == [
        ("de", "Sport"),
        ("en", "Geschichte"),
        ("fi", "Geschichte"),
        ("fi", "Sport"),
    ]


def test_the_matches_grow_with_the_views_and_not_their_square(monkeypatch):
    matched, of = [], Overlap.of
    monkeypatch.setattr(Overlap, "of", lambda *both: matched.append(1) or of(*both))
    texts = {f"x{n}": article("en", range(n % 2, 4)).replace("## ", f"## x{n}") for n in range(20)}
    assert [lang for lang, _ in named(**texts)] == sorted(f"x{n}" for n in range(1, 20, 2))
    assert len(matched) == MOST_REFERENCES * 19


def test_a_whole_translation_is_not_matched_at_all(monkeypatch):
    monkeypatch.delattr(Overlap, "of")
    lines = [f"## Part {n}\n\n{prose(n)[: 210 + 10 * n]}." for n in range(6)]
    en = "\n\n".join([prose(99), *lines])
    assert named(en=en, fi=en.replace("Part", "Osa").replace("a", "ää")) == []


def test_a_stub_gets_the_largest_gaps_and_a_count_of_the_rest():
    sections = [f"## Part {n}\n\n{prose(n)[: 300 + 10 * n]}." for n in range(MOST_GAPS + 7)]
    listed = found(en="\n\n".join([prose(99), *sections]), fi=prose(99))
    assert {gap.section for gap in listed} == {f"Part {n + 7}" for n in range(MOST_GAPS)}
    assert sum(gap.message.endswith("not listed: 7.") for gap in listed) == 1


def test_references_and_link_lists_are_no_gaps_but_a_list_in_the_body_is():
    links = "\n".join(f"- {word}" for word in prose(7).split()[:40])
    tail = f"\n\n## Works cited\n\n{CITATIONS}\n\n## Elsewhere\n\n{links}"
    assert named(en=article("en") + tail, fi=article("fi")) == []
    en = article("en").replace("## Climate", f"## Districts\n\n{links}\n\n## Climate")
    assert named(en=en, fi=article("fi")) == [("fi", "Districts")]


@pytest.fixture(scope="module")
def knowledge():
    notes = f"\n\n## Notes\n\n{CITATIONS}"
    return taught(
        [{"en": article("en", doc=n) + notes, "fi": article("fi", doc=n)} for n in (1, 2, 3)]
    )


def test_a_heading_that_the_corpus_pairs_vouches_for_other_words(knowledge):
    texts = {"en": article("en"), "fi": article("fi").replace(prose(0, 0), prose(5))}
    assert named(**texts) == [("en", "Menneisyys"), ("fi", "History")]
    assert named(knowledge, **texts) == []


def test_a_heading_that_mostly_stands_over_references_is_no_gap(knowledge):
    texts = {"en": article("en") + f"\n\n## Notes\n\n{prose(5)}", "fi": article("fi")}
    assert named(**texts) == [("fi", "Notes")]
    assert named(knowledge, **texts) == []


@pytest.mark.parametrize("size", [1, 4], ids=["opening paragraphs", "whole articles"])
def test_a_stray_line_is_no_heading_in_a_language_that_lost_them(size):
    def plain(doc):
        return "\n\n".join(prose(doc, n) for n in range(size))

    texts = {"en": f"{plain(0)}\n\nwhere\n\n{prose(5)}", "fi": plain(0)}
    assert named(**texts) == [("fi", "where")]
    assert named(taught([{"en": plain(n), "fi": plain(n)} for n in (1, 2, 3)]), **texts) == []


def test_a_flagged_version_and_a_translation_have_no_gaps():
    both = documents({"en": article("en"), "fi": article("fi", [0])})
    knowledge = nothing_learned(["en", "fi"], Options())
    for priority, n_gaps in (0.4, 3), (0.6, 0):
        ranked = replace(
            both, measured={"is_stray": np.array([0, priority >= 0.5]), "is_foreign": np.zeros(2)}
        )
        assert len(Gaps().measure(ranked, knowledge).findings) == n_gaps
    assert not Gaps().applies(Options(source_lang="en"))


def test_plain_text_may_end_its_headings_with_a_full_stop():
    def headings(*lines):
        return [block.text for block in plain_blocks("\n".join(lines)) if block.kind == HEADING]

    words = prose(0).splitlines()[0]
    assert headings(words, "역사.", "선사 시대.", words, "Climate.", words) == [
        "역사.",
        "선사 시대.",
        "Climate.",
    ]
    assert headings(words, "He died young.", words) == []
    assert headings(words, "Take a pen.", "Take some paper.", "Write.") == []
