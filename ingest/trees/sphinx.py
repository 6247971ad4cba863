"""What a reader sees of Sphinx's directives and roles, in reStructuredText and MyST alike."""

import re
from enum import Enum, auto
from typing import NamedTuple


class Shows(Enum):
    CODE = auto()
    NOTHING = auto()
    # The file that its argument names, and its content as a caption.
    FILE = auto()
    # Its argument as a title, and then its content.
    TITLE = auto()
    # Its argument as the start of its content.
    TEXT = auto()
    CONTENT = auto()


_DIRECTIVES = {
    Shows.CODE: "code|code-block|code-cell|sourcecode|parsed-literal|doctest|testcode|testoutput"
    "|ipython|prompt|mermaid|graphviz|digraph|productionlist|eval-rst",
    Shows.NOTHING: "toctree|include|raw|math|index|contents|meta|highlight|role|default-role"
    "|sectnum|target-notes|tabularcolumns|bibliography|testsetup|testcleanup|auto.*|unicode|date",
    Shows.FILE: "image|figure|literalinclude",
    Shows.TITLE: "admonition|topic|sidebar|rubric|dropdown|card|grid-item-card|tab|tab-item"
    "|group-tab|table|list-table|csv-table|margin|centered",
    Shows.TEXT: "attention|caution|danger|error|hint|important|note|tip|warning|seealso|todo"
    "|version-?(?:added|changed|removed)|deprecated|replace",
    Shows.CONTENT: r"glossary|only|container|div|grid|epigraph|toggle|\w+[:-].+",
}
_REFERENCES = re.compile(r"(?:.*:)?(?:ref|doc|numref|download|any)")
_WORDS = re.compile(
    "abbr|dfn|emphasis|guilabel|index|menuselection|strong|sub.*|sup.*|t|term|title.*|pep.*|rfc.*"
)
_TITLED = re.compile(r"(.*\S)\s*<([^<>]++)>", re.S)


def directive_shows(name: str) -> Shows | None:
    """None for one that is not known."""
    return next((s for s, names in _DIRECTIVES.items() if re.fullmatch(names, name.lower())), None)


class Role(NamedTuple):
    text: str
    link: str | None = None
    is_code: bool = False


def role(name: str, body: str) -> Role:
    titled, name = _TITLED.fullmatch(body), name.lower()
    if _REFERENCES.fullmatch(name):
        return Role(titled[1], titled[2]) if titled else Role(body, body)
    if name in ("math", "eq"):
        return Role("")
    if _WORDS.fullmatch(name):
        prefix = f"{name[:3].upper()} " * name.startswith(("pep", "rfc"))
        return Role(titled[1] if titled else prefix + body)
    if titled and name not in ("code", "literal", "samp", "file"):
        return Role(titled[1], titled[2])
    return Role(
        body.rpartition(".")[2] if body.startswith("~") and "/" not in body else body, None, True
    )
