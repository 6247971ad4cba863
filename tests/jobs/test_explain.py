import json

import pandas as pd
import pytest

from polydrift import jobs
from polydrift.jobs.demo.wiki import generate_wiki
from polydrift.pipeline.review.explanation import Explainer
from polydrift.pipeline.runs.run import Run
from polydrift.storage.location import Location
from tests.corpus import assert_refused, generated, polydrift, save, table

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
    jobs.score(save(views, folder / "odd.parquet"), folder / "run", model=small_run, client=client)
    return folder / "run"


def test_an_added_section_is_named_and_quoted(demo_run, explained):
    texts = table(demo_run, "views").set_index(["doc_id", "lang"])["text"]
    added = [doc_id for doc_id, kind in generate_wiki().faults.items() if kind == "extra_content"]
    assert added
    for doc_id in added:
        explanation = explained[doc_id]
        longest = max(explanation.versions, key=lambda version: version.n_characters)
        passage, text = longest.passages[0], texts[doc_id, longest.lang]
        assert text[passage.start : passage.end] == passage.text
        assert passage.heading == [p for p in text.split("\n\n") if "." not in p][-1]
        claim = f"The {longest.lang} version has a passage under '{passage.heading}' about "
        assert any(sentence.startswith(claim) for sentence in explanation.sentences)
        shares = next(t.shares for t in explanation.topics if t.topic == passage.topic)
        assert max(shares, key=shares.get) == longest.lang
        assert "oldid=" in longest.url


def test_sound_documents_are_seldom_said_to_lack_a_passage(explained):
    sound = explained.keys() - generate_wiki().faults.keys()
    accused = [d for d in sound if "has a passage" in "".join(explained[d].sentences)]
    assert len(accused) <= 0.1 * len(sound)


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
