"""Translations whose placeholders are not their source's."""

import re
from collections.abc import Iterable, Iterator, Sequence

from polydrift.align.entries.forms import Form, served_by
from polydrift.align.entries.pairing import Catalogues, EntryPair
from polydrift.align.entries.parsing import UNDEFINED, Parse
from polydrift.checks.entry_faults import CHANGED, FAILS, MISLEADS, Fault, some_numbers, written
from polydrift.checks.interface import BREAKS, HINT, Check
from polydrift.text.messages import SYNTAXES
from polydrift.text.messages.message import (
    ORDINAL,
    SELECT,
    Choice,
    Message,
    Placeholder,
    Span,
)
from polydrift.text.messages.plurals import cldr_forms
from polydrift.text.quoting import contrasted, listed

CHECKS = (
    Check("placeholder", *CHANGED, "A placeholder is lost, made up or of another type."),
    Check("plural_number", *CHANGED, "A plural form for several numbers does not show which."),
)
# What names the argument by which a plural form is chosen.
_COUNT = re.compile(r"(?i)count|num|\bn\b")
# The branches for nothing, which say what they like.
_NONE = ("=0", "zero")


def faults(catalogues: Catalogues) -> Iterator[Fault]:
    """Return what a program would crash on, or show with a gap."""
    for entry in catalogues.finished:
        for parse in entry.parsed.parses:
            for form, own in zip(entry.forms, parse.translations, strict=True):
                if (
                    isinstance(own, Message)
                    and form.text
                    and (own.placeholders or parse.sources[-1].placeholders)
                ):
                    yield from _Arguments(entry, parse, form, own).faults(catalogues.lang)


