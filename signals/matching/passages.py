"""`passages/`, and the new words of one pair: what a version says that another does not."""

from collections.abc import Iterator, Sequence
from itertools import groupby

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from polydrift.signals.anchors.rows import Floats
from polydrift.signals.documents import Documents, Pair, View
from polydrift.signals.encoding.support import encoded_supports
from polydrift.signals.matching.links import side
from polydrift.signals.matching.match import Match
from polydrift.signals.matching.novelty import NEW, novelties, supports, word_features
from polydrift.signals.matching.stems import Stemmed, first_bytes, stemmed
from polydrift.signals.matching.usual import Matched, learn_usual, usual_of
from polydrift.signals.signal import Evidence, Knowledge, Options, Signal, Tables
from polydrift.signals.weights import by_finding, shipped_weights

PASSAGES = pa.schema(
    dict.fromkeys(("doc_id", "lang", "reference_lang"), pa.string())
    | {"start": pa.int64(), "end": pa.int64(), "novelty": pa.float64()}
)
# The names of the weights: with the stems' usual matches, and where a model has none.
LEARNED, UNLEARNED = "new_word", "new_word_unlearned"
# And with the features of a sentence encoder besides, whose names begin so.
ENCODED, _OF_ENCODER = "new_word_encoded", "encoded."
# Usual matches are learned from so many bytes of a language, shared among its pairs.
_SAMPLE_BYTES = 5_000_000

Spans = list[tuple[int, int]]


class Passages(Signal):
    name = "passages"
    tables = {"passages": PASSAGES}  # noqa: RUF012

    def applies(self, options: Options) -> bool:
        return options.passages

    def learn(self, lang: str, pairs: Sequence[Pair], knowledge: Knowledge) -> Tables:
        """The later of two languages learns for both."""
        size, tables = _SAMPLE_BYTES // max(len(pairs), 1), dict[str, pa.Table]()
        ordered = sorted(pairs, key=lambda pair: (pair.reference.lang, pair.view.doc_id))
        for other, own in groupby(ordered, lambda pair: pair.reference.lang):
            if knowledge.langs.index(other) > knowledge.langs.index(lang):
                continue
            ours, theirs = [], []
            for view, reference, _ in own:
                texts = (
                    stemmed(first_bytes(view.text, size)),
                    stemmed(first_bytes(reference.text, size)),
                )
                found = supports(_match(view, reference, texts, knowledge))
                ours.append(Matched(texts[0], found[0], view.fold))
                theirs.append(Matched(texts[1], found[1], view.fold))
            names = _pair_name(lang, other, knowledge), _pair_name(other, lang, knowledge)
            tables |= learn_usual(names, ours, theirs)
        return tables

    def measure(self, documents: Documents, knowledge: Knowledge) -> Evidence:
        tables = [PASSAGES.empty_table()]
        for rows, pair in documents.distinct_pairs():
            judged = 2 if pair.is_translation else len(rows)
            views = pair.view, pair.reference
            sides = zip(views[:judged], views[::-1], _judged(pair, knowledge), strict=False)
            tables += [_rows(view, reference, *words) for view, reference, words in sides]
        return Evidence(tables={"passages": pa.concat_tables(tables).combine_chunks()})


def new_passages(pair: Pair, knowledge: Knowledge) -> tuple[Spans, Spans]:
    """The runs of new words in the view and in its reference, as characters of their texts."""
    own, other = (_runs(text, novelty >= NEW) for text, novelty in _judged(pair, knowledge))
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
    match = _match(later, earlier, (stemmed(later.text), stemmed(earlier.text)), knowledge)
    sides, found = (match.own, match.other)[::step], supports(match)[::step]
    encoded = None
    if knowledge.options.encoder:
        encoded = encoded_supports(match, (later.text, earlier.text), knowledge.encoder())[::step]
    learner = max((view.lang for view in views), key=knowledge.langs.index)
    tables = knowledge.learned(Passages.name, learner)
    for n, (view, own) in enumerate(zip(views, sides, strict=True)):
        name = _pair_name(view.lang, views[1 - n].lang, knowledge)
        usual = usual_of(name, tables, own.text, view.fold)
        has_words = len(own.text.terms) > 0
        features = word_features(own, sides[1 - n], found[n], usual) if has_words else {}
        if encoded and "usual" in features:
            more = word_features(own, sides[1 - n], encoded[n])
            features |= {_OF_ENCODER + name: values for name, values in more.items()}
        yield own.text, features


def _judged(pair: Pair, knowledge: Knowledge) -> Iterator[tuple[Stemmed, Floats]]:
    fitted = by_finding(shipped_weights())
    learned = ENCODED if knowledge.options.encoder else LEARNED
    for text, features in pair_features(pair, knowledge):
        weights = fitted[learned if "usual" in features else UNLEARNED]
        yield text, novelties(features, weights).round(3) if features else np.empty(0)


def _match(view: View, other: View, texts: tuple[Stemmed, Stemmed], knowledge: Knowledge) -> Match:
    ours, theirs = knowledge.glossary(view.lang), knowledge.glossary(other.lang)
    return Match(
        side(texts[0], ours, view.fold, is_close=True),
        side(texts[1], theirs, view.fold, is_close=True),
    )


def _pair_name(lang: str, other: str, knowledge: Knowledge) -> str:
    return f"{knowledge.langs.index(lang)}-beside-{knowledge.langs.index(other)}"


def _rows(view: View, reference: View, text: Stemmed, novelty: Floats) -> pa.Table:
    """A span is a word with all that follows it up to the next. A text of no words is not new."""
    cuts = np.concatenate([[0], text.starts[1:], [len(view.text)]])
    names = [pa.repeat(name, len(cuts) - 1) for name in (view.doc_id, view.lang, reference.lang)]
    values = novelty if len(novelty) else np.zeros(1)
    return pa.table([*names, cuts[:-1], cuts[1:], values], schema=PASSAGES)


def _runs(text: Stemmed, is_new: NDArray[np.bool_]) -> Spans:
    edges = np.flatnonzero(np.diff(is_new, prepend=False, append=False))
    starts, ends = text.starts[edges[::2]], text.ends[edges[1::2] - 1]
    return list(zip(starts.tolist(), ends.tolist(), strict=True))
