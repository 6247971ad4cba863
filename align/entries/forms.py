"""The texts of an entry, each with the numbers that it is shown for."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from polydrift.align.entries.plural_keys import NUMBERED, Siblings, suffixes
from polydrift.text.blocks import Block
from polydrift.text.entries import PLURAL_FORMS, RANGE, traits, verbatim_forms
from polydrift.text.messages.message import Span
from polydrift.text.messages.plurals import cldr_forms, gettext_forms

_RANGE = re.compile(r"(\d{1,9})\.\.(\d{1,9})")


class Form(NamedTuple):
    """An entry's text, or one of its plural forms."""

    block: Block
    # As the program gets it.
    text: str
    # What a message calls a plural form, such as "few" or "msgstr[1]".
    label: str = ""
    # The whole numbers up to 1,000 that it is shown for. None stands for any.
    numbers: Sequence[int] | None = None
    # Where it starts in the block's text.
    offset: int = 0

    def in_block(self, spans: Iterable[Span]) -> tuple[Span, ...]:
        """Return some spans of this text as spans of the block's, whose white space is tidied."""

        def moved(place: int) -> int:
            return self.offset + len(" ".join(f"{self.text[:place]}.".split())) - 1

        return tuple(
            (moved(start), moved(start) + len(" ".join(self.text[start:end].split())))
            for start, end in spans
            if start < end
        )


def block_forms(block: Block, is_plural: bool = False) -> list[Form]:
    """Return the forms of one block. Only a gettext entry has several."""
    texts = verbatim_forms(block)
    if not (is_plural or texts[1:]):
        return [Form(block, texts[0])]
    forms, offset = [], 0
    served = _gettext_numbers(block, len(texts))
    for n, (text, line) in enumerate(zip(texts, block.text.split("\n"), strict=False)):
        forms.append(Form(block, text, f"msgstr[{n}]", served[n], offset))
        offset += len(line) + 1
    return forms


def keyed_forms(stem: str, siblings: Siblings, written: str, lang: str) -> list[Form]:
    """Return the forms that keys of one stem hold. The form for most numbers comes last."""
    own = {suffix: siblings[suffix] for suffix in suffixes(written) if suffix in siblings}
    categories = cldr_forms(lang, is_ordinal(stem))
    labels = [suffix.strip("._[]") for suffix in own]
    if written == NUMBERED:
        served = _unknown_numbers(len(own))
    else:
        served = [
            served_by(label or ("one" if labels[1:] else "other"), categories) for label in labels
        ]
    return [
        Form(block, verbatim_forms(block)[0], label, numbers)
        for block, label, numbers in zip(own.values(), labels, served, strict=True)
    ]


def is_ordinal(stem: str) -> bool:
    """Return whether i18next chooses a key's forms as for "1st" and "2nd"."""
    return stem.endswith("_ordinal")


def served_by(
    label: str, categories: Mapping[str, Sequence[int]], labels: Iterable[str] = ()
) -> Sequence[int] | None:
    """Return the numbers of a CLDR category, or of a branch like "=1". None stands for any.

    Such a branch among the `labels` takes its number from the categories.
    """
    if label == "other":
        return None
    if label.startswith("="):
        return [int(label[1:10]) if label[1:].isdecimal() else 1]
    # Rails, i18next and Apple take `zero` in any language.
    numbers = categories.get(label, [0] if label == "zero" else [])
    return without_exact(numbers, labels)


def without_exact(numbers: Sequence[int], labels: Iterable[str]) -> Sequence[int]:
    """Return the numbers that have no branch of their own, such as "=1", among some labels."""
    exact = {label for label in labels if label.startswith("=")}
    return [n for n in numbers if f"={n}" not in exact] if exact else numbers


def _gettext_numbers(block: Block, n_forms: int) -> Sequence[Sequence[int] | None]:
    rules = traits(block, PLURAL_FORMS)
    if not (served := gettext_forms(rules[0]) if rules else None):
        return _unknown_numbers(n_forms)
    if bounds := _RANGE.fullmatch("".join(traits(block, RANGE))):
        served = [[n for n in own if int(bounds[1]) <= n <= int(bounds[2])] for own in served]
    return [*served, *[()] * n_forms]


def _unknown_numbers(n_forms: int) -> list[Sequence[int] | None]:
    """With no rule, all but the last may be for one number. Of six, the first is for none."""
    return [*([0] if (n, n_forms) == (0, 6) else [1] for n in range(n_forms - 1)), None]
