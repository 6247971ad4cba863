"""How much better one order is than another, by verdicts."""

from typing import NamedTuple

import numpy as np

from polydrift.kernels.arrays import Floats, Ints

_RESAMPLES = 200


class Trial(NamedTuple):
    """The average precision of two orders, and the standard error of their difference."""

    before: float
    after: float
    error: float

    @classmethod
    def of(cls, is_real: Floats, before: Floats, after: Floats, documents: Ints) -> "Trial":
        """Whole `documents` are resampled, since their versions tend to go stale together."""
        size, random = documents.max() + 1, np.random.default_rng(0)
        draws = random.multinomial(size, np.full(size, 1 / size), _RESAMPLES)
        counts = np.vstack([np.ones(size), draws])[:, documents]
        old, new = (average_precisions(is_real, own, counts) for own in (before, after))
        return cls(float(old[0]), float(new[0]), float(np.std(new[1:] - old[1:])))


def average_precisions(is_real: Floats, scores: Floats, counts: Floats) -> Floats:
    """The mean precision at the real cases, for each row of `counts`. Ties are taken together."""
    order = np.argsort(-scores)
    lasts = np.flatnonzero(np.diff(scores[order], append=-np.inf))
    hits, seen = (own[:, order].cumsum(1)[:, lasts] for own in (counts * is_real, counts))
    gains = np.diff(hits, prepend=0) * hits / seen.clip(1)
    return np.asarray(gains.sum(1) / hits[:, -1].clip(1))
