"""What is known of each template of a wiki: its page, by way of redirects, and its rule."""

import re
from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import NamedTuple

from polydrift.ingest.wikitext.markers import unmarked
from polydrift.ingest.wikitext.namespaces import folded
from polydrift.ingest.wikitext.parse_tree import Nodes, parse
from polydrift.ingest.wikitext.template_pages import BOX, INFOBOX, REDIRECT
from polydrift.ingest.wikitext.template_rules import Rule, names_data, rules_of

# From a template's title, without its namespace, to `definition_of` its page if there is one.
Definitions = Callable[[str], str | None]

LONGEST_NAME = 255
_MOST_REDIRECTS = 3
_DATA_CALL = re.compile(r"#(?:property|statements)\s*+:|#invoke\s*+:\s*+(?:wikidata|wd)", re.I)


class Template(NamedTuple):
    # Of the page that a redirect leads to. `name` is folded, and is "" for a magic word.
    title: str
    name: str
    rule: Rule | None
    has_page: bool
    is_box: bool
    is_infobox: bool
    # Not a box, a parser function, or a subpage, whose arguments only look up its data.
    may_have_shape: bool
    # Whether its name or its page says that it fetches data, so that words in a call are keys.
    fetches: bool
    # The titles that were looked up on the way to it.
    trail: tuple[str, ...]


class TemplateRegistry:
    def __init__(self, lang: str, namespaces: Mapping[str, str], definitions: Definitions) -> None:
        self._rules = rules_of(lang)
        self._definitions = definitions
        self._prefixes = {"subst", "safesubst", "msg"} | {
            prefix for prefix, name in namespaces.items() if name == "Template"
        }
        # The titles on whose pages, or lack of one, all that was found so far depends.
        self.consulted: set[str] = set()
        self._found = lru_cache(maxsize=65536)(self._find)
        self.nodes = lru_cache(maxsize=1024)(self._nodes)

    def find(self, name: str) -> Template:
        template = self._found(name)
        self.consulted.update(template.trail)
        return template

    def bare(self, name: str) -> str:
        """Return a name without "Template:" and "subst:"."""
        for _ in range(2):
            prefix, colon, rest = name.partition(":")
            name = rest if colon and folded(prefix) in self._prefixes else name
        return name

    def _find(self, name: str) -> Template:
        title = " ".join(self.bare(name).replace("_", " ").split())
        rule, text = self._rules.find(title), self._definitions(title)
        trail = [title]
        for _ in range(_MOST_REDIRECTS):
            if text and text.startswith(REDIRECT):
                title = self.bare(text.removeprefix(REDIRECT).partition("#")[0]).strip()
                rule, text = self._rules.find(title) or rule, self._definitions(title)
                trail.append(title)
        has_page = text is not None and not text.startswith(REDIRECT)
        name = folded(unmarked(title))
        if not has_page and (":" in name or name.startswith("#")):
            name = name.partition(":")[0] if name.startswith("#") else ""
        is_infobox = text == INFOBOX or name.startswith("infobox")
        is_box = text in (BOX, INFOBOX)
        may_have_shape = not is_box and name[:1] not in "#" and "/" not in name
        fetches = names_data(name) or bool(text and _DATA_CALL.search(text))
        traits = has_page, is_box, is_infobox, may_have_shape, fetches
        return Template(title, name, rule, *traits, tuple(trail))

    def _nodes(self, title: str) -> Nodes | None:
        return parse(self._definitions(title) or "")
