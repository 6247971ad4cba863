"""What `run` would cost."""

from dask.system import CPU_COUNT

from polydrift.jobs.keywords import keywords
from polydrift.pipeline.corpus.history import add_history
from polydrift.pipeline.corpus.sources import find_corpus
from polydrift.pipeline.detection import check_model_settings
from polydrift.pipeline.encoder import with_pinned_encoder
from polydrift.pipeline.execution.connection import connect
from polydrift.pipeline.execution.progress import log
from polydrift.pipeline.forecast import Forecast, Rates, forecast
from polydrift.pipeline.forecast.drivers import Drivers
from polydrift.pipeline.forecast.pace import probe_seconds
from polydrift.pipeline.forecast.size import size_of
from polydrift.pipeline.settings.base import Sources
from polydrift.pipeline.settings.model import RunSettings
from polydrift.pipeline.update.earlier import find_earlier, why_fit_anew


@keywords(RunSettings)
def dry_run(sources: Sources, settings: RunSettings) -> Forecast:
    """Check what `run` checks first, and forecast it from a sample. Writes nothing."""
    check_model_settings(settings)
    if settings.update:
        settings, earlier = find_earlier(with_pinned_encoder(settings))
        if why := why_fit_anew(settings, earlier):
            log.warning("The model would be fitted anew, since %s.", why)
        else:
            log.warning("This forecast is of a fresh fit, the most that the update may cost.")
    corpus = find_corpus(sources, settings, settings.source_lang)
    add_history(corpus, settings)
    size, (threads, probe) = size_of(corpus, settings), _examine_workers(settings)
    return forecast(Drivers(size, settings, threads), probe, Rates.fitted())


def _examine_workers(settings: RunSettings) -> tuple[int, float]:
    """Their threads, and how long one of them takes for the probe."""
    if not (settings.scheduler or settings.client):
        return int(settings.workers or CPU_COUNT), probe_seconds()
    with connect(settings) as cluster:
        threads = sum(worker["nthreads"] for worker in cluster.workers())
        return threads, cluster.gather([cluster.submit(probe_seconds)])[0]
