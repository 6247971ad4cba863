"""The new words of one pair: what a version says that another does not."""

from collections.abc import Iterator, Sequence
from itertools import groupby

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from polydrift.align.embeddings.token_matching import encoded_supports
from polydrift.align.knowledge import Knowledge, Tables
from polydrift.align.words.excerpts import Together, whole
from polydrift.align.words.links import side
from polydrift.align.words.match import Match
from polydrift.align.words.match_priors import learn_usual, usual_of
from polydrift.align.words.novelty import NEW, novelties, supports, word_features
from polydrift.kernels.arrays import Floats
from polydrift.text.documents import Pair, Spans, View
from polydrift.text.stems import Stemmed, first_bytes

# The names of the weights: with the stems' usual matches, and where a model has none.
LEARNED, UNLEARNED = "new_word", "new_word_unlearned"
# And with the features of a sentence encoder besides, whose names begin so.
ENCODED, _OF_ENCODER = "new_word_encoded", "encoded."

# The name under which a model holds the usual matches.
TABLES = "passages"


def new_passages(pair: Pair, knowledge: Knowledge) -> tuple[Spans, Spans]:
    """The runs of new words in the view and in its reference, as characters of their texts."""
    own, other = (_runs(text, novelty >= NEW) for text, novelty in word_novelties(pair, knowledge))
    return own, other


def spans_within(spans: Spans, start: int, end: int) -> Spans:
    """What lies of them between two characters."""
    clipped = ((max(a, start), min(b, end)) for a, b in spans)
    return [(a, b) for a, b in clipped if a < b]


def pair_features(pair: Pair, knowledge: Knowledge) -> Iterator[tuple[Stemmed, dict[str, Floats]]]:
    """For the words of the view, and then of its reference. A text without words has none."""
    views = pair.view, pair.reference
    # Links are capped from one side, so the order of the languages must not depend on who asks.
    step = 1 if pair.view.lang > pair.reference.lang else -1
    later, earlier = views[::step]
    match = close_match(later, earlier, (later.words, earlier.words), knowledge)
    sides, found = (match.own, match.other)[::step], supports(match)[::step]
    encoded = None
    if knowledge.options.encoder:
        encoded = encoded_supports(match, (later.text, earlier.text), knowledge.encoder())[::step]
    learner = max((view.lang for view in views), key=knowledge.langs.index)
    tables = knowledge.learned(TABLES, learner)
    for n, (view, own) in enumerate(zip(views, sides, strict=True)):
        name = pair_name(view.lang, views[1 - n].lang, knowledge)
        usual = usual_of(name, tables, own.text, view.fold)
        has_words = len(own.text.terms) > 0
        features = word_features(own, sides[1 - n], found[n], usual) if has_words else {}
        if encoded and "usual" in features:
            more = word_features(own, sides[1 - n], encoded[n])
            features |= {_OF_ENCODER + name: values for name, values in more.items()}
        yield own.text, features


def word_novelties(pair: Pair, knowledge: Knowledge) -> Iterator[tuple[Stemmed, Floats]]:
    """Return the words of the view, and then of its reference, with the novelty of each."""
    learned = ENCODED if knowledge.options.encoder else LEARNED
    for text, features in pair_features(pair, knowledge):
        weights = knowledge.weights[learned if "usual" in features else UNLEARNED]
        yield text, novelties(features, weights).round(3) if features else np.empty(0)


def matched_openings(
    lang: str, pairs: Sequence[Pair], knowledge: Knowledge, n_bytes: int
) -> Iterator[tuple[str, Together, Together, Match]]:
    """Yield each earlier language, the openings of the views and of their references, and a match.

    The later of two languages learns for both, from `n_bytes` in all.
    """
    earlier = knowledge.langs[: knowledge.langs.index(lang)]
    wanted = [pair for pair in pairs if pair.reference.lang in earlier]
    wanted.sort(key=lambda pair: (pair.reference.lang, pair.view.doc_id))
    for other, own in groupby(wanted, lambda pair: pair.reference.lang):
        views, references, _ = zip(*own, strict=True)
        ours, theirs = (_openings(each, n_bytes // len(wanted)) for each in (views, references))
        match = Match(
            ours.side(knowledge.glossary(lang), is_close=True),
            theirs.side(knowledge.glossary(other), is_close=True),
        )
        yield other, ours, theirs, match


def _openings(views: Sequence[View], n_bytes: int) -> Together:
    texts = [whole(first_bytes(view.text, n_bytes)) for view in views]
    return Together.of(texts, [view.wikilinks for view in views], [view.fold for view in views])


def learn_matches(lang: str, pairs: Sequence[Pair], knowledge: Knowledge, n_bytes: int) -> Tables:
    """Return the usual matches of words, in both directions, from so much text."""
    tables: dict[str, pa.Table] = {}
    for other, ours, _, match in matched_openings(lang, pairs, knowledge, n_bytes):
        names = pair_name(lang, other, knowledge), pair_name(other, lang, knowledge)
        tables |= learn_usual(names, match, ours.folds)
    return tables


def close_match(
    view: View, other: View, texts: tuple[Stemmed, Stemmed], knowledge: Knowledge
) -> Match:
    ours, theirs = knowledge.glossary(view.lang), knowledge.glossary(other.lang)
    return Match(
        side(texts[0], ours, view.fold, is_close=True, wikilinks=view.wikilinks),
        side(texts[1], theirs, view.fold, is_close=True, wikilinks=other.wikilinks),
    )


def pair_name(lang: str, other: str, knowledge: Knowledge) -> str:
    return f"{knowledge.langs.index(lang)}-beside-{knowledge.langs.index(other)}"


def _runs(text: Stemmed, is_new: NDArray[np.bool_]) -> Spans:
    edges = np.flatnonzero(np.diff(is_new, prepend=False, append=False))
    starts, ends = text.starts[edges[::2]], text.ends[edges[1::2] - 1]
    return list(zip(starts.tolist(), ends.tolist(), strict=True))
