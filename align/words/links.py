"""Which stems of two texts may say the same, by the glossary, a wikilink or their spelling."""

from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from polydrift.align.glossary import STEM_BITS, UNIT, Glossary, worths_row
from polydrift.kernels.arrays import Floats, Ints
from polydrift.kernels.compiled import compiled, inlined
from polydrift.kernels.guided import Guided, range_of
from polydrift.kernels.sparse_rows import read_only_ints, spread
from polydrift.text.characters import HAN
from polydrift.text.link_anchors import NO_LINKS, LinkAnchors
from polydrift.text.stems import LONGEST_SPELLING, Stemmed

Strengths: TypeAlias = NDArray[np.float32]

# Weaker links are mostly chance.
_LEAST_MEANING, _LEAST_SPELLING = 0.1, 0.4
_DOUBTFUL, _CERTAIN = 0.3, 0.8
# So many holders of a key are met, and so many links kept for a term. They keep the work linear.
_HOLDERS, _LINKS = 64, 12
# Letters that sound alike have one number, and vowels none. The first row is how any script may
# render them. The second tells more apart, as Devanagari does, where runs of letters fail for want
# of vowels.
_SOUNDS = np.zeros((2, 27), np.int64)
for _row, _groups in zip(_SOUNDS, ("bfpv dt gks lr m n", "bv fp dt gks l r m n"), strict=True):
    for _number, _letters in enumerate(_groups.split(), 1):
        _row[[ord(letter) - ord("a") + 1 for letter in _letters]] = _number
# What each row adds to a link between two words that sound alike, by their number of consonants.
_BY_CONSONANTS = np.array([[0, 0, 0, 0.25, 0.5, 0.7, 0.7], [0, 0, 0.15, 0.25, 0.2, 0.1, 0.1]])
# That of two Han characters that are read alike, as the simplified and the traditional form are.
_SAME_READING = 0.5
# The square root of that of two words that are each a whole label, of wikilinks to one document.
_BY_TARGET = 0.95


class Links(NamedTuple):
    """A sparse matrix: each term of one text leads to some keys, or to terms of another text."""

    starts: Ints
    targets: Ints
    strengths: Strengths  # from 0 to 1

    @property
    def sources(self) -> Ints:
        return np.arange(len(self.starts) - 1).repeat(self.starts[1:] - self.starts[:-1])

    def best(self, values: Floats, n_targets: int) -> tuple[Floats, Floats]:
        """The greatest of the links' `values` for each source, and for each target."""
        of_sources, of_targets = np.zeros(len(self.starts) - 1), np.zeros(n_targets)
        np.maximum.at(of_sources, self.sources, values)
        np.maximum.at(of_targets, self.targets, values)
        return of_sources, of_targets


class Side(NamedTuple):
    """One text, ready to be matched with any other."""

    text: Stemmed
    # For each term, in nats.
    rarities: Floats
    # To its stem, translations, sound and wikilink; and to its runs of three letters.
    meanings: Links
    letters: Links


def side(
    text: Stemmed,
    glossary: Glossary,
    fold: int | Ints,
    is_close: bool = False,
    wikilinks: LinkAnchors = NO_LINKS,
) -> Side:
    """`glossary` is that of the text's language, and `fold` that of each text's document.

    A close reading also links short words by their sound, which pays only where each is judged.
    """
    worths, pairs = glossary.worths, glossary.word_pairs
    known, translations, strengths = columns = worths.rarity, pairs.translation, pairs.strength
    # Stored ones are read-only as they come, and making them so takes longer than a short text.
    if known.flags.writeable or translations.flags.writeable:
        known, translations, strengths = read_only_ints(*columns)
    rarities = _rarities(text.stems, glossary.anchors, known)
    folds = np.asarray(fold, np.int64).repeat(text.text_terms[1:] - text.text_terms[:-1])
    terms = text.stems, text.kinds, text.spellings
    meanings = Links(
        *_meanings(*terms, glossary.stems, translations, strengths, folds, 1 + is_close)
    )
    if len(wikilinks.anchors):
        meanings = _with_targets(meanings, text, wikilinks)
    return Side(text, rarities, meanings, Links(*_letter_runs(text.kinds, text.spellings)))


