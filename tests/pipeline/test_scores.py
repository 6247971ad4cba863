import json
import shutil

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from polydrift import jobs
from polydrift.pipeline.anchors import search
from polydrift.pipeline.anchors.words import AnchorReader
from polydrift.pipeline.corpus import views as views_stage
from polydrift.pipeline.evaluation.faults import plant
from polydrift.pipeline.evaluation.metrics import auc
from polydrift.pipeline.runs.run import Run
from polydrift.storage.location import Location
from tests.corpus import QUICK, generated, save, table

TABLES = ("scores", "view_scores", "pair_scores", "differences", "coverage", "evidence")

SETTINGS = QUICK | {"sync_every": None}


class Corpus:
    """The generated wiki, with some sound three-language documents to spoil."""

    def __init__(self):
        views, self.faults = generated()
        sizes = views.groupby("doc_id").size()
        self.sound = [doc_id for doc_id in sizes.index[sizes == 3] if doc_id not in self.faults]
        self.views = views.set_index(["doc_id", "lang"]).sort_index()

    def text(self, number, lang):
        return self.views.loc[(self.sound[number], lang), "text"]

    def write(self, number, lang, text):
        self.views.loc[(self.sound[number], lang), "text"] = text

    def run(self, client, folder, **settings):
        source = save(self.views.reset_index(), folder / "source.parquet")
        jobs.run(source, folder / "run", client=client, **SETTINGS, **settings)
        self.folder, self.scores = folder / "run", table(folder / "run").set_index("doc_id")
        return self

    def row(self, number):
        return self.scores.loc[self.sound[number]]


