"""Outdated figures, conflicts in two languages' lists, and tables for a wiki."""

import json

import mwparserfromhell
import pyarrow as pa
import pytest

from polydrift import jobs
from polydrift.checks.article.conflicts.facts_table import FACTS
from tests.jobs.report.test_worklists import judged, printed
from tests.made_runs import found, made_run, with_table

HOSTILE = "{{delete}} [[x]] </nowiki><b>~~~~ &amp; '''a'''\n|}\n| __TOC__"
PAGES = {doc_id: {"en": "One.", "de": "Eins.", "ja": "一。"} for doc_id in "abc"}


def fact(doc_id, lang, as_of, status="older", **more):
    row = {"doc_id": doc_id, "lang": lang, "title": doc_id.upper(), "field": "f", "value": "5"}
    row |= {"reference_lang": "en", "reference_value": "6", "reference_as_of": 2020}
    return row | {"as_of": as_of, "status": status} | more


@pytest.fixture
def run(tmp_path):
    differences = [
        found("a", "de", "conflict", 0.8, "1", "2", check="disputed_field"),
        found("b", "de", "conflict", 0.7, "3", "4", check="odd_field"),
    ]
    facts = [
        fact("a", "ja", 2018),
        fact("b", "ja", 2008, title=HOSTILE, value=HOSTILE),
        fact("c", "ja", 2020, "agrees"),
        fact("c", "de", 2001),
    ]
    run = made_run(tmp_path / "run", PAGES, differences, source_lang=None)
    return with_table(run, "facts", pa.Table.from_pylist(facts, FACTS))


def test_the_most_outdated_figures_come_first(run):
    rows = jobs.top(run, outdated=True, lang="ja")
    assert [(row["doc_id"], row["years_behind"]) for row in rows] == [("b", 12), ("a", 2)]
    first = printed(run, "--outdated").splitlines()[1]
    assert first.split() == ["de", "C", "f", "5", "2001", "en", "6", "2020"]


def test_a_run_without_facts_says_so(tmp_path):
    with pytest.raises(jobs.InputError, match="has no facts/"):
        jobs.top(made_run(tmp_path / "run", PAGES), outdated=True)


def test_users_text_stays_text_in_a_wikitable(run):
    (table,) = mwparserfromhell.parse(printed(run, "--outdated", "--wikitable").strip()).nodes
    assert table.tag == "table"
    assert not table.contents.filter_templates()
    assert [str(link.title) for link in table.contents.filter_wikilinks()] == [":de:C", ":ja:A"]
    assert {str(tag.tag) for tag in table.contents.filter_tags()} == {"th", "tr", "td", "nowiki"}
    assert "&lt;/nowiki&gt;&lt;b&gt;~~~~ &amp;amp;" in str(table)


@pytest.mark.parametrize("flags", [[], ["--differences"], ["--lang", "de"], ["--gaps"]])
def test_every_list_can_be_a_wikitable(run, flags):
    rows = json.loads(printed(run, "--json", *flags))
    assert printed(run, "--wikitable", *flags).count("\n|-\n") == len(rows)


@pytest.mark.parametrize("flags", [["--lang", "en"], ["--lang", "en", "--differences"]])
def test_a_tie_is_in_both_lists_and_takes_one_verdict(run, tmp_path, flags):
    def listed(lang, **more):
        return [
            [row["doc_id"] for row in jobs.top(run, lang=lang, differences=is_fine, **more)]
            for is_fine in (False, True)
        ]

    assert (listed("en"), listed("de")) == ([["a"]] * 2, [["a", "b"]] * 2)
    file = judged(run, tmp_path / "verdicts.csv", 0, *flags)
    assert (listed("en", reviewed=file), listed("de", reviewed=file)) == ([[]] * 2, [["b"]] * 2)


def test_facts_are_published(run, tmp_path):
    deltalake = pytest.importorskip("deltalake")
    done = jobs.publish(run, tmp_path / "scores")
    facts = deltalake.DeltaTable(done.facts_table).to_pyarrow_dataset().to_table()
    assert sorted(facts["as_of"].to_pylist()) == [2001, 2008, 2018, 2020]
