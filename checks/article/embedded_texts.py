"""What the encoder's table of pieces says of every view's subject and of its digressions."""

import zlib
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from polydrift.align.embeddings.encoder import Encoder
from polydrift.align.embeddings.neighbours import Neighbours, gist_table
from polydrift.align.embeddings.piece_frequencies import Usage, piece_counts
from polydrift.align.embeddings.static_embeddings import (
    Skim,
    compared,
    opening_gist,
    sampled_pieces,
)
from polydrift.align.knowledge import Knowledge, Options, Tables
from polydrift.checks.interface import Checker, Evidence, Expectation, Measure
from polydrift.text.documents import Documents, Pair, View

# A namesake has the right name, so names bear only on the other two.
_OTHER_NAME = ("misplaced", "subject")
_SUBJECT, _DIGRESSION = (*_OTHER_NAME, "namesake", "unrelated"), ("digression",)
# Enough to tell common pieces from rare ones.
_SAMPLE_VIEWS = 500
# Each view is held against so many of a language, which takes less time than reading it.
_NEIGHBOURS = 1500


class EmbeddedTexts(Checker):
    name = "skimming"
    # Expectations are the medians and spreads of sound articles in the fitting corpora.
    measures = (
        # 1 for a view that was read. Its weight stands in for a bias, which would move the others.
        Measure("skimmed", (*_SUBJECT, *_DIGRESSION)),
        Measure("name_distance", _OTHER_NAME, Expectation(0.7, 0.17), sign=1),
        Measure("opening_distance", _SUBJECT, Expectation(0.65, 0.15), sign=1),
        Measure("whole_distance", _SUBJECT, Expectation(0.6, 0.14), sign=1),
        Measure("neighbours_fit", _SUBJECT, Expectation(0.3, 0.06), sign=1),
        Measure("aside_fit_elsewhere", _DIGRESSION, Expectation(0.3, 0.08), "length", 1),
        Measure("aside_from_rest", _DIGRESSION, Expectation(0.7, 0.18), "length", 1),
        Measure("aside_from_other", _DIGRESSION, Expectation(0.8, 0.12), "length", 1),
    )
    reads = ("has_words",)
    needs_corpus = True

    def applies(self, options: Options) -> bool:
        return options.encoder is not None

    def learn(self, lang: str, pairs: Sequence[Pair], knowledge: Knowledge) -> Tables:
        views = sorted((pair.view for pair in pairs), key=lambda v: zlib.crc32(v.doc_id.encode()))
        encoder, neighbours = knowledge.encoder(), views[:_NEIGHBOURS]
        counts = piece_counts([sampled_pieces(v.prose, encoder)[0] for v in views[:_SAMPLE_VIEWS]])
        usage = Usage.of(counts, encoder.table)
        gists = [opening_gist(view.prose, encoder, usage) for view in neighbours]
        return {"pieces": counts, "gists": gist_table([view.doc_id for view in neighbours], gists)}

    def measure(self, documents: Documents, knowledge: Knowledge) -> Evidence:
        measures = {measure.name: np.full(len(documents), np.nan) for measure in self.measures}
        language = cache(lambda lang: _Language.of(lang, knowledge))
        readings: dict[int, _Reading] = {}
        for row, pair in documents.pairs():
            other = int(documents.references[row])
            if not (np.isnan(measures["skimmed"][row]) and documents.measured["has_words"][row]):
                continue
            # A document's views share a reference, and no other document needs it.
            readings = {
                n: readings.get(n) or _Reading.of(view, knowledge.encoder(), language(view.lang))
                for n, view in ((row, pair.view), (other, pair.reference))
            }
            if not all(len(reading.skim.weights) for reading in readings.values()):
                continue
            found = _measured(readings[row], readings[other], pair.view.doc_id)
            is_mutual = documents.references[other] == row and not pair.is_translation
            for n, own in zip([row, other] if is_mutual else [row], found, strict=False):
                for name, value in own.items():
                    measures[name][n] = value
        return Evidence(measures)


class _Language(NamedTuple):
    usage: Usage
    neighbours: Neighbours

    @classmethod
    def of(cls, lang: str, knowledge: Knowledge) -> "_Language":
        tables = knowledge.learned(EmbeddedTexts.name, lang)
        usage = Usage.of(tables.get("pieces"), knowledge.encoder().table)
        return cls(usage, Neighbours.of(tables.get("gists")))


class _Reading(NamedTuple):
    skim: Skim
    # Those in its own language.
    neighbours: Neighbours

    @classmethod
    def of(cls, view: View, encoder: Encoder, language: _Language) -> "_Reading":
        return cls(Skim.of(view.prose, encoder, language.usage), language.neighbours)


def _measured(own: _Reading, other: _Reading, doc_id: str) -> Iterator[dict[str, float]]:
    """The measures of the one view, and then of the other."""
    distances, *asides = compared(own.skim, other.skim)
    fits = (b.neighbours.fit(a.skim.opening(), doc_id) for a, b in ((own, other), (other, own)))
    shared = distances._asdict() | {"skimmed": 1.0, "neighbours_fit": sum(fits) / 2}
    for reading, aside in zip((own, other), asides, strict=True):
        of_aside = aside._asdict() if aside else {}
        if aside:
            of_aside["aside_fit_elsewhere"] = reading.neighbours.fit(of_aside.pop("gist"), doc_id)
        yield shared | of_aside
