import re
from types import SimpleNamespace

import pytest

from polydrift import jobs
from tests import corpus
from tests.jobs.report import manual
from tests.jobs.report.browser import BROWSERS, Page
from tests.made_runs import found, with_differences

_TITLES = {
    "007": "</script><script>window.ran = 1</script><!--",
    "=1+1": '=HYPERLINK("x","y"), <img src=x onerror="window.ran = 1">',
    "'a/b #c%": "\x1b[2J\u202e@Đà Nẵng $data",
    "1e5": "東京 القاهرة",
}


@pytest.fixture(scope="module", params=BROWSERS)
def browser(request, tmp_path_factory):
    page = Page(request.param, tmp_path_factory.mktemp("downloads"))
    yield page
    page.driver.quit()


@pytest.fixture
def page(browser):
    """A console message, or a request for anything but the report, fails the test."""
    yield browser
    browser.run("localStorage.clear()")
    faults, browser.faults = browser.faults, []
    assert not faults


@pytest.fixture(scope="session")
def awkward(client, tmp_path_factory):
    """A run whose faulty documents have awkward ids, titles and text, and a later run in which
    007 is edited, `=1+1` is mended and the document `broken` is newly untranslated."""
    folder = tmp_path_factory.mktemp("awkward")
    views, faults = corpus.generated(150)
    mislinked = [doc_id for doc_id, fault in faults.items() if fault == "different_subject"]
    sound = views[~views.doc_id.isin(faults)]
    whole = [doc_id for doc_id, count in sound.doc_id.value_counts().items() if count == 3]
    broken, other, mended, *swapped = sorted(whole)[:5]
    renamed = [mislinked[0], mended, *mislinked[1:]]
    views["doc_id"] = views.doc_id.replace(dict(zip(renamed, _TITLES, strict=False)))
    views["title"] = views.doc_id.map(_TITLES).fillna(views.title)
    schemes = {"en": "https://wiki.example/?oldid=1", "de": "javascript:window.ran=1", "es": None}
    views["url"] = views.lang.map(schemes)
    views.loc[views.doc_id == "007", "text"] += "\n\n𠮷 </script><b>bold</b>\n\nCairo مدينة في مصر"
    views.loc[views.doc_id == "1e5", "text"] *= 5
    formula = views.doc_id == "=1+1"
    translated = dict(zip(views.lang[formula], views.text[formula], strict=True))
    views.loc[formula, "text"] = translated["en"]
    crossed = views.doc_id.isin(swapped) & (views.lang == "de")
    views.loc[crossed, "doc_id"] = views.doc_id[crossed].to_numpy()[::-1]
    source = corpus.save(views, folder / "before.parquet")
    jobs.run(source, folder / "before", client=client, **corpus.QUICK)

    texts = views.set_index(["doc_id", "lang"]).text.sort_index()
    texts["007", "en"] += " Edited."
    texts[broken, "de"] = texts[other, "en"]
    for lang in schemes:
        texts["=1+1", lang] = translated[lang]
    edited = views.drop(columns="text").join(texts, on=["doc_id", "lang"])
    source = corpus.save(edited, folder / "after.parquet")
    jobs.score(source, folder / "after", model=folder / "before", client=client, sweeps=60)
    return SimpleNamespace(
        before=folder / "before",
        after=folder / "after",
        titles=_TITLES,
        broken=broken,
        swapped=swapped,
    )


@pytest.fixture(scope="session")
def site(client, tmp_path_factory):
    """A run on the manual, and an earlier one in which `limits` was current, `sound-0` was stale
    in German, and `new` was not there."""
    folder, now = tmp_path_factory.mktemp("site"), manual.pages()
    earlier = now | {
        "en/limits.md": manual.page("en"),
        "de/sound-0.md": manual.page("de", ("30 Sek", "20 Sek")),
    }
    del earlier["en/new.md"]
    tree = {"pattern": "{lang}/{path}.md", "client": client, "sweeps": 4}
    sources = (manual.write(folder / name, own) for name, own in {"a": earlier, "b": now}.items())
    jobs.run(next(sources), folder / "earlier", source_lang="en", topics=4, **tree)
    jobs.score(next(sources), folder / "run", model=folder / "earlier", **tree)
    return SimpleNamespace(run=folder / "run", earlier=folder / "earlier")


@pytest.fixture(scope="session")
def articles(awkward, tmp_path_factory):
    """The awkward run, in which one document alone has differences: given ones."""
    doc_id, views = awkward.broken, corpus.table(awkward.before, "views")
    texts = views[views.doc_id == doc_id].set_index("lang").text
    ours, theirs = (re.findall(r"[^.\n]*\d{4}[^.\n]*", texts[lang]) for lang in ("en", "de"))
    sentences = ours[0], next(own for own in theirs if _year(own) != _year(ours[0]))
    years = list(map(_year, sentences))
    message = f"The de version gives {years[1]}, and the en version gives {years[0]}."
    field = "The de version gives 1,200, and the en version gives 3,400."
    section = texts["en"].split("\n\n")[-1]
    differences = [
        found(
            doc_id,
            "de",
            "conflict",
            0.9,
            *sentences[::-1],
            message=message,
            **_spans(sentences, years),
        ),
        found(
            doc_id,
            "de",
            "conflict",
            0.8,
            "Fläche: 1,200",
            "area: 3,400",
            message=field,
            **_spans(("area: 3,400", "Fläche: 1,200"), ("3,400", "1,200")),
        ),
        found(doc_id, "de", "missing", 0.7, None, section, check="gap"),
        found(doc_id, "es", "different_subject", 0.6, message="It has 12 فبراير 1809, 3 مارس."),
    ]
    folder = tmp_path_factory.mktemp("articles") / "run"
    run = with_differences(awkward.before, folder, differences, source_lang=None)
    return SimpleNamespace(run=run, doc_id=doc_id, years=years, section=section)


def _spans(texts, values):
    return {
        name: [{"start": text.index(value), "end": text.index(value) + len(value)}]
        for name, text, value in zip(("lost", "gained"), texts, values, strict=True)
    }


def _year(sentence):
    return re.search(r"\d{4}", sentence)[0]
