"""The stages that compare views by their anchors: read, learn, sign and search."""

from collections.abc import Mapping, Sequence

from polydrift.align.knowledge import Options
from polydrift.pipeline.anchors.learning import read_and_learn
from polydrift.pipeline.anchors.model import AnchorModel, Contents
from polydrift.pipeline.anchors.search import Search, search_rivals
from polydrift.pipeline.corpus.views import Views
from polydrift.pipeline.execution.job import Job
from polydrift.pipeline.execution.shuffle import Bucket
from polydrift.pipeline.topics.estimates import EstimatesFile
from polydrift.storage.location import Location


def match_anchors(
    job: Job,
    views: Views,
    aligned: Mapping[str, int],
    estimates: Sequence[EstimatesFile],
    options: Options,
    trained: Location | None,
    corpus: Views | None = None,
) -> tuple[Search, list[Bucket]]:
    """Return the search, and for each part the signatures that it is to be compared with.

    `aligned` counts each language's views in documents that have several. If the views are some of
    a `corpus`, only those of the trained model's documents that it still has are rivals.
    """
    if trained:
        model = AnchorModel.open(trained)
    else:
        source = options.source_lang
        langs = sorted(
            views.langs,
            key=lambda lang: (lang != source, -aligned.get(lang, 0), lang != "en", lang),
        )
        contents = Contents(langs=langs, n_parts=views.n_parts, n_views=sum(views.langs.values()))
        model = AnchorModel(job.out / "model" / "anchors", contents)
        model = read_and_learn(job, views, model, aligned, estimates)
    return search_rivals(job, views, model, trained is not None, options, corpus)
