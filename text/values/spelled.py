"""Small numbers and months that a text writes as words."""

import re
import unicodedata
from functools import cache

from icu4py.messageformat import MessageFormat

from polydrift.text.values.agreement import agree
from polydrift.text.values.notation import cldr_language, notation
from polydrift.text.values.phrases import Phrases, folded, is_in_word
from polydrift.text.values.value import DATE, NUMBER, Value

_SPELLED = (*range(21), *range(30, 101, 10), 1000)
# CLDR's rule sets. A language has some of them, and ICU uses its default in place of the others.
_RULES = [
    f"%spellout-{kind}{form}"
    for kind in ("cardinal", "ordinal")
    for form in ("", "-masculine", "-feminine", "-neuter", "-native", "-native-attributive")
]
_HAN_NUMERAL = re.compile("[〇零一二两兩三四五六七八九十百千万萬亿億]{1,20}")
_HAN_TWO = str.maketrans("两兩", "二二")


def spelled_values(text: str, lang: str) -> list[Value]:
    """Numbers up to twenty, the tens, their ordinals, Han numerals, and the names of months.

    Many such words have another sense ("one", "May"). So they can show that a figure has a
    counterpart, but not that it lacks one.
    """
    text, words, months = folded(text), _number_words(cldr_language(lang)), notation(lang).months
    found, at = [], 0
    while at < len(text):
        end = at + 1
        if numeral := _HAN_NUMERAL.match(text, at):
            end, amount = numeral.end(), _han_amount(numeral[0])
            found.append(Value(NUMBER, at, end, (amount,), amount, amount))
        elif text[at].isalpha():
            if word := words.after(text, at):
                amount, end = word
                found.append(Value(NUMBER, at, end, (amount,), amount, amount))
            elif month := months.after(text, at):
                end = month[1]
                found.append(Value(DATE, at, end, (), days=((month[0], 0),)))
            while is_in_word(text[end - 1]) and is_in_word(text[end : end + 1]):
                end += 1
        at = end
    return found


def is_spelled(value: Value, text: str, lang: str) -> bool:
    """Whether a text gives a number in words."""
    is_possible = _HAN_NUMERAL.search(text) or any(n in _SPELLED for n in value.amounts)
    words = spelled_values(text, lang) if is_possible and not value.days else ()
    return any(agree(value, word, exactly=True) for word in words)


@cache
def _number_words(language: str) -> Phrases[float]:
    words: dict[str, float] = {}
    for rule in _RULES:
        written = MessageFormat(f"{{n,spellout,{rule}}}", language)
        for number in _SPELLED:
            words[re.sub("[\xad\u200b]", "", written.format({"n": number}))] = number
    return Phrases(words)


def _han_amount(numeral: str) -> float:
    """三十万, or digit by digit, 二〇一八."""
    terms: list[float] = []
    digits = 0.0
    for worth in map(unicodedata.numeric, numeral.translate(_HAN_TWO)):
        if worth < 10:
            digits = digits * 10 + worth
            continue
        while terms and terms[-1] < worth:
            digits += terms.pop()
        terms.append((digits or 1) * worth)
        digits = 0
    return sum(terms) + digits
