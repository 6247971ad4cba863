"""From measures to the features that weights apply to.

A measure with no expectation is a feature as it is. One with an expectation is held against the
norm of its pair of languages, and gives two: `NAME.above` the median, and `NAME.z` in spreads.
"""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from polydrift.checks.interface import Measure
from polydrift.kernels.arrays import Floats, Ints
from polydrift.scoring.norms import Norm, expected_norm, learn_norm

# Arrays with an entry for each view, among them `lang` and `reference_lang`.
Columns = Mapping[str, NDArray[Any]]
# By the view's language, its reference's, and the measure.
Norms = dict[str, dict[str, dict[str, Norm]]]


def feature_names(measure: Measure) -> tuple[str, ...]:
    if measure.expectation is None:
        return (measure.name,)
    return f"{measure.name}.above", f"{measure.name}.z"


def learn_norms(measures: Sequence[Measure], views: Columns) -> Norms:
    norms: Norms = {}
    for lang, reference, rows in _language_pairs(views):
        usual = norms.setdefault(lang, {}).setdefault(reference, {})
        for measure in measures:
            if measure.expectation is None:
                continue
            known = rows[~np.isnan(views[measure.name][rows])]
            if len(known):
                values, lengths = views[measure.name][known], views[measure.along][known]
                usual[measure.name] = learn_norm(values, lengths, measure.expectation, measure.sign)
    return norms


def robust_z_scores(norms: Norms, measures: Sequence[Measure], views: Columns) -> dict[str, Floats]:
    """The features of those measures that have an expectation."""
    features: dict[str, Floats] = {}
    groups = cache(lambda: list(_language_pairs(views)))
    for measure in measures:
        if measure.expectation is None:
            continue
        centres, spreads = np.full((2, len(views["lang"])), np.nan)
        for lang, reference, rows in groups():
            usual = norms.get(lang, {}).get(reference, {})
            norm = usual.get(measure.name, expected_norm(measure.expectation))
            centres[rows], spreads[rows] = norm.at(views[measure.along][rows])
        above = views[measure.name] - centres
        # Real corpora have long tails, so far from the median each further spread says less.
        spread_out = np.arcsinh(above / spreads)
        features.update(zip(feature_names(measure), (above, spread_out), strict=True))
    return features


def _language_pairs(views: Columns) -> Iterator[tuple[str, str, Ints]]:
    groups: dict[tuple[str, str], list[int]] = {}
    for row, (lang, other) in enumerate(zip(views["lang"], views["reference_lang"], strict=True)):
        if other is not None:
            groups.setdefault((lang, other), []).append(row)
    return ((*pair, np.array(groups[pair])) for pair in sorted(groups))
