"""The stages that compare views by their anchors: read, learn, sign and search."""

from collections.abc import Mapping

from polydrift.pipeline.anchors.learning import read_and_learn
from polydrift.pipeline.anchors.model import AnchorModel, Contents
from polydrift.pipeline.anchors.search import Search, search_rivals
from polydrift.pipeline.corpus.views import Views
from polydrift.pipeline.execution.job import Job
from polydrift.pipeline.execution.shuffle import Bucket
from polydrift.storage.location import Location


def match_anchors(
    job: Job,
    views: Views,
    aligned: Mapping[str, int],
    source_lang: str | None,
    trained: Location | None,
) -> tuple[Search, list[Bucket]]:
    """`aligned` counts each language's views in documents that have several."""
    if trained:
        model = AnchorModel.open(trained)
    else:
        langs = sorted(
            views.langs,
            key=lambda lang: (lang != source_lang, -aligned.get(lang, 0), lang != "en", lang),
        )
        contents = Contents(langs=langs, n_parts=views.n_parts, n_views=sum(views.langs.values()))
        model = AnchorModel(job.out / "model" / "anchors", contents)
        model = read_and_learn(job, views, model, aligned)
    return search_rivals(job, views, model, trained is not None, source_lang is not None)
