"""The units that are read, and their conversion."""

from functools import cache
from typing import Any

# CLDR's name, which starts with what it measures, and pint's. Of two that share a symbol in some
# language, the later is taken.
UNITS = {
    "area-acre": "acre",
    "area-hectare": "hectare",
    "area-square-foot": "ft**2",
    "area-square-kilometer": "km**2",
    "area-square-meter": "m**2",
    "area-square-mile": "mile**2",
    "concentr-percent": "percent",
    "digital-gigabyte": "GB",
    "digital-kilobyte": "kB",
    "digital-megabyte": "MB",
    "digital-terabyte": "TB",
    "duration-day": "day",
    "duration-hour": "hour",
    "duration-millisecond": "ms",
    "duration-minute": "minute",
    "duration-second": "second",
    "mass-gram": "gram",
    "mass-kilogram": "kg",
    "mass-ounce": "ounce",
    "mass-pound": "pound",
    "mass-tonne": "tonne",
    "power-horsepower": "hp",
    "power-kilowatt": "kW",
    "power-megawatt": "MW",
    "speed-kilometer-per-hour": "km/hour",
    "speed-knot": "knot",
    "speed-meter-per-second": "m/s",
    "speed-mile-per-hour": "mph",
    "temperature-celsius": "degC",
    "temperature-fahrenheit": "degF",
    "volume-cubic-kilometer": "km**3",
    "volume-cubic-meter": "m**3",
    "volume-gallon": "gallon",
    "volume-liter": "liter",
    "length-nautical-mile": "nautical_mile",
    "length-centimeter": "cm",
    "length-foot": "foot",
    "length-inch": "inch",
    "length-kilometer": "km",
    "length-meter": "meter",
    "length-mile": "mile",
    "length-millimeter": "mm",
    "length-yard": "yard",
}


def dimension(unit: str) -> str:
    return unit.partition("-")[0]


@cache
def conversion(unit: str, into: str) -> tuple[float, float]:
    """The factor and then the offset that turn one unit into another of its dimension."""
    zero, one = (_registry().Quantity(n, UNITS[unit]).to(UNITS[into]).magnitude for n in (0, 1))
    return one - zero, zero


@cache
def _registry() -> Any:
    # It takes about a second to load, and most texts never need it.
    import pint

    return pint.UnitRegistry()
