"""`run --update` on tables, dumps and trees, beside what the same input gives with no shortcut."""

import json
import shutil
from dataclasses import replace

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from polydrift import jobs
from polydrift.jobs.demo.dump_writer import DumpEntry, write_dump
from polydrift.jobs.demo.wiki import generate_wiki
from polydrift.pipeline.corpus import views as views_stage
from polydrift.pipeline.update.changes import _unequal_rows
from polydrift.storage.location import Location
from tests.corpus import QUICK, contents, generated, polydrift, save, table
from tests.git import DE, EN, TREE, Repository

OF_DOCUMENTS = "scores view_scores differences evidence clusters pair_scores topic_shares facts"


def manifest(run):
    return json.loads((run / "_manifest.json").read_text())


def rows(run, name, doc_ids=None, but=()):
    found = pq.read_table(run / name).to_pylist()
    return [r for r in found if r["doc_id"] not in but and (not doc_ids or r["doc_id"] in doc_ids)]


def results(run):
    return {name: data for name, data in contents(run).items() if name != "_manifest.json"}


@pytest.fixture
def update(client, tmp_path, small_run):
    """Saves some views, and updates a run with them."""

    def start(views, name="new", of=small_run, **settings):
        source = save(views, tmp_path / f"{name}.parquet")
        return jobs.run(source, tmp_path / name, update=of, client=client, **settings)

    return start


@pytest.fixture(scope="module")
def edits():
    """The generated corpus after an edit of every kind, and the documents that each concerns."""
    views, faults = generated()
    sizes = views.groupby("doc_id").size()
    whole = (doc_id for doc_id in sizes.index[sizes == 3] if doc_id not in faults)
    kinds = "swapped", "partner", "moved", "left", "gone", "halved", "retitled", "renamed"
    ids = dict(zip(kinds, whole, strict=False)) | {"joined": sizes.index[sizes == 1][0]}
    views = views.set_index(["doc_id", "lang"]).sort_index()
    text = views.text.copy()
    views.loc[(ids["swapped"], "de"), "text"] = text[ids["partner"], "de"]
    views.loc[(ids["partner"], "de"), "text"] = text[ids["swapped"], "de"]
    views.loc[(ids["moved"], "es"), "text"] = text[ids["left"], "es"]
    views.loc[(ids["retitled"], "en"), "title"] = "Another title"
    [lone] = views.loc[ids["joined"]].index
    views.loc[(ids["joined"], "de" if lone == "en" else "en"), :] = (
        "Copy",
        text[ids["joined"], lone],
    )
    views = views.drop([(ids["left"], "es"), (ids["halved"], "de"), (ids["halved"], "es")])
    views = views.drop(ids["gone"], level=0).rename(index={ids["renamed"]: "Q999"}).reset_index()
    return views.assign(exported="2026-02-01"), ids | {"new": "Q999"}


@pytest.fixture(scope="module")
def updated(edits, small_run, client, tmp_path_factory):
    """An update whose earlier run is gone."""
    folder = tmp_path_factory.mktemp("updated")
    old, source = shutil.copytree(small_run, folder / "old"), save(edits[0], folder / "new.parquet")
    jobs.run(source, folder / "new", update=old, client=client)
    shutil.rmtree(old)
    return folder / "new"


def test_only_touched_documents_are_measured_again(edits, updated, small_run):
    touched, facts = set(edits[1].values()), manifest(updated)["update"]
    for name in OF_DOCUMENTS.split():
        assert rows(updated, name, but=touched) == rows(small_run, name, but=touched)
        assert not rows(updated, name, [edits[1]["gone"], edits[1]["renamed"]])
    assert (facts["measured"], facts["removed"], facts["kept"]) == (8, 2, 191)
    assert (facts["model_of"], facts["fit_is_due"]) == (manifest(small_run)["run_id"], False)
    for name in ("topics", "glossary"):
        assert contents(updated / name) == contents(small_run / name)


def test_edits_are_judged_against_the_whole_corpus(edits, updated):
    ids, scores = edits[1], table(updated).set_index("doc_id")
    versions = table(updated, "view_scores").set_index(["doc_id", "lang"])
    for doc_id, lang, partner in ("swapped", "de", "partner"), ("moved", "es", "left"):
        version = versions.loc[ids[doc_id], lang]
        assert (version.kind, version.suggested_doc_id) == ("different_subject", ids[partner])
    assert scores.kind[ids["joined"]] == "untranslated"
    assert scores.title[ids["retitled"]] == "Another title"
    assert not scores.flagged[[ids["new"], ids["left"]]].any()
    assert ids["halved"] not in scores.index


