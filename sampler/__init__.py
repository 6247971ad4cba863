"""The robust multi-view topic model on arrays. No I/O and no Dask; docs/model.md describes it.

Every function is pure, and shards, states, models and updates are named tuples of arrays.
"""

from polydrift.sampler.estimates import Estimates, MainTopics, estimate, held_out_log_likelihood
from polydrift.sampler.model import (
    MAX_TOPICS,
    Model,
    empty_model,
    model_from_counts,
    top_words,
    topic_word_counts,
)
from polydrift.sampler.schedule import Plan, Round, rounds, rounds_after, settling_plan
from polydrift.sampler.shard import Shard, build_shard, default_shards
from polydrift.sampler.slices import joined, slice_of
from polydrift.sampler.sync import (
    Summary,
    Update,
    apply,
    apply_slice,
    conclude,
    merge,
    slice_of_update,
    without_table,
)
from polydrift.sampler.trace import TracePoint, adapted, unconverged
from polydrift.sampler.training import ShardState, advance

__all__ = [
    "MAX_TOPICS",
    "Estimates",
    "MainTopics",
    "Model",
    "Plan",
    "Round",
    "Shard",
    "ShardState",
    "Summary",
    "TracePoint",
    "Update",
    "adapted",
    "advance",
    "apply",
    "apply_slice",
    "build_shard",
    "conclude",
    "default_shards",
    "empty_model",
    "estimate",
    "held_out_log_likelihood",
    "joined",
    "merge",
    "model_from_counts",
    "rounds",
    "rounds_after",
    "settling_plan",
    "slice_of",
    "slice_of_update",
    "top_words",
    "topic_word_counts",
    "unconverged",
    "without_table",
]
