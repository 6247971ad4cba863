"""Which language a text is in, by py3langid's naive Bayes model of 139 languages.

The library walks one text at a time, in Python. Here its model is applied to many at once, which
gives the same scores.
"""

import re
import threading
import unicodedata
from collections import Counter
from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from polydrift.storage.cache import unpacked
from polydrift.text.languages import base_language

# More of a text seldom changes the answer.
_MOST_BYTES = 300
_TEXTS_AT_ONCE = 4000
# The weights of so many features stay in the CPU's cache.
_SUMMED_AT_ONCE = 1000
_LOADING = threading.Lock()
# A language that the model does not know passes for so many others, told from so many texts.
_NEAREST, _FEWEST_TEXTS = 5, 8
# The model's class for numbers, markup and code.
_NO_LANGUAGE = "zxx"
# Few sentences of Chinese lack all of these, and Japanese has little use for them.
_CHINESE = re.compile("[，的了是在不或请請无这這为将將个您]")
# Codes that the model spells otherwise.
_LABELS = {
    "simple": "en",
    "nb": "no",
    "iw": "he",
    "in": "id",
    "fil": "tl",
    "sh": "hr",
    "cmn": "zh",
    "kmr": "ku",
    "ckb": "ku",
    "gn": "gug",
    "ki": "kik",
    "ff": "fuv",
    "kok": "gom",
    "cn": "zh",
    "cz": "cs",
    "dk": "da",
    "gr": "el",
    "jp": "ja",
    "ua": "uk",
    "vn": "vi",
}
# Within each of these, a sentence of one language is often a sentence of another too.
_ALIKE = (
    ("ar", "ary", "arz"),
    ("bs", "hr", "sr"),
    ("el", "grc"),
    ("en", "pcm"),
    ("es", "ext"),
    ("he", "hbo"),
    ("hi", "sa"),
    ("id", "ms"),
    ("ku", "sdh"),
    ("nn", "no"),
    ("uz", "uzs"),
    ("zh", "wuu", "yue"),
)


class _Model(NamedTuple):
    labels: list[str]
    priors: NDArray[np.float32]
    # The log probability of each byte n-gram in each language.
    weights: NDArray[np.float16]
    # An automaton: each state's row of moves, the state after each byte, and each state's n-gram.
    rows: NDArray[Any]
    moves: NDArray[Any]
    features: NDArray[np.int32]


class Identified(NamedTuple):
    """Arrays with an entry for each text."""

    # The likeliest language.
    langs: NDArray[np.str_]
    # How much likelier that is than the expected one, in nats over the root of the text's bytes.
    # Naive Bayes counts overlapping n-grams as independent, and this scale makes up for that.
    leads: NDArray[np.float32]


def load_in_background() -> None:
    """Begin to load the model. The first time on a machine, unpacking it takes half a second."""
    threading.Thread(target=_model).start()


def _model() -> _Model:
    with _LOADING:
        return _loaded()


@cache
def _loaded() -> _Model:
    names = "classes", "pc", "ptc", "nextmove_row", "nextmove", "out_feat"
    labels, priors, weights, rows, *automaton = unpacked("py3langid", "data/model.npz.xz", names)
    return _Model(labels.tolist(), priors, weights, rows.astype(np.int64) << 8, *automaton)


def labels_of(lang: str) -> tuple[str, ...]:
    """Return what the model may call a text in a language. It is empty if it does not know it."""
    label = _LABELS.get(base_language(lang), base_language(lang))
    known = (label,) if label in _model().labels else ()
    return next((alike for alike in _ALIKE if label in alike), known)


def is_unknown(texts: Sequence[str], expected: Sequence[str], least_lead: float) -> bool:
    """Return whether the model does not know a language in the form that some texts have.

    That may be another script, as Min Nan's is to the Chinese of its code. Most texts then look
    foreign, but unlike texts in a wrong language, they are taken for many different ones.
    """
    if not (expected and texts):
        return not expected
    langs, leads = identify(texts, expected)
    foreign = Counter(map(labels_of, langs[leads > least_lead].tolist()))
    n_foreign, commonest = foreign.total(), max(foreign.values(), default=0)
    return 2 * n_foreign > len(texts) >= _FEWEST_TEXTS and 2 * commonest < n_foreign


