"""What the topic model says of each document, moved from the shards back to the parts."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from polydrift import sampler
from polydrift.kernels.arrays import starts_of
from polydrift.pipeline.execution.job import Job
from polydrift.pipeline.execution.progress import log
from polydrift.pipeline.execution.shuffle import Bucket, Spill, buckets, scatter
from polydrift.pipeline.runs import tables
from polydrift.pipeline.topics.plans import as_begun
from polydrift.pipeline.topics.shards import Shards
from polydrift.pipeline.topics.stored_model import write_model, write_no_topics
from polydrift.pipeline.topics.vocabulary import Vocabulary
from polydrift.sampler.estimates import LEAST_SHARE, MAIN_TOPICS
from polydrift.storage.location import Location
from polydrift.storage.parquet import matching_rows
from polydrift.text.tokenizers import TokenizerSpec

if TYPE_CHECKING:
    from polydrift.pipeline.topics.rounds import States
    from polydrift.pipeline.topics.shared_model import Synced

_SCHEMAS = {
    "documents": pa.schema(
        tables.SCORES.field(name)
        for name in ("doc_id", "score", "divergence", "divergence_se", "outlier_lang")
    ),
    "views": pa.schema(
        tables.VIEW_SCORES.field(name)
        for name in ("doc_id", "lang", "n_tokens", "divergence", "topics")
    ),
    "pairs": pa.schema(
        tables.PAIR_SCORES.field(name) for name in ("doc_id", "lang_a", "lang_b", "divergence")
    ),
    "clusters": tables.CLUSTERS,
}


class PartEstimates(NamedTuple):
    """One part's estimates, all in the order of `views/`."""

    documents: pa.Table
    views: pa.Table
    pairs: pa.Table
    clusters: pa.Table
    unscored: pa.Table  # doc_id and reason of the documents that the others lack
    shares: pa.Table  # as in `topic_shares/`


@dataclass(frozen=True)
class EstimatesFile:
    """What a task is handed to read one part's estimates."""

    index: int
    shards: Shards
    buckets: dict[str, Bucket]

    def read(self) -> PartEstimates:
        found = {name: bucket.read(_SCHEMAS[name]) for name, bucket in self.buckets.items()}
        views, topics = found["views"], found["views"]["topics"].combine_chunks()
        entries, names = topics.flatten(), views.take(pc.list_parent_indices(topics))
        columns = [names["doc_id"], names["lang"], *entries.flatten()]
        shares = pa.table(columns, schema=tables.TOPIC_SHARES)
        main = pc.list_slice(topics, 0, MAIN_TOPICS).cast(tables.MAIN_TOPICS)
        found["views"] = views.drop_columns("topics").append_column("topics", main)
        return PartEstimates(
            **found,
            unscored=self.shards.unscored(self.index),
            shares=shares.filter(pc.field("share") >= LEAST_SHARE),
        )


@dataclass(frozen=True)
class _Estimated:
    spills: list[dict[str, Spill]]
    trace: list[sampler.TracePoint]


def fit_and_estimate(
    job: Job,
    shards: Shards,
    plan: sampler.Plan,
    first_model: Callable[[], sampler.Model],
    vocabulary: Vocabulary,
    specs: dict[str, TokenizerSpec],
) -> list[EstimatesFile]:
    """Train, write the model, and leave each part's estimates."""
    # It loads Dask, of which those who only read a model have no need.
    from polydrift.pipeline.topics.training import train

    folder, plan = job.work / "estimates", as_begun(job, plan)

    def estimate() -> _Estimated:
        fit, cluster = train(job, shards, plan, first_model), job.cluster
        job.progress.update("estimate", 0, 1)
        synced, ran = fit.model.synced, sampler.adapted(plan, fit.trace)
        spills = [
            cluster.submit(_estimate_group, shards, group.indexes, states, synced, ran, folder)
            for group, states in zip(fit.groups, fit.states, strict=True)
        ]
        cluster.wait([fit.model.submit(cluster, write_model, vocabulary, specs, job.out)])
        estimated = _Estimated(cluster.gather(spills), fit.trace)
        job.progress.update("estimate", 1, 1)
        return estimated

    estimated = job.once("estimate", estimate)
    (job.work / "checkpoints").remove()
    job.facts["trace"] = [point._asdict() for point in estimated.trace]
    ran = sampler.adapted(plan, estimated.trace)
    if shards.n_tokens and (warning := sampler.unconverged(estimated.trace, ran)):
        job.warn(warning)
    n_parts = len(shards.part_tokens)
    by_name = {
        name: buckets(job, [spills[name] for spills in estimated.spills], n_parts, folder)
        for name in _SCHEMAS
    }
    return [
        EstimatesFile(part, shards, {name: by_name[name][part] for name in _SCHEMAS})
        for part in range(n_parts)
    ]


