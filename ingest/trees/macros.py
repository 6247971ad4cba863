"""The macros and shortcodes whose arguments, or whose surroundings, decide what a reader sees."""

import re
from typing import NamedTuple

from polydrift.ingest.trees.sphinx import Role

_MACRO = re.compile(r"\{\{\s*+(\w++)\s*+\((.*)\)\s*+\}\}", re.S)
_ARGUMENT = re.compile(r""" "((?:[^"\\]|\\.)*+)" | '((?:[^'\\]|\\.)*+)' | ([\w.]++) """, re.X)
# MDN's macros for links. Each shows its second argument, or else its first.
_LINKS = re.compile(
    r"\w+x?ref|glossary|(?:html|svg|mathml)element|svgattr|http(?:header|method|status)|csp|rfc"
)
# Their names are like the others', but they make a page's sidebar.
_SIDEBARS = ("apiref", "cssref", "jsref", "htmlref", "svgref", "mathmlref")
_TERM = re.compile(r"""\W++glossary_tooltip\b.*?term_id=["']?([\w.-]++)""", re.S)
_SHORTCODE = re.compile(
    r"\{\{(?P<sign>[<%])\s*+(?P<name>/?\s*+tab(?:pane)?)(?![\w-])(?P<rest>.*)", re.S
)
_TAB_END = re.compile(r"\{\{<\s*+(/?)\s*+tab\b")
_TEXT = re.compile(r"""\b(?:text=["']?true|code=["']?false)""")
_LANGUAGE = re.compile(r"""\b(code)?lang=["']?([\w+#]++)""")


def macro(written: str) -> Role:
    call = _MACRO.fullmatch(written)
    name = call[1].lower() if call else ""
    if not call or not _LINKS.fullmatch(name) or name in _SIDEBARS:
        return Role("")
    target, label, *_ = *map("".join, _ARGUMENT.findall(call[2])), "", ""
    if name == "rfc":
        return Role(f"RFC {target}")
    if label and not name.endswith("attrxref"):
        return Role(re.sub(r"</?code>|\\", "", label))
    shown = f"<{target}>" if name.endswith("element") else target
    return Role(shown, is_code=name != "glossary")


def term(shortcode: str) -> str:
    """With no `text`, a tooltip shows the term's title, which its id spells."""
    found = _TERM.match(shortcode)
    return found[1].replace("-", " ") if found else ""


class Tab(NamedTuple):
    code: str
    language: str


class CodeTabs:
    """Docsy's tabs hold code unless they say `text=true`, and Kubernetes' with `codelang`."""

    def __init__(self) -> None:
        self._pane: str | None = None

    def opened_by(self, shortcode: re.Match[str]) -> Tab | None:
        """It is shown every shortcode of a page, in order."""
        if not (tag := _SHORTCODE.match(shortcode[0])):
            return None
        if tag["name"].endswith("tabpane"):
            self._pane = tag["rest"] if tag["name"] == "tabpane" else None
        if tag["name"] != "tab" or tag["sign"] != "<" or tag["rest"].rstrip(">} ").endswith("/"):
            return None
        settings = f"{tag['rest']} {self._pane or ''}"
        language = _LANGUAGE.search(settings)
        if _TEXT.search(settings) or (self._pane is None and not (language and language[1])):
            return None
        end = _TAB_END.search(shortcode.string, shortcode.end())
        code = shortcode.string[shortcode.end() : end.start()] if end and end[1] else ""
        return Tab(code, language[2] if language else "") if code.strip() else None
