"""What a run will cost, from the size of its text, on the machine of docs/performance.md."""

from dataclasses import dataclass

from polydrift import sampler
from polydrift.pipeline.settings.model import ModelSettings

# Of cleaned text: the tokens left after the vocabulary's cut, and a core's pace through every
# stage but sampling.
_TOKENS_A_BYTE = 0.07
_TEXT_BYTES_A_SECOND = 0.6e6
# Of a dump's XML: the share that is articles' prose, and a core's pace.
PROSE_SHARE_OF_XML = 0.3
_XML_BYTES_A_SECOND = 11e6

_START_SECONDS = 10.0
_ROUND_SECONDS = 0.05
# What a round costs for each non-zero count: a shard's copy of it, and its place in the sum.
_COPY_SECONDS = 70e-9
_SUM_SECONDS = 100e-9

_IDLE_WORKER_BYTES = 500e6
_BYTES_A_TOKEN = 10
_BYTES_A_COUNT = 6
# The model before and after a round, a shard's working rows, and updates being summed.
_TABLE_COPIES = 6


@dataclass(frozen=True)
class Forecast:
    """The expected size and cost of a run, if every view is aligned with another."""

    text_bytes: int
    tokens: int
    shards: int
    rounds: int
    workers: int
    worker_memory_bytes: int
    round_traffic_bytes: int
    seconds: int


def expected_tokens(text_bytes: float) -> int:
    return max(1, round(text_bytes * _TOKENS_A_BYTE))


def nonzero_counts(tokens: float, topics: int) -> float:
    """The entries of the topic-word table, which grows as a power of the corpus."""
    return min(tokens, float(2.0 * tokens**0.75 * topics**0.2))


def least_worker_bytes(tokens: int, topics: int, shards: int) -> int:
    """What cannot spill to disk: the table, and the shard being sampled."""
    table = nonzero_counts(tokens, topics) * _BYTES_A_COUNT
    return round(_IDLE_WORKER_BYTES + _TABLE_COPIES * table + 2 * _BYTES_A_TOKEN * tokens / shards)


def forecast(text_bytes: int, xml_bytes: int, settings: ModelSettings, workers: int) -> Forecast:
    """`text_bytes` counts the prose of the dumps too, whose XML is `xml_bytes` long."""
    tokens, topics = expected_tokens(text_bytes), settings.topics
    shards = settings.shards or sampler.default_shards(tokens)
    plan = sampler.Plan(
        topics, settings.sweeps, settings.burn_in_sweeps, 0, shards, settings.sync_every
    )
    rounds, busy = len(sampler.rounds(plan)), min(workers, shards)
    counts = nonzero_counts(tokens, topics)
    turns = -(-shards // busy)
    sweep_seconds = turns * tokens / shards / _tokens_a_second(topics)
    round_seconds = _ROUND_SECONDS + counts * (_SUM_SECONDS + turns * _COPY_SECONDS)
    reading = (text_bytes / _TEXT_BYTES_A_SECOND + xml_bytes / _XML_BYTES_A_SECOND) / workers
    held = _BYTES_A_TOKEN * tokens * (turns - 1) / shards
    # Each busy worker receives the table and sends an update, which a tree of tasks sums.
    update = min(counts, nonzero_counts(tokens / busy, topics))
    return Forecast(
        text_bytes=text_bytes,
        tokens=tokens,
        shards=shards,
        rounds=rounds,
        workers=workers,
        worker_memory_bytes=round(least_worker_bytes(tokens, topics, shards) + held),
        round_traffic_bytes=round((busy - 1) * (counts + update) * _BYTES_A_COUNT),
        seconds=round(
            _START_SECONDS + reading + settings.sweeps * sweep_seconds + rounds * round_seconds
        ),
    )


def _tokens_a_second(topics: int) -> float:
    return float(18e6 * (100 / topics) ** 0.19)
