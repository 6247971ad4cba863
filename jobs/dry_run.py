"""What `run` would cost."""

from dask.system import CPU_COUNT

from polydrift.ingest.dumps.wikis import survey
from polydrift.jobs.keywords import keywords
from polydrift.pipeline.corpus.history import add_history
from polydrift.pipeline.corpus.sources import find_corpus
from polydrift.pipeline.detection import check_model_settings
from polydrift.pipeline.execution.connection import connect
from polydrift.pipeline.execution.costs import PROSE_SHARE_OF_XML, Forecast, forecast
from polydrift.pipeline.settings.base import Sources
from polydrift.pipeline.settings.model import RunSettings


@keywords(RunSettings)
def dry_run(sources: Sources, settings: RunSettings) -> Forecast:
    """Check what `run` checks first, and forecast it from the sources' sizes. Writes nothing."""
    check_model_settings(settings)
    corpus = find_corpus(sources, settings, settings.source_lang)
    add_history(corpus, settings)
    text_bytes, xml_bytes = sum(piece.text_bytes for piece in corpus.pieces), 0
    if corpus.dump_files:
        wikis = survey(corpus.dump_files, settings.langs, settings.wiki).wikis
        xml_bytes = sum(dump.xml_bytes for wiki in wikis for dump in wiki.dumps)
        text_bytes += round(xml_bytes * PROSE_SHARE_OF_XML)
    return forecast(text_bytes, xml_bytes, settings, _count_threads(settings))


def _count_threads(settings: RunSettings) -> int:
    if not (settings.scheduler or settings.client):
        return int(settings.workers or CPU_COUNT)
    with connect(settings) as cluster:
        return sum(worker["nthreads"] for worker in cluster.workers())
