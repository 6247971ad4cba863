"""The robust multi-view topic model on arrays. No I/O and no Dask; docs/model.md has the equations.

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
from polydrift.sampler.schedule import Plan, Round, rounds, rounds_after
from polydrift.sampler.shard import Shard, build_shard, default_shards
from polydrift.sampler.trace import TracePoint, unconverged
from polydrift.sampler.training import ShardState, Update, advance, apply, merge

__all__ = [
    "MAX_TOPICS",
    "Estimates",
    "MainTopics",
    "Model",
    "Plan",
    "Round",
    "Shard",
    "ShardState",
    "TracePoint",
    "Update",
    "advance",
    "apply",
    "build_shard",
    "default_shards",
    "empty_model",
    "estimate",
    "held_out_log_likelihood",
    "merge",
    "model_from_counts",
    "rounds",
    "rounds_after",
    "top_words",
    "topic_word_counts",
    "unconverged",
]
