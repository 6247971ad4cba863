"""Templates in an article: filled in from their own page, else by a rule, else by their shape."""

import re
from collections import Counter

from polydrift.ingest.wikitext.argument_shapes import LANGUAGES, figure_in, words_in
from polydrift.ingest.wikitext.brackets import contains, outermost
from polydrift.ingest.wikitext.infoboxes import FEWEST_FIELDS, fields_in
from polydrift.ingest.wikitext.markers import EQUALS, ERROR, HOLE, JOINT, PIPE, UNKNOWN, literal
from polydrift.ingest.wikitext.namespaces import folded
from polydrift.ingest.wikitext.parser_functions import FUNCTIONS, is_undecided, switch
from polydrift.ingest.wikitext.quantities import SYMBOLS, measure
from polydrift.ingest.wikitext.template_pages import DISAMBIGUATION, is_box, visible_prose
from polydrift.ingest.wikitext.template_position import (
    Position,
    Surroundings,
    position_of,
    starts_line,
)
from polydrift.ingest.wikitext.template_registry import LONGEST_NAME, Template, TemplateRegistry
from polydrift.ingest.wikitext.template_rules import disambiguation, filled_arguments, unseen
from polydrift.ingest.wikitext.transclusion import Transclusion
from polydrift.text.fields import Field

# Each level reads its text once more, so the limit keeps the time linear.
_MAX_DEPTH = 8
_PARAMETER = re.compile(r"\{\{\{[^{}|]*+(?:\|([^{}]*+))?\}\}\}")
_PAGE_NAME = re.compile(r"\{\{\s*+(?:FULL|BASE|SUB)?PAGENAME(?:BASE)?\s*+\}\}")
_UNCLOSED = re.compile(r"\{\{++(?:(?:[^|{\n]*+\|)++(?:[\w ]++=\S*+)?|[^|{\n]*+(?=\n\s*+\|))?")
_OWN_PIPES = re.compile(r"\[\[[^\[\]]*+(?:\[\[[^\[\]]*+\]\][^\[\]]*+)*+\]\]|-\{[^{}]*+\}-")
_NEXT_WORD = re.compile(r"(?:[ \xa0]|&nbsp;)?+(%|\w++)")
_APART = (Position.ALONE, Position.BESIDE)
# Outside a sentence, what opens with an indent, small type, italics or an icon is a notice.
_NOTICE = re.compile(rf"[\s{HOLE}{JOINT}]*+(?::|''(?!')|<(?:i|em|small)\b|\[\[[^\[\]|:]*+:)")


