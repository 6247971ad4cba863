"""A view's anchors as the words that a reader would look for."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from polydrift.align.bags import Opening
from polydrift.align.glossary import Glossary
from polydrift.kernels.sparse_rows import look_up
from polydrift.text.speller import spell
from polydrift.text.spelling import HASH_BITS, Form

# Capitals in mid-sentence.
_PROPER = re.compile(r"(?<=[^\W\d_] )[^\W\d_]+|(?<=, )[^\W\d_]+")
# In nats: commoner words are no anchors.
_LEAST_RARITY = 1.5


class AnchorWords(NamedTuple):
    """Each list has its strongest word first."""

    shared: list[str]
    unmatched: list[str]


class AnchoredView:
    """One view: its opening, and all that the other views can find in its whole text."""

    def __init__(
        self,
        opening: Opening,
        text: str,
        words: Sequence[str],
        glossary: Glossary,
        pairs: dict[int, list[int]],
        linked: Mapping[str, set[int]],
    ) -> None:
        """`linked` has the words of its links' labels, each with the anchors of their targets."""
        self.linked = linked
        self.opening, self.glossary, self.pairs = opening, glossary, pairs
        self.proper = {word.casefold() for word in _PROPER.findall(text) if word[0].isupper()}
        self.anchors = set(spell(pa.array(list(set(words)), pa.string())).anchors.tolist())
        self.anchors.update(*linked.values())
        self.anchors.update([t for stem in self.anchors & pairs.keys() for t in pairs[stem]])


def best_translations(glossary: Glossary, fold: int) -> dict[int, list[int]]:
    pairs: dict[int, list[int]] = {}
    chosen = (glossary.word_pairs.fold == fold) & (glossary.word_pairs.strength >= 30)
    for _, stem, translation, _ in np.column_stack(glossary.word_pairs)[chosen].tolist():
        pairs.setdefault(stem, []).append(translation)
    return pairs


def anchor_words(view: AnchoredView, others: Sequence[AnchoredView]) -> AnchorWords:
    """A word without a counterpart is named only if one was to be expected: it is a number, a
    name, a link, or a word whose translation is known."""
    counts = Counter([*view.opening.name, *view.opening.words])
    starts, anchors = spell(pa.array(list(counts), pa.string()))
    spelled = [anchors[start:end].tolist() for start, end in pairwise(starts)]
    worths = view.glossary.worths
    stems = anchors[starts[:-1]].astype(np.int64)
    rarities = look_up(worths.anchor, worths.rarity, stems, worths.rarity[0]) / 100
    strengths = rarities * np.log1p(list(counts.values()))
    strengths *= [1 + (word in view.opening.name) for word in counts]
    found, words = AnchorWords([], []), list(counts)
    for i in np.argsort(-strengths, kind="stable"):
        word, stem = words[i], int(stems[i])
        if rarities[i] < min(_LEAST_RARITY, worths.rarity[0] / 100):
            continue
        meanings = [*view.pairs.get(stem, []), *view.linked.get(word, ())]
        if any(_has_counterpart(spelled[i], meanings, other.anchors) for other in others):
            found.shared.append(word)
        elif (
            stem >> HASH_BITS == Form.NUMBER
            or stem in view.pairs
            or word in view.proper
            or (word in view.linked and any(other.linked for other in others))
            or word in view.opening.name
        ):
            found.unmatched.append(word)
    return found


def _has_counterpart(own: list[int], translations: list[int], anchors: set[int]) -> bool:
    runs = [anchor in anchors for anchor in own if anchor >> HASH_BITS == Form.LETTERS]
    sounds_alike = own[-1] >> HASH_BITS == Form.SOUND and own[-1] in anchors
    return (
        own[0] in anchors
        or not anchors.isdisjoint(translations)
        or (len(runs) > 2 and sum(runs) >= (0.4 if sounds_alike else 0.8) * len(runs))
    )