def _with_targets(meanings: Links, text: Stemmed, wikilinks: LinkAnchors) -> Links:
    """Let the words of a link's label mean its target, wherever else in the text they stand.

    The words of a longer label share its strength, and one that the text uses more often than the
    others, such as "of", gets less.
    """
    first = text.ends.searchsorted(wikilinks.starts, "right")
    last = np.maximum(first, text.starts.searchsorted(wikilinks.ends))
    labels, words = spread(first, last)
    terms = text.terms[words]
    uses, fewest = np.bincount(text.terms)[terms], np.full(len(first), len(text.terms))
    np.minimum.at(fewest, labels, uses)
    strengths = _BY_TARGET * np.sqrt(fewest[labels] / uses / np.sqrt(last - first)[labels])
    # Each term keeps its strongest target, so that the work stays linear.
    order = np.lexsort((-strengths, terms))
    kept = order[np.diff(terms[order], prepend=-1) != 0]
    places = meanings.starts[terms[kept] + 1]
    added = np.bincount(terms[kept] + 1, minlength=len(meanings.starts)).cumsum(dtype=np.int32)
    return Links(
        meanings.starts + added,
        np.insert(meanings.targets, places, wikilinks.anchors[labels[kept]]),
        np.insert(meanings.strengths, places, strengths[kept]),
    )


def word_links(own: Side, other: Side, partners: Ints | None = None) -> Links:
    """Return the links from the terms of one text to those of the other.

    Several texts are paired in order, or each with its rising number in `partners`, if not -1.
    It does not matter which language's glossary leads into the other. If both lead into a third,
    words meet there.
    """
    if partners is None:
        partners = np.arange(len(own.text.text_terms) - 1)
    texts = own.text.text_terms, other.text.text_terms, partners
    return Links(*_link(own.meanings, other.meanings, own.letters, other.letters, *texts))


@compiled
def firmest(links: Links, own: Floats, other: Floats) -> tuple[Floats, Floats]:
    """For each term of either text, its best link, times the weights of the link's two terms.

    A strength that chance often gives counts as 0, and a near certain one as 1.
    """
    of_sources, of_targets = np.zeros(len(own)), np.zeros(len(other))
    for term in range(len(own)):
        for link in range(links.starts[term], links.starts[term + 1]):
            target = links.targets[link]
            firm = min(max((links.strengths[link] - _DOUBTFUL) / (_CERTAIN - _DOUBTFUL), 0), 1)
            value = firm * own[term] * other[target]
            of_sources[term] = max(of_sources[term], value)
            of_targets[target] = max(of_targets[target], value)
    return of_sources, of_targets


@compiled
def _rarities(stems: Ints, anchors: Guided, known: Ints) -> Floats:
    rarities = np.empty(len(stems))
    for term, stem in enumerate(stems):
        rarities[term] = known[worths_row(anchors, stem)] / UNIT
    return rarities


@compiled
def _meanings(
    stems: Ints,
    kinds: Ints,
    spellings: Ints,
    pairs: Guided,
    translations: Ints,
    pair_strengths: Ints,
    folds: Ints,
    n_sounds: int,
) -> tuple[Ints, Ints, Strengths]:
    starts, n = np.zeros(len(stems) + 1, np.int32), 0
    keys = np.empty(len(stems) * (_LINKS + 1 + n_sounds), np.int32)
    strengths = np.empty(len(keys), np.float32)
    for term, stem in enumerate(stems):
        keys[n], strengths[n] = stem, 1
        n += 1
        for row in range(1 if kinds[term] == HAN else n_sounds):
            keys[n], strengths[n] = _sound(spellings[term], kinds[term], row)
            n += strengths[n] > 0
        start, end = range_of(pairs, folds[term] << STEM_BITS | stem)
        for row in range(start, min(end, start + _LINKS)):
            keys[n], strengths[n] = translations[row], pair_strengths[row] / UNIT
            n += strengths[n] > 0
        starts[term + 1] = n
    return starts, keys[:n], strengths[:n]


@inlined
def _sound(spelling: Ints, kind: int, row: int) -> tuple[int, float]:
    """A key below 0, which no stem has, and the square root of what a link by it is worth."""
    key, n, before = 0, 0, 0
    for letter in spelling:
        if not letter:
            break
        sound = letter if kind == HAN else _SOUNDS[row, letter]
        if sound and sound != before and n < _BY_CONSONANTS.shape[1] - 1:
            key, n, before = key * 27 + sound, n + 1, sound
    strength = _SAME_READING * (n > 0) if kind == HAN else _BY_CONSONANTS[row, n]
    return -3 * key - (2 if kind == HAN else row), np.sqrt(strength)


