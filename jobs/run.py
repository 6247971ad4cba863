"""The whole job: sources in, scores out."""

from collections.abc import Collection

from polydrift.jobs.keywords import corpus_job
from polydrift.jobs.outcome import Outcome
from polydrift.pipeline.corpus.history import add_history
from polydrift.pipeline.corpus.sources import find_corpus
from polydrift.pipeline.corpus.tokens import Specs, corpus_specs, tokenizer_specs, tuned_langs
from polydrift.pipeline.corpus.views import write_views
from polydrift.pipeline.detection import check_model_settings, train_and_score
from polydrift.pipeline.encoder import try_encoder, with_pinned_encoder
from polydrift.pipeline.execution.job import Job
from polydrift.pipeline.runs.dated import open_dated
from polydrift.pipeline.runs.directory import write_run
from polydrift.pipeline.settings.base import Sources, Url
from polydrift.pipeline.settings.model import RunSettings
from polydrift.pipeline.topics.stored_model import StoredModel
from polydrift.storage.errors import InputError


@corpus_job(RunSettings)
def run(sources: Sources, out: Url, settings: RunSettings) -> Outcome:
    """Read the sources, fit the model, and write a score for each document."""
    return run_with(sources, out, settings)


def run_with(
    sources: Sources, out: Url, settings: RunSettings, beside: Collection[str] = ()
) -> Outcome:
    check_model_settings(settings)
    settings = with_pinned_encoder(settings)
    corpus = find_corpus(sources, settings, settings.source_lang)
    tokenizer_specs(settings, tuned_langs(settings))
    root, start = corpus.destination(out, settings), None
    if settings.init_from:
        earlier = open_dated(settings.locate(settings.init_from), but=root)
        corpus.inputs.add(earlier.files("model"))
        start = StoredModel.of(earlier)
        settings = _with_topics_of(start, settings)

    provenance = add_history(corpus, settings)

    def stages(job: Job) -> None:
        try_encoder(job, settings)
        for warning in provenance.warnings:
            job.warn(warning)
        views = write_views(job, corpus, settings)
        specs: Specs = corpus_specs(settings, views)
        if start:
            specs = _continued_specs(start, specs, settings)
        train_and_score(job, views, specs, settings, start)

    manifest = write_run("run", root, corpus.inputs, settings, stages, beside, provenance.inputs)
    return Outcome.of(root, manifest)


def _with_topics_of(start: StoredModel, settings: RunSettings) -> RunSettings:
    if not start.n_topics:
        return settings
    if "topics" in settings.model_fields_set and settings.topics != start.n_topics:
        raise InputError(
            f"--topics is {settings.topics}, but the model of --init-from has {start.n_topics}. "
            "Leave --topics out."
        )
    return settings.model_copy(update={"topics": start.n_topics})


def _continued_specs(start: StoredModel, specs: Specs, settings: RunSettings) -> Specs:
    """A language keeps the earlier model's tokenizer, unless a setting names another."""
    if not specs.keys() & start.specs.keys():
        raise InputError(
            f"The model of --init-from knows {', '.join(start.specs)}, none of the sources' "
            f"{', '.join(specs)}."
        )
    named = specs if "all" in settings.stem else tuned_langs(settings)
    return {
        lang: spec if lang in named else start.specs.get(lang, spec) for lang, spec in specs.items()
    }
