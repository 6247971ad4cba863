import random

import numpy as np
import pytest

from polydrift.align.fields.candidates import Boxes
from polydrift.align.fields.facts import count_keys, read_box
from polydrift.align.fields.learning import learn_fields
from polydrift.align.fields.pairing import WEIGHTS, FieldModel, candidates_in, pair_fields
from polydrift.align.fields.stored import as_tables, from_tables
from polydrift.align.fields.terms import shared_terms
from polydrift.scoring.weights import by_check, shipped_weights
from polydrift.text.fields import Field


def box(fields, lang="en", counts=()):
    return read_box([Field("box", *field) for field in fields.items()], lang, counts)


@pytest.mark.parametrize(
    ("fields", "amount", "year"),
    [
        ({"population": "1,204 (2019)"}, 1204, 2019),
        ({"population": "2019: 1,204"}, 1204, 2019),
        ({"population": "998 (2010)\n1,204 (2019)"}, 1204, 2019),
        ({"Population | (2019 census)": "1,204"}, 1204, 2019),
        ({"population total": "1,204", "population as of": "1 May 2019"}, 1204, 2019),
        ({"people": "1,204", "as of": "2019"}, 1204, 2019),
        ({"人口値": "1,204", "人口統計年": "2019", "面積値": "468"}, 1204, 2019),
        ({"gdp ppp": "5", "gdp nominal year": "2018", "gdp ppp year": "2019"}, 5, 2019),
        ({"gdp ppp": "5", "gdp nominal": "7", "gdp nominal year": "2018"}, 5, None),
        ({"area": "468", "founded": "2019"}, 468, None),
        ({"area": "468 (178th)"}, 468, None),
        ({"elevation": "−28 m"}, -28, None),
        ({"income": "-$3.2 billion"}, -3.2e9, None),
        ({"mass": "1.92 ± 0.06"}, 1.92, None),
        ({"length": "10 - 20"}, 10, None),
    ],
)
def test_a_figure_is_read_with_its_sign_and_year(fields, amount, year):
    figure = box(fields)[0].latest
    assert (figure.amount, figure.as_of) == (amount, year)


def test_a_bare_year_is_a_count_in_a_field_that_mostly_counts():
    fields = [Field("box", "area", area) for area in ("468", "83600", "2040")]
    counts = count_keys([*fields, Field("box", "area year", "2019")], "en")
    area, year = box({"area": "2040", "area year": "2019"}, counts=counts)
    assert (area.latest.amount, area.latest.as_of, year.is_stamp) == (2040, 2019, True)


CITIES = {"Moskva": "Москва", "Berlin": "Берлин", "Lisbon": "Лиссабон", "Madrid": "Мадрид"}
TRADES = {"singer": "певица", "painter": "художник", "judge": "судья"}


def person(rng):
    """The Russian box has its fields in any order, and one that the English box lacks."""
    city, trade, year = (
        rng.choice(list(CITIES)),
        rng.choice(list(TRADES)),
        rng.randrange(1800, 2000),
    )
    ru = [("город", CITIES[city]), ("занятие", TRADES[trade]), ("родилась", f"3 мая {year}")]
    ru.append(("рост", f"{rng.randrange(150, 190)} см"))
    en = {"born": f"May 3, {year}", "job": trade, "home": city}
    return box(dict(rng.sample(ru, len(ru))), "ru"), box(en)


def paired_names(boxes, model):
    found = pair_fields(boxes, model, by_check(shipped_weights())[WEIGHTS])
    return [
        {(own[p.field].field.name, other[p.reference_field].field.name) for p in pairs}
        for (own, other), pairs in zip(boxes, found, strict=True)
    ]


def test_fields_are_paired_across_scripts_with_no_dictionary():
    rng = random.Random(0)
    tables = as_tables({"en": learn_fields([person(rng) for _ in range(60)])})
    model, unseen = from_tables(tables, "en"), [person(rng) for _ in range(10)]
    expected = {("город", "home"), ("занятие", "job"), ("родилась", "born")}
    assert paired_names(unseen, model) == [expected] * 10
    assert paired_names(unseen[:1], model) == [expected]
    assert all(
        ("занятие", "job") not in own for own in paired_names(unseen, from_tables(tables, "de"))
    )


def test_shared_terms_equal_the_intersections_of_sets():
    rng = random.Random(1)
    ours, theirs = zip(*(person(rng) for _ in range(8)), strict=True)
    found = shared_terms(Boxes(ours).spelling, Boxes(theirs).spelling).toarray()
    own, other = (
        [(n, f) for n, facts in enumerate(side) for f in facts] for side in (ours, theirs)
    )
    expected = [
        [(n == m) * len({*a.terms.spelling} & {*b.terms.spelling}) for m, b in other]
        for n, a in own
    ]
    assert found.tolist() == expected


def test_best_rivals_equal_a_search_of_all_pairs():
    rng = random.Random(2)
    candidates = candidates_in([person(rng) for _ in range(5)], FieldModel())
    scores = np.array([rng.randrange(4) / 3 for _ in candidates.i])
    sides = candidates.i, candidates.j
    for fields, found in zip(sides, candidates.best_rivals(scores), strict=True):
        rivals = (np.delete(scores * (fields == field), n) for n, field in enumerate(fields))
        assert found.tolist() == [own.max() for own in rivals]


def test_candidates_grow_no_faster_than_the_fields():
    def n_candidates(n):
        fields = box({f"item {k}": f"The count is {k * 7}" for k in range(n)})
        return len(candidates_in([(fields, fields)], FieldModel()).i)

    assert n_candidates(2000) < 5 * n_candidates(500)
