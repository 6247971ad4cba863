"""Sources to `views/`."""

from polydrift.jobs.keywords import corpus_job
from polydrift.jobs.outcome import Outcome
from polydrift.pipeline.corpus.sources import find_corpus
from polydrift.pipeline.corpus.views import write_views
from polydrift.pipeline.runs.directory import write_run
from polydrift.pipeline.settings.base import Sources, Url
from polydrift.pipeline.settings.corpus import IngestSettings


@corpus_job(IngestSettings)
def ingest(sources: Sources, out: Url, settings: IngestSettings) -> Outcome:
    """Read dumps, tables or trees of documents into `views/`, which other jobs take as a source."""
    corpus = find_corpus(sources, settings, settings.source_lang)
    root = corpus.destination(out, settings)
    manifest = write_run(
        "ingest", root, corpus.inputs, settings, lambda job: write_views(job, corpus, settings)
    )
    return Outcome.of(root, manifest)
