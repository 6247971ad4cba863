"""What a block says, apart from its form: case, punctuation, spacing, emphasis and wrapping."""

import re
import unicodedata
from collections.abc import Sequence

from polydrift.text.blocks import CODE, LINK, Block
from polydrift.text.links import Target

# Symbols such as % and < carry meaning, and so does the punctuation of 1.5, 2-3 and -1.
_FORM = re.compile(
    r"""[\s;!?'"()\[\]*_‐‑—―‘-„«»、。「」『』]+
      | [-–.,:](?!\d) | (?<!\d)[–,:] | (?<=[^\W\d])[-.]""",
    re.VERBOSE,
)


def wording(text: str) -> str:
    return _FORM.sub("", unicodedata.normalize("NFKC", text).casefold()).replace("–", "-")


def code_lines(code: str) -> list[str]:
    """Without blank lines, and with one space for each depth of indentation."""
    lines = [(len(line) - len(line.lstrip()), line.split()) for line in code.split("\n")]
    indents = sorted({indent for indent, words in lines if words})
    depths = {indent: depth for depth, indent in enumerate(indents)}
    return [" " * depths[indent] + " ".join(words) for indent, words in lines if words]


def substance(block: Block) -> str:
    """Equal for two blocks whose words or code differ in form alone."""
    if block.kind == CODE:
        # With both of its ends marked, two pieces of code never add up to one.
        return "\n".join(["", *code_lines(block.text), ""])
    return wording(block.text) or "\0" + " ".join(literals([block], LINK))


def literals(blocks: Sequence[Block], kind: str) -> list[str]:
    return [text for block in blocks for own, text in block.literals if own == kind]


def is_same_link(one: str, other: str) -> bool:
    is_same_part = one.partition("#")[2] == other.partition("#")[2]
    return one == other or (is_same_part and Target.of(one).leads_to(Target.of(other)))


def links_only_in(these: Sequence[Block], others: Sequence[Block]) -> list[str]:
    kept = dict.fromkeys(literals(others, LINK))
    lost = (link for link in literals(these, LINK) if link not in kept)
    return [link for link in lost if not any(is_same_link(link, other) for other in kept)]


def code_only_in(these: Sequence[Block], others: Sequence[Block]) -> list[str]:
    """Inline code. To put a word in backticks, or to take them off, is a change of form."""
    kept, text = set(literals(others, CODE)), " ".join(block.text for block in others)
    return [code for code in literals(these, CODE) if code not in kept and not holds(text, code)]


def holds(text: str, literal: str) -> bool:
    """Whether it stands there whole, and not within a longer name or number."""
    pattern = rf"(?<![\w-])(?<!\d\.){re.escape(literal)}(?![\w-]|\.\d)"
    return literal in text and re.search(pattern, text, re.ASCII) is not None


def renamed_id(old: Sequence[Block], new: Sequence[Block]) -> tuple[str, str] | None:
    """A heading's id before and after. To spell out one that was implied changes nothing."""
    before, after = old[0].key, new[0].key
    is_renamed = old[0].kind != CODE and before != after
    return (before, after) if is_renamed and before and after else None


def have_same_literals(old: Sequence[Block], new: Sequence[Block]) -> bool:
    return not renamed_id(old, new) and not any(
        only_in(old, new) or only_in(new, old) for only_in in (links_only_in, code_only_in)
    )
