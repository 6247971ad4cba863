"""The last stages: joining topics and anchors into the tables that users read."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pydantic import TypeAdapter

from polydrift.pipeline.anchors import match_anchors
from polydrift.pipeline.anchors.evidence import examine_part
from polydrift.pipeline.anchors.learning import in_sample
from polydrift.pipeline.anchors.search import Search
from polydrift.pipeline.corpus.tokens import Tokens, document_starts
from polydrift.pipeline.corpus.views import Views
from polydrift.pipeline.execution.job import Job
from polydrift.pipeline.execution.shuffle import Bucket
from polydrift.pipeline.runs import tables
from polydrift.pipeline.topics.estimates import EstimatesFile
from polydrift.sampler.counts import starts_of
from polydrift.signals.priority import Evidence, Norms, judge, learn_norms, mismatch
from polydrift.signals.verdicts import document_verdicts, view_verdicts
from polydrift.storage.arrays import read_arrow, write_arrow
from polydrift.storage.location import Location
from polydrift.storage.parquet import part_file, write_parquet

_NORMS_FILE = "norms.json"
_NORMS = TypeAdapter(Norms)


def write_scores(
    job: Job,
    views: Views,
    tokens: Tokens,
    estimates: list[EstimatesFile],
    source_lang: str | None,
    trained: Location | None,
) -> None:
    """`trained` is the `model/` to judge by. Without one, this stage learns from the corpus."""
    search, rivals = match_anchors(job, views, tokens.langs, source_lang, trained)
    folder, norms = job.work / "evidence", (trained or job.out / "model") / _NORMS_FILE
    parts = list(zip(rivals, estimates, strict=True))
    job.map("compare views", _compare_part, parts, search, tokens.langs, source_lang, folder)
    if not trained:
        job.map("learn norms", _learn_norms, [views.n_parts], folder, norms)
    job.map("write scores", _write_part, estimates, folder, norms, source_lang, job.out)


def _compare_part(
    files: tuple[Bucket, EstimatesFile],
    search: Search,
    aligned: Mapping[str, int],
    source_lang: str | None,
    folder: Location,
) -> None:
    rivals, estimates = files
    views, pairs = examine_part(rivals, search, source_lang)
    for name, column in _matching(estimates.read().views, views, "doc_id", "lang").items():
        views = views.append_column(name, column)
    write_arrow(folder / f"{rivals.index}.views", views)
    write_arrow(folder / f"{rivals.index}.pairs", pairs)
    sample = views.filter(in_sample(views, aligned))
    write_arrow(folder / f"{rivals.index}.sample", sample.drop_columns(["title", "topics"]))


def _learn_norms(n_parts: int, folder: Location, file: Location) -> None:
    sample = pa.concat_tables(read_arrow(folder / f"{part}.sample") for part in range(n_parts))
    file.write(_NORMS.dump_json(learn_norms(_arrays(sample))))


def _write_part(
    file: EstimatesFile, folder: Location, norms: Location, source_lang: str | None, out: Location
) -> None:
    estimates, views = file.read(), read_arrow(folder / f"{file.index}.views")
    evidence, starts = _arrays(views), document_starts(views)
    verdicts = judge(evidence, _NORMS.validate_json(norms.read()))

    documents = views.select(["doc_id"]).take(starts[:-1])
    scores = _matching(estimates.documents, documents, "doc_id")
    scores |= _matching(estimates.unscored, documents, "doc_id")
    scores |= document_verdicts(evidence, verdicts, starts, scores["reason"].to_pylist())
    verdict = zip(scores["kind"], scores["outlier_lang"], strict=True)
    misplaced = [lang if kind == "different_subject" else None for kind, lang in verdict]
    scores |= {
        "doc_id": documents["doc_id"],
        "title": views["title"].take(_title_views(views, starts, source_lang or "en", misplaced)),
        "n_views": np.diff(starts),
        "langs": pa.ListArray.from_arrays(starts, views["lang"].combine_chunks()),
        "n_tokens": np.diff(starts_of(views["n_tokens"].fill_null(0).to_numpy())[starts]),
    }
    view_scores = tables.table_of(
        _columns(views) | view_verdicts(evidence, verdicts, starts), tables.VIEW_SCORES
    )
    pairs = read_arrow(folder / f"{file.index}.pairs")
    discord = _matching(pairs, estimates.pairs, "doc_id", "lang_a", "lang_b")["discord"]
    pair_scores = _columns(estimates.pairs) | {"mismatch": mismatch(discord.to_numpy())}
    for name, table in {
        "scores": tables.table_of(scores, tables.SCORES),
        "view_scores": view_scores.filter(pc.field("n_tokens").is_valid()),
        "pair_scores": tables.table_of(pair_scores, tables.PAIR_SCORES),
        "clusters": estimates.clusters,
    }.items():
        write_parquet(part_file(out / name, file.index), table)


def _matching(table: pa.Table, wanted: pa.Table, *key: str) -> dict[str, Any]:
    """The other columns of `table` for each of the wanted rows; null where it has no such row."""

    def keys(rows: pa.Table) -> pa.Array:
        return pc.binary_join_element_wise(*rows.select(key).columns, "\0").combine_chunks()

    return _columns(table.drop_columns(key).take(pc.index_in(keys(wanted), keys(table))))


def _columns(table: pa.Table) -> dict[str, Any]:
    return dict(zip(table.column_names, table.columns, strict=True))


def _arrays(views: pa.Table) -> Evidence:
    return {name: views[name].to_numpy() for name in views.column_names if name != "topics"}


def _title_views(
    views: pa.Table, starts: np.ndarray, preferred_lang: str, misplaced: list[str | None]
) -> np.ndarray:
    """The view that gives each document its title: the preferred language's, else the first,
    but never one that belongs to another subject."""
    untitled = np.asarray(pc.equal(views["title"], ""), bool)
    other = np.asarray(pc.not_equal(views["lang"], preferred_lang), bool)
    documents = np.repeat(np.arange(len(starts) - 1), np.diff(starts))
    astray = views["lang"].to_numpy() == np.array(misplaced, object)[documents]
    return np.take(np.lexsort((other, untitled, astray, documents)), starts[:-1])
