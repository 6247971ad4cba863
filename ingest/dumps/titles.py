"""Page titles as MediaWiki compares them and writes them in addresses."""

import html
import re
import unicodedata
from urllib.parse import quote, unquote

# MediaWiki follows one redirect. A dump also holds double ones, which bots mend later.
MOST_REDIRECTS = 3

_SIGN = re.compile(r"[_#%&:]|  ")
_SPACES = re.compile(r"[\s_]+")
_DIRECTION_MARKS = re.compile("[\u200e\u200f\u202a-\u202e]")


def canonical_title(title: str, capitalizes: bool) -> str:
    """Return the title of the page that a link names, without any section."""
    if _SIGN.search(title) or not title.isprintable():
        title = _SPACES.sub(" ", _DIRECTION_MARKS.sub("", _decoded(title).partition("#")[0]))
        title = title.strip().removeprefix(":")
    title = unicodedata.normalize("NFC", title.strip())
    first = title[:1].title()
    # "ß" stays: it is not the page "Ss".
    return first + title[1:] if capitalizes and len(first) == 1 else title


def names_section(title: str) -> bool:
    return "#" in _decoded(title)


def _decoded(title: str) -> str:
    return re.sub(r"&#?\w+;", lambda entity: html.unescape(entity[0]), unquote(title))


def title_in_url(title: str) -> str:
    return quote(title.replace(" ", "_"), safe=";@$!*(),/~:")
