"""Filling in a template's own page, as MediaWiki does, within limits on depth, size and work."""

from collections.abc import Mapping
from functools import lru_cache

from polydrift.ingest.wikitext.markers import HOLE, UNKNOWN
from polydrift.ingest.wikitext.namespaces import folded
from polydrift.ingest.wikitext.parse_tree import Nodes, Part
from polydrift.ingest.wikitext.parser_functions import FUNCTIONS, chosen_case, is_undecided
from polydrift.ingest.wikitext.template_pages import DISAMBIGUATION
from polydrift.ingest.wikitext.template_registry import LONGEST_NAME, Template, TemplateRegistry
from polydrift.ingest.wikitext.template_rules import filled_arguments

# Work is counted in steps, so that a result never depends on the machine. A step is a pair of
# braces or `_STEP_CHARACTERS` of output, and takes a few microseconds.
_STEP_CHARACTERS = 64
_STEPS_OF_A_CALL = 4000
_STEPS_OF_A_PAGE, _STEPS_OF_A_CHARACTER = 20_000, 2
# Braces within braces, whether on one page or by way of calls.
_DEEPEST = 60

_PAGE_NAMES = {"PAGENAME", "FULLPAGENAME", "BASEPAGENAME", "SUBPAGENAME", "PAGENAMEBASE"}
_VARIABLES = {"NAMESPACE": "", "NAMESPACENUMBER": "0", "!": "|", "=": "="}
# MediaWiki shows a parameter that has no value, so a test of one is true.
_UNSET = "{{{}}}"

Frame = Mapping[str, str]


class _LimitError(Exception):
    pass


class Transclusion:
    """The calls of one article, which share an allowance of work."""

    def __init__(self, registry: TemplateRegistry, title: str, length: int) -> None:
        self._registry = registry
        self._title = title
        self._allowance = _STEPS_OF_A_PAGE + _STEPS_OF_A_CHARACTER * length
        self._steps = 0

    def output(self, template: Template, arguments: Frame) -> str:
        """Return wikitext, with `UNKNOWN` for what needs Lua, a missing page or today's date."""
        if self._allowance <= 0:
            return UNKNOWN
        self._steps = granted = min(_STEPS_OF_A_CALL, self._allowance)
        try:
            return self._page(template, arguments, 0).replace(_UNSET, HOLE)
        except _LimitError:
            return UNKNOWN
        finally:
            self._allowance -= granted - self._steps

    def _page(self, template: Template, arguments: Frame, depth: int) -> str:
        if template.is_box:
            return "<table>"
        nodes = self._registry.nodes(template.title) if template.has_page else None
        return UNKNOWN if nodes is None else self._text(nodes, arguments, depth)

    def _text(self, nodes: Nodes, frame: Frame, depth: int) -> str:
        text = ""
        for node in nodes:
            if isinstance(node, str):
                text += node
                continue
            self._steps -= len(node.parts)
            if self._steps < len(text) // _STEP_CHARACTERS or depth > _DEEPEST:
                raise _LimitError
            fill = self._parameter if node.is_parameter else self._call
            text += fill(node.parts, frame, depth + 1)
        self._steps -= len(text) // _STEP_CHARACTERS
        return text

    def _whole(self, part: Part, frame: Frame, depth: int) -> str:
        value = self._text(part.value, frame, depth)
        return value if part.key is None else f"{self._text(part.key, frame, depth)}={value}"

    def _parameter(self, parts: list[Part], frame: Frame, depth: int) -> str:
        value = frame.get(self._text(parts[0].value, frame, depth).strip())
        if value is not None:
            return value
        return self._text(parts[1].value, frame, depth) if parts[1:] else _UNSET

    def _call(self, parts: list[Part], frame: Frame, depth: int) -> str:
        name = self._text(parts[0].value, frame, depth).strip()
        if ":" in name:
            name = name if name[0] == "#" else self._registry.bare(name).lstrip()
            prefix, _, first = name.partition(":")
            if (function := _function_name(prefix)) is not None:
                return self._function(function, first.strip(), parts, frame, depth)
        if name in _VARIABLES:
            return _VARIABLES[name]
        if name in _PAGE_NAMES:
            return self._title
        template = self._registry.find(name[:LONGEST_NAME])
        if not template.has_page and template.rule is None:
            return UNKNOWN
        arguments, position = {}, 0
        for key, value in parts[1:] if not template.is_box or template.rule else ():
            if key is None:
                position += 1
                arguments[str(position)] = self._text(value, frame, depth)
            else:
                label = self._text(key, frame, depth).strip()
                arguments[label] = self._text(value, frame, depth).strip()
        output = self._page(template, arguments, depth)
        if (
            template.rule
            and (template.is_box or UNKNOWN in output)
            and DISAMBIGUATION not in output
        ):
            return template.rule(filled_arguments(arguments, name))
        return output

    def _function(self, name: str, first: str, parts: list[Part], frame: Frame, depth: int) -> str:
        filled = {0: first}

        def part(index: int) -> str:
            if index not in filled and index < len(parts):
                filled[index] = self._whole(parts[index], frame, depth).strip()
            return filled.get(index, "")

        if is_undecided(name, part):
            return UNKNOWN
        if name != "#switch":
            return FUNCTIONS[name](part)
        cases = (
            (self._text(value if key is None else key, frame, depth).strip(), key is not None)
            for key, value in parts[1:]
        )
        index = chosen_case(first, cases)
        return "" if index is None else self._text(parts[index + 1].value, frame, depth).strip()


@lru_cache(maxsize=1024)
def _function_name(prefix: str) -> str | None:
    name = folded(prefix)
    return name if name in FUNCTIONS or name == "#switch" else None
