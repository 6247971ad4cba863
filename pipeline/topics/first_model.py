"""The model that a fit starts from, unless it is given one."""

from dataclasses import replace
from math import ceil

import numpy as np
from numpy.typing import NDArray

from polydrift import sampler
from polydrift.pipeline.topics.shards import Shards
from polydrift.sampler.head_start import SAMPLE_TOKENS, head_start


def first_model(
    shards: Shards, lang_starts: NDArray[np.int64], plan: sampler.Plan
) -> sampler.Model:
    """Documents lie in the order of a hash, so their first stretch is a fair sample."""
    empty = sampler.empty_model(lang_starts, plan.topics)
    if not plan.has_head_start:
        return empty
    [sample] = replace(shards, n_shards=ceil(shards.n_tokens / SAMPLE_TOKENS)).load(range(1))
    return head_start(sample, empty, plan.seed)