def test_views_and_counts_are_those_of_a_fresh_run(updated, client, tmp_path):
    jobs.run(updated.with_suffix(".parquet"), tmp_path, client=client, **QUICK)
    assert contents(updated / "views") == contents(tmp_path / "views")
    ours, theirs = manifest(updated), manifest(tmp_path)
    assert ours.keys() >= theirs.keys()
    assert ours["tables"].keys() == theirs["tables"].keys()
    for name in ("left_out", "langs", "scored_documents"):
        assert ours[name] == theirs[name]
    assert ours["tokens"] == table(updated).n_tokens.sum()
    assert list(table(updated).doc_id) == list(table(tmp_path).doc_id)
    flagged = table(updated, "view_scores").query("flagged").lang.value_counts()
    assert dict(table(updated, "coverage").set_index("lang").flagged) == dict(flagged)


def test_an_update_stands_alone(edits, updated, small_run, update, client, tmp_path):
    views, ids = edits
    drifted = {c.doc_id for c in jobs.diff(small_run, updated) if c.change == "drifted"}
    assert drifted == {ids[kind] for kind in ("swapped", "partner", "moved", "joined")}
    assert jobs.explain(updated, ids["swapped"]).differences
    assert jobs.report(updated, tmp_path / "report.html").size
    few = save(views[views.doc_id == ids["moved"]], tmp_path / "few.parquet")
    jobs.score(few, tmp_path / "scored", model=updated, client=client)
    assert table(tmp_path / "scored", "view_scores").suggested_doc_id.dropna().item() == ids["left"]

    source, gone = updated.with_suffix(".parquet"), updated.parent / "old"
    assert jobs.run(source, updated, update=gone) == jobs.status(updated).outcome
    with pytest.raises(jobs.InputError, match=r"--update was \S+, now unset"):
        jobs.run(source, updated, shards=3, **QUICK)
    assert update(views, of=updated).update.measured == 0
    assert results(tmp_path / "new") == results(updated)


@pytest.mark.parametrize("is_removed", [True, False])
def test_no_suggestion_outlives_its_document(edits, updated, update, tmp_path, is_removed):
    views, ids = edits
    left = views.doc_id == ids["left"]
    other = views[views.doc_id == ids["new"]].assign(doc_id=ids["left"])
    outcome = update(pd.concat([views[~left], other[: 0 if is_removed else 3]]), of=updated)
    assert outcome.update.measured == 2 - is_removed
    [version] = [r for r in rows(tmp_path / "new", "view_scores", [ids["moved"]]) if r["flagged"]]
    assert version["suggested_doc_id"] is None
    assert ids["left"] not in version["finding"]


def test_a_run_may_be_cut_into_other_parts(edits, updated, update, monkeypatch, tmp_path):
    monkeypatch.setattr(views_stage, "count_parts", lambda _: 3)
    update(edits[0], "three")
    monkeypatch.setattr(views_stage, "count_parts", lambda _: 2)
    assert update(edits[0], "two", of=tmp_path / "three").update.measured == 0
    for name in (*OF_DOCUMENTS.split(), "views", "model/anchors/signatures"):
        assert rows(tmp_path / "two", name) == rows(updated, name)
    assert len(manifest(tmp_path / "two")["tables"]["scores"]["files"]) == 2


def test_changes_add_up_until_a_fit_is_due(update, small_run, client, tmp_path):
    views, earlier = generated()[0], small_run
    german = views.index[(views.lang == "de") & views.duplicated("doc_id", keep=False)]
    for month, is_due in (1, False), (2, True):
        views.loc[german[month::7], "text"] += " Ende."
        outcome = update(views, f"2026010{month}", of=earlier)
        assert outcome.update.moved == pytest.approx({"de": month / 7, "en": 0, "es": 0}, abs=0.01)
        assert outcome.update.fit_is_due == is_due == ("fit is due" in "".join(outcome.warnings))
        earlier = outcome.out
    assert outcome.update.model_of == manifest(small_run)["run_id"]
    done = polydrift("run", f"{earlier}.parquet", "--out", earlier, "--update", small_run)
    assert "A fresh fit is due." in done.stdout
    assert update(views, "by name", of=earlier).update.fit_is_due
    few = views.sort_values("doc_id")[:45]
    fitted = update(few, "20260103", of=tmp_path / "{date}").update
    assert (fitted.fitted_because, fitted.moved) == (f"{earlier} found that to be due", {})