class _Arguments:
    """The arguments of one form of a translation, beside those of its source."""

    def __init__(self, entry: EntryPair, parse: Parse, form: Form, message: Message) -> None:
        self._entry, self._syntax, self._sources = entry, parse.syntax, parse.sources
        self._form, self._message = form, message
        self._source, self._theirs = entry.sources[-1], parse.sources[-1]

    def faults(self, lang: str) -> Iterator[Fault]:
        yield from self._undefined()
        lost, gained, fails = self._unmatched()
        if (number := self._number(lost)) and not fails:
            lost = [own for own in lost if own.name != number[0].name]
            yield from self._numberless(self._form.label, self._form.numbers, number)
        if lost or gained:
            spans = _spans(lost), _spans(gained)
            texts = written(self._source, spans[0]), written(self._form, spans[1])
            told = contrasted(*texts, "its source", "the placeholder ")
            told += self._advice(*texts) + f" {FAILS}" * fails
            odds = BREAKS if fails else MISLEADS
            yield Fault(self._entry, "placeholder", odds, told, self._form, None, *spans)
        for choice in self._message.choices:
            yield from self._branches(choice, lang)

    def _unmatched(self) -> tuple[list[Placeholder], list[Placeholder], bool]:
        """Return what is lost and what is gained, and whether the program fails on it."""
        syntax, ours, theirs = self._syntax, self._message.placeholders, self._theirs.placeholders
        # msgfmt holds every form against the source's plural alone.
        sources = [self._theirs] if self._entry.string and syntax.is_strict else self._sources
        known = {own.name: own.type for source in sources for own in source.placeholders}
        typed = {(own.name, own.type) for own in theirs}
        made_up = [
            own
            for own in ours
            if own.name not in known
            and (own.is_shown or syntax.is_strict)
            and not (self._entry.convention and _COUNT.search(own.name))
        ]
        retyped = [
            own
            for own in ours
            if known.get(own.name, own.type) != own.type
            and (own.name, own.type) not in typed
            and not (own.type == "any" and _is_for_one(self._form.numbers))
        ]
        shown = {own.name for own in ours if own.is_shown or own.type == "any"}
        lacking = [own for own in theirs if own.is_shown and own.name not in shown]
        fails = syntax.is_strict and (
            bool(made_up or (lacking and self._theirs.needs_all))
            or not all(syntax.converts(known[own.name], own.type) for own in retyped)
        )
        if _is_for_one(self._form.numbers) and not self._theirs.needs_all:
            lacking = self._needed_for_one(lacking)
        names = {own.name for own in retyped}
        lost = lacking + [own for own in theirs if own.name in names]
        return lost, made_up + retyped, fails

    def _needed_for_one(self, lacking: Sequence[Placeholder]) -> list[Placeholder]:
        """A form for nothing says what it likes. One for 1 needs what the source's singular has."""
        if not any(self._form.numbers or ()):
            return []
        singular = {own.name for own in self._sources[-2:][0].placeholders}
        needed = singular | {own.name for own in self._number(lacking)}
        return [own for own in lacking if own.name in needed]

    def _number(self, lost: Sequence[Placeholder]) -> list[Placeholder]:
        """Return those of the lost that stand for the number by which this form was chosen."""
        if self._form.numbers is None:
            return []
        theirs = self._theirs.placeholders
        names = {own.name for own in theirs if _COUNT.search(own.name)}
        names = names or {own.name for own in theirs if own.type.endswith(("int", "unsigned"))}
        shown = {own.name for own in self._message.placeholders}
        left_out = [
            own for own in lost if own.name not in shown and own.name in (names or [own.name])
        ]
        return [own for own in left_out if own.name == left_out[0].name]

    def _numberless(
        self, label: str, numbers: Sequence[int] | None, number: Sequence[Placeholder]
    ) -> Iterator[Fault]:
        if numbers is None or numbers[1:]:
            lost, served = _spans(number), some_numbers(numbers) if numbers else "most numbers"
            told = (
                f"leaves out {listed(written(self._source, lost))} in its form "
                f"{label or 'for one'}, which is shown for {served} alike. Put the number in."
            )
            # French says "un fichier" for 1, and its programs seldom show that message for 0.
            odds = HINT if _is_for_one(numbers) else MISLEADS
            yield Fault(self._entry, "plural_number", odds, told, self._form, lost=lost)

    def _branches(self, choice: Choice, lang: str) -> Iterator[Fault]:
        """Return the branches that lack the number, or what each of the source's branches has."""
        name, source = choice.argument.name, self._theirs
        # Of several choices by one argument, only what all have in common is sure to be needed.
        theirs = [own for own in source.choices if own.argument.name == name]
        if not theirs:
            return
        usual = _shown_in_all(source, [own.branches["other"] for own in theirs])
        some = (
            span for own in theirs for label, span in own.branches.items() if label not in _NONE
        )
        always = _shown_in_all(source, list(some))
        categories = cldr_forms(lang, choice.kind == ORDINAL)
        for label, span in choice.branches.items():
            numbers = (
                None if choice.kind == SELECT else served_by(label, categories, choice.branches)
            )
            shown = self._message.shown_with(span)
            if name not in shown and choice.kind != SELECT and name in usual:
                yield from self._numberless(label, numbers, [usual[name]])
            lost = _spans(always[own] for own in always if own not in shown and own != name)
            if lost and (numbers is None or any(numbers)):
                told = f"lacks {listed(written(self._source, lost))} in its branch {label}."
                yield Fault(self._entry, "placeholder", MISLEADS, told, self._form, lost=lost)

    def _undefined(self) -> Iterator[Fault]:
        if spans := _spans(own for own in self._message.placeholders if own.type == UNDEFINED):
            told = (
                f"has {listed(written(self._form, spans))}, which its “placeholders” do not "
                "define. The extension would fail to load."
            )
            yield Fault(self._entry, "placeholder", BREAKS, told, self._form, gained=spans)

    def _advice(self, lost: Sequence[str], gained: Sequence[str]) -> str:
        if sorted(lost) == sorted(gained):
            is_python = self._theirs.needs_all
            return " Keep their order." if is_python else " To reorder them, number them: %2$s."
        is_icu = self._syntax in (SYNTAXES["icu"], SYNTAXES["java"])
        hidden = is_icu and "'" in self._form.text and any(t in self._form.text for t in lost)
        return " An apostrophe before it makes it text: write '' or ’." * hidden


def _is_for_one(numbers: Sequence[int] | None) -> bool:
    """Return whether a form serves no more than one number beside 0."""
    return numbers is not None and len(numbers) <= 1 + (0 in numbers[:1] and numbers[-1] == 1)


def _shown_in_all(message: Message, branches: Sequence[Span]) -> dict[str, Placeholder]:
    first, *others = (message.shown_with(branch) for branch in branches)
    return {name: own for name, own in first.items() if all(name in other for other in others)}


def _spans(placeholders: Iterable[Placeholder]) -> list[Span]:
    return sorted({(own.start, own.end) for own in placeholders})
