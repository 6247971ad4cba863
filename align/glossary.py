"""What the corpus teaches about one language: each anchor's worth, and word pairs."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from polydrift.align.bags import MENTION
from polydrift.kernels.arrays import Floats, Ints, starts_of
from polydrift.kernels.compiled import compiled, inlined
from polydrift.kernels.guided import Guided, guided, range_of, ranges_of
from polydrift.kernels.sparse_rows import (
    Rows,
    compact,
    heaviest,
    look_up,
    ranks,
    read_only_ints,
    rows_of,
    spread,
    where,
)
from polydrift.text.documents import FOLDS
from polydrift.text.spelling import HASH_BITS, NAME, WITHOUT_NAME, Form, channels, in_channel

# Documents fall into folds by a hash of their id. A fold's word pairs are learned from the other
# folds, so that no document vouches for itself, and a new one is judged like any other.
# Anchors in fewer views are not stored: they all count as rare.
MIN_VIEWS = 3
KEYWORDS = 64
TRANSLATIONS = 3
MIN_ASSOCIATION = 0.08
UNIT = 100
_WORDS_AT_ONCE = 2000
# A fold stands above a stem in the keys of word pairs.
STEM_BITS = HASH_BITS + 1


class Worths(NamedTuple):
    """How much an anchor tells, in hundredths of a nat. Sorted; anchor -1 stands for the rare."""

    anchor: Ints
    rarity: Ints
    # The rarity, less where the other languages seldom have the anchor.
    worth: Ints


class WordPairs(NamedTuple):
    """Stems with their translations, sorted by fold and stem."""

    fold: Ints
    stem: Ints
    translation: Ints
    strength: Ints


@dataclass(frozen=True)
class Glossary:
    worths: Worths
    word_pairs: WordPairs
    # Whether another language's word pairs lead into this one.
    is_target: bool

    @cached_property
    def anchors(self) -> Guided:
        """The rows of `worths`."""
        return guided(self.worths.anchor)

    @cached_property
    def stems(self) -> Guided:
        """The rows of `word_pairs`, by fold and stem."""
        return guided(self.word_pairs.fold << STEM_BITS | self.word_pairs.stem)

    @cached_property
    def paired_stems(self) -> Guided:
        """Those that have a translation in any fold."""
        return guided(np.unique(self.word_pairs.stem))


def empty_glossary() -> Glossary:
    """That of a language of which no corpus has been seen: every anchor is as rare as any other."""
    worths = Worths(*(np.array([value], np.int32) for value in (-1, UNIT, UNIT)))
    return Glossary(worths, WordPairs(*np.empty((len(WordPairs._fields), 0), np.int32)), False)


def learn_worths(own: Rows, others: Rows) -> Worths:
    """From some views in one language, and for each a view of its document in another."""
    anchors, here = _holders(own)
    anchors, here = anchors[here >= MIN_VIEWS], here[here >= MIN_VIEWS]
    there = look_up(*_holders(others), anchors, 0)
    anchors, here, there = np.append(-1, anchors), np.append(1, here), np.append(1, there)
    rarity = UNIT * np.log((own.shape[0] + 2) / (np.maximum(here, there) + 1))
    carried = np.sqrt(np.minimum(1, (there + 0.5) / (here + 0.5)))
    return Worths(anchors, rarity.astype(np.int32), (rarity * carried).astype(np.int32))


def weigh(bags: Rows, anchors: Guided, values: Ints) -> Rows:
    """Return the damped counts times one column of `Worths`."""
    damped = np.log1p(np.arange(bags.data.max(initial=0) + 1) / MENTION)
    weights = _weights(damped, anchors, *read_only_ints(values, bags.indices, bags.data))
    return rows_of(bags.indptr, bags.indices, weights)


@compiled
def _weights(damped: Floats, known: Guided, values: Ints, anchors: Ints, counts: Ints) -> Ints:
    weights = np.empty(len(anchors), np.int32)
    for n in range(len(anchors)):
        value = values[worths_row(known, anchors[n] & WITHOUT_NAME)]
        weights[n] = int(damped[counts[n]] * value + 1)
    return weights


@inlined
def worths_row(anchors: Guided, anchor: int) -> int:
    """Return an anchor's row in `Worths`, which is the first for a rare one."""
    start, end = range_of(anchors, anchor)
    return start * (end - start)


def paired(stems: Rows, folds: Ints, glossary: Glossary) -> tuple[Ints, Ints, Ints]:
    """Look up each view's stems among the word pairs of its fold.

    Returns where each view's matches start, and for each match its entry in `stems` and its pair.
    """
    of_entries = (folds.astype(np.int32) << STEM_BITS).repeat(np.diff(stems.indptr))
    first, last = ranges_of(glossary.stems, of_entries | in_channel(stems.indices, Form.STEM))
    return starts_of(last - first)[stems.indptr], *spread(first, last)


