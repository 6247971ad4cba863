"""The stages of `evaluate`: a sample, a run on it with planted faults, and a fit for each K."""

from dataclasses import asdict
from typing import Any, get_type_hints

import pyarrow as pa

from polydrift.ingest.tables import table_pieces
from polydrift.pipeline.corpus.sources import Corpus
from polydrift.pipeline.corpus.tokens import Specs, corpus_specs, tokenize
from polydrift.pipeline.corpus.views import Views, regroup, write_views
from polydrift.pipeline.detection import plan_for, train_and_score
from polydrift.pipeline.encoder import try_encoder
from polydrift.pipeline.evaluation import planted
from polydrift.pipeline.evaluation.sample import draw_sample
from polydrift.pipeline.evaluation.topic_fit import TopicFit, TrainingShards, fit_topics
from polydrift.pipeline.execution.job import Job
from polydrift.pipeline.execution.progress import log
from polydrift.pipeline.settings.evaluation import EvaluateSettings
from polydrift.pipeline.topics.shards import cut_shards, require_tokens
from polydrift.pipeline.topics.vocabulary import build_vocabulary
from polydrift.storage.errors import InputError, import_extra
from polydrift.storage.location import Location
from polydrift.storage.parquet import part_file, read_parquet, write_parquet


def evaluate_corpus(job: Job, corpus: Corpus, settings: EvaluateSettings) -> None:
    can_plot = _can_plot()
    try_encoder(job, settings)
    reading = job.within("corpus")
    views = write_views(reading, corpus, settings)
    job.left_out.update(reading.left_out)
    job.facts.update(reading.facts)
    specs = corpus_specs(settings, views)
    sample = draw_sample(job, views, settings.documents, settings.seed)
    job.facts.update(documents=sample.documents, aligned_documents=sample.aligned_documents)

    log.info("Planting faults in %s documents.", f"{sample.documents:,}")
    labelled = _score_planted(job, sample.file, specs, settings)
    detections = planted.detections(labelled)
    fits = _compare_topics(job.within("topics"), sample.file, specs, settings)

    write_parquet(part_file(job.out / "planted", 0), labelled)
    _write_rows(job.out / "detection", planted.Detection, detections)
    _write_rows(job.out / "findings", planted.FaultShares, planted.findings(labelled))
    _write_rows(job.out / "topic_fit", TopicFit, fits)
    if can_plot:
        from polydrift.pipeline.evaluation import plots

        (job.out / "plots" / "detection.png").write(plots.plot_detection(detections))
        (job.out / "plots" / "topic_fit.png").write(plots.plot_topic_fits(fits))


def _can_plot() -> bool:
    """The tables are the result, so the job goes on without its pictures."""
    try:
        import_extra("matplotlib", "plots", "Only the tables will be written: drawing plots/")
    except InputError as error:
        log.warning("%s", error)
        return False
    return True


def _score_planted(
    job: Job, sample: Location, specs: Specs, settings: EvaluateSettings
) -> pa.Table:
    run = job.within("planted")
    views, labels = run.work / "planted.parquet", run.work / "labels.parquet"
    langs = [lang for lang in specs if lang != settings.source_lang]
    run.map("plant faults", planted.plant_faults, [sample], langs, settings.seed, views, labels)
    train_and_score(run, _views_of(run, views), specs, settings)
    job.warnings.extend(run.warnings)
    scores, view_scores = (
        pa.concat_tables(read_parquet(f) for f in (run.out / name).files() if f.name[0] != ".")
        for name in ("scores", "view_scores")
    )
    return planted.label_scores(read_parquet(labels), scores, view_scores)


def _compare_topics(
    job: Job, sample: Location, specs: Specs, settings: EvaluateSettings
) -> list[TopicFit]:
    """On the sample as it is, without faults."""
    tokens = tokenize(job, _views_of(job, sample), specs, min_views=2)
    vocabulary = build_vocabulary(job, tokens, settings.max_words)
    whole = cut_shards(job, tokens, vocabulary, settings.shards, None)
    require_tokens(whole, None)
    shards = TrainingShards(**vars(whole), seed=settings.seed)
    fits = []
    for topics in settings.topic_range:
        log.info("Fitting %d topics with words held out.", topics)
        plan = plan_for(settings, shards, topics)
        own = job.within(str(topics))
        fits.append(own.once("fit", fit_topics, own, shards, vocabulary.lang_starts, plan))
    return fits


def _views_of(job: Job, file: Location) -> Views:
    return regroup(job, list(table_pieces(file, {})), [])


def _write_rows(folder: Location, kind: type[Any], rows: list[Any]) -> None:
    """A column of optional floats keeps its type even when all of it is null."""
    types = {str: pa.string(), int: pa.int64()}
    schema = pa.schema(
        {name: types.get(t, pa.float64()) for name, t in get_type_hints(kind).items()}
    )
    write_parquet(part_file(folder, 0), pa.Table.from_pylist(list(map(asdict, rows)), schema))