@pytest.fixture(scope="module")
def wiki(client, tmp_path_factory):
    corpus = Corpus()
    views, (a, b, unlinked, wrong) = corpus.views, corpus.sound[:4]
    views.loc[[(a, "de"), (b, "de")]] = views.loc[[(b, "de"), (a, "de")]].to_numpy()
    # A Spanish article is linked to the wrong English one, while the right one stands alone.
    views.loc[(wrong, "es")] = views.loc[(unlinked, "es")].to_numpy()
    corpus.views = views.drop([(unlinked, "de"), (unlinked, "es"), (wrong, "de")])
    german, english = corpus.text(4, "de"), corpus.text(4, "en")
    corpus.write(4, "de", german[: len(german) // 2] + english[len(english) // 2 :])
    corpus.write(5, "es", corpus.text(5, "es")[:100])
    corpus.write(7, "es", corpus.text(7, "de"))
    corpus.write(6, "es", "?")
    corpus.write(6, "de", "!")
    # The topic model knows none of these words.
    corpus.views.loc[(corpus.sound[8], "de"), ["title", "text"]] = "Xq", "Xq zzv wwk 7712 qqj."
    corpus.views = corpus.views.drop((corpus.sound[8], "es"))
    simple = corpus.views.xs("en", level="lang").iloc[:60].assign(lang="simple")
    simple = simple.drop([unlinked, corpus.sound[6], corpus.sound[8]], errors="ignore").set_index(
        "lang", append=True
    )
    corpus.views = pd.concat([corpus.views, simple])
    return corpus.run(client, tmp_path_factory.mktemp("wiki"))


def test_planted_faults_lead_the_queue_under_their_kinds(wiki):
    faults = pd.Series(wiki.faults)
    assert (wiki.scores.loc[faults.index, "kind"] == faults).mean() >= 0.9
    sound = wiki.scores.loc[wiki.sound[9:]]
    assert not sound["flagged"].any()
    assert wiki.scores.loc[faults.index, "priority"].min() > sound["priority"].max()


def test_a_misplaced_view_is_told_where_it_belongs(wiki):
    views = table(wiki.folder, "view_scores").set_index(["doc_id", "lang"])["suggested_doc_id"]
    a, b, unlinked, wrong = wiki.sound[:4]
    assert (wiki.row(0)["kind"], wiki.row(0)["outlier_lang"]) == ("different_subject", "de")
    assert views[a].dropna().to_dict() == {"de": b}
    assert views[wrong, "es"] == unlinked
    assert views[wiki.sound[9:]].isna().all()


def test_half_untranslated_is_flagged_and_merely_shorter_is_not(wiki):
    assert (wiki.row(4)["kind"], wiki.row(4)["outlier_lang"]) == ("untranslated", "de")
    assert (wiki.row(5)["kind"], wiki.row(5)["flagged"]) == ("shorter", False)


def test_a_version_may_be_left_in_any_other_versions_language(wiki):
    assert wiki.row(7)["finding"] == "The es version is 100% in de."


def test_what_cannot_be_scored_is_null_with_a_reason_and_nothing_is_nan(wiki):
    assert wiki.row(6)["reason"] == "too_few_tokens"
    assert wiki.row(6)[["priority", "mismatch", "flagged", "kind"]].isna().all()
    for name in TABLES:
        for column in pq.read_table(wiki.folder / name).columns:
            assert column.type != pa.float64() or np.isfinite(column.drop_null()).all()


def test_a_view_that_the_topic_model_leaves_out_is_judged_by_the_rest(wiki):
    row = wiki.row(8)
    assert (row["reason"], np.isnan(row["score"])) == ("too_few_tokens", True)
    assert row["priority"] > wiki.scores.loc[wiki.sound[9:], "priority"].max()


def test_a_version_is_flagged_just_when_a_difference_in_it_is(wiki):
    versions, differences = (
        set(table(wiki.folder, name).query("flagged")[["doc_id", "lang"]].itertuples(index=False))
        for name in ("view_scores", "differences")
    )
    assert versions == differences
    assert {doc_id for doc_id, _ in versions} == set(wiki.scores.query("flagged == True").index)


def test_differences_point_at_the_text_that_was_planted(wiki):
    texts = wiki.views["text"]
    found = table(wiki.folder, "differences").query("flagged").set_index("doc_id")
    found = found.astype({"start": "Int64", "end": "Int64"})
    left = found.loc[[wiki.sound[4]]].query("kind == 'untranslated'").iloc[0]
    assert texts[wiki.sound[4], "de"][left["start"] : left["end"]][-200:] in wiki.text(4, "en")
    inserted = found[found.index.map(wiki.faults.get) == "extra_content"].query("kind == 'extra'")
    assert len(inserted)
    for doc_id, row in inserted.iterrows():
        text = texts[doc_id, row["lang"]]
        assert text[row["start"] : row["end"]] == row["text"]
        last_section = len("\n\n".join(text.split("\n\n")[:-3]))
        assert (row["start"] + row["end"]) / 2 > last_section


def test_the_model_holds_the_weights_and_scoring_keeps_to_them(wiki, client, tmp_path):
    model = shutil.copytree(wiki.folder, tmp_path / "model")
    weights = json.loads((model / "model" / "weights.json").read_text())
    assert weights["views"]["version"] >= 1
    weights["views"]["findings"]["digression"] = {"bias": 5}
    (model / "model" / "weights.json").write_text(json.dumps(weights))
    source = save(wiki.views.loc[wiki.sound[9:10]].reset_index(), tmp_path / "one.parquet")
    jobs.score(source, tmp_path / "one", model=model, client=client, sweeps=4)
    assert table(tmp_path / "one")["kind"].tolist() == ["extra_content"]


def test_parts_and_buckets_change_nothing(wiki, client, tmp_path, monkeypatch):
    monkeypatch.setattr(views_stage, "count_parts", lambda _: 5)
    monkeypatch.setattr(search, "_VIEWS_A_BUCKET", 100)
    jobs.run(wiki.folder.parent / "source.parquet", tmp_path, client=client, **SETTINGS)
    for name in TABLES:
        expected = table(wiki.folder, name)
        pd.testing.assert_frame_equal(table(tmp_path, name), expected, check_exact=True)


def test_one_document_is_judged_against_the_model_as_in_training(wiki, client, tmp_path):
    source = save(wiki.views.loc[wiki.sound[:1]].reset_index(), tmp_path / "one.parquet")
    jobs.score(source, tmp_path / "one", model=wiki.folder, client=client, sweeps=40)
    [row] = table(tmp_path / "one").to_dict("records")
    assert row["mismatch"] == wiki.row(0)["mismatch"]
    assert row["priority"] == pytest.approx(wiki.row(0)["priority"], abs=0.02)
    assert table(tmp_path / "one", "view_scores")["suggested_doc_id"][0] == wiki.sound[1]


def test_anchors_are_shown_as_words(wiki):
    texts = {
        "en": "Zorvik was built in 1887 by Ann Quellmar.",
        "de": "Zorvik entstand 1887 (1902).",
    }
    rows = [{"doc_id": "new", "lang": k, "title": "Zorvik", "text": v} for k, v in texts.items()]
    reader = AnchorReader(Run.open(Location.of(wiki.folder)))
    english, german = reader.read(pa.Table.from_pylist(rows))
    assert english.shared[:2] == german.shared[:2] == ["zorvik", "1887"]
    assert "quellmar" in english.unmatched
    assert german.unmatched == ["1902"]


def test_copies_are_found_even_where_most_views_are_copies(client, tmp_path):
    corpus = Corpus()
    for number in range(20, len(corpus.sound)):
        corpus.write(number, "de", corpus.text(number, "en"))
    scores = corpus.run(client, tmp_path).scores.loc[corpus.sound]
    assert (scores["kind"][20:] == "untranslated").all()
    assert (scores["outlier_lang"][20:] == "de").all()
    assert not (scores["kind"][:20] == "untranslated").any()


def test_near_swaps_across_scripts_in_real_leads(data, client, tmp_path):
    views = pd.read_parquet(data / "aligned/wiki_leads_6lang.parquet").query("lang in ('en', 'ru')")
    views = views[views.duplicated("doc_id", keep=False)].sort_values("doc_id")[:1000]
    planted = plant(pa.Table.from_pandas(views), {"near_swap": 0.15, "swap": 0.15})
    pq.write_table(planted.views, tmp_path / "source.parquet")
    jobs.run(tmp_path / "source.parquet", tmp_path / "run", client=client, topics=20, sweeps=40)
    scores = table(tmp_path / "run").merge(planted.labels.to_pandas()).dropna(subset="priority")
    priorities = {fault: rows["priority"].to_numpy() for fault, rows in scores.groupby("fault")}
    assert auc(priorities["swap"], priorities["untouched"])[0] > 0.94
    assert auc(priorities["near_swap"], priorities["untouched"])[0] > 0.85
