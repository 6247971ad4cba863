"""What a program fills into a message, and so a translation must keep."""

import re
from collections.abc import Iterator, Sequence

from polydrift.checks.catalogue.entries.markup import without_markup
from polydrift.text.links import ADDRESS

_MARK = re.compile(
    r"""%%
      | (?P<named>%(?:\(|<)(?P<name>[\w.-]++)[)>](?:[-+\#0]*+\d*+(?:\.\d*+)?(?P<type>[a-zA-Z]))?
          | (?<![^\W\d])%(?P<symfony>[a-zA-Z_]\w{2,}+)%(?![a-z]))
      | (?!(?<=\d)%[a-z-]{2})%(?:(?P<position>[1-9]\d?)\$)?[-+\#0']*+(?:\d++|\*)?(?:\.(?:\d++|\*))?
          (?P<conversion>(?:hh?|ll?|[zjt])?[diuxX] | [sr@c] | l?[feg])
      | (?P<numbered>(?<![\d%])%L?[1-9](?![\dA-F$]) | \$[1-9](?![\d]|[.,]\d) | \$[A-Z_]\w*+\$)
      | (?P<choice>\{\s*+(?P<chooser>[\w.]++)\s*+,\s*+(?:plural|select|selectordinal)\s*+,)
      | \{\{-?\s*+(?P<doubled>[\w.$-]++)\s*+(?:[,|][^{}]*+)?\}\}
      | [%$]?\{\s?(?P<braced>[\w.\[\]-]*+)\s?(?:[!:][^\s{}]*+|,\s*+(?:number|date|time)[^{}]*+)?\}
      | [{}]""",
    re.VERBOSE,
)
# Each language writes dates with its own choice of these.
_DATE_FORMAT = re.compile(r"%[-_0^]?[YyBbHIMmAa](?![A-Za-z]{2})")
_INTERVAL = re.compile(r"(?:^|\|)\s*+\{\d+\} (?=.*\||[^|]*$)")
# Of CLDR's plural forms. A language that has them all has one for zero, which comes first.
_ALL_FORMS = 6

# How each is written, by what it stands for.
Placeholders = dict[str, str]


def placeholders(text: str) -> Placeholders:
    """`%s %d` stands for the same as `%2$d %1$s`, and `{}` for the same as `{0}`."""
    text = ADDRESS.sub(_without_escapes, without_markup(text))
    text = _INTERVAL.sub(" ", text) if "|" in text else text
    return dict(_found(text))


def unmatched(source: Sequence[str], forms: Sequence[str]) -> tuple[list[str], list[str]]:
    """The placeholders that a translation's plural forms lose, and those that they make up."""
    if any(map(_DATE_FORMAT.search, (ADDRESS.sub("", form) for form in source))):
        source, forms = ([re.sub(r"%[-_0^]?\w", "", f) for f in own] for own in (source, forms))
    ours, theirs = list(map(placeholders, source)), list(map(placeholders, forms))
    known = {name: written for own in ours for name, written in own.items()}
    lost: Placeholders = {}
    for n, own in enumerate(theirs, 1):
        lacking = {name: written for name, written in ours[-1].items() if name not in own}
        # A form for one number may say that number in words, and that for none something else.
        is_for_none = n == 1 and len(theirs) == _ALL_FORMS
        lost |= lacking if n == len(theirs) or (len(lacking) > 1 and not is_for_none) else {}
    families = {name[0] for name in known}
    gained = [
        written
        for own in theirs
        for name, written in own.items()
        # Where the source formats nothing, a per cent or dollar sign is just that.
        if name not in known and (name[0] in families or name[0] == "{")
    ]
    return list(lost.values()), list(dict.fromkeys(gained))


def _without_escapes(address: re.Match[str]) -> str:
    return re.sub("%[0-9A-Fa-f]{2}", "", address[0])


def _found(text: str) -> Iterator[tuple[str, str]]:
    # For each open brace, whether it is an ICU choice, in which the next brace opens a branch.
    braces: list[bool] = []
    position = printed = unnamed = 0
    while mark := _MARK.search(text, position):
        position = mark.end()
        if braces and braces[-1] and mark[0][0] == "{":
            braces.append(False)
            position = mark.start() + 1
        elif mark["choice"] or mark[0] == "{":
            braces.append(bool(mark["choice"]))
            if name := mark["chooser"]:
                yield f"{{{name}{{", f"{{{name}}}"
        elif mark[0] == "}":
            del braces[-1:]
        elif mark["conversion"]:
            printed += 1
            yield f"%{mark['position'] or printed}{mark['conversion'].replace('i', 'd')}", mark[0]
        elif mark["named"]:
            kind = (mark["type"] or "").replace("i", "d")
            yield f"%({mark['name'] or mark['symfony']}){kind}", mark[0]
        elif mark["doubled"]:
            yield f"{{{{{mark['doubled']}", mark[0]
        elif mark["braced"] is not None:
            unnamed += not mark["braced"]
            yield f"{{{mark['braced'] or unnamed - 1}{mark[0][0]}", mark[0]
        elif mark["numbered"]:
            yield mark[0].replace("%L", "%"), mark[0]
