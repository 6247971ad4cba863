import pytest
from fit_costs import refitted


def test_rates_that_the_runs_show_are_found_and_others_stay():
    amounts = [{"run": 1, "byte": n, "never": 0} for n in (0, 10, 100, 1000)]
    costs = [20 + 0.5 * own["byte"] for own in amounts]
    rates = refitted({"run": 5, "byte": 2, "never": 3}, amounts, costs)
    assert rates == pytest.approx({"run": 20, "byte": 0.5, "never": 3}, rel=0.03)