def without_topics(
    job: Job, shards: Shards, specs: dict[str, TokenizerSpec]
) -> list[EstimatesFile]:
    """Write a model that has only its tokenizers, and return estimates of no document."""
    log.info("No topics are learned, so `score` is null. Every other check runs.")
    write_no_topics(specs, job.out)
    job.facts["trace"] = []
    return [
        EstimatesFile(part, shards, dict.fromkeys(_SCHEMAS, Bucket(part, [])))
        for part in range(len(shards.part_tokens))
    ]


def _estimate_group(
    shards: Shards,
    indexes: range,
    states: "States",
    synced: "Synced",
    plan: sampler.Plan,
    folder: Location,
) -> dict[str, Spill]:
    rows: dict[str, list[pa.Table]] = {name: [] for name in _SCHEMAS}
    parts: dict[str, list[NDArray[Any]]] = {name: [] for name in _SCHEMAS}
    for views, state in zip(shards.views(indexes), states, strict=True):
        shard = shards.build(views)
        estimates = sampler.estimate(shard, state, synced.model, plan)
        for name, (first_views, columns) in _tabulate(views, shard, estimates).items():
            columns["doc_id"] = views["doc_id"].take(first_views)
            rows[name].append(tables.table_of(columns, _SCHEMAS[name]))
            parts[name].append(views["part"].to_numpy()[first_views])
    return {
        name: scatter(
            pa.concat_tables(rows[name]),
            np.concatenate(parts[name]),
            len(shards.part_tokens),
            folder / f"{name}-{indexes.start}-{indexes.stop}",
        )
        for name in _SCHEMAS
    }


def _tabulate(
    views: pa.Table, shard: sampler.Shard, estimates: sampler.Estimates
) -> dict[str, tuple[NDArray[Any], dict[str, Any]]]:
    """For each table: a view of each row's document, and the row's other columns."""
    langs, divergence = views["lang"].combine_chunks(), estimates.divergence
    by_cluster = np.argsort(estimates.view_clusters, kind="stable")
    cluster_starts = starts_of(np.bincount(estimates.view_clusters))
    documents = {
        "score": estimates.score,
        "divergence": _nullable(divergence.document),
        "divergence_se": _nullable(divergence.standard_error),
        "outlier_lang": langs.take(
            pa.array(divergence.outlier_view, mask=divergence.outlier_view < 0)
        ),
    }
    own = {
        "lang": langs,
        "n_tokens": pc.list_value_length(views["tokens"]),
        "divergence": _nullable(divergence.view),
        "topics": _main_topics(estimates.view_topics),
    }
    pairs = {
        "lang_a": langs.take(divergence.view_a),
        "lang_b": langs.take(divergence.view_b),
        "divergence": _nullable(divergence.pair),
    }
    clusters = {
        "langs": pa.ListArray.from_arrays(cluster_starts, langs.take(by_cluster)),
        "topics": _main_topics(estimates.cluster_topics),
    }
    return {
        "documents": (shard.document_starts[:-1], documents),
        "views": (np.arange(len(views)), own),
        "pairs": (divergence.view_a, pairs),
        "clusters": (by_cluster[cluster_starts[:-1]], clusters),
    }


def _nullable(values: NDArray[np.float64]) -> pa.Array:
    return pa.array(values, mask=np.isnan(values))


def _main_topics(main: sampler.MainTopics) -> pa.Array:
    entries = pa.StructArray.from_arrays([main.topics, main.shares], ["topic", "share"])
    return pa.ListArray.from_arrays(main.starts, entries)


def matching(table: pa.Table, wanted: pa.Table, *key: str) -> dict[str, Any]:
    """The other columns of `table` for each of the wanted rows; null where it has no such row."""
    found = table.drop_columns(key).take(matching_rows(table, wanted, *key))
    return dict(zip(found.column_names, found.columns, strict=True))
