"""gettext's .po files.

The libraries that read them do not serve a checker: Babel rewrites an entry's format flags by its
own guess and refuses real headers, and both it and polib take a string with no closing quote.
"""

import re
from collections.abc import Collection, Iterator
from functools import lru_cache
from itertools import islice
from unicodedata import normalize

from polydrift.ingest.catalogues.entries import IGNORE, Entry, Lines, Wanted, in_syntax
from polydrift.ingest.malformed import Malformed
from polydrift.text.blocks import CONTEXT_END, Literal
from polydrift.text.entries import PLURAL_FORMS, RANGE
from polydrift.text.messages import SYNTAXES

_CHARSET = re.compile(rb'"Content-Type:[^"\n]*charset=([\w.:-]+)', re.I)
_STRING = r'"(?:[^"\\\n]++|\\.)*+"'
_STRINGS = rf"(?:\s*+{_STRING})++"
_COMMENTS = r"\s*+(?:#.*+\s*+)*+"
_ENTRY = re.compile(
    rf"(?P<comments>{_COMMENTS})(?:msgctxt(?P<context>{_STRINGS})\s*+)?msgid(?P<id>{_STRINGS})\s*+"
    rf"(?:msgstr(?P<text>{_STRINGS})"
    rf"|msgid_plural(?P<plural>{_STRINGS})(?P<forms>(?:\s*+msgstr\s*+\[\d\]{_STRINGS})++))"
)
# As much of a broken entry as is sound. What follows is the fault.
_SOUND = re.compile(rf"{_COMMENTS}(?:(?:msgctxt|msgid){_STRINGS}\s*+(?=\S)(?!msgid\b|#))*+")
_FORM = re.compile(rf"\[(\d)\]({_STRINGS})")
_PIECE = re.compile(r'"((?:[^"\\]++|\\.)*+)"')
_ESCAPE = re.compile(r"\\(.)")
_ESCAPES = dict(zip("ntrabfv", "\n\t\r\a\b\f\v", strict=True))
_FLAGS = re.compile(r"#(?<![^\n]#),(.*)")
_PLURAL_FORMS = re.compile(r"^Plural-Forms:(.*)", re.M | re.I)
_BETWEEN_ENTRIES = re.compile(r'\n\n(?<="\n\n)(?=#|msgid\b|msgctxt)')
_WRAP = re.compile(r'"[ \t]*+\n\s*+"')
# What a file may spell otherwise than a key has it.
_ESCAPED = re.compile(r"""[\0-\x1f\\"'?]""")
# Picking entries saves time for up to so many keys. So many entries are read in any case.
_MOST_PICKED, _SHOW_SYNTAX = 100, 500
# The flags of other languages, by the syntax that comes nearest. The rest count as printf's.
_NEAREST = {"csharp": "braces", "perl-brace": "braces", "kde": "qt", "qt-plural": "qt"}


def po_entries(
    data: bytes, wanted: Wanted = None, stems: Collection[str] = ()
) -> Iterator[tuple[Entry, Entry]]:
    """Return each message's source and translation. Obsolete ones are no part of the file."""
    text = re.sub("\r\n?", "\n", _decoded(data))
    text = _without_unwanted(text, stems) if 0 < len(stems) <= _MOST_PICKED else text
    lines, at = Lines(text), 0
    rule: tuple[Literal, ...] = ()
    while entry := _ENTRY.match(text, at):
        at = entry.end()
        key = _joined(entry["id"])
        key = key if entry["context"] is None else f"{_joined(entry['context'])}{CONTEXT_END}{key}"
        if key and (wanted is None or key in wanted):
            yield _entries(entry, key, lines, rule)
        elif key:
            # Its source and its flags still show the catalogue's syntax.
            source = Entry(
                key,
                [_joined(entry["plural"] or entry["id"])],
                0,
                0,
                traits=_flags_in(entry["comments"])[1],
            )
            yield source, source
        else:
            header = _PLURAL_FORMS.search(_joined(entry["text"] or ""))
            rule = (Literal(PLURAL_FORMS, header[1].strip() if header else ""),)
    if (sound := _SOUND.match(text, at)) and sound.end() < len(text):
        cause = "not valid gettext. Look for a lost quote or keyword, or run `msgfmt --check`."
        raise Malformed(cause, lines.at(sound.end()))


def _without_unwanted(text: str, stems: Collection[str]) -> str:
    """Blank the entries that cannot have these keys. The first stay, to show the syntax."""
    pieces = (max(_ESCAPED.split(stem), key=len) for stem in stems)
    spellings = {normalize(form, own) for own in pieces for form in ("NFC", "NFD")}
    sought = re.compile("|".join(map(re.escape, spellings))).search
    entries = _BETWEEN_ENTRIES.split(text)
    unwrapped = _WRAP.sub("", "\0".join(entries)).split("\0")
    if len(unwrapped) != len(entries):
        return text
    return "\n\n".join(
        entry if n < _SHOW_SYNTAX or sought(flat) else "\n" * entry.count("\n")
        for n, (entry, flat) in enumerate(zip(entries, unwrapped, strict=True))
    )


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


def _entries(
    entry: re.Match[str], key: str, lines: Lines, rule: tuple[Literal, ...]
) -> tuple[Entry, Entry]:
    comments, _, singular, text, plural, forms = entry.groups()
    is_fuzzy, traits = _flags_in(comments)
    ids = [_joined(singular), _joined(plural)] if plural else [_joined(singular)]
    if plural:
        by_index = {int(index): _joined(form) for index, form in _FORM.findall(forms)}
        strings = [by_index.get(n, "") for n in range(max(by_index) + 1)]
    else:
        strings, rule = [_joined(text)], ()
    first, end_of_source = (
        lines.at(entry.start("id")),
        lines.at(entry.end("plural" if plural else "id")),
    )
    ignored = IGNORE.search(_own(comments)) is not None
    # For gettext, an entry whose first form is empty is not translated at all.
    strings = strings if strings[0] else []
    return (
        Entry(key, ids, first, end_of_source, traits=traits),
        Entry(key, strings, first, lines.at(entry.end()), is_fuzzy, ignored, traits + rule),
    )


def _joined(strings: str) -> str:
    is_whole = strings.count('"') == 2
    text = strings.lstrip()[1:-1] if is_whole else "".join(_PIECE.findall(strings))
    return _ESCAPE.sub(lambda sign: _ESCAPES.get(sign[1], sign[1]), text) if "\\" in text else text


def _own(comments: str) -> str:
    """Return an entry's comments. Those above an obsolete entry before it are that one's."""
    return comments.rpartition("#~")[2].partition("\n")[2] if "#~" in comments else comments


def _flags_in(comments: str) -> tuple[bool, tuple[Literal, ...]]:
    return _flags(",".join(_FLAGS.findall(_own(comments))))


@lru_cache(maxsize=100)
def _flags(written: str) -> tuple[bool, tuple[Literal, ...]]:
    """Return whether an entry is fuzzy, and the traits that its other flags give."""
    flags = [flag.strip() for flag in written.split(",")]
    formats = [f.removeprefix("possible-")[:-7] for f in flags if f.endswith("-format")]
    names = [
        name if name in SYNTAXES else _NEAREST.get(name, "printf")
        for name in formats
        if not name.startswith(("no-", "impossible-"))
    ]
    ranges = (Literal(RANGE, flag[6:].strip()) for flag in flags if flag.startswith("range:"))
    return "fuzzy" in flags, (*(in_syntax(*names) if formats else ()), *ranges)
