"""How well polydrift works on one's own corpus, and with how many topics."""

from dataclasses import dataclass

from polydrift.jobs.keywords import corpus_job
from polydrift.jobs.outcome import Outcome
from polydrift.pipeline.corpus.sources import find_corpus
from polydrift.pipeline.corpus.tokens import tokenizer_specs, tuned_langs
from polydrift.pipeline.detection import check_model_settings
from polydrift.pipeline.encoder import with_pinned_encoder
from polydrift.pipeline.evaluation import evaluate_corpus
from polydrift.pipeline.evaluation.planted import Detection, FaultShares
from polydrift.pipeline.evaluation.topic_fit import TopicFit
from polydrift.pipeline.runs.directory import write_run
from polydrift.pipeline.runs.run import Run
from polydrift.pipeline.settings.base import Sources, Url
from polydrift.pipeline.settings.evaluation import EvaluateSettings
from polydrift.sampler import MAX_TOPICS
from polydrift.storage.errors import InputError


@dataclass(frozen=True)
class Evaluation:
    outcome: Outcome
    # The size of the sample, and of the corpus that it was drawn from.
    documents: int
    aligned_documents: int
    detection: list[Detection]
    findings: list[FaultShares]
    topic_fit: list[TopicFit]


@corpus_job(EvaluateSettings)
def evaluate(sources: Sources, out: Url, settings: EvaluateSettings) -> Evaluation:
    """Plant faults in a sample and measure their detection; compare numbers of topics."""
    check_model_settings(settings)
    if settings.topic_range[-1] > MAX_TOPICS:
        raise InputError(
            f"{settings.topic_range[-1]:,} topics are past the limit of {MAX_TOPICS:,}. "
            "Name fewer with --compare-topics."
        )
    settings = with_pinned_encoder(settings)
    corpus = find_corpus(sources, settings, settings.source_lang)
    tokenizer_specs(settings, tuned_langs(settings))
    root = corpus.destination(out, settings)
    manifest = write_run(
        "evaluate",
        root,
        corpus.inputs,
        settings,
        lambda job: evaluate_corpus(job, corpus, settings),
    )
    run = Run(root, manifest)
    return Evaluation(
        Outcome.of(root, manifest),
        manifest.fact("documents"),
        manifest.fact("aligned_documents"),
        [Detection(**row) for row in run.read("detection").to_pylist()],
        [FaultShares(**row) for row in run.read("findings").to_pylist()],
        [TopicFit(**row) for row in run.read("topic_fit").to_pylist()],
    )
