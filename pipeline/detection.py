"""The stages from `views/` to `scores/`, with a new model or a trained one."""

from dataclasses import replace
from functools import partial
from math import ceil
from typing import NoReturn

from polydrift import sampler
from polydrift.align.knowledge import Options
from polydrift.pipeline.anchors.samples import SAMPLE_VIEWS
from polydrift.pipeline.anchors.search import Search
from polydrift.pipeline.anchors.stages import match_anchors
from polydrift.pipeline.corpus.tokens import Specs, tokenize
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
from polydrift.pipeline.topics.estimates import EstimatesFile, fit_and_estimate, without_topics
from polydrift.pipeline.topics.first_model import first_model
from polydrift.pipeline.topics.plans import plan_of
from polydrift.pipeline.topics.shards import Shards, cut_shards
from polydrift.pipeline.topics.stored_model import StoredModel
from polydrift.pipeline.topics.vocabulary import Vocabulary, build_vocabulary, empty_vocabulary
from polydrift.storage.errors import InputError
from polydrift.storage.location import Location
from polydrift.text.tokenizers import TokenizerSpec

# Below the first, no topics are learned, and below the second they are rough.
_FEWEST_DOCUMENTS, _FEW_DOCUMENTS = 10, 100
_FILES_A_TASK = 16


def check_model_settings(settings: ModelSettings) -> None:
    if settings.topics > sampler.MAX_TOPICS:
        raise InputError(f"--topics {settings.topics} is past the limit of {sampler.MAX_TOPICS:,}.")


def train_and_score(
    job: Job, views: Views, specs: Specs, settings: ModelSettings, start: StoredModel | None = None
) -> None:
    source_lang = settings.source_lang
    _require_source(source_lang, views)
    job.facts["source_lang"] = source_lang
    tokens = tokenize(job, views, specs, min_views=2, reads_text=views.has_pages)
    if not tokens.langs:
        refuse_unaligned(views)
    # Catalogues are aligned by their keys, and need no topics.
    if views.has_pages and max(tokens.langs.values()) >= _FEWEST_DOCUMENTS:
        vocabulary = build_vocabulary(job, tokens, settings.max_words)
    else:
        vocabulary = empty_vocabulary(job, tokens)
    shards = cut_shards(job, tokens, vocabulary, settings.shards, source_lang)
    tokens.folder.remove()
    if shards.n_tokens and any(vocabulary.sizes.values()):
        estimates = _train(job, shards, vocabulary, tokens.specs, settings, start)
    else:
        estimates = without_topics(job, shards, tokens.specs)
    options = options_of(settings, source_lang)
    search, rivals = match_anchors(job, views, tokens.langs, estimates, options, trained=None)
    run_checkers(job, search, rivals, estimates, tokens.langs, options, trained=None)


def _train(
    job: Job,
    shards: Shards,
    vocabulary: Vocabulary,
    specs: dict[str, TokenizerSpec],
    settings: ModelSettings,
    start: StoredModel | None,
) -> list[EstimatesFile]:
    if shards.n_documents < _FEW_DOCUMENTS and not settings.source_lang:
        job.warn(
            f"Only {shards.n_documents} documents can be scored, so topics and word pairs are "
            "rough, and some wrong subjects will be missed."
        )
    plan = plan_for(settings, shards, settings.topics, settings.source_lang)
    first = (
        partial(start.read, vocabulary)
        if start and start.n_topics
        else partial(first_model, shards, vocabulary.lang_starts, plan)
    )
    return fit_and_estimate(job, shards, plan, first, vocabulary, specs)


def score_with(job: Job, views: Views, trained: Run, settings: ScoreSettings) -> None:
    """Score against frozen topics. The new run gets a copy of the model, and so stands alone."""
    model = StoredModel.of(trained)
    require_known(list(views.langs), model)
    options = options_of(settings, trained.manifest.fact("source_lang"))
    files = trained.lasting_model_files()
    is_whole = files == trained.files("model")
    if not (is_whole and is_complete(model.folder, options)):
        log.info(
            "The checks first learn what the model lacks, from its run's views. To spare that "
            "next time, name this run as --model."
        )
        own = job.within("completion")
        theirs = _views_of(own, trained, SAMPLE_VIEWS if is_whole else None)
        _score(own, theirs, model, files, settings, options, is_whole)
        model = replace(model, folder=own.out / "model")
        files = [file for file in model.folder.files() if not file.name.startswith(".")]
    _score(job, views, model, files, settings, options, True)


