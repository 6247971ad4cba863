"""What the busiest worker sends in a round of training, as the workers grow in number.

The workers are real, but share one process, so this counts bytes and tasks and takes no times.
Slices are scaled down with the table.
"""

import argparse
from dataclasses import dataclass
from functools import partial
from tempfile import TemporaryDirectory
from unittest import mock

import dask
import numpy as np
from dask.sizeof import sizeof
from distributed import Client
from markdown_table import markdown_table

from polydrift import sampler
from polydrift.pipeline.execution.cluster import Cluster
from polydrift.pipeline.execution.job import Job
from polydrift.pipeline.topics import rounds, training
from polydrift.storage.location import Location

WORDS, TOPICS, TOKENS, VIEW_TOKENS = 10_000, 100, 1_024_000, 100


@dataclass(frozen=True)
class ZipfShards:
    n_shards: int
    n_tokens: int = TOKENS

    def load(self, indexes: range) -> list[sampler.Shard]:
        return list(map(self._shard, indexes))

    def _shard(self, index: int) -> sampler.Shard:
        n_views = self.n_tokens // self.n_shards // VIEW_TOKENS // 2 * 2
        langs, views = np.arange(n_views) % 2, np.arange(n_views + 1)
        ranks = WORDS ** np.random.default_rng(index).random((n_views, VIEW_TOKENS))
        words = ranks.astype(int) - 1 + langs[:, None] * WORDS
        return sampler.build_shard(views[::2], views * VIEW_TOKENS, langs, words.ravel())


def sent_bytes(dask_worker) -> int:
    return dask_worker.transfer_outgoing_bytes_total


def row(n_workers: int, n_slices: int) -> list[object]:
    plan = sampler.Plan(TOPICS, sweeps=1, burn_in=0, seed=0, n_shards=n_workers)
    empty = partial(sampler.empty_model, np.arange(3) * WORDS, TOPICS)
    options = {"threads_per_worker": 1, "memory_limit": 0, "dashboard_address": None}
    options["scheduler_kwargs"] = {"dashboard_address": "127.0.0.1:0", "dashboard": False}
    with (
        Client(n_workers=n_workers, processes=False, **options) as client,
        TemporaryDirectory() as folder,
        mock.patch.object(training, "count_slices", return_value=n_slices),
    ):
        cluster, work = Cluster(client, patience=600), Location.of(folder)
        fit = training.train(Job(cluster, work, work), ZipfShards(n_workers), plan, empty)
        cluster.wait(fit.model.copies)
        before, round = client.run(sent_bytes), sampler.rounds(plan)[-1]
        with mock.patch.object(cluster, "start", wraps=cluster.start) as start:
            _, after = rounds.submit_round(cluster, fit.groups, fit.states, fit.model, plan, round)
        cluster.wait([after.synced, *after.copies])
        sent = [total - before[worker] for worker, total in client.run(sent_bytes).items()]
        table = sum(client.gather(client.map(sizeof, after.slices())))
    n_tasks = len(start.call_args.args[0].tasks)
    return [n_workers, f"{max(sent) / table:.1f}", f"{np.mean(sent) / table:.1f}", f"{n_tasks:,}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--workers", type=int, nargs="+", default=[16, 64, 256])
    parser.add_argument("--slices", type=int, default=26, help="26 make a table of 640 MB")
    options = parser.parse_args()
    dask.config.set(
        {
            "distributed.worker.profile.enabled": False,
            "distributed.scheduler.work-stealing": False,
            "distributed.admin.tick.interval": "5s",
            "distributed.admin.system-monitor.interval": "60s",
            "distributed.admin.system-monitor.gil.enabled": False,
        }
    )
    header = ["Workers", "Tables sent by the busiest", "By the average", "Tasks"]
    print(markdown_table(header, [row(n, options.slices) for n in options.workers]))


if __name__ == "__main__":
    main()
