"""The units that are read, and their conversion, which is ICU's."""

import re
from functools import cache

from icu4py.messageformat import MessageFormat

# CLDR's names, by what they measure. Of two that share a symbol in a language, the later is taken.
_NAMES = {
    "area": "acre hectare square-foot square-kilometer square-meter square-mile",
    "concentr": "percent",
    "digital": "gigabyte kilobyte megabyte terabyte",
    "duration": "day hour millisecond minute second",
    "mass": "gram kilogram ounce pound tonne",
    "power": "horsepower kilowatt megawatt",
    "speed": "kilometer-per-hour knot meter-per-second mile-per-hour",
    "temperature": "celsius fahrenheit",
    "volume": "cubic-kilometer cubic-meter gallon liter",
    "length": "nautical-mile centimeter foot inch kilometer meter mile millimeter yard",
}
UNITS = [f"{kind}-{name}" for kind, names in _NAMES.items() for name in names.split()]
# ICU writes a measure in the unit that a region prefers for its size. At this size, and in a
# metric region, that is the same unit for all of one dimension.
_HUGE = 1e12


def dimension(unit: str) -> str:
    return unit.partition("-")[0]


@cache
def conversion(unit: str, into: str) -> tuple[float, float]:
    """The factor and then the offset that turn one unit into another of its dimension."""
    (factor, offset), (other_factor, other_offset) = _to_metric(unit), _to_metric(into)
    return factor / other_factor, (offset - other_offset) / other_factor


def _to_metric(unit: str) -> tuple[float, float]:
    kind, _, name = unit.partition("-")
    if kind == "digital":  # for which no region has a preference
        return 1000.0 ** "kmgt".index(name[0]), 0.0
    written = MessageFormat(f"{{n,number,::unit/{name} usage/default {'@' * 17}}}", "en_CA")
    once, twice = (
        float(re.sub(r"[^\d.].*", "", written.format({"n": n * _HUGE}).replace(",", "")))
        for n in (1, 2)
    )
    return (twice - once) / _HUGE, round(2 * once - twice, 2) if kind == "temperature" else 0.0
