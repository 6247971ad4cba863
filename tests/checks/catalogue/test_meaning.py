"""Shifted rows and other languages, and the obvious twins of the code that finds them."""

import importlib.util
import math
from itertools import groupby, product
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from polydrift.align.entries.cooccurrence import support
from polydrift.checks.catalogue.shifts import best_runs
from polydrift.ingest.catalogues.po import po_entries
from tests import needs
from tests.catalogues import differences, po


def django(lang):
    """The sources and translations of an app that the weights were not fitted on."""
    needs.module("django")
    root = Path(importlib.util.find_spec("django").origin).parent
    data = (root / f"contrib/auth/locale/{lang}/LC_MESSAGES/django.po").read_bytes()
    pairs = ((source.forms, own.forms) for source, own in po_entries(data))
    return {source[0]: own[0] for source, own in pairs if len(own) == len(source) == 1}


@pytest.mark.parametrize(("lang", "step"), [("de", 1), ("ru", -1), ("ja", 1)])
def test_a_run_of_shifted_rows_is_found_with_its_direction(lang, step):
    sources, texts = zip(*django(lang).items(), strict=True)
    assert not any(d.flagged for d in differences("po", None, po(*django(lang).items()), lang))
    moved = [texts[n + step * (20 <= n < 40)] for n in range(len(texts))]
    found = differences("po", None, po(*zip(sources, moved, strict=True)), lang)
    shifted = [d for d in found if d.check == "shifted_entry"]
    rows = {d.line // 3 for d in shifted}
    assert len(rows & set(range(20, 40))) >= 16
    assert len(rows - set(range(20, 40))) <= 2
    assert all(("below" if step > 0 else "above") in d.message for d in shifted)


def test_russian_in_a_ukrainian_file_is_found_even_where_all_of_it_is():
    russian = {source: text for source, text in django("ru").items() if len(text.split()) > 6}
    found = differences("po", None, po(*russian.items()), "uk")
    assert [d.check for d in found] == ["foreign_entry"] * len(russian)


def test_a_language_that_the_identifier_lacks_is_judged_by_its_own_file():
    sorbian = django("hsb")
    source = max(sorbian, key=len)
    found = differences("po", None, po(*(sorbian | {source: django("fr")[source]}).items()), "hsb")
    assert [(d.check, d.reference_text) for d in found if d.flagged] == [("foreign_entry", source)]


@given(st.lists(st.integers(-5, 5), max_size=8))
def test_the_best_runs_are_the_best_of_all_choices(gains):
    def total(inside):
        return sum(np.array(gains)[list(inside)]) - 3 * sum(own for own, _ in groupby(inside))

    best = max(map(total, product([False, True], repeat=len(gains))))
    assert sum(gain for _, gain in best_runs(gains, 3)) == best


TERMS = st.lists(st.sampled_from("abcd"), unique=True)


@given(st.lists(st.tuples(TERMS, TERMS), min_size=2, max_size=6), st.sampled_from([-1, 0, 1]))
def test_cooccurrence_leaves_out_the_entries_that_it_judges(entries, step):
    found = support(*zip(*entries, strict=True))
    for row, side in product(range(max(0, -step), len(entries) - max(0, step)), (0, 1)):
        others = [entry for n, entry in enumerate(entries) if n not in (row, row + step)]
        judged, matched, unmatched = (entries[row + step][0], entries[row][1]), 0, 0
        for term in judged[side]:
            holders = [entry for entry in others if term in entry[side]]
            dice = [
                2
                * sum(partner in entry[1 - side] for entry in holders)
                / max(len(holders) + sum(partner in entry[1 - side] for entry in others), 1)
                for partner in judged[1 - side]
            ]
            n = len(holders)
            worth = n / (n + 0.5) * math.log((len(entries) + 1) / (n + 1))
            matched += worth * max(dice, default=0)
            unmatched += worth * (1 - max(dice, default=0))
        assert [own[step + 1, row] for own in found[side]] == pytest.approx([matched, unmatched])