def score_some(
    job: Job,
    views: Views,
    corpus: Views,
    model: StoredModel,
    files: list[Location],
    seed: int,
    options: Options,
) -> Location:
    """Score some of a corpus's documents as `score` would. Return their signatures' folder."""
    settings = SamplingSettings(sweeps=ScoreSettings.model_fields["sweeps"].default, seed=seed)
    return _score(job, views, model, files, settings, options, True, corpus).signatures(0).parent


def _score(
    job: Job,
    views: Views,
    model: StoredModel,
    files: list[Location],
    settings: SamplingSettings,
    options: Options,
    has_learned: bool,
    corpus: Views | None = None,
) -> Search:
    """Unless the model `has_learned`, it gives only its topics."""
    job.facts["source_lang"] = source_lang = options.source_lang
    tokens = tokenize(job, views, model.specs, min_views=2)
    if not (tokens.langs or corpus):
        refuse_unaligned(views)
    shards = cut_shards(job, tokens, model.vocabulary, settings.shards, source_lang)
    if model.n_topics:
        plan = plan_for(settings, shards, model.n_topics, source_lang)
        estimates = fit_and_estimate(job, shards, plan, model.read, model.vocabulary, model.specs)
    else:
        estimates = without_topics(job, shards, model.specs)
    copy_files(job, "copy model", files, model.folder, job.out / "model")
    trained = model.folder if has_learned else None
    search, rivals = match_anchors(job, views, tokens.langs, estimates, options, trained, corpus)
    run_checkers(job, search, rivals, estimates, tokens.langs, options, trained)
    return search


def _views_of(job: Job, run: Run, n_wanted: int | None) -> Views:
    """Return about so many of a run's documents, or all. Parts are cut by a hash, so it is fair."""
    files, n_documents = run.files("views"), max(run.manifest.tables["scores"].rows, 1)
    needed = files[: ceil(len(files) * (n_wanted or n_documents) / n_documents)]
    return regroup(job, run.view_pieces(needed), [])


def options_of(settings: SignalSettings, source_lang: str | None) -> Options:
    history = isinstance(settings, HistorySettings) and settings.history
    passages = isinstance(settings, PassageSettings) and settings.passages
    pairs = isinstance(settings, PassageSettings) and settings.pairs
    options = settings.options(source_lang)
    return replace(options, history=history, passages=passages, pairs=pairs)


def require_known(langs: list[str], model: StoredModel) -> None:
    if unknown := [lang for lang in langs if lang not in model.specs]:
        raise InputError(
            f"The model in {model.folder.parent} knows {', '.join(model.specs)}, but not "
            f"{', '.join(unknown)}. Leave that out with --langs, or train a model that has it."
        )


def plan_for(
    settings: SamplingSettings, shards: Shards, topics: int, source_lang: str | None = None
) -> sampler.Plan:
    plan = plan_of(settings, topics, shards.n_shards, shards.n_tokens, shards.n_documents)
    return replace(plan, source_lang=shards.langs.index(source_lang) if source_lang else None)


def _require_source(source_lang: str | None, views: Views) -> None:
    if views.n_catalogues and not source_lang:
        raise InputError("Catalogues need --source-lang, the language they were translated from.")
    if source_lang and source_lang not in views.langs:
        raise InputError(
            f"--source-lang is {source_lang}, but the views are in {', '.join(views.langs)}."
        )


def refuse_unaligned(views: Views) -> NoReturn:
    raise InputError(
        f"No document is aligned: none has two views among {', '.join(views.langs)}. Dumps "
        "need their page_props or langlinks tables, or --links; in a table, a document's "
        "versions share a doc_id."
    )


def copy_files(
    job: Job, stage: str, files: list[Location], source: Location, target: Location
) -> None:
    """Copy files from below one folder to the same places below another."""
    groups = [files[n : n + _FILES_A_TASK] for n in range(0, len(files), _FILES_A_TASK)]
    job.map(stage, _copy, groups, source, target)


def _copy(files: list[Location], source: Location, target: Location) -> None:
    for file in files:
        (target / file.path.removeprefix(source.path + "/")).write(file.read())
