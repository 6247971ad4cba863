"""The whole job: sources in, scores out."""

from collections.abc import Collection

from polydrift.jobs.keywords import corpus_job
from polydrift.jobs.outcome import Outcome
from polydrift.pipeline.corpus.history import add_history
from polydrift.pipeline.corpus.sources import find_corpus
from polydrift.pipeline.corpus.tokens import Specs, corpus_specs, tokenizer_specs, tuned_langs
from polydrift.pipeline.corpus.views import Views, write_views
from polydrift.pipeline.detection import check_model_settings, train_and_score
from polydrift.pipeline.encoder import try_encoder, with_pinned_encoder
from polydrift.pipeline.execution.job import Job
from polydrift.pipeline.runs.dated import open_dated
from polydrift.pipeline.runs.directory import write_run
from polydrift.pipeline.runs.manifest import UpdateFacts
from polydrift.pipeline.settings.base import Sources, Url
from polydrift.pipeline.settings.model import RunSettings
from polydrift.pipeline.topics.stored_model import StoredModel
from polydrift.pipeline.update import update
from polydrift.pipeline.update.earlier import Earlier, find_earlier, why_fit_anew
from polydrift.storage.errors import InputError


@corpus_job(RunSettings)
def run(sources: Sources, out: Url, settings: RunSettings) -> Outcome:
    """Read the sources, fit the model, and write a score for each document.

    With `update`, keep an earlier run's model, and its results for what has not changed.
    """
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
        first = open_dated(settings.locate(settings.init_from), but=root)
        corpus.inputs.add(first.files("model"))
        start = StoredModel.of(first)
        settings = _with_topics_of(start, settings)
    given, (settings, earlier) = settings, find_earlier(settings, root)
    if settings.source_lang != given.source_lang:  # by which trees are read
        return run_with(sources, out, settings, beside)
    corpus.earlier_views = earlier.views if earlier else None
    provenance = add_history(corpus, settings)

    def stages(job: Job) -> None:
        try_encoder(job, settings)
        for warning in provenance.warnings:
            job.warn(warning)
        _score(job, write_views(job, corpus, settings), settings, start, earlier)
        if earlier and earlier.views:
            earlier.confirm()

    inputs, base = corpus.inputs, earlier.run.manifest.run_id if earlier and earlier.views else None
    manifest = write_run("run", root, inputs, settings, stages, beside, provenance.inputs, base)
    return Outcome.of(root, manifest)


def _score(
    job: Job,
    views: Views,
    settings: RunSettings,
    start: StoredModel | None,
    earlier: Earlier | None,
) -> None:
    """Update the earlier run if its model can be kept, and otherwise fit one."""
    specs: Specs = corpus_specs(settings, views)
    if start:
        _require_a_language(start, specs)
    if model := start or (earlier and StoredModel.of(earlier.run)):
        specs = _continued_specs(model, specs, settings)
    if settings.update and (why := why_fit_anew(settings, earlier, specs)):
        job.facts["update"] = UpdateFacts(fitted_because=why)
        job.warn(f"The model is fitted anew, since {why}.")
    elif earlier:
        job.facts["update"] = update(job, views, earlier)
        return
    n_before = len(job.warnings)
    train_and_score(job, views, specs, settings, start)
    job.facts["fit_warnings"] = job.warnings[n_before:]


def _with_topics_of(start: StoredModel, settings: RunSettings) -> RunSettings:
    if not start.n_topics:
        return settings
    if "topics" in settings.model_fields_set and settings.topics != start.n_topics:
        raise InputError(
            f"--topics is {settings.topics}, but the model of --init-from has {start.n_topics}. "
            "Leave --topics out."
        )
    return settings.model_copy(update={"topics": start.n_topics})


def _require_a_language(start: StoredModel, specs: Specs) -> None:
    if not specs.keys() & start.specs.keys():
        raise InputError(
            f"The model of --init-from knows {', '.join(start.specs)}, none of the sources' "
            f"{', '.join(specs)}."
        )


def _continued_specs(start: StoredModel, specs: Specs, settings: RunSettings) -> Specs:
    """A language keeps the earlier model's tokenizer, unless a setting names another."""
    named = specs if "all" in settings.stem else tuned_langs(settings)
    return {
        lang: spec if lang in named else start.specs.get(lang, spec) for lang, spec in specs.items()
    }
