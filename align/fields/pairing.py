"""Pairing the fields of two boxes, by what the corpus has shown of their names and words.

What is learned needs no labels: it rests on `rough_scores`, whose weights are set by eye. Only the
last step, from `features` to log odds, has fitted weights.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from polydrift.align.fields.candidates import NO_DICTIONARY, Boxes, Candidates, Dictionary
from polydrift.align.fields.facts import Box
from polydrift.align.fields.terms import Idf
from polydrift.kernels.arrays import Floats, Ints
from polydrift.kernels.logistic import Coefficients, log_odds_of
from polydrift.kernels.sparse_rows import look_up

# The name of the model's weights.
WEIGHTS = "field_pairing"
# In log odds. F1 is highest where the chance of a pair is three in ten.
_LEAST_LOG_ODDS = -0.9
_OFTEN_ALIKE = 0.25
# The `rough_scores` above which two fields are paired while learning.
ROUGHLY_PAIRED = 0.25


class KeyPairs(NamedTuple):
    """What a sample has shown of some pairs of field names."""

    # The hashes of both keys in one number, sorted.
    keys: Ints
    # The boxes that have both fields.
    together: Floats
    # Over those boxes, the mean of the feature `similarity`, and that of `prominence`.
    similarity: Floats
    prominence: Floats
    # The share of those boxes in which they were paired.
    paired: Floats
    # Of the boxes that have either field, the share in which it was paired with the other.
    own_share: Floats
    reference_share: Floats
    # Of the boxes that have either field, the share in which it was paired with any.
    own_paired: Floats
    reference_paired: Floats
    # The Dice coefficient of their presence.
    presence: Floats

    def as_dictionary(self) -> Dictionary:
        return Dictionary(self.keys >> 31, self.keys & (2**31 - 1), np.ones(len(self.keys)))


class FieldModel(NamedTuple):
    """All that is learned for one language and one reference language."""

    key_pairs: KeyPairs = KeyPairs(np.empty(0, np.int64), *np.empty((len(KeyPairs._fields) - 1, 0)))
    value_words: Dictionary = NO_DICTIONARY
    name_words: Dictionary = NO_DICTIONARY
    idf: Idf = Idf(np.empty(0, np.int64), np.empty(0))


class FieldPair(NamedTuple):
    # Their places in their boxes.
    field: int
    reference_field: int
    # How alike the two values are in spelling, links and learned translations, from 0 to 1.
    similarity: float
    # Whether only their names speak for it. It then stands only if its values bear comparison.
    is_tentative: bool = False


def pair_fields(
    boxes: Sequence[tuple[Box, Box]], model: FieldModel, weights: Coefficients
) -> list[list[FieldPair]]:
    """Return the pairs of fields in each pair of boxes. No field is in two pairs."""
    candidates = candidates_in(boxes, model)
    found = features(candidates, model)
    log_odds = log_odds_of(weights, found)
    own, other = candidates.own, candidates.other
    # Unlike values count against a pair, yet a conflict is just that. So two fields of one name, or
    # that are often alike elsewhere, are tried together if neither finds a better partner.
    is_usual = (found["usual_prominence"] > _OFTEN_ALIKE) & (found["usual_paired"] > 0.5)
    is_usual |= own.keys[candidates.i] == other.keys[candidates.j]
    is_tentative = is_usual & (log_odds <= _LEAST_LOG_ODDS)
    log_odds[is_tentative] = _LEAST_LOG_ODDS + 1e-6 * (1 + found["usual_prominence"][is_tentative])
    pairs: list[list[FieldPair]] = [[] for _ in boxes]
    for n in np.flatnonzero(candidates.linked(log_odds, _LEAST_LOG_ODDS)).tolist():
        i, j = candidates.i[n], candidates.j[n]
        box = own.box[i]
        places = int(i - own.starts[box]), int(j - other.starts[box])
        pairs[box].append(FieldPair(*places, found["similarity"][n], is_tentative[n]))
    return pairs


def candidates_in(boxes: Sequence[tuple[Box, Box]], model: FieldModel) -> Candidates:
    """Return the pairs of fields that are worth scoring."""
    own, other = (Boxes([pair[side] for pair in boxes]) for side in (0, 1))
    return Candidates(own, other, model.key_pairs.as_dictionary(), model.idf)


def features(candidates: Candidates, model: FieldModel) -> dict[str, Floats]:
    """Return the features of each candidate, to which the weights apply."""
    found = similarities(candidates, model) | usual(candidates, model.key_pairs)
    scores = rough_scores(candidates, found)
    paired = candidates.linked(scores, ROUGHLY_PAIRED)
    found["rough_score"] = scores
    found["own_rival"], found["reference_rival"] = candidates.best_rivals(scores)
    found["own_likest"], found["reference_likest"] = candidates.best_rivals(found["similarity"])
    found |= {f"root_{name}": np.sqrt(found[name]) for name in ("spelling", "translation")}
    found["paired_above"] = candidates.neighbours(paired, -1)
    found["paired_below"] = candidates.neighbours(paired, 1)
    return found


def similarities(candidates: Candidates, model: FieldModel) -> dict[str, Floats]:
    """Return how alike the values and the names of each candidate are."""
    own, other = candidates.own, candidates.other
    found = dict(candidates.likeness)
    found["translation"] = candidates.translation(own.words, other.words, model.value_words)
    found["name_translation"] = candidates.translation(
        own.name_words, other.name_words, model.name_words
    )
    similarity = np.minimum(found["spelling"] + 0.7 * found["translation"], 1) ** 0.8
    best = np.maximum.reduce([similarity, *candidates.best_rivals(similarity)])
    # It is less as far as either field is more like another.
    return found | {"similarity": similarity, "prominence": similarity**2 / (best + 1e-9)}


def usual(candidates: Candidates, key_pairs: KeyPairs) -> dict[str, Floats]:
    """Return what is known of each candidate's names from other boxes. All is 0 for new ones."""
    rows = look_up(key_pairs.keys, np.arange(len(key_pairs.keys)), candidates.key_pairs, -1)
    columns = zip(KeyPairs._fields[1:], key_pairs[1:], strict=True)
    found = {f"usual_{name}": np.append(column, 0.0)[rows] for name, column in columns}
    return found | {"usual_together": np.log1p(found["usual_together"])}


def rough_scores(candidates: Candidates, found: dict[str, Floats]) -> Floats:
    """Return scores that rank the candidates without any fitted weight."""
    names = np.maximum(found["name_spelling"], found["name_translation"])
    alike = found["usual_prominence"] + (found["prominence"] + found["usual_presence"]) / 4
    # Boxes keep runs of fields in one order, such as an office and its holder.
    alike += sum(candidates.neighbours(found["usual_prominence"], step) for step in (-1, 1)) / 6
    return alike + names / 2 - 0.3 * (found["place_gap"] + found["digits_gap"])
