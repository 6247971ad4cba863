"""Learning each language's glossary from a bounded sample."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from polydrift.align.bags import bags
from polydrift.align.glossary import Glossary, learn_word_pairs, learn_worths
from polydrift.align.words.glossary_training import Lesson, teach
from polydrift.kernels.arrays import Floats, Ints
from polydrift.pipeline.anchors.model import ROWS, AnchorModel, columns_of, folds, rows_in
from polydrift.pipeline.anchors.samples import favours, in_sample, mean_yields
from polydrift.pipeline.corpus.views import Views
from polydrift.pipeline.execution.job import Job
from polydrift.pipeline.execution.shuffle import Bucket, Spill, buckets, scatter
from polydrift.storage.location import Location
from polydrift.storage.parquet import read_parquet
from polydrift.text.documents import fold_of
from polydrift.text.stems import first_bytes, stemmed

# Sentences are matched in so many of a language's views, and in their first bytes: an equal share
# of the total, up to a limit. It holds the work to a second or two for each language.
_LESSONS, _LESSON_BYTES, _LONGEST_LESSON = 1500, 1_800_000, 30_000
_SAMPLE = pa.schema(
    {"doc_id": pa.string(), "other_lang": pa.int64()}
    | {"text": pa.string(), "other_text": pa.string()}  # null, but for lessons
    | ROWS
    | {f"other_{name}": kind for name, kind in ROWS.items()}
)


@dataclass(frozen=True)
class _Learned:
    target: str | None


def read_and_learn(
    job: Job, views: Views, model: AnchorModel, aligned: Mapping[str, int]
) -> AnchorModel:
    """Write the glossaries. `aligned` counts the views that there are to learn from."""
    work = job.work / "anchors" / "samples"
    shared = views, model, aligned, mean_yields(job, views, aligned), work
    spills = job.map("read anchors", _read_part, range(views.n_parts), *shared)
    samples = buckets(job, spills, len(model.contents.langs), work)
    learned = job.map("learn anchors", _learn, samples, model)
    work.remove()
    targets = sorted({language.target for language in learned if language.target})
    model = replace(model, contents=model.contents.model_copy(update={"targets": targets}))
    model.write_contents()
    return model


def _read_part(
    part: int,
    source: Views,
    model: AnchorModel,
    aligned: Mapping[str, int],
    means: Mapping[str, float],
    work: Location,
) -> Spill:
    views = read_parquet(source.part(part), ["doc_id", "lang", "title", "text"])
    references, favour = model.references(views), favours(views, means)
    rows = np.flatnonzero((references >= 0) & in_sample(views, aligned, favour=favour))
    needed, places = np.unique(np.r_[rows, references[rows]], return_inverse=True)
    found = model.rows_by_lang(
        views.take(needed), lambda lang, own: bags(lang, own["title"], own["text"])
    )
    langs = model.lang_numbers(views["lang"])
    sizes = _lesson_sizes(views.select(["doc_id", "lang"]).take(rows), aligned, favour[rows])
    columns = {
        "doc_id": views["doc_id"].take(rows),
        "text": _openings(views["text"], rows, sizes),
        "other_text": _openings(views["text"], references[rows], sizes),
        "other_lang": langs[references[rows]],
        **columns_of(found[places[: len(rows)]]),
        **columns_of(found[places[len(rows) :]], "other_"),
    }
    file = work / str(part)
    return scatter(pa.table(columns, _SAMPLE), langs[rows], len(model.contents.langs), file)


def _lesson_sizes(views: pa.Table, aligned: Mapping[str, int], favour: Floats) -> Ints:
    """In bytes; 0 for a view that is no lesson."""
    totals = np.array([aligned[lang] for lang in views["lang"].to_pylist()], np.int64)
    sizes = np.minimum(_LESSON_BYTES // np.minimum(totals, _LESSONS), _LONGEST_LESSON)
    return np.asarray(sizes * in_sample(views, aligned, _LESSONS, favour))


def _openings(texts: pa.ChunkedArray, rows: Ints, sizes: Ints) -> list[str | None]:
    return [
        first_bytes(texts[row].as_py(), size) if size else None
        for row, size in zip(rows.tolist(), sizes.tolist(), strict=True)
    ]


def _learn(bucket: Bucket, model: AnchorModel) -> _Learned:
    """Word pairs lead into the earlier language that most often stands beside this one."""
    sample, langs = bucket.read(_SAMPLE), model.contents.langs
    own, others = rows_in(sample), rows_in(sample, "other_")
    other_langs = sample["other_lang"].to_numpy()
    doc_ids = sample["doc_id"].to_pylist()
    texts = sample.select(["doc_id", "text", "other_text"])
    del sample
    worths = learn_worths(own, others)
    earlier = np.bincount(other_langs[other_langs < bucket.index])
    target = int(earlier.argmax()) if earlier.any() else -1
    rows = np.flatnonzero(other_langs == target)
    own, others = own[rows], others[rows]
    pairs = learn_word_pairs(own, others, folds(doc_ids)[rows])
    taught = texts.take(rows).drop_null().sort_by("doc_id").to_pydict()
    lessons = [
        Lesson(stemmed(text), stemmed(other_text), fold_of(doc_id))
        for doc_id, text, other_text in zip(*taught.values(), strict=True)
    ]
    pairs = teach(Glossary(worths, pairs, False), lessons, learn_worths(others, own))
    model.write(langs[bucket.index], worths, pairs)
    return _Learned(langs[target] if target >= 0 else None)
