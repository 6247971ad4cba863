"""How likely a segment is to omit, add or replace something beside the one that it translates."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from polydrift.align.blocks.pair_scores import Proportion
from polydrift.align.blocks.skeleton import letter_lengths
from polydrift.align.blocks.viterbi import LEAST_VARIANCE
from polydrift.align.embeddings.segment_similarity import encoded_features
from polydrift.align.knowledge import Knowledge
from polydrift.align.passages import pair_name
from polydrift.align.words.match_priors import usual_of
from polydrift.align.words.segment_matching import (
    Stretches,
    Unmatched,
    matched,
    stemmed_segments,
    unmatched,
)
from polydrift.kernels.arrays import Floats, Ints, starts_of
from polydrift.kernels.logistic import log_odds_of
from polydrift.text.sentences import is_finished

# The ids of the checks, and the names of their weights.
FAULTS = OMITTED, ADDED, REPLACED = "omitted_words", "added_words", "replaced_words"
# The name under which a model holds the usual matches of its words.
TABLES = "sentences"
# What the encoder has read is weighed by weights of its own, whose names begin so.
READ = "read."
# The encoder reads the pairs whose log odds of a fault lie between these. The lower rises with
# the logarithm of a page's pairs, since only the worst few of a long page matter.
_CLEARED, _CERTAIN, _RISE = -5.0, 4.0, 0.25
# In standard deviations of length.
_MOST_DEVIATION = 8.0
# In letters: so many unmatched ones are nothing unusual.
_FEW_LETTERS = 20


class Segment(NamedTuple):
    """A sentence, block or entry of a source, beside its translation."""

    source: str
    translation: str
    # Of its document.
    fold: int
    proportion: Proportion
    # The pairs on its page, each of which is one more chance of a false alarm.
    n_on_page: int = 1


class Judgement(NamedTuple):
    """Arrays have an entry for each segment. A feature that is NaN does not apply."""

    features: dict[str, Floats]
    # With a row for each of `FAULTS`.
    log_odds: Floats
    # Of the source, and of the translation.
    stretches: tuple[Stretches, Stretches]


def judge(segments: Sequence[Segment], langs: tuple[str, str], knowledge: Knowledge) -> Judgement:
    """Return how some segments of two languages differ. The source's language comes first."""
    features, stretches = cheap_features(segments, langs, knowledge)
    log_odds = _log_odds(features, knowledge)
    if not knowledge.options.encoder:
        return Judgement(features, log_odds, stretches)
    worst = log_odds.max(axis=0)
    # With no glossary, lengths alone clear nothing.
    is_cleared = (worst < _CLEARED + _RISE * features["page"]) & (features["is_unlearned"] == 0)
    rows = np.flatnonzero(~is_cleared & (worst < _CERTAIN))
    more, finer = encoded_features([segments[n][:2] for n in rows.tolist()], knowledge.encoder())
    for coarse, fine in zip(stretches, finer, strict=True):
        for column, values in zip(coarse, fine, strict=True):
            column[rows] = values
    features = with_encoded(features, more, rows)
    return Judgement(features, _log_odds(features, knowledge), stretches)


def with_encoded(
    cheap: Mapping[str, Floats], encoded: Mapping[str, Floats], rows: Ints
) -> dict[str, Floats]:
    """Return the features, with those of the rows that the encoder has read under other names."""
    features = {name: column.copy() for name, column in cheap.items()}
    read = {"bias": np.ones(len(rows)), **{name: own[rows] for name, own in cheap.items()}}
    for name, values in {**read, **encoded}.items():
        features[READ + name] = np.full(len(cheap["page"]), np.nan)
        features[READ + name][rows] = values
    for name in cheap:
        features[name][rows] = np.nan
    return features


def cheap_features(
    segments: Sequence[Segment], langs: tuple[str, str], knowledge: Knowledge
) -> tuple[dict[str, Floats], tuple[Stretches, Stretches]]:
    """Return what lengths and the glossary say of each segment, and its unmatched stretches."""
    sources, translations, folds, proportions, n_on_page = zip(*segments, strict=True)
    lost, gained, is_learned = _unmatched(
        (sources, translations), np.array(folds), langs, knowledge
    )
    ratios, spreads = np.array(proportions).T
    ours, theirs = _lengths(sources), _lengths(translations) / np.exp(ratios)
    deviations = np.log(theirs / ours) / (spreads * np.sqrt(LEAST_VARIANCE + 1 / ours))
    deviations = deviations.clip(-_MOST_DEVIATION, _MOST_DEVIATION)
    left = (ours * lost.share + _FEW_LETTERS) / (theirs * gained.share + _FEW_LETTERS)
    ends = [is_finished(a) != is_finished(b) for a, b in zip(sources, translations, strict=True)]
    features = {
        "shorter": np.log1p((-deviations).clip(0)),
        "longer": np.log1p(deviations.clip(0)),
        "left_over": np.log(left),
        "lost": np.log1p(lost.stretches.evidence),
        "gained": np.log1p(gained.stretches.evidence),
        "source_shortfall": lost.shortfall,
        "shortfall": gained.shortfall,
        "repetition": np.sqrt((gained.repetition - lost.repetition).clip(0)),
        "ends_otherwise": np.array(ends, np.float64),
        "size": np.log(ours + theirs),
        "is_unlearned": np.full(len(ours), float(not is_learned)),
        "page": np.log(n_on_page),
    }
    return features, (lost.stretches, gained.stretches)


def _unmatched(
    texts: Sequence[Sequence[str]], folds: Ints, langs: tuple[str, str], knowledge: Knowledge
) -> tuple[Unmatched, Unmatched, bool]:
    """Return that of either side, and whether the words' usual matches are known."""
    tables = knowledge.learned(TABLES, max(langs, key=knowledge.langs.index))
    words = [stemmed_segments(own) for own in texts]
    sides = matched(words, [knowledge.glossary(lang) for lang in langs], folds)
    found = []
    for (side, matches), lang, other in zip(sides, langs, langs[::-1], strict=True):
        name = pair_name(lang, other, knowledge)
        usual = usual_of(name, tables, side.text, folds[side.text.text_of_terms])
        found.append(unmatched(side, matches, usual.matches if usual else None))
    return found[0], found[1], usual is not None


def _lengths(texts: Sequence[str]) -> Floats:
    starts = starts_of([len(text) + 1 for text in texts])
    return letter_lengths("\n".join([*texts, ""]), starts[:-1])


def _log_odds(features: Mapping[str, Floats], knowledge: Knowledge) -> Floats:
    zeros = np.zeros(len(features["page"]))
    return np.array([zeros + log_odds_of(knowledge.weights.get(f, {}), features) for f in FAULTS])
