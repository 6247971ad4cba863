"""For one pair of languages: how well stems match in partner sentences, and how long those are."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from polydrift.align.knowledge import Tables
from polydrift.align.words.novelty import Support, Usual, sentence_lengths, text_ratio
from polydrift.kernels.arrays import Ints
from polydrift.text.documents import FOLDS
from polydrift.text.spelling import HASH_BITS
from polydrift.text.stems import Stemmed

# A stem's mean is drawn to that of an unseen word, as if by so many more uses.
_PRIOR_USES = 2
# An unseen word is matched less well than the mean word. With no words at all, by a guess.
_OF_UNSEEN, _GUESS = 0.4, 0.2


class Matched(NamedTuple):
    """A text, and what the other version of its document offers it."""

    text: Stemmed
    support: Support
    fold: int


def learn_usual(names: tuple[str, str], own: Sequence[Matched], other: Sequence[Matched]) -> Tables:
    """From the same documents in two languages. `names` are those of the two directions."""
    matches = _matches(own), _matches(other)
    mean_match = np.mean([table["usual"][0].as_py() for table in matches]) / _OF_UNSEEN
    of_sentences = np.log(_mean_sentence(own) / _mean_sentence(other))
    of_texts = np.median([text_ratio(a.text, b.text) for a, b in zip(own, other, strict=True)])
    tables: dict[str, pa.Table] = {}
    for name, table, sign in zip(names, matches, (1, -1), strict=True):
        means = [mean_match], [sign * of_sentences], [sign * of_texts]
        tables |= {f"usual-{name}": table, f"means-{name}": pa.table([*means], Usual._fields[1:])}
    return tables


def usual_of(name: str, tables: Tables, text: Stemmed, fold: Ints | int) -> Usual | None:
    """Return what is usual for the words of a text. Several texts have a fold for each term."""
    if f"means-{name}" not in tables:
        return None
    keys, matches = (column.to_numpy() for column in tables[f"usual-{name}"].columns)
    wanted = _keys(fold, text.stems)
    rows = keys.searchsorted(wanted, "right") - 1
    means = (column[0].as_py() for column in tables[f"means-{name}"].columns)
    return Usual(matches[rows * (keys[rows] == wanted)][text.terms], *means)


def _mean_sentence(texts: Sequence[Matched]) -> float:
    lengths = np.concatenate([sentence_lengths(matched.text) for matched in texts])
    return float((lengths.sum() + 1) / (len(lengths) + 1))


def _matches(texts: Sequence[Matched]) -> pa.Table:
    """A fold's rows come from the other folds.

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


def _keys(folds: Ints | int, stems: Ints) -> Ints:
    return np.asarray(folds << HASH_BITS + 1 | stems.astype(np.int64))