def test_other_rules_measure_everything_with_the_same_model(update, small_run, tmp_path):
    views = generated()[0]
    assert "untranslated" in set(table(small_run).kind)
    outcome = update(views, disable="foreign", pairs=True)
    assert (outcome.update.kept, outcome.update.moved["de"]) == (0, 0)
    assert "--disable was unset, now " in outcome.warnings[0]
    assert "untranslated" not in set(table(tmp_path / "new").kind)
    assert table(tmp_path / "new", "pairs").doc_id.nunique() > 150
    assert contents(tmp_path / "new" / "topics") == contents(small_run / "topics")
    assert "pairs" not in update(views, "again", of=outcome.out).rows
    assert "untranslated" in set(table(tmp_path / "again").kind)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"topics": 20}, "--topics was 24, now 20"),
        ({"langs": "de,en"}, "the languages were de, en, es, now de, en"),
        ({"stem": "de"}, "the words of de are"),
    ],
)
def test_a_model_that_does_not_fit_is_fitted_anew(update, settings, cause):
    outcome = update(generated()[0].sort_values("doc_id")[:45], **settings)
    assert cause in outcome.update.fitted_because
    assert cause in outcome.warnings[0]


def test_nothing_is_kept_of_other_code(update, small_run, tmp_path):
    old = shutil.copytree(small_run, tmp_path / "old")
    (old / "_manifest.json").write_text(json.dumps(manifest(old) | {"code": "other"}))
    for file in (old / "scores").iterdir():
        pq.write_table(pq.read_table(file)[:0], file)
    assert "another version" in update(generated()[0], of=old).update.fitted_because
    assert results(tmp_path / "new") == results(small_run)


def test_a_run_updates_itself_only_with_overwrite(edits, updated, small_run, update, tmp_path):
    own = shutil.copytree(small_run, tmp_path / "new")
    with pytest.raises(jobs.InputError, match="replace it with --overwrite"):
        update(edits[0], of=own)
    update(edits[0], of=own, overwrite=True)
    assert results(own) == results(updated)


def test_what_cannot_be_updated_is_refused(update, source, small_run, client, tmp_path):
    views = generated()[0]
    with pytest.raises(jobs.InputError, match="typo is no polydrift run"):
        update(views, of=tmp_path / "typo")
    with pytest.raises(jobs.InputError, match="typo is no polydrift run"):
        jobs.dry_run(source, update=tmp_path / "typo")
    jobs.ingest(source, tmp_path / "views", client=client)
    with pytest.raises(jobs.InputError, match="made by `polydrift ingest`"):
        update(views, of=tmp_path / "views")
    with pytest.raises(jobs.InputError, match="No document is aligned"):
        update(views.drop_duplicates("doc_id").assign(lang=(["de", "en", "es"] * 67)[:200]))
    old = shutil.copytree(small_run, tmp_path / "old")
    next((old / "clusters").iterdir()).unlink()
    with pytest.raises(jobs.InputError, match="clusters is damaged"):
        update(views, "other", of=old)


@given(st.lists(st.tuples(*[st.none() | st.lists(st.integers(0, 1), max_size=1)] * 2)))
def test_bisection_finds_every_unequal_row(pairs):
    a, b = (pa.table({"x": pa.array([p[n] for p in pairs], pa.list_(pa.int8()))}) for n in (0, 1))
    assert sorted(_unequal_rows(a, b)) == [row for row, (x, y) in enumerate(pairs) if x != y]


