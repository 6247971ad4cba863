"""The stages from `views/` to `scores/`, with a new model or a trained one."""

from dataclasses import replace
from functools import partial
from math import ceil

from polydrift import sampler
from polydrift.align.knowledge import Options
from polydrift.ingest.tables import table_pieces
from polydrift.pipeline.anchors import match_anchors
from polydrift.pipeline.anchors.samples import SAMPLE_VIEWS
from polydrift.pipeline.corpus.tokens import Specs, Tokens, tokenize
from polydrift.pipeline.corpus.views import Views, regroup
from polydrift.pipeline.execution.job import Job
from polydrift.pipeline.execution.progress import log
from polydrift.pipeline.runs.run import Run
from polydrift.pipeline.scoring.stages import is_complete, run_checkers
from polydrift.pipeline.settings.model import (
    HistorySettings,
    ModelSettings,
    SamplingSettings,
    ScoreSettings,
)
from polydrift.pipeline.settings.signals import PassageSettings, SignalSettings
from polydrift.pipeline.topics.estimates import fit_and_estimate
from polydrift.pipeline.topics.first_model import first_model
from polydrift.pipeline.topics.plans import plan_of
from polydrift.pipeline.topics.shards import Shards, cut_shards, require_tokens
from polydrift.pipeline.topics.stored_model import StoredModel
from polydrift.pipeline.topics.vocabulary import build_vocabulary, empty_vocabulary
from polydrift.storage.errors import InputError
from polydrift.storage.location import Location

# docs/detection.md has the quality at several sizes.
_FEW_DOCUMENTS = 200


def check_model_settings(settings: ModelSettings) -> None:
    if settings.topics > sampler.MAX_TOPICS:
        raise InputError(f"--topics {settings.topics} is past the limit of {sampler.MAX_TOPICS:,}.")


def train_and_score(
    job: Job, views: Views, specs: Specs, settings: ModelSettings, start: StoredModel | None = None
) -> None:
    source_lang = settings.source_lang
    _require_source(source_lang, views)
    job.facts["source_lang"] = source_lang
    tokens = _tokenize_aligned(job, views, specs)
    if views.has_pages:
        vocabulary = build_vocabulary(job, tokens, settings.max_words)
    else:
        # Catalogues are aligned by their keys and need no topics, so one file a language will do.
        vocabulary = empty_vocabulary(job, tokens)
        settings = settings.model_copy(update={"sweeps": 1, "burn_in": 0, "fast": False})
    shards = cut_shards(job, tokens, vocabulary, settings.shards, source_lang)
    if views.has_pages:
        _require_enough(job, shards, source_lang)
    plan = plan_for(settings, shards, settings.topics, source_lang)
    first = (
        partial(start.read, vocabulary)
        if start
        else partial(first_model, shards, vocabulary.lang_starts, plan)
    )
    estimates = fit_and_estimate(job, shards, plan, first, vocabulary, tokens.specs)
    search, rivals = match_anchors(job, views, tokens.langs, source_lang, trained=None)
    options = options_of(settings, source_lang)
    run_checkers(job, search, rivals, estimates, tokens.langs, options, trained=None)


def _require_enough(job: Job, shards: Shards, source_lang: str | None) -> None:
    require_tokens(shards, source_lang)
    if (n_documents := job.facts["scored_documents"]) < _FEW_DOCUMENTS // 2:
        job.warn(
            f"Only {n_documents} documents can be scored, too few to learn topics and word pairs "
            f"well: expect misses. Add documents, to {_FEW_DOCUMENTS} or more, or "
            "use `polydrift score` with the model of a larger corpus."
        )


def score_with(job: Job, views: Views, trained: Run, settings: ScoreSettings) -> None:
    """Score against frozen topics. The new run gets a copy of the model, and so stands alone."""
    model = StoredModel.of(trained)
    require_known(list(views.langs), model)
    options = options_of(settings, trained.manifest.fact("source_lang"))
    files = trained.files("model")
    if not is_complete(model.folder, options):
        log.info("The model lacks what some signals learn. They learn it from its run's views.")
        own = job.within("completion")
        _score(own, _some_views(own, trained), model, files, settings, options)
        model = replace(model, folder=own.out / "model")
        files = [file for file in model.folder.files() if not file.name.startswith(".")]
    _score(job, views, model, files, settings, options)


def _score(
    job: Job,
    views: Views,
    model: StoredModel,
    files: list[Location],
    settings: SamplingSettings,
    options: Options,
) -> None:
    job.facts["source_lang"] = source_lang = options.source_lang
    tokens = _tokenize_aligned(job, views, model.specs)
    shards = cut_shards(job, tokens, model.vocabulary, settings.shards, source_lang)
    plan = plan_for(settings, shards, model.n_topics, source_lang)
    estimates = fit_and_estimate(job, shards, plan, model.read, model.vocabulary, model.specs)
    job.map("copy model", _copy, files, model.folder, job.out / "model")
    search, rivals = match_anchors(job, views, tokens.langs, source_lang, model.folder)
    run_checkers(job, search, rivals, estimates, tokens.langs, options, model.folder)


def _some_views(job: Job, run: Run) -> Views:
    """Parts are cut by a hash, so the first of them are a fair sample."""
    files, n_documents = run.files("views"), run.manifest.tables["scores"].rows
    needed = files[: ceil(len(files) * SAMPLE_VIEWS / max(n_documents, 1))]
    return regroup(job, [piece for file in needed for piece in table_pieces(file, {})], [])


def options_of(settings: SignalSettings, source_lang: str | None) -> Options:
    history = isinstance(settings, HistorySettings) and settings.history
    passages = isinstance(settings, PassageSettings) and settings.passages
    encoder = str(settings.encoder) if settings.encoder else None
    options = settings.options(source_lang)
    return replace(options, history=history, passages=passages, encoder=encoder)


def require_known(langs: list[str], model: StoredModel) -> None:
    if unknown := [lang for lang in langs if lang not in model.specs]:
        raise InputError(
            f"The model in {model.folder.parent} knows {', '.join(model.specs)}, but not "
            f"{', '.join(unknown)}. Leave that out with --langs, or train a model that has it."
        )


def plan_for(
    settings: SamplingSettings, shards: Shards, topics: int, source_lang: str | None = None
) -> sampler.Plan:
    plan = plan_of(settings, topics, shards.n_shards, shards.n_tokens / max(shards.n_documents, 1))
    return replace(plan, source_lang=shards.langs.index(source_lang) if source_lang else None)


def _require_source(source_lang: str | None, views: Views) -> None:
    if views.n_catalogues and not source_lang:
        raise InputError("Catalogues need --source-lang, the language they were translated from.")
    if source_lang and source_lang not in views.langs:
        raise InputError(
            f"--source-lang is {source_lang}, but the views are in {', '.join(views.langs)}."
        )


def _tokenize_aligned(job: Job, views: Views, specs: Specs) -> Tokens:
    tokens = tokenize(job, views, specs, min_views=2)
    if not tokens.langs:
        raise InputError(
            f"No document is aligned: none has two views among {', '.join(views.langs)}. Dumps "
            "need their page_props or langlinks tables, or --links; in a table, a document's "
            "versions share a doc_id."
        )
    return tokens


def _copy(file: Location, source: Location, target: Location) -> None:
    (target / file.path.removeprefix(source.path + "/")).write(file.read())
