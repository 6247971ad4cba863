"""How fast a machine is at the kinds of work that a run does."""

import re
import time
from collections import Counter
from functools import cache

import numpy as np


@cache
def probe_seconds() -> float:
    """The CPU time of a fixed task, of Python on text and of arrays that outgrow the caches."""
    numbers = np.random.default_rng(0).integers(1 << 20, size=1 << 20, dtype=np.int32)
    text = " ".join(map(hex, (numbers[:80_000] >> 5).tolist()))

    def once() -> float:
        began = time.thread_time()
        sorted(Counter(word.upper() for word in re.findall(r"\w+", text)))
        np.bincount(numbers[numbers]).cumsum()
        return time.thread_time() - began

    return min(once() for _ in range(12))