def learn_word_pairs(own: Rows, others: Rows, folds: Ints) -> WordPairs:
    """Pair the keywords that occur together in the two views of the same documents."""
    left, stems = _keywords(own)
    right, translations = _keywords(others)
    # For each fold, how many of the others' documents have each keyword.
    here, there = (
        np.array([side[folds != fold].sum(axis=0) for fold in range(FOLDS)])
        for side in (left, right)
    )
    met, found = _meetings(left, right, folds, here.min(axis=0), there.min(axis=0)), []
    for fold in range(FOLDS):
        a, b, both = met[met[:, 2 + fold] > 1][:, [0, 1, 2 + fold]].T
        expected = here[fold, a] * there[fold, b]
        association = (both - 1 - expected / max((folds != fold).sum(), 1)) / np.sqrt(expected)
        a, b, association = (x[association > MIN_ASSOCIATION] for x in (a, b, association))
        # Words of one field all occur together; translations are also each other's best match.
        strength = np.sqrt(association**3 / _best(a, association) / _best(b, association))
        strength = (UNIT * strength).astype(np.int32)
        a, b, strength = (x[ranks(a, strength) < TRANSLATIONS] for x in (a, b, strength))
        found.append((np.full(len(a), fold), stems[a], translations[b], strength))
    return WordPairs(*(np.concatenate(c).astype(np.int32) for c in zip(*found, strict=True)))


def _meetings(left: Rows, right: Rows, folds: Ints, here: Ints, there: Ints) -> Ints:
    """Return the pairs of keywords that may be associated, and for each fold their documents in
    the others. Nearly all pairs are not, so they are counted for a few words at a time."""
    by_word, blocks = left.T.tocsr(), [np.empty((0, 2 + FOLDS), np.int32)]
    arrays = by_word.indptr, by_word.indices, right.indptr, right.indices, folds, here, there
    for start in range(0, len(here), _WORDS_AT_ONCE):
        end = min(start + _WORDS_AT_ONCE, len(here))
        blocks.append(_count_meetings(start, end, *read_only_ints(*arrays)).copy())
    met = np.concatenate(blocks)
    return met[np.lexsort((met[:, 1], met[:, 0]))]


@compiled
def _count_meetings(
    start: int,
    end: int,
    word_starts: Ints,
    documents: Ints,
    document_starts: Ints,
    partners: Ints,
    folds: Ints,
    here: Ints,
    there: Ints,
) -> Ints:
    room = (word_starts[end] - word_starts[start]) * KEYWORDS // 2
    rows, n = np.empty((room, 2 + FOLDS), np.int32), 0
    # A partner's documents in each fold, and in all.
    counts, met = np.zeros((len(there), FOLDS + 1), np.int32), np.empty(len(there) + 1, np.int32)
    for word in range(start, end):
        n_met = 0
        for document in documents[word_starts[word] : word_starts[word + 1]]:
            for partner in partners[document_starts[document] : document_starts[document + 1]]:
                met[n_met] = partner
                n_met += counts[partner, FOLDS] == 0
                counts[partner, folds[document]] += 1
                counts[partner, FOLDS] += 1
        for partner in met[:n_met]:
            total = counts[partner, FOLDS]
            if (total - 1) * (total - 1) > MIN_ASSOCIATION**2 * here[word] * there[partner]:
                rows[n, 0], rows[n, 1] = word, partner
                for fold in range(FOLDS):
                    rows[n, 2 + fold] = total - counts[partner, fold]
                n += 1
            for fold in range(FOLDS + 1):
                counts[partner, fold] = 0
    return rows[:n]


def _holders(bags: Rows) -> tuple[Ints, Ints]:
    return np.unique(bags.indices[channels(bags.indices) < NAME], return_counts=True)


def _keywords(bags: Rows) -> tuple[Rows, Ints]:
    stems = where(bags, channels(bags.indices) == Form.STEM)
    worths = learn_worths(stems, stems)
    keywords = heaviest(weigh(stems, guided(worths.anchor), worths.rarity), KEYWORDS)
    keywords.data[:] = 1
    anchors, holders = _holders(keywords)
    return compact(where(keywords, np.isin(keywords.indices, anchors[holders > 1])))


def _best(groups: Ints, values: Floats) -> Floats:
    best = np.zeros(groups.max(initial=0) + 1)
    np.maximum.at(best, groups, values)
    return best[groups]
