"""Translations that are not valid in their syntax, or whose placeholders are not their source's."""

import re
from collections.abc import Iterable, Iterator, Sequence

from polydrift.align.entries.forms import Form, served_by
from polydrift.align.entries.pairing import Catalogues, EntryPair
from polydrift.align.entries.parsing import Parse
from polydrift.checks.entry_faults import CHANGED, MISLEADS, Fault, some_numbers, written
from polydrift.checks.interface import BREAKS, HINT, Check
from polydrift.text.entries import DEFINED, INVALID, traits
from polydrift.text.messages import SYNTAXES
from polydrift.text.messages.message import (
    ORDINAL,
    SELECT,
    Choice,
    Message,
    MessageError,
    Placeholder,
    Span,
)
from polydrift.text.messages.plurals import cldr_forms
from polydrift.text.quoting import contrasted, listed

CHECKS = (
    Check("message_syntax", *CHANGED, "A translation is not valid in its message's syntax."),
    Check("placeholder", *CHANGED, "A placeholder is lost, made up or of another type."),
    Check("plural_number", *CHANGED, "A plural form for several numbers does not show which."),
)
_FAILS = "It would fail at run time."
# What names the argument by which a plural form is chosen.
_COUNT = re.compile(r"(?i)count|num|\bn\b")
# The branches for nothing, which say what they like.
_NONE = ("=0", "zero")
_WEBEXTENSION = SYNTAXES["webextension"]


def faults(catalogues: Catalogues) -> Iterator[Fault]:
    """Return what a program would refuse, crash on, or show with a gap."""
    for entry in catalogues.finished:
        yield from _refused(entry)
        for parse in entry.parsed.parses:
            for form, message in zip(entry.forms, parse.translations, strict=True):
                if isinstance(message, MessageError):
                    told = f"is no valid {parse.syntax.title}: {message}. {_FAILS}"
                    spans = [(message.start, message.end)]
                    yield Fault(entry, "message_syntax", BREAKS, told, form, gained=spans)
                elif form.text and (message.placeholders or parse.sources[-1].placeholders):
                    yield from _Arguments(entry, parse, form, message).faults(catalogues.lang)


def _refused(entry: EntryPair) -> Iterator[Fault]:
    """Return what the tool that builds or loads the file refuses, whatever the syntax."""
    source = entry.sources[0].text
    is_gettext = entry.string is not None and (entry.string.key or "").endswith(source)
    for form in entry.forms:
        for cause in traits(form.block, INVALID) if form.block.literals else ():
            yield Fault(entry, "message_syntax", BREAKS, f"cannot be loaded: {cause}.", form)
        for verb, side in (("begin", 0), ("end", -1)) if is_gettext and form.text else ():
            if (source[side] == "\n") != (form.text[side] == "\n"):
                told = f"and its source do not both {verb} with a line break. msgfmt refuses that."
                yield Fault(entry, "message_syntax", MISLEADS, told, form)


class _Arguments:
    """The arguments of one form of a translation, beside those of its source."""

    def __init__(self, entry: EntryPair, parse: Parse, form: Form, message: Message) -> None:
        self._entry, self._syntax, self._sources = entry, parse.syntax, parse.sources
        self._form, self._message = form, message
        self._source, self._theirs = entry.sources[-1], parse.sources[-1]
        if parse.syntax is _WEBEXTENSION:
            self._theirs = _resolved(self._theirs, self._source)
            self._message, self._sources = _resolved(message, form), [self._theirs]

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
            told += self._advice(*texts) + f" {_FAILS}" * fails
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
            and not any(other[:2] == own[:2] for other in theirs)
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
        return sorted(lost, key=_start), sorted(made_up + retyped, key=_start), fails

    def _needed_for_one(self, lacking: Sequence[Placeholder]) -> list[Placeholder]:
        """A form for nothing says what it likes. One for 1 needs what the source's singular has."""
        if not any(self._form.numbers or ()):
            return []
        singular = {own.name for own in self._sources[-2:][0].placeholders}
        number = self._number(lacking)
        return [own for own in lacking if own.name in singular or own in number]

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
            shown = _shown_with(self._message, span)
            if name not in shown and choice.kind != SELECT and name in usual:
                yield from self._numberless(label, numbers, [usual[name]])
            lost = _spans(always[own] for own in always if own not in shown and own != name)
            if lost and (numbers is None or any(numbers)):
                told = f"lacks {listed(written(self._source, lost))} in its branch {label}."
                yield Fault(self._entry, "placeholder", MISLEADS, told, self._form, lost=lost)

    def _undefined(self) -> Iterator[Fault]:
        ours = self._message.placeholders if self._syntax is _WEBEXTENSION else ()
        if spans := _spans(own for own in ours if own.type == "undefined"):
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


def _resolved(message: Message, form: Form) -> Message:
    """Return an extension's message with each `$name$` as the argument that it is defined to be."""
    defined = dict(own.split("=", 1) for own in traits(form.block, DEFINED))
    found = []
    for own in message.placeholders:
        content = defined.get(own.name)
        if content is None and not own.name.isdigit():
            found.append(own._replace(type="undefined"))
        elif content is None or re.fullmatch(r"\$\d", content):
            found.append(own._replace(name=content[1:] if content else own.name))
        else:
            found.append(own)
    return Message(found)


def _shown_with(message: Message, branch: Span) -> dict[str, Placeholder]:
    """Return, by name, what a reader may see along with one branch of a choice."""
    rivals = [
        span
        for choice in message.choices
        if any(_holds(span, branch) for span in choice.branches.values())
        for span in choice.branches.values()
        if not _holds(span, branch)
    ]
    shown = (own for own in message.placeholders if own.is_shown)
    return {
        own.name: own for own in shown if not any(_holds(s, (own.start, own.end)) for s in rivals)
    }


def _shown_in_all(message: Message, branches: Sequence[Span]) -> dict[str, Placeholder]:
    first, *others = (_shown_with(message, branch) for branch in branches)
    return {name: own for name, own in first.items() if all(name in other for other in others)}


def _holds(outer: Span, inner: Span) -> bool:
    return outer[0] <= inner[0] and inner[1] <= outer[1]


def _spans(placeholders: Iterable[Placeholder]) -> list[Span]:
    return list(dict.fromkeys((own.start, own.end) for own in placeholders))


def _start(placeholder: Placeholder) -> int:
    return placeholder.start
