"""Signatures: a view's most telling anchors, comparable across languages."""

import numpy as np

from polydrift.align.glossary import UNIT, Glossary, paired, weigh
from polydrift.kernels.arrays import Floats, Ints
from polydrift.kernels.sparse_rows import (
    Rows,
    heaviest,
    products,
    row_numbers,
    rows_of,
    summed,
    where,
)
from polydrift.text.spelling import (
    HASH_BITS,
    N_CHANNELS,
    NAME,
    Form,
    channels,
    forms,
    in_channel,
    without_name,
)

# For each channel: how many anchors it keeps, and its share of the fit.
CHANNELS = {
    Form.NUMBER: (20, 0.15),
    Form.STEM: (28, 0.15),
    Form.LETTERS: (72, 0.14),
    Form.SOUND: (24, 0.08),
    Form.TRANSLATION: (48, 0.16),
    # The others share what this one leaves, so views without wikilinks lose nothing.
    Form.LINK: (32, 0.2),
    NAME + Form.NUMBER: (4, 0.03),
    NAME + Form.STEM: (8, 0.03),
    NAME + Form.LETTERS: (32, 0.17),
    NAME + Form.SOUND: (8, 0.04),
    NAME + Form.TRANSLATION: (12, 0.05),
}
_SIZES, _SHARES = np.array([CHANNELS.get(channel, (0, 0)) for channel in range(N_CHANNELS)]).T
LENGTH = 4096


def signatures(bags: Rows, folds: Ints, glossary: Glossary) -> Rows:
    """The signatures of views in one language. The product of two is a mean of cosines."""
    weighed = shared_form(bags, folds, glossary)
    kept = heaviest(weighed, _SIZES, HASH_BITS)
    groups = _groups(kept)
    # One unmatched rare anchor is added, or two views that hold only "2" would agree in full.
    padding, n_groups = float(glossary.worths.rarity[0]) ** 2, kept.shape[0] * N_CHANNELS
    squares = np.bincount(groups, kept.data.astype(float) ** 2, n_groups).reshape(-1, N_CHANNELS)
    of_links = _SHARES[Form.LINK] * (squares / (squares + padding))[:, [Form.LINK]]
    shares = _SHARES * np.where(np.arange(N_CHANNELS) == Form.LINK, 1, 1 - of_links)
    scales = (LENGTH * np.sqrt(shares) / np.sqrt(squares + padding)).ravel()
    return rows_of(kept.indptr, kept.indices, kept.data * scales[groups])


def shared_form(bags: Rows, folds: Ints, glossary: Glossary) -> Rows:
    """Bags of one language, weighed and with their translations."""
    worths = glossary.worths
    stems = weigh(where(bags, forms(bags.indices) == Form.STEM), glossary.anchors, worths.rarity)
    weighed = weigh(bags, glossary.anchors, worths.worth) + _translate(stems, folds, glossary)
    if glossary.is_target:
        weighed += rows_of(stems.indptr, _as_translations(stems.indices, stems.indices), stems.data)
    return weighed


def fits(signed: Rows, left: Ints, right: Ints) -> Floats:
    """The fit, from 0 to 1, of each pair of rows."""
    return products(signed, left, signed, right) / LENGTH**2


def name_and_rest(signed: Rows) -> tuple[Rows, Rows]:
    """Signatures in two parts: the name, and all that has nothing to do with the name."""
    is_name = channels(signed.indices) >= NAME
    name, body = where(signed, is_name), where(signed, ~is_name)
    in_name = rows_of(name.indptr, without_name(name.indices), np.ones(name.nnz))
    return name, body - body.multiply(in_name)


def count_figures(signed: Rows) -> Ints:
    """How many numbers each signature holds."""
    return np.bincount(
        row_numbers(signed), channels(signed.indices) == Form.NUMBER, signed.shape[0]
    )


def _groups(matrix: Rows) -> Ints:
    firsts = np.arange(matrix.shape[0], dtype=np.int32) * N_CHANNELS
    return np.asarray(firsts.repeat(np.diff(matrix.indptr)) + channels(matrix.indices))


def _as_translations(translations: Ints, stems: Ints) -> Ints:
    return in_channel(translations, channels(stems) + Form.TRANSLATION - Form.STEM)


def _translate(stems: Rows, folds: Ints, glossary: Glossary) -> Rows:
    (starts, entries, found), pairs = paired(stems, folds, glossary), glossary.word_pairs
    weights = stems.data[entries] * pairs.strength[found] // UNIT
    translations = _as_translations(pairs.translation[found], stems.indices[entries])
    return summed(starts, translations, weights)
