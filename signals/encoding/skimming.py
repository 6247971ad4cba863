"""What the encoder's table of pieces says of every view's subject and of its digressions."""

import zlib
from collections.abc import Sequence
from functools import cache

import numpy as np

from polydrift.signals.documents import Documents, Pair
from polydrift.signals.encoding.skims import Aside, Distances, Skim, compared, sampled_pieces
from polydrift.signals.encoding.usage import Usage, piece_counts
from polydrift.signals.norms import Expectation
from polydrift.signals.signal import Evidence, Knowledge, Measure, Options, Signal, Tables

_SUBJECT, _DIGRESSION = ("subject", "namesake"), ("digression",)
# Enough to tell common pieces from rare ones.
_SAMPLE_VIEWS = 500


class Skimming(Signal):
    name = "skimming"
    # Expectations are the medians and spreads of sound articles in the fitting corpora.
    measures = (
        # 1 for a view that was read. Its weight stands in for a bias, which would move the others.
        Measure("skimmed", (*_SUBJECT, *_DIGRESSION)),
        Measure("name_distance", _SUBJECT[:1], Expectation(0.7, 0.17, 0.1), sign=1),
        Measure("opening_distance", _SUBJECT, Expectation(0.65, 0.15, 0.08), sign=1),
        Measure("whole_distance", _SUBJECT, Expectation(0.6, 0.14, 0.08), sign=1),
        Measure("aside_from_rest", _DIGRESSION, Expectation(0.7, 0.18, 0.08), "length", 1),
        Measure("aside_from_other", _DIGRESSION, Expectation(0.8, 0.12, 0.08), "length", 1),
        Measure("rest_from_other", _DIGRESSION, Expectation(0.6, 0.13, 0.08), "length", -1),
        Measure("aside_misfit", _DIGRESSION, Expectation(2.5, 0.4, 0.2), "length", 1),
    )
    needs_corpus = True

    def applies(self, options: Options) -> bool:
        return options.encoder is not None

    def learn(self, lang: str, pairs: Sequence[Pair], knowledge: Knowledge) -> Tables:
        views = sorted((pair.view for pair in pairs), key=lambda v: zlib.crc32(v.doc_id.encode()))
        read = [sampled_pieces(v.prose, knowledge.encoder())[0] for v in views[:_SAMPLE_VIEWS]]
        return {"pieces": piece_counts(read)}

    def measure(self, documents: Documents, knowledge: Knowledge) -> Evidence:
        distances = np.full((len(documents), len(Distances._fields)), np.nan)
        asides = np.full((len(documents), len(Aside._fields)), np.nan)
        usage = cache(lambda lang: usage_of(lang, knowledge))
        skims: dict[int, Skim] = {}
        for row, pair in documents.pairs():
            other = int(documents.references[row])
            if not (np.isnan(distances[row, 0]) and documents.measured["has_words"][row]):
                continue
            # A document's views share a reference, and no other document needs it.
            skims = {
                n: skims.get(n) or Skim.of(view.prose, knowledge.encoder(), usage(view.lang))
                for n, view in ((row, pair.view), (other, pair.reference))
            }
            if not all(len(skim.weights) for skim in skims.values()):
                continue
            apart, *strays = compared(skims[row], skims[other])
            is_mutual = documents.references[other] == row and not pair.is_translation
            for n, aside in zip([row, other] if is_mutual else [row], strays, strict=False):
                distances[n], asides[n] = apart, aside or np.nan
        names, columns = (*Distances._fields, *Aside._fields), (*distances.T, *asides.T)
        skimmed = np.where(np.isnan(distances[:, 0]), np.nan, 1.0)
        return Evidence({"skimmed": skimmed, **dict(zip(names, columns, strict=True))})


def usage_of(lang: str, knowledge: Knowledge) -> Usage:
    counts = knowledge.learned(Skimming.name, lang).get("pieces")
    return Usage.of(counts, knowledge.encoder().table)
