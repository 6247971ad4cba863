"""The table of template rules, whose notation templates.toml explains."""

import fnmatch
import re
import tomllib
from collections.abc import Callable, Mapping, Sequence
from functools import cache, lru_cache, partial
from importlib.resources import files
from typing import Any

from polydrift.ingest.wikitext import quantities
from polydrift.ingest.wikitext.markers import BLANK, UNKNOWN
from polydrift.ingest.wikitext.namespaces import folded

Arguments = dict[str, str]
Rule = Callable[[Arguments], str]

_OPTIONAL = re.compile(r"\[([^\[\]]*)\]")
_FIELD = re.compile(r"\{([^{}]*)\}")
_LINK_SIGNS = str.maketrans({"⟦": "[[", "⟧": "]]"})
_NAMES_REMEMBERED = 1 << 15
_NOTHING = BLANK + "\n"
# No template in a sentence has more arguments without a name.
_POSITIONS = [str(position) for position in range(1, 13)]


def filled_arguments(arguments: Mapping[str, str], template: str) -> Arguments:
    """Return the arguments that show something, by lower-case name or by position from "1"."""
    shown = {}
    for name, written in arguments.items():
        value = written.strip()
        if value.strip(_NOTHING):
            # A list keeps the line break that makes its first mark a mark.
            is_list = value[0] in "*#" and "\n" in written
            shown[name.lower()] = "\n" * is_list + value
    return shown | {"template": template.strip()}


def in_order(arguments: Arguments) -> list[str]:
    """Return the first arguments that have no name, with "" in the place of one that is empty."""
    values = [arguments.get(position, "") for position in _POSITIONS]
    while values and not values[-1]:
        values.pop()
    return values


def glossed(values: Sequence[str]) -> str:
    """Return a name with its other forms in brackets."""
    name, *forms = values or [""]
    return f"{name} ({', '.join(forms)})" if forms else name


def disambiguation(_: Arguments) -> str:
    """The rule of the templates that mark a disambiguation page."""
    return ""


def unseen(_: Arguments) -> str:
    """The rule of the templates whose arguments look like prose, but are not shown in it."""
    return ""


def lookup(_: Arguments) -> str:
    """The rule of the templates whose arguments only say which value to fetch or work out."""
    return UNKNOWN


class Rules:
    """One wiki's rules, over those that all wikis share."""

    def __init__(self, lang: str) -> None:
        table = _table()
        self._exact: dict[str, Rule] = {}
        self._globs: list[tuple[re.Pattern[str], Rule]] = []
        own = table.get(lang.partition("-")[0], {})
        for section in (table["all"], own):
            for pattern, names in section.items():
                self._add(names, _NAMED.get(pattern) or _compile(pattern, lang))
        self.find = lru_cache(maxsize=_NAMES_REMEMBERED)(self._find)

    def _add(self, names: list[str], rule: Rule) -> None:
        for name in names:
            if "*" in name or "[" in name:
                self._globs.insert(0, (re.compile(fnmatch.translate(name)), rule))
            else:
                self._exact[name] = rule

    def _find(self, name: str) -> Rule | None:
        """Return the rule for a template's name, if there is one."""
        name = name.replace("_", " ").strip()
        title = name[:1].lower() + name[1:]
        matches = (rule for glob, rule in self._globs if glob.match(title))
        return self._exact.get(folded(name)) or next(matches, None)


@lru_cache(maxsize=64)
def rules_of(lang: str) -> Rules:
    """Return a wiki's rules. They outlive a task, since most templates recur in every batch."""
    return Rules(lang)


@lru_cache(maxsize=_NAMES_REMEMBERED)
def names_data(name: str) -> bool:
    """Return whether a template's folded name says that it fetches data."""
    spaced = f" {name} "
    return any(word in spaced for word in _table()["data_words"])


@cache
def _table() -> dict[str, Any]:
    return tomllib.loads(files(__package__).joinpath("templates.toml").read_text("utf-8"))


def _compile(pattern: str, lang: str) -> Rule:
    groups = []
    for i, group in enumerate(_OPTIONAL.split(pattern)):
        pieces = _FIELD.split(group)
        fields = [_field(field, lang) for field in pieces[1::2]]
        if group:
            groups.append((i % 2 == 1, "{}".join(pieces[::2]).translate(_LINK_SIGNS), fields))

    def rule(arguments: Arguments) -> str:
        shown = ""
        for optional, form, fields in groups:
            values = [field(arguments) for field in fields]
            if all(values):
                shown += form.format(*values)
            elif not optional:
                return ""
        return shown

    return rule


def _field(field: str, lang: str) -> Rule:
    first, dots, separator = field.partition("..")
    if dots:
        return lambda arguments: separator.join(_positional(arguments)[int(first) - 1 :])
    if field == "date":
        return partial(_date, lang)
    return partial(_first_given, field.split("|"))


def _first_given(names: list[str], arguments: Arguments) -> str:
    for name in names:
        if name in arguments:
            return arguments[name]
        if name == "last" and (values := _positional(arguments)):
            return values[-1]
    return ""


def _positional(arguments: Arguments) -> list[str]:
    return [value for name, value in arguments.items() if name.isdigit()]


def _date(lang: str, arguments: Arguments) -> str:
    values = in_order(arguments) or [arguments.get(name, "") for name in ("year", "month", "day")]
    if UNKNOWN in "".join(values):
        return UNKNOWN
    return quantities.date_in(values, lang) or next(filter(None, values), "")


def _quantity(arguments: Arguments) -> str:
    shown = quantities.measure(_positional(arguments))
    return UNKNOWN if UNKNOWN in shown or "1" not in arguments else shown


def _fraction(arguments: Arguments) -> str:
    values = _positional(arguments)
    return f"1/{values[0]}" if len(values) == 1 else " ".join([*values[:-2], "/".join(values[-2:])])


_NAMED: dict[str, Rule] = {
    "quantity": _quantity,
    "fraction": _fraction,
    "glossed": lambda arguments: glossed(_positional(arguments)),
    "unseen": unseen,
    "lookup": lookup,
    "disambiguation": disambiguation,
}
