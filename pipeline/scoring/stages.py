"""The order in which checkers learn, measure and write."""

from collections.abc import Mapping
from functools import cache

from polydrift.align.knowledge import Options
from polydrift.checks.article.glossary import GLOSSARY, WordTranslations
from polydrift.checks.registry import checkers_for
from polydrift.pipeline.anchors.search import Search
from polydrift.pipeline.execution.job import Job
from polydrift.pipeline.execution.shuffle import Bucket
from polydrift.pipeline.scoring.given import gather_given
from polydrift.pipeline.scoring.learned import Learned
from polydrift.pipeline.scoring.learning import learn, learns, sample_fields, sample_pairs
from polydrift.pipeline.scoring.measuring import measure
from polydrift.pipeline.scoring.parts import Parts, has_norms
from polydrift.pipeline.scoring.writing import write_tables
from polydrift.pipeline.topics.estimates import EstimatesFile
from polydrift.storage.location import Location
from polydrift.storage.parquet import part_file, write_parquet


def run_checkers(
    job: Job,
    search: Search,
    rivals: list[Bucket],
    estimates: list[EstimatesFile],
    aligned: Mapping[str, int],
    options: Options,
    trained: Location | None,
) -> None:
    """`aligned` counts each language's views in documents that have several.

    Checkers learn only what the model `trained`, of which this run has a copy, does not hold.
    """
    model, checkers = Learned(job.out / "model"), checkers_for(options)
    known = Learned(trained) if trained else None
    parts = Parts(search.views, model, options, job.work / "evidence")
    model.write_weights(model.weights())
    if options.encoder:
        model.write_encoder(options.encoder)
    gather_given(job, parts, search, rivals, estimates)

    pairs = cache(
        lambda: sample_pairs(job, search.views, search.model, aligned, options.source_lang)
    )
    fields = cache(lambda: sample_fields(job, search.views, search.model, aligned))
    learners = [s for s in checkers if learns(s) and not (known and known.has_tables(s.name))]
    learn(job, {s: fields() if s.learns_from_fields else pairs() for s in learners}, parts)
    without_norms = [
        s for s in checkers if has_norms(s) and not (known and known.has_norms(s.name))
    ]
    measure(job, checkers, without_norms, parts, aligned)
    write_tables(job, checkers, parts, estimates)
    job.map("glossary", _write_glossary, [parts], job.out)


def _write_glossary(parts: Parts, out: Location) -> None:
    """Publish what the model holds, with a file for each language."""
    knowledge, name = parts.model.knowledge(parts.options), WordTranslations.name
    for number, lang in enumerate(knowledge.langs):
        table = knowledge.learned(name, lang).get(name, GLOSSARY.empty_table())
        write_parquet(part_file(out / name, number), table)


def is_complete(trained: Location, options: Options) -> bool:
    """Return whether a model holds all that the checkers learn under these options."""
    model = Learned(trained)
    return all(
        (model.has_tables(checker.name) or not learns(checker))
        and (model.has_norms(checker.name) or not has_norms(checker))
        for checker in checkers_for(options)
    )
