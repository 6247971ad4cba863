"""The memory that sampling takes."""

_IDLE_WORKER_BYTES = 400e6
_BYTES_A_TOKEN = 10
_BYTES_A_COUNT = 6
# The table's slices and their join, a shard's working rows, and updates being summed.
_TABLE_COPIES = 6


def nonzero_counts(tokens: float, topics: int) -> float:
    """The entries of the topic-word table, which grows as a power of the corpus."""
    return min(tokens, float(2.0 * tokens**0.75 * topics**0.2))


def table_bytes(tokens: float, topics: int) -> float:
    return nonzero_counts(tokens, topics) * _BYTES_A_COUNT


def least_worker_bytes(tokens: float, topics: int, shards: int) -> int:
    """What cannot spill to disk: the table, and the shard being sampled."""
    table = _TABLE_COPIES * table_bytes(tokens, topics)
    return round(_IDLE_WORKER_BYTES + table + 2 * _BYTES_A_TOKEN * tokens / shards)


def sampling_bytes(tokens: float, topics: int, shards: int, share: float) -> float:
    """What a worker takes that holds a share of the shards, and spills none."""
    waiting = tokens * (share - 1 / shards)
    return least_worker_bytes(tokens, topics, shards) + _BYTES_A_TOKEN * waiting
