import pandas as pd
import pytest

from polydrift import jobs
from tests.corpus import QUICK, generated, save, table


@pytest.fixture(scope="module")
def site(client, tmp_path_factory):
    """The run, and the documents whose German page is deleted, renamed, and left with no source."""
    views, faults = generated()
    views = views[(views.groupby("doc_id")["lang"].transform("size") == 3)]
    views = views[~views["doc_id"].isin(faults)]
    deleted, renamed, left = views["doc_id"].unique()[:3]
    views = views.set_index(["doc_id", "lang"]).drop([(deleted, "de"), (left, "en")]).reset_index()
    views.loc[(views["doc_id"] == renamed) & (views["lang"] == "de"), "doc_id"] = "umbenannt"
    folder = tmp_path_factory.mktemp("site")
    source = save(views, folder / "views.parquet")
    jobs.run(source, folder / "run", client=client, source_lang="en", **QUICK)
    return folder / "run", deleted, renamed, left


def test_absent_pages_and_orphans_are_listed_and_not_flagged(site):
    run, deleted, renamed, left = site
    found = table(run, "differences").query("kind in ('absent', 'orphan')")
    assert set(found[["doc_id", "lang", "kind"]].itertuples(index=False, name=None)) == {
        (deleted, "de", "absent"),
        (renamed, "de", "absent"),
        ("umbenannt", "de", "orphan"),
        (left, "de", "orphan"),
        (left, "es", "orphan"),
    }
    assert not found["flagged"].any()
    scores = table(run).set_index("doc_id")
    assert scores.loc[left, "reason"] == "no_source_view"
    assert pd.isna(scores.loc[left, "priority"])


def test_a_renamed_page_is_told_its_partner_and_one_whose_source_is_gone_is_not(site):
    run, _, renamed, _ = site
    orphans = table(run, "differences").query("kind == 'orphan'").set_index("doc_id")
    assert orphans["reference_text"].dropna().to_dict() == {"umbenannt": renamed}
    assert renamed in orphans.loc["umbenannt", "message"]
    versions = table(run, "view_scores").set_index("doc_id")
    assert versions.loc["umbenannt", "suggested_doc_id"] == renamed


def test_coverage_counts_each_language(site):
    run = site[0]
    coverage = table(run, "coverage").set_index("lang")
    assert coverage["absent"].to_dict() == {"de": 2, "en": 0, "es": 0}
    assert coverage["orphans"].to_dict() == {"de": 2, "en": 0, "es": 1}
    assert coverage["documents"].to_dict() == table(run, "views")["lang"].value_counts().to_dict()
    flagged = table(run, "view_scores").groupby("lang")["flagged"].sum()
    assert coverage["flagged"].to_dict() == flagged.to_dict()
