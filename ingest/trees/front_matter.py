"""The settings at the top of a file, in YAML, TOML or JSON."""

import json
import re
import textwrap
import tomllib
from contextlib import suppress

import yaml

_FRONT_MATTER = re.compile(
    r"""\s*+(?><!--.*?-->\s*+)?(?:
        ---[ \t]*+(?P<yaml>(?=\s*+(?:\#|---|["']?[\w .-]++["']?:)).*?)\n(?:---|\.\.\.)
      | \+\+\+[ \t]*+(?P<toml>\n.*?)\+\+\+
      | (?P<json>\{\s*+"[^\n]*\}(?=[ \t]*\n) | \{\s*+".*?\n\})
    )[ \t]*+(?:\n|\Z)""",
    re.VERBOSE | re.DOTALL,
)


def body_start(source: str) -> int:
    match = _FRONT_MATTER.match(source)
    return match.end() if match else 0


def front_matter_entry(source: str, key: str) -> str:
    """An entry on one line, or "" if none can be read. In a key, a dot leads one level down."""
    match = _FRONT_MATTER.match(source)
    if match is None:
        return ""
    if match["yaml"] is not None:
        return " ".join(_yaml_entry(match["yaml"], key).split())
    try:
        entry = tomllib.loads(match["toml"]) if match["toml"] else json.loads(match["json"])
    except ValueError:
        return ""
    for name in key.split("."):
        entry = entry.get(name, "") if isinstance(entry, dict) else ""
    return " ".join(str(entry).split())


def _yaml_entry(entries: str, key: str) -> str:
    """Only this entry is parsed: generators forgive much in the others that YAML does not."""
    name, _, below = key.partition(".")
    pattern = rf"""^["']?{re.escape(name)}["']?[ ]*:(.*(?:\n[ \t]+.*)*)"""
    entry = re.search(pattern, entries, re.I | re.M)
    if entry is None:
        return ""
    if below:
        return _yaml_entry(textwrap.dedent(entry[1]), below)
    with suppress(ValueError, yaml.YAMLError):
        if isinstance(parsed := yaml.load(entry[1], yaml.BaseLoader), str | None):
            return parsed or ""
    return entry[1]