@compiled
def _letter_runs(kinds: Ints, spellings: Ints) -> tuple[Ints, Ints, Strengths]:
    """Unit vectors, in which a word's start and end count as letters."""
    starts, n = np.zeros(len(kinds) + 1, np.int32), 0
    keys = np.empty(len(kinds) * LONGEST_SPELLING, np.int32)
    strengths = np.empty(len(keys), np.float32)
    for term, spelling in enumerate(spellings):
        if kinds[term] != HAN and spelling[2]:
            run = np.int64(spelling[0])
            for letter in spelling[1:]:
                run = (run << 5 | letter) & 0x7FFF
                keys[n] = run
                n += 1
                if not letter:
                    break
            strengths[starts[term] : n] = 1 / np.sqrt(n - starts[term])
        starts[term + 1] = n
    return starts, keys[:n], strengths[:n]


@compiled
def _link(
    own_meanings: Links,
    other_meanings: Links,
    own_letters: Links,
    other_letters: Links,
    own_texts: Ints,
    other_texts: Ints,
    partners: Ints,
) -> tuple[Ints, Ints, Strengths]:
    n_own, n_other = own_texts[-1], other_texts[-1]
    starts, n = np.zeros(n_own + 1, np.int32), 0
    targets = np.empty(n_own * _LINKS, np.int32)
    strengths = np.empty(len(targets), np.float32)
    by_meaning, by_letters = _table(other_meanings, other_texts), _table(other_letters, other_texts)
    meant, spelled = np.zeros(n_other, np.float32), np.zeros(n_other, np.float32)
    met = np.empty(2 * n_other + 1, np.int32)
    for text, partner in enumerate(partners):
        if partner < 0:
            for term in range(own_texts[text], own_texts[text + 1]):
                starts[term + 1] = n
            continue
        first, end = other_texts[partner], other_texts[partner + 1]
        _hold(other_meanings, first, end, by_meaning)
        _hold(other_letters, first, end, by_letters)
        for term in range(own_texts[text], own_texts[text + 1]):
            n_met = _meet(own_meanings, term, other_meanings, first, by_meaning, meant, met, 0)
            n_met = _meet(own_letters, term, other_letters, first, by_letters, spelled, met, n_met)
            for target in met[:n_met]:
                alike = spelled[target] if spelled[target] >= _LEAST_SPELLING else 0
                strength = min(1, max(meant[target], alike))
                meant[target] = spelled[target] = 0
                if strength >= _LEAST_MEANING:
                    n = keep_best(targets, strengths, starts[term], n, _LINKS, target, strength)
            starts[term + 1] = n
    return starts, targets[:n], strengths[:n]


@compiled
def _table(keys: Links, texts: Ints) -> tuple[Ints, Ints, Ints]:
    """A chained hash table: each slot's first entry, and each entry's successor and term."""
    size = 2
    for text in range(len(texts) - 1):
        while size < 2 * (keys.starts[texts[text + 1]] - keys.starts[texts[text]]):
            size *= 2
    following, terms = np.empty(len(keys.targets), np.int32), np.empty(len(keys.targets), np.int32)
    return np.zeros(size, np.int32), following, terms


@inlined
def _hold(keys: Links, first: int, end: int, table: tuple[Ints, Ints, Ints]) -> None:
    """Enter one text's terms. They come before those of earlier texts in every chain."""
    heads, following, terms = table
    for term in range(first, end):
        for entry in range(keys.starts[term], keys.starts[term + 1]):
            slot = _slot(keys.targets[entry], len(heads))
            following[entry], terms[entry], heads[slot] = heads[slot], term, entry + 1


@inlined
def _slot(key: int, size: int) -> int:
    return (key * 0x9E3779B1 >> 20) & (size - 1)


@inlined
def _meet(
    own: Links,
    term: int,
    other: Links,
    first: int,
    holders: tuple[Ints, Ints, Ints],
    sums: Strengths,
    met: Ints,
    n_met: int,
) -> int:
    """Add up one row of `own @ other.T`, from the column `first` on, and note those it touches."""
    heads, following, terms = holders
    for entry in range(own.starts[term], own.starts[term + 1]):
        key = own.targets[entry]
        held, seen = heads[_slot(key, len(heads))] - 1, 0
        while held >= other.starts[first] and seen < _HOLDERS:
            if other.targets[held] == key:
                met[n_met] = terms[held]
                n_met += sums[terms[held]] == 0
                sums[terms[held]] += own.strengths[entry] * other.strengths[held]
                seen += 1
            held = following[held] - 1
    return n_met


@inlined
def keep_best(
    targets: Ints, values: Strengths, start: int, end: int, most: int, target: int, value: float
) -> int:
    """Add to the entries from `start` to `end`, or replace the least. Returns their new end."""
    if end - start < most:
        targets[end], values[end] = target, value
        return end + 1
    least = start
    for entry in range(start + 1, end):
        if values[entry] < values[least]:
            least = entry
    if value > values[least]:
        targets[least], values[least] = target, value
    return end
