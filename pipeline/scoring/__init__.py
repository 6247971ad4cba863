"""Running each signal over a corpus, and writing what they find."""

from collections.abc import Mapping
from functools import cache

from polydrift.pipeline.anchors.search import Search
from polydrift.pipeline.corpus.views import Views
from polydrift.pipeline.execution.job import Job
from polydrift.pipeline.execution.shuffle import Bucket
from polydrift.pipeline.runs.run import Run
from polydrift.pipeline.scoring.given import gather_given
from polydrift.pipeline.scoring.learned import Learned
from polydrift.pipeline.scoring.learning import learn, learns, sample_pairs
from polydrift.pipeline.scoring.measuring import measure
from polydrift.pipeline.scoring.parts import Parts
from polydrift.pipeline.scoring.writing import write_tables
from polydrift.pipeline.topics.estimates import EstimatesFile
from polydrift.signals.catalogue import signals_for
from polydrift.signals.signal import Options


def run_signals(
    job: Job,
    search: Search,
    rivals: list[Bucket],
    estimates: list[EstimatesFile],
    aligned: Mapping[str, int],
    options: Options,
    trained: Run | None,
) -> None:
    """`aligned` counts each language's views in documents that have several.

    Signals learn what `trained`, whose model has been copied to this run, does not hold.
    """
    model, signals = Learned(job.out / "model"), signals_for(options)
    known = Learned(trained.root / "model") if trained else None
    parts = Parts(search.views, model, options, job.work / "evidence")
    model.write_weights(model.weights())
    gather_given(job, parts, search, rivals, estimates)

    @cache
    def samples() -> list[Bucket]:
        views, sizes = search.views, aligned
        if trained:
            sizes = trained.manifest.fact("langs")
            views = Views(trained.root / "views", len(trained.files("views")), dict(sizes))
        return sample_pairs(job, views, search.model, sizes, options.source_lang)

    for n, signal in enumerate(signals):
        if learns(signal) and not (known and known.has_tables(signal.name)):
            learn(job, signal, samples(), parts)
        is_known = known and known.has_norms(signal.name)
        measure(job, signal, signals[:n], parts, {} if is_known else aligned)
    write_tables(job, signals, parts, estimates)
