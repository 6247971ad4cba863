"""The stages in which checkers learn from a bounded sample of each language's views."""

from collections.abc import Mapping

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from polydrift.align.knowledge import Knowledge, Tables
from polydrift.checks.interface import HUBS, Checker
from polydrift.checks.registry import all_checkers
from polydrift.ingest.structure import blocks_of
from polydrift.pipeline.anchors.model import AnchorModel
from polydrift.pipeline.anchors.samples import in_sample
from polydrift.pipeline.corpus.tokens import document_starts
from polydrift.pipeline.corpus.views import Views
from polydrift.pipeline.execution.job import Job
from polydrift.pipeline.execution.shuffle import Bucket, Spill, buckets, scatter
from polydrift.pipeline.runs.run import Run
from polydrift.pipeline.scoring.parts import Parts
from polydrift.storage.location import Location
from polydrift.storage.parquet import read_parquet
from polydrift.text.documents import Pair, views_in
from polydrift.text.fields import FIELDS

# A task holds one language's sample with its references, some 200 MB for the longest articles.
_SAMPLE_PAIRS = 3000
# Someone waits for what is learned from these.
_PAIRS_IN_MEMORY = 300


def learns(checker: Checker) -> bool:
    return type(checker).learn is not Checker.learn


def sample_pairs(
    job: Job,
    views: Views,
    anchors: AnchorModel,
    aligned: Mapping[str, int],
    source_lang: str | None,
) -> list[Bucket]:
    """For each language, some of its views, each followed by its reference."""
    folder, parts = job.work / "pairs", range(views.n_parts)
    spills = job.map("sample pairs", _sample, parts, views, anchors, aligned, source_lang, folder)
    return buckets(job, spills, len(anchors.contents.langs), folder)


def sample_fields(
    job: Job, views: Views, anchors: AnchorModel, aligned: Mapping[str, int]
) -> list[Bucket]:
    """For each language, some of its infoboxes, each followed by that of a hub."""
    folder, parts = job.work / "fields", range(views.n_parts)
    spills = job.map("sample infoboxes", _sample_fields, parts, views, anchors, aligned, folder)
    return buckets(job, spills, len(anchors.contents.langs), folder)


def learn(job: Job, samples: Mapping[Checker, list[Bucket]], parts: Parts) -> None:
    """Each checker from its sample of each language."""
    tasks = [(checker, sample) for checker, own in samples.items() for sample in own]
    # The last language and the glossary take longest, and so begin first.
    names = reversed(job.map("learn signals", _learn_language, tasks[::-1], parts))
    langs = AnchorModel.open(parts.model.folder).contents.langs
    for checker in samples:
        parts.model.write_contents(checker.name, {lang: next(names) for lang in langs})


def _sample(
    part: int,
    source: Views,
    anchors: AnchorModel,
    aligned: Mapping[str, int],
    source_lang: str | None,
    folder: Location,
) -> Spill:
    views = read_parquet(source.part(part))
    pairs = _pairs_in(views, anchors, in_sample(views, aligned, _SAMPLE_PAIRS), source_lang)
    langs = anchors.lang_numbers(pairs["lang"])[::2].repeat(2)
    return scatter(pairs, langs, len(anchors.contents.langs), folder / str(part))


def _pairs_in(
    views: pa.Table, anchors: AnchorModel, wanted: NDArray[np.bool_], source_lang: str | None
) -> pa.Table:
    """Return the wanted views that have a reference, each followed by it."""
    references, langs = anchors.references(views), anchors.lang_numbers(views["lang"])
    chosen = (references >= 0) & wanted
    if source_lang:
        chosen &= (langs == 0) | (langs[references] == 0)
    rows = np.flatnonzero(chosen)
    return views.take(np.c_[rows, references[rows]].ravel())


def _sample_fields(
    part: int, source: Views, anchors: AnchorModel, aligned: Mapping[str, int], folder: Location
) -> Spill:
    views = read_parquet(source.part(part), ["doc_id", "lang", "fields"])
    langs, pairs = anchors.lang_numbers(views["lang"]), list[tuple[int, int]]()
    if "fields" in views.column_names and views["fields"].type == FIELDS:
        has_box = np.asarray(pc.list_value_length(views["fields"]).fill_null(0)) > 0
        starts = document_starts(views)
        for row in np.flatnonzero(has_box & in_sample(views, aligned, _SAMPLE_PAIRS)).tolist():
            document = starts.searchsorted(row, "right")
            first, end = starts[document - 1 : document + 1]
            hubs = first + np.argsort(langs[first:end])[:HUBS]
            pairs += [(row, hub) for hub in hubs.tolist() if hub != row and has_box[hub]]
    rows = np.array(pairs, np.int64).reshape(-1, 2)
    n_langs = len(anchors.contents.langs)
    return scatter(views, langs[rows[:, 0]].repeat(2), n_langs, folder / str(part), rows.ravel())


def _learn_language(task: tuple[Checker, Bucket], parts: Parts) -> list[str]:
    (checker, sample), knowledge = task, parts.model.knowledge(parts.options)
    if not (blocks := sample.tables()):
        return []
    tables = _learned(checker, knowledge.langs[sample.index], pa.concat_tables(blocks), knowledge)
    parts.model.write_tables(checker.name, sample.index, tables)
    return list(tables)


def learned_in_memory(run: Run, knowledge: Knowledge, name: str, lang: str) -> Tables:
    """Return what a checker learns from a run's first views of a language, with no cluster."""
    checker = next(checker for checker in all_checkers() if checker.name == name)
    if checker.learns_from_fields:
        return {}
    anchors, found = AnchorModel.open(run.root / "model"), list[pa.Table]()
    for views in run.parts("views"):
        wanted = np.asarray(pc.equal(views["lang"], lang), bool)
        found.append(_pairs_in(views, anchors, wanted, knowledge.options.source_lang))
        if sum(map(len, found)) >= 2 * _PAIRS_IN_MEMORY:
            break
    sample = pa.concat_tables(found, promote_options="default")[: 2 * _PAIRS_IN_MEMORY]
    return _learned(checker, lang, sample, knowledge) if len(sample) else {}


def _learned(checker: Checker, lang: str, sample: pa.Table, knowledge: Knowledge) -> Tables:
    views = views_in(sample, blocks_of)
    pairs = [
        Pair(view, reference, reference.lang == knowledge.options.source_lang)
        for view, reference in zip(views[::2], views[1::2], strict=True)
    ]
    return checker.learn(lang, [pair for pair in pairs if pair.is_of_pages], knowledge)
