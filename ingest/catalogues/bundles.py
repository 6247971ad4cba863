"""Message bundles in JSON or YAML: one language to a file, under keys that may be nested."""

import re
from collections.abc import Collection, Iterator

from polydrift.ingest.catalogues.entries import Entry, Wanted, in_syntax, require_few
from polydrift.ingest.catalogues.value_trees import VALUES_TO_AN_ENTRY, Node, Text, require_shallow
from polydrift.ingest.malformed import Malformed
from polydrift.text.blocks import Literal
from polydrift.text.entries import DEFINED
from polydrift.text.languages import KNOWN_CODE, same_language
from polydrift.text.messages.plurals import CATEGORIES

# Aliases and long keys can spell out far more than the file holds.
_MOST_CHARACTERS = 64 << 20
# Browser extensions, Docusaurus, FormatJS and go-i18n keep notes for translators beside the text.
_TEXTS = ("translation", "message", "defaultMessage")
_NOTES = {"description", "placeholders", "id", "comment", "hash", "translatorComment", "fuzzy"}
_NAMED, _PLURAL = {*_TEXTS, *_NOTES}, {*CATEGORIES, *_NOTES}
_MEANINGFUL = sorted({*_NAMED, *_PLURAL, "content"})
# With more keys than this, picking their lines saves no time.
_MOST_PICKED = 100
# Lines of one depth that each hold a key and its whole string. Or else a value that goes on in
# deeper lines, which only look like keys.
_YAML_ENTRY = r"""(?!KEPT)[\w.-]++: ++(?:\w.*+(?<!,)|"(?:[^"\\\n]++|\\.)*+"|'(?:[^'\n]++|'')*+')"""
_YAML_LINES = (
    rf"\n(?=( *+))(?:\n?\1{_YAML_ENTRY}(?=\n)(?!\s*\n\1 ))++"
    r"|\n( *+)(?:-|(?>.*?: ++)(?!#|&\S++\n)\S).*+(?:\s*\n\2 .*+)++"
)
_VARIABLE = re.compile(r"\$\w++\$")


def bundle_entries(root: Node, lang: str, is_yaml: bool, wanted: Wanted = None) -> list[Entry]:
    """Return the messages of a bundle's tree, in the order of their lines."""
    if isinstance(root, Text) and root.text:
        raise Malformed("it holds one string and no keys, so it is no bundle. --exclude it.")
    if isinstance(root, dict) and len(root) == 1:
        # Rails and others put the whole bundle below its language's code.
        [(name, below)] = root.items()
        is_code = same_language(name, lang) or (is_yaml and re.fullmatch(KNOWN_CODE, name))
        root = below if is_code and not (isinstance(below, Text) and below.text) else root
    walk = _Walk(wanted)
    if isinstance(root, dict):
        walk.read(root, "", 0)
    return sorted(walk.entries.values(), key=lambda entry: entry.line)


def without_unwanted_lines(source: str, stems: Collection[str], is_yaml: bool) -> str:
    """Return a bundle that gives the same entries for some stems, and is far quicker to read.

    Each run of lines that hold just a key and its string, and cannot be wanted, becomes one blank
    entry. So all lines stay where they are, and no object comes to look like a single message.
    """
    ends = {
        own[start:] for own in stems for start in (0, *(m.end() for m in re.finditer(r"\.", own)))
    }
    if len(ends) > _MOST_PICKED or not all(map(str.isascii, ends)):
        return source
    kept = "|".join([*map(re.escape, sorted(ends)), *(f'{name}[":]' for name in _MEANINGFUL)])
    if is_yaml:
        return re.sub(_YAML_LINES.replace("KEPT", kept), _yaml_filler, f"\n{source}")[1:]
    lines = rf'(?:\n[ \t]*+"(?!{kept})[^"\\\n]*+" ?: ?"(?:[^"\\\n]++|\\.)*+",(?=\n))++'
    return re.sub(lines, lambda run: "\n" * run[0].count("\n") + '"": "",', source)


def _yaml_filler(run: re.Match[str]) -> str:
    return run[0] if run[1] is None else "\n" * run[0].count("\n") + f"{run[1]}'': ''"


class _Walk:
    def __init__(self, wanted: Wanted) -> None:
        self._wanted = wanted
        self.entries: dict[str, Entry] = {}
        self._visits = self._characters = 0

    def read(self, node: dict[str, Node], prefix: str, depth: int) -> None:
        require_shallow(depth)
        self._visits += len(node) + 1
        require_few(self._visits // VALUES_TO_AN_ENTRY)
        for name, own in _by_id(node).items():
            key = prefix + name
            is_unwanted = self._wanted is not None and type(own) is Text and key not in self._wanted
            # ARB and MediaWiki keep their metadata under keys that start so.
            if is_unwanted or name.startswith("@"):
                continue
            own, traits = _message(own) if isinstance(own, dict) else (own, ())
            self._characters += len(key) + (len(own.text) if isinstance(own, Text) else 0)
            if self._characters > _MOST_CHARACTERS:
                cause = f"it spells out more than {_MOST_CHARACTERS:,} characters. Split it."
                raise Malformed(cause)
            if isinstance(own, Text):
                text, line, last_line = own
                self.entries[key] = Entry(key, (text,), line, last_line, False, False, traits)
            elif isinstance(own, dict):
                self.read(own, f"{key}.", depth + 1)


def _by_id(node: dict[str, Node]) -> dict[str, Node]:
    """Return a list of objects under their ids, if each has its own. Their order means nothing."""
    if "0" not in node:
        return node
    named: dict[str, Node] = {}
    for item in node.values():
        if not (isinstance(item, dict) and isinstance(name := item.get("id"), Text)):
            return node
        named[name.text] = {field: own for field, own in item.items() if field != "id"}
    return named


def _message(node: dict[str, Node]) -> tuple[Node, tuple[Literal, ...]]:
    """Return an object's text or its plural forms without the notes beside them, and its traits."""
    if "other" in node and node.keys() <= _PLURAL:
        return {name: own for name, own in node.items() if name not in _NOTES}, ()
    named = [name for name in _TEXTS if name in node]
    # Only the lists of Go's tools have a message beside its translation.
    if not named or not node.keys() <= _NAMED or (named[1:] and named[0] != "translation"):
        return node, ()
    text, defined = node[named[0]], node.get("placeholders")
    if not (isinstance(text, Text) and named == ["message"]):
        return text, ()
    if not (isinstance(defined, dict) or _VARIABLE.search(text.text)):
        return text, ()
    return text, (*in_syntax("webextension"), *_defined(defined))


def _defined(placeholders: Node) -> Iterator[Literal]:
    for name, own in placeholders.items() if isinstance(placeholders, dict) else ():
        content = own.get("content") if isinstance(own, dict) else None
        yield Literal(
            DEFINED, f"{name.lower()}={content.text if isinstance(content, Text) else ''}"
        )
