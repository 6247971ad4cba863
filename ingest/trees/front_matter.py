"""The front matter at the top of a page, in YAML, TOML or JSON: its settings and its prose."""

import json
import re
import textwrap
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import yaml

from polydrift.ingest.malformed import Malformed

_OPENING = r"\s*+(?><!--.*?-->\s*+)?"
_FRONT_MATTER = re.compile(
    _OPENING
    + r"""(?:
        ---[ \t]*+(?P<yaml>(?=\s*+(?:\#|---|["']?[\w .-]++["']?[:：])).*?)\n(?:---|\.\.\.)
      | \+\+\+[ \t]*+(?P<toml>\n.*?)\+\+\+
      | (?P<json>\{\s*+"[^\n]*\}(?=[ \t]*\n) | \{\s*+".*?\n\})
    )[ \t]*+(?:\n|\Z)""",
    re.VERBOSE | re.DOTALL,
)
# It is taken to end at the first blank line.
_UNCLOSED = re.compile(r"---[ \t]*+(?P<yaml>\n[a-z][\w-]*+:[^\n]*+(?:\n[^\n]++)*+)")
_KEY = r"""(?:[\w-]++|"[^"\n]*+"|'[^'\n]*+')"""
_DEEPEST = 200
_LONG_KEY = re.compile(rf"(?:^|[{{,])[ \t\[]*+(?:{_KEY}[ \t]*+\.[ \t]*+){{{_DEEPEST}}}", re.M)
_YAML_ENTRY = re.compile(
    r"""^["']?([\w .-]++)["']?[ ]*+[:：]([^\n]*+(?:\n++[ \t-][^\n]*+)*+)""", re.M
)

# The last words of the keys under which site generators and their themes keep prose.
_PROSE_KEY = re.compile(
    "abstract|alt|answer|body|caption|content|desc|description|details|excerpt|intro|label|lead"
    "|message|question|summary|tagline|text|(?:sub)?(?:heading|headline|title)"
)
# What stands below a key that ends so is for the navigation, a program or the page's authors.
_SETTING_KEY = re.compile(
    "authors?|comments?|group|head|ignore|keywords|menus?|nav|navigation|notes?|sidebar|todo"
)
_KEY_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+")
# Under any other key, only a whole sentence is prose.
_SENTENCE = re.compile(r"(?:\w\S*+\s++){4}.*[.!?।؟](?:\s|$)|\w{4}[。！？]", re.S)
# In bytes. A shorter one is mostly a gloss that a translation adds to a title that it keeps.
_SHORTEST_SUBTITLE = 25
_NO_WORDS = re.compile(r"(?i:true|false|null)|[\W\d]*+|[!-~]*?(?:/|\w\.\w)[!-~]*+")


class Entry(NamedTuple):
    """One value. Its `key` has the names that lead to it, with no numbers for a list's items."""

    key: tuple[str, ...]
    value: str
    # Lines of the file, from 1.
    line: int
    last_line: int


class Fault(NamedTuple):
    """Why a site generator would refuse the front matter, and the line at which it would stop."""

    cause: str
    line: int
    text: str


@dataclass
class FrontMatter:
    entries: list[Entry] = field(default_factory=list)
    # The character at which the page's body starts.
    end: int = 0
    fault: Fault | None = None

    def get(self, key: str) -> str:
        """Return a value on one line, or "" if there is none. A dot leads one level down."""
        found = (e.value for e in self.entries if ".".join(e.key).lower() == key.lower())
        return " ".join(next(found, "").split())

    @property
    def prose(self) -> list[Entry]:
        """The entries that a reader of the page sees, but for its titles."""
        return list(filter(_is_prose, self.entries))


def front_matter_entry(source: str, key: str) -> str:
    """Return one entry of a page's front matter, as `FrontMatter.get` does."""
    return read_front_matter(source).get(key)


def read_front_matter(source: str) -> FrontMatter:
    """Return a page's front matter. If it is broken, it holds the entries that can be read."""
    match = _FRONT_MATTER.match(source) or _UNCLOSED.match(source)
    if match is None:
        return FrontMatter()
    language = str(match.lastgroup)
    text, first = match[language], source.count("\n", 0, match.start(language)) + 1
    found = FrontMatter(end=match.end())
    try:
        if language == "yaml":
            found.entries = list(_yaml_entries(text, first))
        else:
            found.entries = list(_located(_values(_loaded(text, language)), text, first))
    except RecursionError:
        raise _too_deep() from None
    except (ValueError, yaml.YAMLError) as error:
        cause, offset = _explained(error)
        lines = text.rstrip().split("\n")
        offset = min(offset, len(lines) - 1)
        found.fault = Fault(
            f"it is not {language.upper()} ({cause})", first + offset, lines[offset]
        )
        if language == "yaml":
            found.entries = list(_salvaged(text, first))
    if match.re is _UNCLOSED:
        found.fault = Fault("no line of --- closes it", 1, "---")
    return found


