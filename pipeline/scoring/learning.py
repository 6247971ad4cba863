"""The stages in which a signal learns from a bounded sample of each language's views."""

from collections.abc import Mapping

import numpy as np
import pyarrow as pa

from polydrift.ingest.structure import blocks_of
from polydrift.pipeline.anchors.learning import in_sample
from polydrift.pipeline.anchors.model import AnchorModel
from polydrift.pipeline.corpus.views import Views
from polydrift.pipeline.execution.job import Job
from polydrift.pipeline.execution.shuffle import Bucket, Spill, buckets, scatter
from polydrift.pipeline.scoring.parts import Parts
from polydrift.signals.documents import Pair, views_in
from polydrift.signals.signal import Signal
from polydrift.storage.location import Location
from polydrift.storage.parquet import read_parquet

# A task holds one language's sample with its references, some 200 MB for the longest articles.
_SAMPLE_PAIRS = 3000


def learns(signal: Signal) -> bool:
    return type(signal).learn is not Signal.learn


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


def learn(job: Job, signal: Signal, samples: list[Bucket], parts: Parts) -> None:
    names = job.map(f"{signal.name}: learn", _learn_language, samples, signal, parts)
    langs = AnchorModel.open(parts.model.folder).contents.langs
    parts.model.write_contents(signal.name, dict(zip(langs, names, strict=True)))


def _sample(
    part: int,
    source: Views,
    anchors: AnchorModel,
    aligned: Mapping[str, int],
    source_lang: str | None,
    folder: Location,
) -> Spill:
    views = read_parquet(source.part(part))
    references, langs = anchors.references(views), anchors.lang_numbers(views["lang"])
    chosen = (references >= 0) & in_sample(views, aligned, _SAMPLE_PAIRS)
    if source_lang:
        chosen &= (langs == 0) | (langs[references] == 0)
    rows = np.flatnonzero(chosen)
    pairs = views.take(np.c_[rows, references[rows]].ravel())
    n_langs = len(anchors.contents.langs)
    return scatter(pairs, np.repeat(langs[rows], 2), n_langs, folder / str(part))


def _learn_language(sample: Bucket, signal: Signal, parts: Parts) -> list[str]:
    knowledge = parts.model.knowledge(parts.options)
    if not (blocks := sample.tables()):
        return []
    table = pa.concat_tables(blocks)
    views = views_in(table, blocks_of)
    pairs = [
        Pair(view, reference, reference.lang == parts.options.source_lang)
        for view, reference in zip(views[::2], views[1::2], strict=True)
    ]
    pairs = [pair for pair in pairs if pair.is_of_pages]
    tables = signal.learn(knowledge.langs[sample.index], pairs, knowledge)
    parts.model.write_tables(signal.name, sample.index, tables)
    return list(tables)
