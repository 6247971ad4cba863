"""What matching words adds to the checks of a wrong subject and of a digression."""

from collections import defaultdict

import numpy as np

from polydrift.align.knowledge import Knowledge
from polydrift.align.words.excerpt_matches import both_stretches, excerpt_match
from polydrift.align.words.name_agreement import NameMisfits, name_misfits
from polydrift.align.words.stretches import Stretches
from polydrift.checks.interface import Checker, Evidence, Expectation, Measure
from polydrift.text.documents import Documents

_SUBJECT, _DIGRESSION = ("subject",), ("digression",)
_OF_STRETCH = Stretches._fields[2:]


class WordMatches(Checker):
    name = "matching"
    # Expectations are the medians and spreads of sound articles in the fitting corpora.
    measures = (
        Measure("first_words_misfit", _SUBJECT, Expectation(1.0, 0.8, 0.3), sign=1),
        Measure("title_misfit", _SUBJECT, Expectation(1.2, 0.7, 0.3), sign=1),
        Measure("stretch_odds", _DIGRESSION, Expectation(-0.3, 0.9, 0.3), "length", sign=1),
        Measure("stretch_contrast", _DIGRESSION, Expectation(0.7, 0.4, 0.15), "length", sign=1),
        Measure("stretch_cohesion", _DIGRESSION, Expectation(0.0, 0.1, 0.1), "length", sign=1),
    )
    needs_corpus = True

    def measure(self, documents: Documents, knowledge: Knowledge) -> Evidence:
        found = np.full((len(self.measures), len(documents)), np.nan)
        of_names, of_stretches = np.split(found, [len(NameMisfits._fields)])
        groups = defaultdict(list)
        for rows, pair in documents.distinct_pairs():
            groups[pair.view.lang, pair.reference.lang].append((rows[0], rows[-1], pair))
        for group in groups.values():
            firsts, lasts, pairs = map(list, zip(*group, strict=True))
            _, match = excerpt_match(pairs, knowledge)
            of_names[:, firsts] = of_names[:, lasts] = name_misfits(match)
            if not pairs[0].is_translation:
                # Where a pair has one row, the view's stretch replaces the reference's.
                ours, theirs = both_stretches(match)
                of_stretches[:, lasts], of_stretches[:, firsts] = theirs[2:], ours[2:]
        return Evidence(dict(zip((*NameMisfits._fields, *_OF_STRETCH), found, strict=True)))
