from types import SimpleNamespace

import pytest

from polydrift import jobs
from tests import corpus
from tests.made_runs import found, with_differences

_TITLES = {
    "007": "</script><script>window.ran = 1</script><!--",
    "=1+1": '=HYPERLINK("x","y"), <img src=x onerror="window.ran = 1">',
    "'a/b #c%": "\x1b[2J\u202e@Đà Nẵng $data",
    "1e5": "東京 القاهرة",
}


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
def site(awkward, tmp_path_factory):
    """That run, in which one sound document alone has differences: given ones, as of a tree."""
    doc_id = awkward.broken
    code = {"start": 0, "end": 0, "reference_start": 0, "reference_end": 0, "line": 7}
    differences = [
        found(doc_id, "de", "changed", 0.9, "run --old", "run --new", check="code_line", **code),
        found(doc_id, "es", "untranslated", 0.8),
        found(doc_id, "de", "changed", 0.7, "/old", "/new", check="link"),
    ]
    run = with_differences(awkward.before, tmp_path_factory.mktemp("site") / "run", differences)
    return SimpleNamespace(run=run, doc_id=doc_id)
