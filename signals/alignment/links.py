"""Link targets, without what a translator rightly changes in them."""

import re
from typing import NamedTuple
from urllib.parse import unquote

from polydrift.text.languages import KNOWN_CODE

_PARTS = re.compile(r"(?:(?:[a-z][a-z0-9+.-]*:)?//([^/?#]*))?([^?#]*)(?:\?([^#]*))?")
_LANGUAGE = re.compile(KNOWN_CODE)
_HOST_PREFIX = re.compile(rf"^(?:(?:www|m|{KNOWN_CODE})\.(?=.*\.))+")
_PAGE_SUFFIX = re.compile(rf"(?:[._-]{KNOWN_CODE}(?=\.\w+$))|\.(?:mdx?|html?)$")
_LANGUAGE_SETTING = re.compile(rf"\w+={KNOWN_CODE}")
_NO_NAME = frozenset({"", ".", "..", "index", "_index"})


class Target(NamedTuple):
    host: str
    path: tuple[str, ...]
    # The language that the host names, as in de.wikipedia.org.
    edition: str

    @classmethod
    def of(cls, link: str) -> "Target":
        parts = _PARTS.match(unquote(link).strip().casefold())
        assert parts is not None
        host, path, query = parts.groups("")
        *folders, page = path.split("/")
        names = [*folders, _PAGE_SUFFIX.sub("", page)]
        names = [name for name in names if name not in _NO_NAME and not _LANGUAGE.fullmatch(name)]
        names += [s for s in query.split("&") if s and not _LANGUAGE_SETTING.fullmatch(s)]
        bare = _HOST_PREFIX.sub("", host)
        return cls(bare, tuple(names), host.removesuffix(bare).removeprefix("www."))

    @property
    def name(self) -> str:
        """What is left of it wherever the page lies. Empty for a link within the page."""
        return self.path[-1] if self.path else self.host

    def leads_to(self, other: "Target") -> bool:
        """Whether both may be one page. A translation often spells out a relative link."""
        if self.host and other.host:
            return self.host == other.host and (
                self.path == other.path or self.edition != other.edition
            )
        depth = min(len(self.path), len(other.path))
        return self.path[-depth:] == other.path[-depth:]
