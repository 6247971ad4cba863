"""gettext's .po files. Babel parses them."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice

from babel.messages.catalog import Catalog, Message
from babel.messages.pofile import PoFileError, PoFileParser

from polydrift.ingest.catalogues.entries import IGNORE, Entry, require_few
from polydrift.ingest.malformed import Malformed
from polydrift.text.blocks import CONTEXT_END

_CHARSET = re.compile(rb'"Content-Type:[^"\n]*charset=([\w.:-]+)', re.I)
_MSGID = re.compile(r"(?<![^\r\n])[ \t]*+msgid\b")
_LINE = re.compile(
    r'(?P<keyword>msg(?:ctxt|id|id_plural|str(?:\[\d\])?))?\s*+(?P<string>"(?:[^"\\]++|\\.)*+")'
)
# Arabic has six forms, and no language more.
_MOST_FORMS = 10


class _Messages(Catalog):
    """Keeps the messages as they come. Real headers have dates and rules that Babel refuses."""

    num_plurals = _MOST_FORMS

    def __init__(self) -> None:
        super().__init__()
        self.found: list[Message] = []

    def __setitem__(self, _: object, message: Message) -> None:
        if message.id or message.context is not None:
            self.found.append(message)


def po_entries(data: bytes) -> list[tuple[Entry, Entry]]:
    """Each message's source and translation. Obsolete ones are no part of the file."""
    text = _decoded(data)
    # The first is the header.
    require_few(len(_MSGID.findall(text)) - 1)
    lines, messages = list(_checked(re.split("\r\n?|\n", text))), _Messages()
    try:
        PoFileParser(messages, ignore_obsolete=True, abort_invalid=True).parse(lines)
    except PoFileError as error:
        raise _broken(error.lineno + 1) from None
    return [_entries(message, lines) for message in messages.found]


def _decoded(data: bytes) -> str:
    """The header names the encoding. A template says CHARSET, and a byte order mark overrules."""
    second = next(islice(re.finditer(rb"(?<![^\r\n])msgid\b", data), 1, None), None)
    declared = _CHARSET.search(data, 0, second.start() if second else len(data))
    name = declared[1].decode() if declared else "UTF-8"
    name = "UTF-8" if name == "CHARSET" or data.startswith(b"\xef\xbb\xbf") else name
    try:
        return data.decode(name).removeprefix("\ufeff")
    except LookupError:
        raise Malformed(f"its header names the unknown charset {name}. Use UTF-8.") from None
    except UnicodeError as error:
        line = data.count(b"\n", 0, getattr(error, "start", 0)) + 1
        cause = f"not {name}. Save the file as UTF-8, and say so in its header."
        raise Malformed(cause, line) from None


def _checked(lines: Sequence[str]) -> Iterator[str]:
    """Babel would take a string with no closing quote, and stumbles over some comments."""
    last = ""
    for number, line in enumerate(map(str.strip, lines), 1):
        if not line or line[0] == "#":
            yield "#" if line.startswith(("#~|", "#-")) else line
            last = "" if line else last
        elif (match := _LINE.fullmatch(line)) and _may_follow(match["keyword"], last):
            last = match["keyword"] or last
            yield f"{match['keyword']} {match['string']}" if match["keyword"] else line
        else:
            raise _broken(number)


def _may_follow(keyword: str | None, last: str) -> bool:
    if keyword is None:
        return bool(last)
    if keyword in ("msgstr", "msgid_plural"):
        return last == "msgid"
    return "[" not in keyword or last == "msgid_plural" or "[" in last


def _broken(line: int) -> Malformed:
    return Malformed(
        "not valid gettext. Look for a lost quote or keyword, or run `msgfmt --check`.", line
    )


def _entries(message: Message, lines: Sequence[str]) -> tuple[Entry, Entry]:
    first = last = message.lineno or 1
    starts = []
    while last < len(lines) and (line := lines[last]).startswith(('"', "msgstr", "msgid_")):
        last += 1
        starts += [last] * line.startswith("msgstr")
    ids, strings = (
        [own or ""] if isinstance(own, str | None) else list(own)
        for own in (message.id, message.string)
    )
    n_forms = len(starts) or max((n + 1 for n, form in enumerate(strings) if form), default=1)
    key = ids[0] if message.context is None else f"{message.context}{CONTEXT_END}{ids[0]}"
    ignored = any(map(IGNORE.search, [*message.user_comments, *message.auto_comments]))
    # For gettext, an entry whose first form is empty is not translated at all.
    forms = strings[:n_forms] if strings[0] else []
    return (
        Entry(key, ids, first, starts[0] - 1 if starts else last),
        Entry(key, forms, first, last, message.fuzzy, ignored),
    )
