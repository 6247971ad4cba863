"""For one pair of languages: how well stems match in partner sentences, and how long those are."""

import numpy as np
import pyarrow as pa

from polydrift.align.knowledge import Tables
from polydrift.align.words.competitive_linking import won_matches
from polydrift.align.words.match import Match
from polydrift.align.words.novelty import Usual, sentence_lengths, text_ratios
from polydrift.kernels.arrays import Floats, Ints
from polydrift.text.documents import FOLDS
from polydrift.text.spelling import HASH_BITS
from polydrift.text.stems import Stemmed

# A stem's mean is drawn to that of an unseen word, as if by so many more uses.
_PRIOR_USES = 2
# An unseen word is matched less well than the mean word. With no words at all, by a guess.
_OF_UNSEEN, _GUESS = 0.4, 0.2


def learn_usual(names: tuple[str, str], match: Match, folds: Ints) -> Tables:
    """Return the tables of two directions, by their names, from some documents and their folds."""
    own, other, pairs = match.own.text, match.other.text, match.partners
    found = won_matches(match, pairs)
    matches = (
        _matches(own, pairs.own, found[0], folds),
        _matches(other, pairs.other, found[1], folds),
    )
    mean_match = np.mean([table["usual"][0].as_py() for table in matches]) / _OF_UNSEEN
    of_sentences = np.log(_mean_sentence(own) / _mean_sentence(other))
    of_texts = np.median(text_ratios(own, other))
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


def _mean_sentence(texts: Stemmed) -> float:
    return float((sentence_lengths(texts).sum() + 1) / (texts.n_sentences + 1))


def _matches(texts: Stemmed, partnered: Ints, matches: Floats, folds: Ints) -> pa.Table:
    """Return the mean match of each stem in the `partnered` sentences.

    A fold's rows come from the other folds. The table is sorted by `key`, which holds a fold above
    a stem. The first row is the unseen word.
    """
    words = (np.bincount(partnered, minlength=texts.n_sentences) > 0)[texts.sentence_of_words]
    terms = texts.terms[words]
    stems, columns = np.unique(texts.stems, return_inverse=True)
    cells = (folds[texts.text_of_terms] * len(stems) + columns)[terms]
    sums, uses = (
        np.bincount(cells, weights, FOLDS * len(stems)).reshape(FOLDS, -1)
        for weights in (matches[words], None)
    )
    unseen = (_OF_UNSEEN * sums.sum() + _GUESS) / (uses.sum() + 1)
    sums, uses = sums.sum(axis=0) - sums, uses.sum(axis=0) - uses
    usual = ((sums + _PRIOR_USES * unseen) / (uses + _PRIOR_USES))[uses > 0]
    kept = _keys(np.arange(FOLDS)[:, None], stems)[uses > 0]
    return pa.table({"key": np.append(-1, kept), "usual": np.append(unseen, usual)})


def _keys(folds: Ints | int, stems: Ints) -> Ints:
    return np.asarray(folds << HASH_BITS + 1 | stems.astype(np.int64))
