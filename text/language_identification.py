"""Which language a text is in, by py3langid's naive Bayes model of 139 languages.

The library walks one text at a time, in Python. Here its model is applied to many at once, which
gives the same scores.
"""

import re
import unicodedata
from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from polydrift.text.languages import base_language

# More of a text seldom changes the answer.
_MOST_BYTES = 300
_TEXTS_AT_ONCE = 4000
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


@cache
def _model() -> _Model:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    own = LanguageIdentifier.from_model_file(MODEL_FILE)
    rows, features = np.array(own.tk_row, np.int64) << 8, np.array(own.tk_output, np.int32)
    return _Model(
        own.nb_classes, own.nb_pc, own.nb_ptc, rows, np.asarray(own.tk_nextmove), features
    )


def labels_of(lang: str) -> tuple[str, ...]:
    """Return what the model may call a text in a language. It is empty if it does not know it."""
    label = _LABELS.get(base_language(lang), base_language(lang))
    known = (label,) if label in _model().labels else ()
    return next((alike for alike in _ALIKE if label in alike), known)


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
    is_found = (found.T >= 0) & (np.arange(len(columns)) < sizes[:, None])
    features = found.T[is_found]
    is_used = np.bincount(features, minlength=len(model.weights)) > 0
    starts = np.append(0, is_found.sum(axis=1).cumsum())
    entries = np.ones(len(features), np.float32), (is_used.cumsum() - 1)[features], starts
    # By columns, the repeats of an n-gram lie together, and its weights are read once.
    counts = sparse.csr_array(entries, (len(texts), int(is_used.sum()))).tocsc()
    counts.sum_duplicates()
    scores = counts.log1p() @ model.weights[is_used].astype(np.float32) + model.priors
    return scores, sizes.clip(1)
