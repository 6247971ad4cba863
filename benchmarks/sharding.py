"""What sharding costs: how well `score` finds swapped views, by shards and by sync frequency."""

import argparse

import corpora
import numpy as np
from bags import Bags, swap, tokenize
from markdown_table import markdown_table
from timed_fit import timed_fit

from polydrift import sampler
from polydrift.pipeline.evaluation.metrics import auc

LANGS = ["simple", "vi"]
HEADER = ["Swapped", "Shards", "Sync every", "Rounds", "AUC", "By seed", "CPU outside sweeps"]


def measure(
    bags: Bags, share: float, shards: int, sync_every: int | None, sweeps: int, seeds: int
) -> list[object]:
    """A row of the table. The seed decides both the swaps and the chain."""
    aucs, outside = [], []
    for seed in range(seeds):
        planted, swapped = swap(bags, share, seed)
        plan = sampler.Plan(100, sweeps, sweeps * 256 // 1000, seed, shards, sync_every)
        fit = timed_fit(planted, plan)
        parts = zip(fit.shards, fit.states, strict=True)
        score = np.concatenate([sampler.estimate(*part, fit.model, plan).score for part in parts])
        aucs.append(auc(score[swapped], score[~swapped]).value)
        outside.append(1 - fit.sweep_seconds / fit.seconds)
    setting = f"{share:.0%}", shards, sync_every or "default", len(sampler.rounds(plan))
    by_seed = ", ".join(f"{value:.3f}" for value in aucs)
    return [*setting, f"{np.mean(aucs):.3f}", by_seed, f"{np.mean(outside):.0%}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--swapped", type=float, nargs="+", default=[0.1, 0.3])
    parser.add_argument("--shards", type=int, nargs="+", default=[1, 8])
    parser.add_argument("--sync-every", type=int, nargs="+", default=[None])
    parser.add_argument("--sweeps", type=int, default=1000)
    parser.add_argument("--seeds", type=int, default=4)
    options = parser.parse_args()
    bags = tokenize(corpora.aligned("fulltext", LANGS), LANGS)
    rows = [
        measure(bags, share, shards, sync_every, options.sweeps, options.seeds)
        for share in options.swapped
        for shards in options.shards
        for sync_every in options.sync_every
    ]
    print(markdown_table(HEADER, rows))


if __name__ == "__main__":
    main()
