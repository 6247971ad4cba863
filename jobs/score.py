"""New or edited documents against a trained model."""

from polydrift.jobs.keywords import corpus_job
from polydrift.jobs.outcome import Outcome
from polydrift.pipeline.corpus.sources import find_corpus
from polydrift.pipeline.corpus.views import write_views
from polydrift.pipeline.detection import require_known, score_with
from polydrift.pipeline.encoder import require_same_encoder, try_encoder, with_pinned_encoder
from polydrift.pipeline.execution.job import Job
from polydrift.pipeline.runs.dated import open_dated
from polydrift.pipeline.runs.directory import write_run
from polydrift.pipeline.runs.inheritance import with_rules_of
from polydrift.pipeline.scoring.learned import Learned
from polydrift.pipeline.settings.base import Sources, Url
from polydrift.pipeline.settings.model import ScoreSettings
from polydrift.pipeline.topics.stored_model import StoredModel
from polydrift.text.tokenizers import tokenizer


@corpus_job(ScoreSettings)
def score(sources: Sources, out: Url, settings: ScoreSettings) -> Outcome:
    """Write the tables of `run`, with the topics and tokenizers of the run `model` frozen."""
    trained = open_dated(settings.locate(settings.model))
    model = StoredModel.of(trained)
    require_known(settings.langs, model)
    for spec in model.specs.values():
        tokenizer(spec)  # a missing extra shows before the long work
    settings = with_pinned_encoder(with_rules_of(trained, settings))
    require_same_encoder(settings, Learned(model.folder).encoder())
    corpus = find_corpus(sources, settings, trained.manifest.fact("source_lang"))
    root = corpus.destination(out, settings)

    def stages(job: Job) -> None:
        try_encoder(job, settings)
        score_with(job, write_views(job, corpus, settings), trained, settings)

    corpus.inputs.add(trained.files("model"))
    return Outcome.of(root, write_run("score", root, corpus.inputs, settings, stages))