class Expansion:
    """The templates of one article. Those that show nothing are counted in `dropped`."""

    def __init__(
        self, registry: TemplateRegistry, lang: str, title: str, length: int, dropped: Counter[str]
    ) -> None:
        # The infoboxes met so far, with values that are still wikitext.
        self.fields: list[Field] = []
        self.is_disambiguation = False
        # How many values in sentences only the wiki could give.
        self.n_unknown = 0
        self._is_in_field = False
        self._registry, self._lang, self._dropped = registry, lang, dropped
        self._title = literal(title)
        self._pages = Transclusion(registry, self._title, length)

    def of_page(self, text: str) -> str:
        """Return a page with its templates expanded. `text` begins with a line break."""
        self.is_disambiguation = contains(text, DISAMBIGUATION)
        if self._title and "PAGENAME" in text:
            text = self._title.join(_PAGE_NAME.split(text))
        if "{{{" in text:
            # In -{{{lang|en|x}}}- the first brace is the language converter's.
            text = text.replace("-{{{", "-{" + JOINT + "{{")
            text = _PARAMETER.sub(lambda parameter: parameter[1] or HOLE, text)
        text = self._whole(text)
        if UNKNOWN in text:
            self.n_unknown = text.count(UNKNOWN)
            text = text.replace(UNKNOWN, HOLE)
        return text

    def of_value(self, text: str) -> str:
        """Return a field's value, with `UNKNOWN` wherever a template may hide a part of it."""
        self._is_in_field = True
        return self._whole(text)

    def _whole(self, text: str) -> str:
        text = self._expand(text, 0)
        if contains(text, "{{") or contains(text, "}}"):
            text = _UNCLOSED.sub(HOLE, text).replace("}}", "")
        return text

    def _expand(self, text: str, depth: int) -> str:
        parts: list[str] = []
        find = self._registry.find
        position, in_table = 0, False
        is_page = not depth and text.startswith("\n")
        lead_end = (text.find("\n==") + 1 or len(text)) if is_page else 0
        for start, end in outermost(text, "{{", "}}"):
            parts.append(gap := text[position:start])
            position = end
            if is_page and (line := gap.rfind("\n") + 1):
                in_table = gap[line : line + 1] in ("|", "!")
            name, _, rest = text[start + 2 : end - 2].partition("|")
            words = None
            if depth == _MAX_DEPTH:
                words = ""
            elif ":" in name:
                words = self._function(text[start + 2 : end - 2], depth)
            if words is None:
                template = find(name[:LONGEST_NAME])
                may_be_infobox = is_page and (start < lead_end or template.is_infobox)
                if may_be_infobox and self._takes_fields(template, text[start:end], parts):
                    words = ""
                elif template.rule or not in_table:  # a table's row goes whatever it holds
                    words = self._call(template, name, rest, depth, (parts, text, end))
            parts.append((_hidden(words) if depth else _revealed(words)) if words else HOLE)
        parts.append(text[position:])
        return "".join(parts)

    def _takes_fields(self, template: Template, call: str, parts: list[str]) -> bool:
        if not template.is_infobox and (call.count("=") < FEWEST_FIELDS or not starts_line(parts)):
            return False
        count = len(self.fields)
        self.fields += fields_in(call, self._registry)
        return len(self.fields) > count

    def _function(self, body: str, depth: int) -> str | None:
        prefix, _, rest = body.partition(":")
        name = folded(prefix)
        if name not in FUNCTIONS and name != "#switch":
            return None
        parts = [part.strip() for part in self._split(rest, depth)]

        def part(index: int) -> str:
            return parts[index] if index < len(parts) else ""

        if is_undecided(name, part):
            return UNKNOWN
        return switch(*parts) if name == "#switch" else FUNCTIONS[name](part)

    def _call(
        self, template: Template, name: str, rest: str, depth: int, around: Surroundings
    ) -> str:
        rule = template.rule
        words = arguments = None
        if template.has_page and not template.is_box:
            arguments = self._arguments(rest, depth)
            words = self._from_page(template, arguments, around)
        if rule is disambiguation:
            self.is_disambiguation = True
        elif words is None and rule and rule is not unseen:
            words = rule(filled_arguments(arguments or self._arguments(rest, depth), name))
        elif words is None and not rule and not template.is_box:
            words = self._guess(template, name, rest, arguments, depth, around)
        if not words or words == UNKNOWN:
            if template.name:
                self._dropped[template.name] += 1
            return words or ""
        # Emphasis inside a template must not join with emphasis around it.
        return JOINT + words + JOINT if words.strip("'") != words else words

    def _guess(
        self,
        template: Template,
        name: str,
        rest: str,
        arguments: dict[str, str] | None,
        depth: int,
        around: Surroundings,
    ) -> str:
        """What a template with no rule or usable page shows: "" for a note, or `UNKNOWN`."""
        if not rest and template.name in SYMBOLS and len(template.name) > 1:
            return measure([template.name])
        # As an argument or a field's value, even a template that gives no clue stands for words.
        is_value = self._is_in_field or depth > 0
        if not (is_value or template.fetches or (rest and template.may_have_shape)):
            return ""
        position = position_of(*around)
        if position in _APART or (not rest and template.name in LANGUAGES):  # a language's icon
            return ""
        words = None
        if rest and template.may_have_shape:
            values = filled_arguments(arguments or self._arguments(rest, depth), name)
            words = figure_in(values, self._lang, template.fetches)
            if not words and position is Position.WITHIN and not template.fetches:
                words = words_in(values, self._is_in_field)
                if words and self._is_key(words, *around[1:]):
                    return UNKNOWN
        return words or (UNKNOWN if is_value or template.fetches else "")

    def _is_key(self, words: str, text: str, end: int) -> bool:
        """Whether guessed words are the page's own title, or stand where a unit wants a figure."""
        if literal(words) == self._title:
            return not text.startswith("''", end)
        following = _NEXT_WORD.match(text, end)
        is_before_unit = following is not None and following[1] in SYMBOLS | {"%"}
        return is_before_unit and not any(map(str.isdigit, words))

    def _from_page(
        self, template: Template, arguments: dict[str, str], around: Surroundings
    ) -> str | None:
        """None if the page does not tell."""
        output = self._pages.output(template, arguments)
        self.is_disambiguation |= DISAMBIGUATION in output
        if not is_box(output):
            words = visible_prose(output)
            if not (words and _NOTICE.match(words) and position_of(*around) in _APART):
                return words
        return None if template.rule else ""

    def _arguments(self, text: str, depth: int) -> dict[str, str]:
        """Under their names, or their positions from "1"."""
        arguments = {}
        position = 0
        for part in self._split(text, depth) if text else ():
            name, equals, value = part.partition("=")
            if equals:
                is_list = value.lstrip(" ").startswith(("\n*", "\n#"))
                arguments[name.strip()] = "\n" * is_list + value.strip()
            else:
                position += 1
                arguments[str(position)] = part
        return arguments

    def _split(self, arguments: str, depth: int) -> list[str]:
        if "{{" in arguments:
            arguments = self._expand(arguments, depth + 1)
        if "[[" in arguments or "-{" in arguments:
            arguments = _OWN_PIPES.sub(lambda link: _hidden(link[0]), arguments)
        return arguments.split("|")


def _hidden(text: str) -> str:
    return text.replace("|", PIPE).replace("=", EQUALS)


def _revealed(text: str) -> str:
    return text.replace(PIPE, "|").replace(EQUALS, "=").replace(ERROR, UNKNOWN)
