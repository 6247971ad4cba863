"""Kinds of sound documents that look like faults, among real articles that make the norms."""

import random

import pandas as pd
import pytest

from polydrift import jobs
from tests.corpus import generated, save, table

DAYS = {"January": "Januar", "March": "März", "July": "Juli", "October": "Oktober"}
STUBS = {
    "en": "{name} is a village in the district of {district}, in eastern Poland. It lies about "
    "{distance} kilometres from the regional capital Lublin.",
    "de": "{name} ist ein Dorf in Polen. Es liegt im Kreis {district} in der Woiwodschaft Lublin.",
}


@pytest.fixture(scope="module")
def scores(data, client, tmp_path_factory):
    leads = pd.read_parquet(data / "aligned/wiki_leads_6lang.parquet").query("lang in ('en', 'de')")
    leads = leads[leads.duplicated("doc_id", keep=False)].sort_values("doc_id")
    spare, rng, rows = leads[1000:], random.Random(0), []

    def events(lang):
        """Each language knows of other things that happened."""
        texts = rng.sample(spare.query("lang == @lang")["text"].tolist(), 3)
        return "\n".join(text[:200] for text in texts)

    for year in range(1200, 1215):
        rows += [(f"year {year}", lang, str(year), f"{year}\n{events(lang)}") for lang in STUBS]
    for day, (english, german) in enumerate(DAYS.items(), 3):
        rows.append((f"day {day}", "en", f"{english} {day}", events("en")))
        rows.append((f"day {day}", "de", f"{day}. {german}", events("de")))
    rows += [("novel", "en", "1984 (novel)", events("en")), ("novel", "de", "1984", events("de"))]
    names = [
        a + b for a in ("Dąbr", "Wol", "Kal", "Bor", "Luk") for b in ("owa", "ica", "in", "ek")
    ]
    for name in [f"{kind}{name}" for name in names for kind in ("", "Stara ", "Nowa ")]:
        facts = {"name": name, "district": rng.choice(["Chełm", "Puławy"])}
        facts["distance"] = rng.randrange(10, 90)
        rows += [(f"stub {name}", lang, name, text.format(**facts)) for lang, text in STUBS.items()]

    folder = tmp_path_factory.mktemp("false-alarms")
    made = pd.DataFrame(rows, columns=["doc_id", "lang", "title", "text"])
    source = save(pd.concat([leads[:1000][made.columns], made]), folder / "views.parquet")
    jobs.run(source, folder / "run", client=client, topics=20, sweeps=40)
    return table(folder / "run").set_index("doc_id")


@pytest.mark.parametrize("kind", ["year ", "day ", "stub "])
def test_they_are_scored_and_not_flagged(scores, kind):
    own = scores[scores.index.str.startswith(kind)]
    assert len(own) >= len(DAYS)
    assert own["priority"].notna().all()
    assert not own["flagged"].any()


def test_a_title_that_only_holds_a_year_is_judged(scores):
    assert scores.loc["novel", "priority"] > scores["priority"].median()


def test_close_languages_are_not_taken_for_each_other(client, tmp_path):
    """The dialect has its own words for a few of the commonest. Some of its articles use none."""
    views, faults = generated()
    views = views[(views["lang"] != "es") & ~views["doc_id"].isin(faults)]
    german = views.query("lang == 'de'")
    dialect = german.assign(lang="gsw").reset_index(drop=True)
    own_words = {r"\bund\b": "ond", r"\bdie\b": "d", r"\bder\b": "dr", r"\bist\b": "isch"}
    dialect.loc[20:, "text"] = dialect["text"][20:].replace(own_words, regex=True)
    english = views.query("lang == 'en'").set_index("doc_id")["text"]
    left = next(row for row in range(20, len(dialect)) if dialect["doc_id"][row] in english)
    dialect.loc[left, "text"] = english[dialect["doc_id"][left]]
    source = save(pd.concat([views, dialect]), tmp_path / "views.parquet")
    jobs.run(source, tmp_path / "run", client=client, topics=24, sweeps=20)
    found = table(tmp_path / "run", "differences").query("kind == 'untranslated'")
    assert found["doc_id"].tolist() == [dialect["doc_id"][left]]
