import json
import re

import pandas as pd
import pytest
from typer.testing import CliRunner

from polydrift import jobs
from polydrift.jobs.cli import app
from polydrift.jobs.demo.wiki import generate_wiki
from polydrift.pipeline.review.explanation import Explainer
from polydrift.pipeline.runs.run import Run
from polydrift.storage.location import Location
from tests.corpus import assert_refused, generated, polydrift, save, table
from tests.made_runs import as_format_1, found, with_differences

HOSTILE = "[bold]\x1b[2J"


@pytest.fixture(scope="module")
def explained(demo_run):
    """Every aligned document of the demo, explained in one batch."""
    run = Run.open(Location.of(demo_run))
    views = run.documents("views", table(demo_run)["doc_id"].tolist())
    return {explanation.doc_id: explanation for explanation in Explainer(run).explain(views)}


@pytest.fixture(scope="module")
def odd_run(small_run, client, tmp_path_factory):
    text = generated()[0].groupby("lang")["text"].first()
    rows = [
        ("a", "en", "Mercury", text["en"]),
        ("a", "de", "Café " + HOSTILE, text["de"]),
        ("b", "en", "Mercury", text["en"]),
        ("b", "de", "Merkur", "Nichts"),
        ("c", "en", "Alone", text["en"]),
    ]
    folder = tmp_path_factory.mktemp("odd")
    views = pd.DataFrame(rows, columns=["doc_id", "lang", "title", "text"])
    views = views.assign(**dict.fromkeys(("headings", "code_blocks", "blocks", "fields"), "Mine"))
    views["file"] = 7
    jobs.score(save(views, folder / "odd.parquet"), folder / "run", model=small_run, client=client)
    return folder / "run"


def test_an_added_section_is_quoted(demo_run, explained):
    texts = table(demo_run, "views").set_index(["doc_id", "lang"])["text"]
    added = [doc_id for doc_id, kind in generate_wiki().faults.items() if kind == "extra_content"]
    assert added
    for doc_id in added:
        explanation = explained[doc_id]
        longest = max(explanation.versions, key=lambda version: version.n_characters)
        passage, text = longest.passages[0], texts[doc_id, longest.lang]
        assert text[passage.start : passage.end] == passage.text
        heading = [p for p in text.split("\n\n") if "." not in p][-1]
        assert passage.end > text.rindex(heading) + len(heading)
        shares = next(t.shares for t in explanation.topics if t.topic == passage.topic)
        assert max(shares, key=shares.get) == longest.lang
        assert "oldid=" in longest.url


def test_all_that_is_said_is_stored(demo_run, explained):
    differences = table(demo_run, "differences")
    said = [d for explanation in explained.values() for d in explanation.differences]
    assert sorted(d.difference_id for d in said) == sorted(differences.difference_id)
    for explanation in explained.values():
        own = {d.difference_id: d for d in explanation.differences}
        for sentence in explanation.sentences:
            assert sentence.endswith((" better.", *(d.message for d in own.values())))
        for version in explanation.versions:
            assert version.flagged == any(
                d.flagged
                and version.lang in (d.lang, d.check.startswith("disputed_") and d.reference_lang)
                for d in own.values()
            )
            for passage in version.passages:
                d = own[passage.difference_id]
                assert passage.start == (d.start if d.lang == version.lang else d.reference_start)


def test_topic_shares_are_near_those_that_the_run_stored(demo_run, explained):
    errors = [
        abs(topic.shares[view.lang] - view.topics[0]["share"])
        for view in table(demo_run, "view_scores").query("n_tokens > 0").itertuples()
        for topic in explained[view.doc_id].topics
        if topic.topic == view.topics[0]["topic"]
    ]
    assert len(errors) > len(explained)
    assert sum(errors) / len(errors) < 0.05


