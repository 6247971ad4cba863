import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from polydrift.storage.errors import InputError
from polydrift.text.ignore import matches_any

RULES = [
    r"^\w+$",
    r"\d\s\D",
    r"[^\W\d_]{2}",
    r"[\w-]{3}",
    r"\bé\b",
    r"(?i)^É\W",
    r"(?<!a)я",
    r"(\w)\1",
    r"a{,1}я\Z",
    r"\\w|\S\S",
    r"[]\s]a",
]


@pytest.mark.parametrize("rule", RULES)
@given(text=st.text("aéя語٣3 \xa0-_\\w]", min_size=1, max_size=5))
def test_a_rule_means_what_it_does_in_python(rule, text):
    assert matches_any([rule], text) == bool(re.search(rule, text))


def test_nested_repeats_are_matched():
    words = "слово and word " * 20_000
    assert matches_any([r"^(\w+\s?)+TODO"], f"{words}TODO")
    assert not matches_any([r"^(\w+\s?)+TODO"], f"{words}! TODO")


def test_a_rule_that_backtracks_without_end_is_refused_by_name():
    with pytest.raises(InputError, match=re.escape(r"--ignore '^(\w|\w\w)+\b\1$' takes over")):
        matches_any([r"^(\w|\w\w)+\b\1$"], "a" * 100 + "!")
