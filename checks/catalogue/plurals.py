"""Messages that lack a plural form which their language needs."""

from collections.abc import Collection, Iterator, Mapping, Sequence

from polydrift.align.entries.forms import is_ordinal, without_exact
from polydrift.align.entries.pairing import Catalogues, EntryPair
from polydrift.align.entries.plural_keys import BRACKETS, NUMBERED, SUFFIXED
from polydrift.checks.entry_faults import MISLEADS, MISSING, Fault, some_numbers
from polydrift.checks.interface import LIKELY, Check
from polydrift.text.entries import PLURAL_FORMS, stem, traits
from polydrift.text.languages import base_language
from polydrift.text.messages.message import ORDINAL, SELECT, Message
from polydrift.text.messages.plurals import CATEGORIES, cldr_forms, gettext_forms
from polydrift.text.quoting import listed

CHECKS = (Check("plural_form", *MISSING, "A message lacks a plural form that its language needs."),)
# The log odds of forms that are only too many. Any other fault of the entry matters more.
_HARMLESS = LIKELY / 2
# CLDR gives these a form for one, but their nouns stay singular after any numeral.
_SINGULAR_AFTER_NUMERALS = frozenset(
    {"az", "bn", "eu", "fa", "hu", "hy", "ka", "kk", "ky", "mn", "tk", "tr", "ug", "uz"}
)


def faults(catalogues: Catalogues) -> Iterator[Fault]:
    """Return those with too few forms by the file's `Plural-Forms`, or by CLDR."""
    lang = catalogues.lang
    for entry in catalogues.finished:
        if entry.convention:
            yield from _keyed(entry, lang, catalogues.source_lang)
        elif entry.string and entry.sources[1:]:
            yield from _of_gettext(entry, lang)
        yield from _within_messages(entry, lang)


def _of_gettext(entry: EntryPair, lang: str) -> Iterator[Fault]:
    rules, given = traits(entry.forms[0].block, PLURAL_FORMS), len(entry.forms)
    # With no rule gettext takes that of English, which is right for many languages.
    if not rules or (not rules[0] and given == 2 and _is_like_english(lang)):
        yield from _too_few(entry, lang)
    elif (served := gettext_forms(rules[0])) is None:
        told = "has plural forms, but the file's header has no valid Plural-Forms. Add that."
        yield Fault(entry, "plural_form", MISLEADS, told)
    elif given != len(served):
        told = f"has {_forms(given)} where the file's Plural-Forms has {len(served)}."
        if unserved := sorted(n for numbers in served[given:] for n in numbers):
            told += f" At run time {some_numbers(unserved)} would fail to find their form."
            yield Fault(entry, "plural_form", MISLEADS, told)
        else:
            yield Fault(entry, "plural_form", _HARMLESS, f"{told} msgfmt --check refuses that.")


def _is_like_english(lang: str) -> bool:
    return len(cldr_forms(lang)) == 2 and cldr_forms(lang).get("one") == [1]


def _too_few(entry: EntryPair, lang: str) -> Iterator[Fault]:
    """For forms that are only numbered, in a file that gives no rule."""
    needed = len(cldr_forms(lang))
    if len(entry.forms) < needed and base_language(lang) not in _SINGULAR_AFTER_NUMERALS:
        told = f"has {_forms(len(entry.forms))} where {lang} needs {needed}. Add the rest."
        yield Fault(entry, "plural_form", MISLEADS, told)


def _keyed(entry: EntryPair, lang: str, source_lang: str) -> Iterator[Fault]:
    if entry.convention == NUMBERED:
        yield from _too_few(entry, lang)
        return
    # A source that could choose a form and does not is worded to fit any number.
    has_forms = entry.sources[1:] or entry.forms[1:] or entry.convention == BRACKETS
    if not (has_forms or len(cldr_forms(source_lang)) == 1):
        return
    labels = [form.label or ("one" if entry.forms[1:] else "other") for form in entry.forms]
    categories = cldr_forms(lang, is_ordinal(stem(entry.sources[-1].block.key or "")))
    # For a form that it lacks, i18next takes the key without a suffix, or else another language.
    falls_back = entry.convention != SUFFIXED or not entry.forms[0].label
    if told := _lacking(labels, categories, lang, falls_back):
        yield Fault(entry, "plural_form", MISLEADS, told)


def _within_messages(entry: EntryPair, lang: str) -> Iterator[Fault]:
    for parse in entry.parsed.parses:
        choices = parse.sources[-1].choices
        chosen = {own.argument.name for own in choices if own.branches.keys() & {"one", "=1"}}
        for form, message in zip(entry.forms, parse.translations, strict=True):
            for choice in message.choices if isinstance(message, Message) else ():
                labels, categories = (
                    choice.branches.keys(),
                    cldr_forms(lang, choice.kind == ORDINAL),
                )
                is_needed = choice.argument.name in chosen or labels & set(CATEGORIES[:-1])
                if (
                    is_needed
                    and choice.kind != SELECT
                    and (told := _lacking(labels, categories, lang, falls_back=True))
                ):
                    span = choice.argument.start, choice.argument.end
                    yield Fault(entry, "plural_form", MISLEADS, told, form, gained=[span])


def _lacking(
    labels: Collection[str], categories: Mapping[str, Sequence[int]], lang: str, falls_back: bool
) -> str | None:
    """Return a sentence on the categories that some labels leave unserved, if there are any."""
    if falls_back and "other" in labels and base_language(lang) in _SINGULAR_AFTER_NUMERALS:
        return None
    lacking = []
    for name, numbers in categories.items():
        # A message with "=1" is for counts from 1, in French too, where `one` also serves 0.
        left = [] if name in labels else without_exact(numbers, labels)
        if left and not (left == [0] and name == "one"):
            lacking.append(f"{name} ({some_numbers(left)})")
    if not lacking:
        return None
    told = (
        f"lacks the plural form{'s' * bool(lacking[1:])} {', '.join(lacking)}, which {lang} needs."
    )
    unknown = [label for label in labels if label[0] != "=" and label not in CATEGORIES]
    return told + f" “{listed(unknown)}” is no category: their names stay English." * bool(unknown)


def _forms(count: int) -> str:
    return f"{count} plural form{'s' * (count != 1)}"
