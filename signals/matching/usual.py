"""How well each stem is usually matched in a partner sentence, for one pair of languages."""

from collections.abc import Iterable

import numpy as np
import pyarrow as pa

from polydrift.signals.anchors.glossary import FOLDS
from polydrift.signals.anchors.rows import Floats, Ints
from polydrift.signals.anchors.spelling import HASH_BITS
from polydrift.signals.matching.novelty import Support
from polydrift.signals.matching.stems import Stemmed

# A stem's mean is drawn to that of an unseen word, as if by so many more uses.
_PRIOR_USES = 2
# An unseen word is matched less well than the mean word. With no words at all, by a guess.
_OF_UNSEEN, _GUESS = 0.4, 0.2


def learn_usual(texts: Iterable[tuple[Stemmed, Support, int]]) -> pa.Table:
    """From texts of one language, each with its fold. A fold's rows come from the other folds.

    The table is sorted by `key`, which holds a fold above a stem. The first row is the unseen word.
    """
    keys, matches = [np.empty(0, np.int64)], [np.empty(0)]
    for text, support, fold in texts:
        has_partner = np.bincount(support.partners.own, minlength=text.n_sentences) > 0
        words = has_partner[text.sentence_of_words]
        keys.append(text.stems[text.terms[words]].astype(np.int64) * FOLDS + fold)
        matches.append(support.in_partners[words])
    used, folds = np.divmod(np.concatenate(keys), FOLDS)
    stems, columns = np.unique(used, return_inverse=True)
    sums, uses = np.zeros((2, FOLDS, len(stems)))
    np.add.at(sums, (folds, columns), np.concatenate(matches))
    np.add.at(uses, (folds, columns), 1)
    unseen = (_OF_UNSEEN * sums.sum() + _GUESS) / (uses.sum() + 1)
    sums, uses = sums.sum(axis=0) - sums, uses.sum(axis=0) - uses
    usual = ((sums + _PRIOR_USES * unseen) / (uses + _PRIOR_USES))[uses > 0]
    kept = _keys(np.arange(FOLDS)[:, None], stems)[uses > 0]
    return pa.table({"key": np.append(-1, kept), "usual": np.append(unseen, usual)})


def usual_matches(table: pa.Table, text: Stemmed, fold: int) -> Floats:
    """For each word."""
    keys, wanted = table["key"].to_numpy(), _keys(fold, text.stems)
    rows = keys.searchsorted(wanted, "right") - 1
    return np.asarray(table["usual"].to_numpy()[rows * (keys[rows] == wanted)][text.terms])


def _keys(folds: Ints | int, stems: Ints) -> Ints:
    return np.asarray(folds << HASH_BITS + 1 | stems.astype(np.int64))
