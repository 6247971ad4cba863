"""The settings at the top of a file, in YAML, TOML or JSON."""

import json
import re
import textwrap
import tomllib
from contextlib import suppress

import yaml

from polydrift.ingest.malformed import Malformed

_FRONT_MATTER = re.compile(
    r"""\s*+(?><!--.*?-->\s*+)?(?:
        ---[ \t]*+(?P<yaml>(?=\s*+(?:\#|---|["']?[\w .-]++["']?:)).*?)\n(?:---|\.\.\.)
      | \+\+\+[ \t]*+(?P<toml>\n.*?)\+\+\+
      | (?P<json>\{\s*+"[^\n]*\}(?=[ \t]*\n) | \{\s*+".*?\n\})
    )[ \t]*+(?:\n|\Z)""",
    re.VERBOSE | re.DOTALL,
)
_KEY = r"""(?:[\w-]++|"[^"\n]*+"|'[^'\n]*+')"""
_LONG_KEY = re.compile(rf"(?:^|[{{,])[ \t\[]*+(?:{_KEY}[ \t]*+\.[ \t]*+){{200}}", re.M)


def body_start(source: str) -> int:
    match = _FRONT_MATTER.match(source)
    return match.end() if match else 0


def front_matter_entry(source: str, key: str) -> str:
    """An entry on one line, or "" if none can be read. In a key, a dot leads one level down."""
    match = _FRONT_MATTER.match(source)
    if match is None:
        return ""
    try:
        if match["yaml"] is not None:
            return " ".join(_yaml_entry(match["yaml"], key).split())
        return " ".join(_entry(match["toml"], match["json"], key).split())
    except RecursionError:
        raise _too_deep() from None


def _too_deep() -> Malformed:
    return Malformed("its front matter is nested hundreds of levels deep. Flatten it.", 1)


def _entry(in_toml: str | None, in_json: str, key: str) -> str:
    # Its parser's memory grows with the square of a dotted key's length.
    if in_toml and _LONG_KEY.search(in_toml):
        raise _too_deep()
    try:
        entry = tomllib.loads(in_toml) if in_toml else json.loads(in_json)
    except ValueError:
        return ""
    for name in key.split("."):
        entry = entry.get(name, "") if isinstance(entry, dict) else ""
    return str(entry)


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
