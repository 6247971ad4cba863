"""Link targets, without what a translator rightly changes in them."""

import re
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import unquote

from polydrift.text.languages import KNOWN_CODE

# An address in running text.
ADDRESS = re.compile(r"https?://[!#-'*-;=?-Z^-~]*[A-Za-z0-9/]")
_PARTS = re.compile(r"(?:(?:[a-z][a-z0-9+.-]*:)?//([^/?#]*))?([^?#]*)(?:\?([^#]*))?")
_LANGUAGE = re.compile(KNOWN_CODE)
_HOST_PREFIX = re.compile(rf"^(?:(?:www|m|{KNOWN_CODE})\.(?=.*\.))+")
_PAGE_SUFFIX = re.compile(rf"(?:[._-]{KNOWN_CODE}(?=\.\w+$))|\.(?:mdx?|html?)$")
# Sphinx's labels are one namespace, so a translation's `setup` is `it_setup`.
_LABEL_PREFIX = re.compile(rf"^(?:{KNOWN_CODE}_)+(?=[\w-]+$)")
_LANGUAGE_SETTING = re.compile(rf"\w+={KNOWN_CODE}")
_NO_NAME = frozenset({"", ".", "..", "index", "_index"})


class Target(NamedTuple):
    host: str
    path: tuple[str, ...]
    query: frozenset[str]
    # The language that the host names, as in de.wikipedia.org.
    edition: str

    @staticmethod
    @lru_cache(maxsize=10_000)
    def of(link: str) -> "Target":
        parts = _PARTS.match(unquote(link).strip().casefold())
        assert parts is not None
        host, path, query = parts.groups("")
        *folders, page = path.split("/")
        names = [*folders, _PAGE_SUFFIX.sub("", _LABEL_PREFIX.sub("", page))]
        names = [name for name in names if name not in _NO_NAME and not _LANGUAGE.fullmatch(name)]
        settings = frozenset(
            s for s in query.split("&") if s and not _LANGUAGE_SETTING.fullmatch(s)
        )
        bare = _HOST_PREFIX.sub("", host)
        return Target(bare, tuple(names), settings, host.removesuffix(bare).removeprefix("www."))

    @property
    def name(self) -> str:
        """What is left of it wherever the page lies. Empty for a link within the page."""
        return self.path[-1] if self.path else self.host

    def leads_to(self, other: "Target") -> bool:
        """Whether both may be one page. A translation often spells out a relative link."""
        if not (self.query <= other.query or other.query <= self.query):
            return False
        if self.host and other.host:
            return self.host == other.host and (
                self.path == other.path or self.edition != other.edition
            )
        depth = min(len(self.path), len(other.path))
        return self.path[-depth:] == other.path[-depth:]
