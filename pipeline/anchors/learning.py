"""Learning each language's glossary from a bounded sample."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from polydrift.align.bags import COLUMNS, view_bags
from polydrift.align.glossary import Glossary, learn_word_pairs, learn_worths
from polydrift.align.words.glossary_training import Lesson, teach
from polydrift.kernels.arrays import Floats, Ints, starts_of
from polydrift.kernels.sparse_rows import Rows, summed
from polydrift.pipeline.anchors.model import ROWS, AnchorModel, columns_of, folds, rows_in
from polydrift.pipeline.anchors.samples import OPENING_BYTES, favours, in_sample, mean_yields
from polydrift.pipeline.anchors.wikilinks import early_links, title_pairs
from polydrift.pipeline.corpus.views import Views
from polydrift.pipeline.execution.job import Job
from polydrift.pipeline.execution.shuffle import Bucket, Spill, buckets, scatter
from polydrift.pipeline.topics.estimates import EstimatesFile, matching
from polydrift.search.opening_topics import learn_word_topics
from polydrift.storage.location import Location
from polydrift.storage.parquet import read_parquet
from polydrift.text.documents import fold_of
from polydrift.text.link_anchors import link_anchors_by_view
from polydrift.text.stems import first_bytes
from polydrift.text.wikilinks import WIKILINKS

# Sentences are matched in so many of a language's views, and in their first bytes: an equal share
# of the total, up to a limit. It holds the work to a second or two for each language.
_LESSONS, _LESSON_BYTES, _LONGEST_LESSON = 1500, 1_800_000, 30_000
_SAMPLE = pa.schema(
    {"doc_id": pa.string(), "other_lang": pa.int64()}
    | {"text": pa.string(), "other_text": pa.string()}  # null, but for lessons
    | {"links": WIKILINKS, "other_links": WIKILINKS}
    | ROWS
    | {f"{side}_{name}": kind for side in ("other", "topic") for name, kind in ROWS.items()}
)


def read_and_learn(
    job: Job,
    views: Views,
    model: AnchorModel,
    aligned: Mapping[str, int],
    estimates: Sequence[EstimatesFile],
) -> AnchorModel:
    """Write the glossaries, and each word's topics. `aligned` counts the views to learn from."""
    work = job.work / "anchors" / "samples"
    shared = views, model, aligned, mean_yields(job, views, aligned), work
    spills = job.map("read anchors", _read_part, estimates, *shared)
    samples = buckets(job, spills, len(model.contents.langs), work)
    # A corpus of two languages has one glossary to teach, and so other work goes beside that.
    tasks = [(learn, sample) for learn in (_learn_pairs, _learn_topics) for sample in samples[::-1]]
    learned = job.map("learn anchors", _learn, tasks, model)
    work.remove()
    targets = sorted(set(filter(None, learned)))
    model = replace(model, contents=model.contents.model_copy(update={"targets": targets}))
    model.write_contents()
    return model


def _read_part(
    estimates: EstimatesFile,
    source: Views,
    model: AnchorModel,
    aligned: Mapping[str, int],
    means: Mapping[str, float],
    work: Location,
) -> Spill:
    part = estimates.index
    views = read_parquet(source.part(part), COLUMNS)
    references, favour = model.references(views), favours(views, means)
    rows = np.flatnonzero((references >= 0) & in_sample(views, aligned, favour=favour))
    needed, places = np.unique(np.r_[rows, references[rows]], return_inverse=True)
    found = model.rows_by_lang(views.take(needed), view_bags)
    langs = model.lang_numbers(views["lang"])
    topics = _topics_of(views, estimates)
    sizes = _lesson_sizes(views.select(["doc_id", "lang"]).take(rows), aligned, favour[rows])
    sizes *= source.has_pages  # No check of a catalogue matches words.
    columns = {
        "doc_id": views["doc_id"].take(rows),
        "text": _openings(views["text"], rows, sizes),
        "other_text": _openings(views["text"], references[rows], sizes),
        "links": early_links(views, rows, sizes.clip(OPENING_BYTES)),
        "other_links": early_links(views, references[rows], sizes.clip(OPENING_BYTES)),
        "other_lang": langs[references[rows]],
        **columns_of(found[places[: len(rows)]]),
        **columns_of(found[places[len(rows) :]], "other_"),
        **columns_of(topics[rows] + topics[references[rows]], "topic_"),
    }
    file = work / str(part)
    return scatter(pa.table(columns, _SAMPLE), langs[rows], len(model.contents.langs), file)


def _topics_of(views: pa.Table, estimates: EstimatesFile) -> Rows:
    """Return each view's main topics, in thousandths."""
    topics = matching(estimates.read().views, views, "doc_id", "lang")["topics"]
    numbers, shares = (column.to_numpy() for column in pc.list_flatten(topics).flatten())
    return summed(starts_of(pc.list_value_length(topics).fill_null(0)), numbers, 1000 * shares + 1)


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


def _learn(
    task: tuple[Callable[[Bucket, AnchorModel], str | None], Bucket], model: AnchorModel
) -> str | None:
    learn, sample = task
    return learn(sample, model)


def _learn_topics(bucket: Bucket, model: AnchorModel) -> None:
    sample = bucket.read(_SAMPLE)
    own, topics = rows_in(sample), rows_in(sample, "topic_")
    worths = learn_worths(own, rows_in(sample, "other_"))
    word_topics = learn_word_topics(own, topics, folds(sample["doc_id"].to_pylist()), worths)
    model.write(model.contents.langs[bucket.index], worths=worths, word_topics=word_topics)


def _learn_pairs(bucket: Bucket, model: AnchorModel) -> str | None:
    """Return the language that they lead into: the earlier one most often beside this one."""
    sample, langs = bucket.read(_SAMPLE), model.contents.langs
    own, others = rows_in(sample), rows_in(sample, "other_")
    other_langs = sample["other_lang"].to_numpy()
    doc_ids = sample["doc_id"].to_pylist()
    texts = sample.select(["doc_id", "text", "other_text", "links", "other_links"])
    del sample
    worths = learn_worths(own, others)
    earlier = np.bincount(other_langs[other_langs < bucket.index])
    target = int(earlier.argmax()) if earlier.any() else -1
    rows = np.flatnonzero(other_langs == target)
    own, others = own[rows], others[rows]
    pairs = learn_word_pairs(own, others, folds(doc_ids)[rows])
    texts = texts.take(rows)
    titles = title_pairs(texts["links"], texts["other_links"])
    lessons = _lessons(texts.drop_null().sort_by("doc_id"))
    pairs = teach(Glossary(worths, pairs, False), lessons, learn_worths(others, own), titles)
    model.write(langs[bucket.index], word_pairs=pairs)
    return langs[target] if target >= 0 else None


def _lessons(taught: pa.Table) -> list[Lesson]:
    texts = (taught[name].to_pylist() for name in ("text", "other_text"))
    links = (link_anchors_by_view(pa.table({"links": taught[n]})) for n in ("links", "other_links"))
    return list(map(Lesson, *texts, map(fold_of, taught["doc_id"].to_pylist()), *links))
