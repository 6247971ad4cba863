"""What a run's costs grow with. Each cost is a sum of such amounts, each times its rate."""

from dataclasses import dataclass
from functools import cached_property
from math import ceil

from polydrift import sampler
from polydrift.pipeline.anchors.samples import OPENING_BYTES, SAMPLE_VIEWS
from polydrift.pipeline.anchors.search import EXHAUSTIVE_VIEWS
from polydrift.pipeline.corpus.views import count_parts
from polydrift.pipeline.execution.costs import nonzero_counts, table_bytes
from polydrift.pipeline.execution.shuffle import FAN_OUT
from polydrift.pipeline.forecast.size import Size
from polydrift.pipeline.settings.model import RunSettings
from polydrift.pipeline.topics.plans import plan_of
from polydrift.pipeline.topics.training import expected_checkpoints
from polydrift.sampler.head_start import SAMPLE_TOKENS
from polydrift.sampler.schedule import measured_sweeps

Amounts = dict[str, float]

# The views of each language that the glossary and the checkers learn from, roughly.
_LEARNED_VIEWS = 4000


@dataclass(frozen=True)
class Drivers:
    size: Size
    settings: RunSettings
    workers: int

    @cached_property
    def plan(self) -> sampler.Plan:
        """With its longest burn-in, for documents of two views."""
        tokens, views = round(self.size.tokens), max(self.size.views * self.size.aligned, 1)
        shards = self.settings.shards or sampler.default_shards(tokens)
        return plan_of(self.settings, self.settings.topics, shards, tokens, round(views / 2))

    @property
    def parts(self) -> int:
        return count_parts(round(self.size.text_bytes))

    @property
    def rounds(self) -> int:
        return len(sampler.rounds(self.plan))

    def share(self, stage: str) -> float:
        """The part of a stage's work that falls to its busiest worker."""
        tasks = {"sample": self.plan.n_shards, "learn": max(self.size.langs - 1, 1)}
        n_tasks = tasks.get(stage, self.parts)
        return ceil(n_tasks / self.workers) / n_tasks

    def seconds(self) -> dict[str, Amounts]:
        """For each stage, what its busiest worker does."""
        size, translated = self.size, bool(self.settings.source_lang)

        def text(stage: str, share: float) -> Amounts:
            own = share * self.share(stage)
            return {"run": 1, "byte": size.text_bytes * own, "view": size.views * own}

        signals, learn = text("signals", size.aligned), text("learn", self._learned)
        learn["paired byte"] = self._paired_bytes * self.share("learn")
        anchors = text("anchors", 1)
        anchors["view searched whole"] = anchors["view"] * (size.views <= EXHAUSTIVE_VIEWS)
        return {
            "read": text("read", 1) | {"xml byte": size.xml_bytes / self.workers},
            "tokenize": text("tokenize", size.aligned),
            "sample": self._sampling(),
            "anchors": anchors,
            "learn": learn | {"translated byte": learn["byte"] * translated},
            "signals": signals | {"translated byte": signals["byte"] * translated},
        }

    def worker_bytes(self) -> Amounts:
        """Outside sampling."""
        size = self.size
        return {
            "run": 1,
            "byte of a part": size.text_bytes / self.parts,
            "view of a part": size.views / self.parts,
            "learned byte": size.text_bytes * self._learned / max(size.langs, 1),
        }

    def client_bytes(self) -> Amounts:
        return {"run": 1, "block": self._blocks}

    def scratch_bytes(self) -> Amounts:
        size = self.size
        table = table_bytes(size.tokens, self.plan.topics)
        amounts = {"run": 1, "byte": size.text_bytes, "view": size.views, "table byte": table}
        return amounts | {"paired byte": self._paired_bytes}

    def requests(self, seconds: dict[str, float]) -> Amounts:
        checkpoints = min(self.rounds, expected_checkpoints(seconds["sample"]))
        return {
            "run": 1,
            "second": sum(seconds.values()),
            "part": self.parts,
            "block": self._blocks,
            "checkpoint file": checkpoints * (self.plan.n_shards + 3),
        }

    def _sampling(self) -> Amounts:
        size, plan, share = self.size, self.plan, self.share("sample")
        hundreds, counts = plan.topics / 100, nonzero_counts(size.tokens, plan.topics)
        views = size.views * size.aligned * share
        clustered = plan.has_head_start * min(size.tokens, SAMPLE_TOKENS)
        return {
            "run": 1,
            # Sparse rows make a token's time grow far more slowly than K. A view's grows with it.
            "token": size.tokens * plan.sweeps * share * hundreds**0.19,
            "view": views * plan.sweeps * hundreds,
            "view compared": views * len(measured_sweeps(plan)),
            "round": self.rounds,
            "count copied": self.rounds * counts * plan.n_shards * share,
            "token clustered": clustered * hundreds**0.5,
        }

    @property
    def _learned(self) -> float:
        """The share of the corpus that is learned from."""
        size = self.size
        return min(size.aligned, _LEARNED_VIEWS * size.langs / max(size.views, 1))

    @property
    def _paired_bytes(self) -> float:
        """What the glossary learns from: openings of sampled views, each beside its reference's."""
        size = self.size
        pairs = (size.langs - 1) * min(size.views * size.aligned / max(size.langs, 1), SAMPLE_VIEWS)
        return 2 * pairs * min(size.text_bytes / max(size.views, 1), OPENING_BYTES)

    @property
    def _blocks(self) -> int:
        """Of one shuffle. With more parts than a file has blocks, rows are relayed once."""
        return self.parts * min(self.parts, 2 * FAN_OUT)