def usual_labels(texts: Sequence[str]) -> list[str]:
    """Return what a language that the model does not know passes for, by some texts in it.

    The result is empty if they are too few to tell.
    """
    if len(texts) < _FEWEST_TEXTS:
        return []
    scores, sizes = language_scores(texts[:_TEXTS_AT_ONCE])
    behind = (scores.max(axis=1, keepdims=True) - scores) / np.sqrt(sizes)[:, None]
    return sorted({_model().labels[n] for n in np.median(behind, axis=0).argsort()[:_NEAREST]})


def identify(texts: Sequence[str], expected: Sequence[str]) -> Identified:
    """Return each text's likeliest language, and its lead over the best of some expected labels."""
    labels = np.array(_model().labels)
    is_expected = np.isin(labels, [*expected, _NO_LANGUAGE])
    best, leads = np.zeros(len(texts), np.int64), np.zeros(len(texts), np.float32)
    for start in range(0, len(texts), _TEXTS_AT_ONCE):
        batch = slice(start, start + _TEXTS_AT_ONCE)
        scores, sizes = language_scores(texts[batch])
        best[batch] = scores.argmax(axis=1)
        leads[batch] = (scores.max(axis=1) - scores[:, is_expected].max(axis=1)) / np.sqrt(sizes)
    if "ja" in expected:
        # Japanese names and titles have no kana, and so pass for Chinese.
        for n in np.flatnonzero(np.isin(labels[best], labels_of("zh"))).tolist():
            leads[n] *= _CHINESE.search(texts[n]) is not None
    return Identified(labels[best], leads)


def language_scores(texts: Sequence[str]) -> tuple[NDArray[np.float32], NDArray[np.int64]]:
    """Return the log score of each text in each of the model's classes, and its number of bytes."""
    model = _model()
    tidy = (unicodedata.normalize("NFC", t.lower() if t.isupper() else t) for t in texts)
    encoded = [text[:_MOST_BYTES].encode(errors="replace")[:_MOST_BYTES] for text in tidy]
    sizes = np.array(list(map(len, encoded)), np.int64)
    columns = np.array(encoded, f"S{sizes.max(initial=1)}").view(np.uint8).reshape(len(texts), -1).T
    found, states = np.empty(columns.shape, np.int32), np.zeros(len(texts), np.int64)
    for place, column in enumerate(columns):
        states = model.moves[model.rows[states] + column]
        found[place] = model.features[states]
    found[np.arange(len(columns))[:, None] >= sizes] = -1
    return _weighted_sums(found.T) + model.priors, sizes.clip(1)


def _weighted_sums(features: NDArray[np.int32]) -> Any:
    """Return each text's sum of its features' weights, times the log of one more than their counts.

    A text is a row, with -1 for no feature. It is summed in order, whatever the other rows hold.
    """
    features, width = np.sort(features), features.shape[1]
    # The first of each run of a feature stands for it, and the others count for nothing.
    firsts = np.flatnonzero(np.diff(features, prepend=np.int32(-2)) != 0)
    factors = np.zeros(features.shape, np.float32)
    factors.put(firsts, np.log1p(np.diff(firsts, append=factors.size).astype(np.float32)))
    factors *= features >= 0
    weights, is_widened = _widened()
    # numpy converts half floats slowly, so each row is converted when it is first needed.
    new = np.unique(features[~is_widened.take(features)])
    weights[new], is_widened[new] = _model().weights[new], True
    sums = np.empty((len(features), weights.shape[1]), np.float32)
    step, paddings = _SUMMED_AT_ONCE // width, (features < 0).sum(axis=1).tolist()
    for batch in (slice(start, start + step) for start in range(0, len(sums), step)):
        used = batch, slice(min(paddings[batch]), None)
        np.einsum("tf,tfl->tl", factors[used], weights.take(features[used], 0), out=sums[batch])
    return sums


@cache
def _widened() -> tuple[NDArray[np.float32], NDArray[np.bool_]]:
    """Return room for the weights in full floats, and which rows are there."""
    shape = _model().weights.shape
    return np.zeros(shape, np.float32), np.zeros(shape[0], np.bool_)
