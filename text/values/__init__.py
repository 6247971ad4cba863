"""The dates, years, numbers, measures and versions in a text, and whether two of them agree.

`values` reads those written with digits, and `spelled_values` the small ones written as words.
"""

from polydrift.text.values.agreement import agree
from polydrift.text.values.reader import values
from polydrift.text.values.spelled import is_spelled, spelled_values
from polydrift.text.values.value import DATE, MEASURE, NUMBER, VERSION, YEAR, Value

__all__ = [
    "DATE",
    "MEASURE",
    "NUMBER",
    "VERSION",
    "YEAR",
    "Value",
    "agree",
    "is_spelled",
    "spelled_values",
    "values",
]