def test_differences_come_first_with_both_places(small_run, tmp_path):
    views = table(small_run, "views").set_index(["doc_id", "lang"]).text
    doc_id = table(small_run).query("n_views == 3").doc_id.iloc[0]
    en, de = (views[doc_id, lang][:40] for lang in ("en", "de"))
    hints = [found(doc_id, "de", "extra", 0.3, de[n:]) for n in range(1, 5)]
    changed = found(doc_id, "de", "changed", 0.9, de, en, section="Setup > Linux")
    run = with_differences(small_run, tmp_path / "run", [*hints, changed])
    printed = CliRunner().invoke(app, ["explain", str(run), doc_id, "--passages", "2"]).stdout
    lines = re.sub("[⟦⟧]", "", printed).splitlines()
    assert lines[4].startswith(f"de/{doc_id}.md:1: changed (0.90): changed in de")
    assert lines[5:8] == [
        "  Section: Setup > Linux",
        f"  en/{doc_id}.md:1: {' '.join(en.split())}",
        f"  de/{doc_id}.md:1: {' '.join(de.split())}",
    ]
    assert printed.count("not flagged") == 2
    assert printed.index("not shown: 2.") < printed.index("topic")
    versions = jobs.explain(run, doc_id, passages=2).versions
    assert {v.lang: len(v.passages) for v in versions} == {"de": 2, "en": 1, "es": 0}


def test_the_new_words_of_a_passage_are_marked(demo_run, explained):
    texts = table(demo_run, "views").set_index(["doc_id", "lang"])["text"]
    added = [doc_id for doc_id, kind in generate_wiki().faults.items() if kind == "extra_content"]
    for doc_id in added:
        longest = max(explained[doc_id].versions, key=lambda version: version.n_characters)
        passage, text = longest.passages[0], texts[doc_id, longest.lang]
        assert all(passage.start <= a < b <= passage.end for a, b in passage.new_spans)
        assert passage.words[0] in text[slice(*passage.new_spans[0])].casefold()
    assert "⟦" in CliRunner().invoke(app, ["explain", str(demo_run), added[0]]).stdout


def test_a_run_of_format_1_is_explained_by_its_finding(demo_run, tmp_path):
    [worst] = jobs.top(old := as_format_1(demo_run, tmp_path / "old"), limit=1)
    explanation = jobs.explain(old, worst["doc_id"])
    assert [d.message for d in explanation.differences] == [worst["finding"]]
    assert [v.kind for v in explanation.versions if v.flagged] == [worst["kind"]]


def test_text_columns_with_the_names_of_a_trees_are_left_alone(odd_run, tmp_path):
    for run in (odd_run, as_format_1(odd_run, tmp_path / "old")):
        assert len(jobs.explain(run, "a").versions) == 2
        assert jobs.report(run, tmp_path / "report.html").documents >= 1


def test_one_document_alone_is_explained_as_in_a_batch(demo_run, explained):
    worst = explained[jobs.top(demo_run, limit=1)[0]["doc_id"]]
    assert jobs.explain(demo_run, worst.doc_id) == worst
    printed = json.loads(polydrift("explain", demo_run, worst.doc_id, "--json").stdout)
    assert printed["sentences"] == worst.sentences != []


def test_a_title_is_found_as_people_type_it_and_printed_as_text(odd_run):
    result = polydrift("explain", odd_run, " CAFE\u0301_" + HOSTILE)
    assert "de: Café [bold]\\x1b[2J" in result.stdout
    assert "\x1b" not in result.stdout


def test_a_document_without_a_score_says_why(odd_run):
    assert "too few tokens" in jobs.explain(odd_run, "Merkur").sentences[0]


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("Mercury", r"2 documents are called 'Mercury': a \(en: Mercury\), b "),
        ("merk", "Titles that contain it: 'Merkur'"),
        ("Alone", "one language only"),
        ("c", "one language only"),
        (" ", "id or title"),
    ],
)
def test_a_name_must_fit_one_aligned_document(odd_run, name, cause):
    with pytest.raises(jobs.InputError, match=cause):
        jobs.explain(odd_run, name)


def test_tone_comes_from_a_tone_run(odd_run, client, tmp_path):
    word = generated()[0].groupby("lang")["text"].first()["en"].split()[3].strip(".,").lower()
    (tmp_path / "pos.txt").write_text(word)
    (tmp_path / "neg.txt").write_text("dreadful")
    lexicon = f"en={tmp_path / 'pos.txt'},{tmp_path / 'neg.txt'}"
    jobs.tone(odd_run, tmp_path / "tone", lexicon=lexicon, method="count", client=client)
    assert f"{word} +" in polydrift("explain", odd_run, "a", "--tone", tmp_path / "tone").stdout
    assert_refused(polydrift("explain", odd_run, "a", "--tone", odd_run), "has no tone/")