def test_dumps_are_parsed_only_where_a_page_or_its_templates_changed(client, tmp_path):
    def template(number, name, text):
        return DumpEntry(1000 + number, f"Template:{name}", text, namespace=10)

    def run(date):
        for lang, own in pages.items():
            write_dump(Location.of(tmp_path / "dumps"), lang, date, own)
        return jobs.run(tmp_path / "dumps", series, update=series, client=client, **QUICK)

    series = tmp_path / "runs" / "{date}"
    pages = generate_wiki(40).pages
    en = pages["en"]
    calls = [
        "{{Outer}}",
        "{{Later}}",
        "{{Steady}} {{#property:P1}} {{Nothing}}",
        f"[[{en[5].title}]]",
    ]
    for row, call in enumerate(calls):
        en[row] = replace(en[row], wikitext=f"{en[row].wikitext} It is {call} today.")
    en += [
        template(0, "Steady", "calm"),
        template(1, "Outer", "{{Inner}}"),
        template(2, "Inner", "old"),
    ]
    assert "no earlier run" in run("20260101").update.fitted_because

    en[-1:] = template(2, "Inner", "renewed"), template(3, "Later", "newly defined")
    en[4] = replace(en[4], wikitext=f"{en[4].wikitext} It was edited.")
    en[5] = replace(en[5], wikidata_id="Q777")
    outcome, new = run("20260201"), tmp_path / "runs" / "20260201"
    assert manifest(new)["parsed_pages"] == 3
    # The fourth page links to the sixth, which has left its document for a new one.
    changed = {page.wikidata_id for page in en[:6]} - {en[2].wikidata_id} | {f"Q{en[5].page_id}"}
    evidence = table(tmp_path / "runs" / "20260101", "evidence")
    touched = changed | set(evidence.doc_id[evidence.suggested_doc_id.isin(changed)])
    assert (outcome.update.measured, outcome.update.removed) == (len(touched), 0)
    assert "It is renewed today." in "".join(table(new, "views").text)
    jobs.ingest(tmp_path / "dumps", tmp_path / "fresh", client=client)
    assert rows(new, "views") == rows(tmp_path / "fresh", "views")
    ours, theirs = manifest(new), manifest(tmp_path / "fresh")
    assert ours["dropped_templates"] == theirs["dropped_templates"] != {}
    assert ours["left_out"].items() >= theirs["left_out"].items()
    assert any("looks up" in reason for reason in ours["left_out"])
    shutil.rmtree(tmp_path / "runs" / "20260101")
    assert run("20260201") == outcome


def test_a_site_has_the_differences_of_a_fresh_run(client, tmp_path):
    def run(name, **more):
        patterns = [TREE["pattern"], "{lang}/{path}.json"]
        settings = TREE | {"pattern": patterns, "history": True, "client": client}
        return jobs.run(site.folder, tmp_path / name, **settings, **more)

    def differences(name):
        found = table(tmp_path / name, "differences")
        return sorted(
            found[["doc_id", "lang", "check", "line", "difference_id"]].astype(str).values.tolist()
        )

    site, names = (
        Repository(tmp_path / "site"),
        ["kept", "stale", "accepted", "lost", "orphan", "moved"],
    )
    pages = {"en": EN, "de": DE}
    site.commit(
        {
            f"{lang}/{name}.md": f"{text}\n`{name}`\n"
            for lang, text in pages.items()
            for name in names
        }
    )
    site.commit({"en/ui.json": '{"hi": "Hello, {name}"}', "de/ui.json": '{"hi": "Hallo, {name}"}'})
    hourly = EN.replace("every night", "every hour")
    site.commit({"en/accepted.md": f"{hourly}\n`accepted`\n", "en/late.md": EN})
    run("first")
    assert {"source_changed", "absent"} <= {row[2] for row in differences("first")}

    site.commit({"en/stale.md": f"{hourly}\n`stale`\n", "de/lost.md": None, "en/orphan.md": None})
    site.commit({"de/late.md": DE, "de/ui.json": '{"hi": "Hallo"}'})
    site.commit(
        {"de/moved.md": DE.replace("## F", "\n\n## F").replace("14.", "15.") + "\n`moved`\n"}
    )
    jobs.accept(site.folder, files=["de/accepted.md"], **TREE)
    facts = run("updated", update=tmp_path / "first").update
    run("fresh")
    assert (facts.measured, facts.kept) == (7, 1)
    assert differences("updated") == differences("fresh") != differences("first")
    assert contents(tmp_path / "updated" / "coverage") == contents(tmp_path / "fresh" / "coverage")
    assert table(tmp_path / "updated", "coverage").set_index("lang").orphans["de"] == 1
