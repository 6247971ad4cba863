"""Which numbers each plural form serves, by CLDR or by a gettext file's `Plural-Forms`."""

import gettext
import re
from collections.abc import Mapping, Sequence
from functools import lru_cache

from polydrift.text.languages import base_language

# CLDR's plural categories, in its order.
CATEGORIES = ("zero", "one", "two", "few", "many", "other")
# msgfmt tries the same. It leaves out the forms for fractions and for millions, which few
# programs show and few translators give.
_NUMBERS = range(1001)
_PLURAL_FORMS = re.compile(r"nplurals\s*=\s*(\d{1,2})\s*;.*?plural\s*=([^;]+)", re.DOTALL)


@lru_cache(maxsize=1000)
def cldr_forms(lang: str, is_ordinal: bool = False) -> Mapping[str, Sequence[int]]:
    """Return the whole numbers up to 1,000 in each of a language's categories, in CLDR's order.

    The result is empty for a language that CLDR does not know.
    """
    from babel import Locale, UnknownLocaleError

    for code in (lang.replace("-", "_"), base_language(lang)):
        try:
            locale = Locale.parse(code)
        except (UnknownLocaleError, ValueError):
            continue
        served = list(map(locale.ordinal_form if is_ordinal else locale.plural_form, _NUMBERS))
        used = (name for name in CATEGORIES if name in served)
        return {name: [n for n in _NUMBERS if served[n] == name] for name in used}
    return {}


@lru_cache(maxsize=1000)
def gettext_forms(plural_forms: str) -> Sequence[Sequence[int]] | None:
    """Return the numbers up to 1,000 that each `msgstr[n]` serves. None if the rule is invalid."""
    if not (rule := _PLURAL_FORMS.search(plural_forms)):
        return None
    try:
        # Python's own gettext compiles the rule, and allows nothing but arithmetic on `n`.
        served = list(map(gettext.c2py(" ".join(rule[2].split())), _NUMBERS))
    except (ValueError, SyntaxError, ZeroDivisionError):
        return None
    forms = range(int(rule[1]))
    if not set(served) <= set(forms):
        return None
    return [[n for n in _NUMBERS if served[n] == form] for form in forms]