def _is_prose(entry: Entry) -> bool:
    words = [[word.lower() for word in _KEY_WORD.findall(name)] or [""] for name in entry.key]
    if not words or any(_SETTING_KEY.fullmatch(own[-1]) for own in words):
        return False
    # The page's title has a column of its own, and each language shortens it as it needs to.
    if len(words) == 1 and words[0][-1].endswith(("title", "label")):
        return words[0][-1] == "subtitle" and len(entry.value.encode()) >= _SHORTEST_SUBTITLE
    if _PROSE_KEY.fullmatch(words[-1][-1]):
        return not _NO_WORDS.fullmatch(entry.value.strip())
    return _SENTENCE.search(entry.value[:1000]) is not None


def _too_deep() -> Malformed:
    return Malformed("its front matter is nested hundreds of levels deep. Flatten it.", 1)


def _explained(error: Exception) -> tuple[str, int]:
    """Return a parser's complaint, and its line in the front matter, from 0."""
    if isinstance(error, yaml.MarkedYAMLError):
        is_unfinished = "scanning" in (error.context or "")
        mark = error.context_mark if is_unfinished else error.problem_mark
        return str(error.problem), mark.line if mark else 0
    line = re.search(r"\bline (\d+)", str(error))
    return re.split(r" \(at |: line |\n", str(error))[0], int(line[1]) - 1 if line else 0


@dataclass
class _Collection:
    """A YAML list, or a mapping with the keys that it has had and the one that awaits its value."""

    path: tuple[str, ...]
    keys: set[str] | None
    key: str | None = None


def _yaml_entries(text: str, first: int) -> Iterator[Entry]:
    """Parser events build no tree and expand no alias, so the work is linear in the text."""
    stack = [_Collection((), None)]
    for event in yaml.parse(text, yaml.CBaseLoader):
        if isinstance(event, yaml.CollectionEndEvent):
            stack.pop()
        if not isinstance(event, yaml.NodeEvent):
            continue
        within, value = stack[-1], getattr(event, "value", "")
        path = within.path if within.key is None else (*within.path, within.key)
        if within.keys is not None and within.key is None:
            if value and value != "<<" and value in within.keys:
                mark: Any = event.start_mark
                raise yaml.MarkedYAMLError(None, None, f"{value} is given twice", mark)
            within.keys.add(value)
            within.key = value
        else:
            within.key = None
            if isinstance(event, yaml.ScalarEvent) and event.start_mark and event.end_mark:
                line, end = event.start_mark.line, event.end_mark
                yield Entry(
                    path, value, first + line, first + max(line, end.line - (not end.column))
                )
        if isinstance(event, yaml.CollectionStartEvent):
            is_mapping = isinstance(event, yaml.MappingStartEvent)
            stack.append(_Collection(path, set() if is_mapping else None))
            if len(stack) > _DEEPEST:
                raise _too_deep()


def _salvaged(text: str, first: int, path: tuple[str, ...] = ()) -> Iterator[Entry]:
    """Read broken YAML entry by entry, and take a value that cannot be parsed as it is written."""
    if len(path) > _DEEPEST // 10:
        return
    before = 0
    for match in _YAML_ENTRY.finditer(text):
        first += text.count("\n", before, match.start())
        before, key, value = match.start(), (*path, match[1].strip()), match[2]
        try:
            entries = list(_yaml_entries(f"key: {value}", first))
        except yaml.YAMLError:
            if value.partition("\n")[0].strip():
                yield Entry(key, value.strip().strip("\"'"), first, first + value.count("\n"))
            else:
                unlisted = re.sub(r"(?m)^([ ]*+)-[ ]", r"\1  ", value)
                yield from _salvaged(textwrap.dedent(unlisted), first, key)
        else:
            yield from (entry._replace(key=key + entry.key[1:]) for entry in entries)


def _loaded(text: str, language: str) -> Any:
    # Its parser's memory grows with the square of a dotted key's length.
    if language == "toml" and _LONG_KEY.search(text):
        raise _too_deep()
    return tomllib.loads(text) if language == "toml" else json.loads(text)


def _values(node: Any, key: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], str]]:
    if isinstance(node, dict):
        for name, child in node.items():
            yield from _values(child, (*key, name))
    elif isinstance(node, list):
        for child in node:
            yield from _values(child, key)
    else:
        yield key, str(node)


def _located(
    values: Iterator[tuple[tuple[str, ...], str]], text: str, line: int
) -> Iterator[Entry]:
    """These parsers keep no lines, so each value is sought a little way past the one before."""
    cursor = 0
    for key, value in values:
        found = text.find(value.partition("\n")[0][:20], cursor, cursor + 4000)
        if found >= 0:
            line += text.count("\n", cursor, found)
            cursor = found
        yield Entry(key, value, line, line + value.rstrip().count("\n"))
