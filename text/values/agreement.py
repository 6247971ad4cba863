"""Whether two values can both be true of one fact."""

from polydrift.text.values.calendars import gregorian_days
from polydrift.text.values.units import conversion, dimension
from polydrift.text.values.value import DATE, VERSION, Value

# Whoever converts a measure rounds it again. It also covers the 1,024 bytes of a kilobyte.
_CONVERSION_SLACK = 0.025


def agree(a: Value, b: Value, *, exactly: bool = False) -> bool:
    """A value agrees with a vaguer one that allows it: by rounding, an "about" or a range.

    `exactly` is for translations, which may write a value in their own way, calendar or unit, but
    are to keep its size.
    """
    if VERSION in (a.kind, b.kind):
        return a.kind == b.kind and a.amounts == b.amounts
    if a.kind == b.kind == DATE:
        return _dates_agree(a, b, exactly)
    if a.unit and b.unit and a.unit != b.unit and dimension(a.unit) == dimension(b.unit):
        return _allows_converted(a, b) or _allows_converted(b, a)
    return _amounts_agree(a, b, exactly)


def _amounts_agree(a: Value, b: Value, exactly: bool) -> bool:
    if any(amount in b.amounts for amount in a.amounts):
        return True
    if exactly or not (a.amounts and b.amounts):
        return False
    if a.is_hedged and b.is_hedged:
        return a.low <= b.high and b.low <= a.high
    # Beside a year, a bare 800 is a year too, and years are not rounded.
    is_time = a.is_time or b.is_time
    return any(
        vague.low <= other.amounts[0] <= vague.high
        for vague, other in ((a, b), (b, a))
        if vague.is_hedged or not is_time
    )


def _allows_converted(a: Value, b: Value) -> bool:
    assert a.unit
    assert b.unit
    factor, offset = conversion(b.unit, a.unit)
    amount = b.amounts[0] * factor + offset
    slack = abs(amount) * _CONVERSION_SLACK
    # Signs are not read, so a temperature may be below zero.
    amounts = (abs(amount), abs(offset - b.amounts[0] * factor))
    return any(a.low - slack <= own <= a.high + slack for own in amounts)


def _dates_agree(a: Value, b: Value, exactly: bool) -> bool:
    years_agree = not (a.amounts and b.amounts) or _amounts_agree(a, b, exactly)
    days_agree = any(
        month == other_month and (day == other_day or not day or not other_day)
        for month, day in a.days
        for other_month, other_day in b.days
    )
    if years_agree and (days_agree or (not exactly and (a.is_hedged or b.is_hedged))):
        return True
    return _is_old_style(a, b) or _is_old_style(b, a)


def _is_old_style(old: Value, new: Value) -> bool:
    years = old.amounts or new.amounts
    return bool(years) and any(
        (month, day) in new.days and year in (new.amounts or (year,))
        for own in old.days
        for year, month, day in gregorian_days(int(years[0]), *own)
    )
