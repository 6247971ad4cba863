"""How well a signal ranks faulty documents, and how well a topic's words belong together."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray


class Estimate(NamedTuple):
    value: float
    standard_error: float


def auc(faulty: ArrayLike, untouched: ArrayLike) -> Estimate:
    """The chance that a faulty document outranks an untouched one, with DeLong's standard error.

    Ties count half. NaN, a document that could not be scored, ranks last, as it does in a queue.
    """
    faulty, untouched = _ranked(faulty), _ranked(untouched)
    beats, beaten = _share_below(faulty, untouched), _share_below(untouched, faulty)
    variance = sum(x.var(ddof=1) / len(x) if len(x) > 1 else np.nan for x in (beats, beaten))
    return Estimate(float(beats.mean()), float(np.sqrt(variance)))


def precision_at_top(faulty: ArrayLike, untouched: ArrayLike) -> Estimate:
    """The share of faults among the first n documents, where there are n faults to find.

    Documents tied at the cut count by their share, so that their order decides nothing.
    """
    faulty = _ranked(faulty)
    scores = np.concatenate([faulty, _ranked(untouched)])
    n = len(faulty)
    cut = np.sort(scores)[-n]
    tied = (n - np.sum(scores > cut)) * np.sum(faulty == cut) / np.sum(scores == cut)
    return proportion(float(np.sum(faulty > cut) + tied), n)


def proportion(hits: float, trials: int) -> Estimate:
    share = hits / trials
    return Estimate(share, float(np.sqrt(share * (1 - share) / trials)))


def coherence(together: NDArray[np.int64], n_views: int) -> NDArray[np.float64]:
    """Each topic's mean normalised pointwise mutual information (Bouma 2009), from -1 to 1.

    `together[k, i, j]` counts the views that hold both the i-th and the j-th top word of topic k.
    Pairs with a word that no view holds are passed over; a topic with no other pair is NaN.
    """
    first, second = np.triu_indices(together.shape[1], 1)
    joint = together[:, first, second] / n_views
    apart = together[:, first, first] / n_views * (together[:, second, second] / n_views)
    with np.errstate(divide="ignore", invalid="ignore"):
        npmi = np.select([joint == 0, joint == 1], [-1, 1], np.log(joint / apart) / -np.log(joint))
        return np.asarray((npmi * (apart > 0)).sum(axis=1) / (apart > 0).sum(axis=1))


def _ranked(scores: ArrayLike) -> NDArray[np.float64]:
    scores = np.asarray(scores, np.float64)
    return np.where(np.isnan(scores), -np.inf, scores)


def _share_below(scores: NDArray[np.float64], others: NDArray[np.float64]) -> NDArray[np.float64]:
    others = np.sort(others)
    below = np.searchsorted(others, scores, "left") + np.searchsorted(others, scores, "right")
    return below / (2 * len(others))
