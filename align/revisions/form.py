"""What a block says, apart from its form: case, punctuation, spacing, emphasis and wrapping."""

import re
import unicodedata
from collections.abc import Sequence

from polydrift.text.blocks import CODE, HEADING, LINK, ROW, Block
from polydrift.text.links import Target
from polydrift.text.literals import find_whole

# Symbols such as % and < carry meaning, and so does the punctuation of 1.5, 2-3 and -1.
_FORM = re.compile(
    r"""[\s;!?'"()\[\]*_‐‑—―‘-„«»、。「」『』]+
      | [-–.,:](?!\d) | (?<!\d)[–,:] | (?<=[^\W\d])[-.]""",
    re.VERBOSE,
)
# So many pieces of code are looked for in a block's plain text.
_MOST_SOUGHT = 50


def text(blocks: Sequence[Block]) -> str:
    """Return what some blocks show, as a difference quotes it. An image shows its address."""
    return "\n\n".join(block.text or " ".join(literals([block], LINK)) for block in blocks)


def wording(text: str) -> str:
    """Return a text without its form."""
    return _FORM.sub("", unicodedata.normalize("NFKC", text).casefold()).replace("–", "-")


def code_lines(code: str) -> list[str]:
    """Return the lines that are not blank, with one space for each depth of indentation."""
    lines = [(len(line) - len(line.lstrip()), line.split()) for line in code.split("\n")]
    indents = sorted({indent for indent, words in lines if words})
    depths = {indent: depth for depth, indent in enumerate(indents)}
    return [" " * depths[indent] + " ".join(words) for indent, words in lines if words]


def substance(block: Block) -> str:
    """Return what is equal for two blocks whose words or code differ in form alone."""
    if block.kind == CODE:
        # With both of its ends marked, two pieces of code never add up to one.
        return "\n".join(["", *code_lines(block.text), ""])
    if block.kind == ROW:
        return "\t".join(cells(block)) + "\n"
    return wording(block.text) or "\0" + " ".join(literals([block], LINK))


def cells(row: Block) -> list[str]:
    """Return the wording of each cell of a table's row."""
    return list(map(wording, row.text.split("\t")))


def literals(blocks: Sequence[Block], kind: str) -> list[str]:
    """Return the blocks' inline code, or their link targets."""
    return [text for block in blocks for own, text in block.literals if own == kind]


def links_only_in(these: Sequence[Block], others: Sequence[Block]) -> list[str]:
    """Return the link targets that the other blocks lack."""
    kept = set(map(_identity, literals(others, LINK)))
    return [link for link in literals(these, LINK) if _identity(link) not in kept]


def code_only_in(these: Sequence[Block], others: Sequence[Block]) -> list[str]:
    """Return the inline code that the others lack. To add or drop backticks is a change of form."""
    kept, other = set(literals(others, CODE)), text(others)
    lost = [code for code in dict.fromkeys(literals(these, CODE)) if code not in kept]
    return [code for n, code in enumerate(lost) if n >= _MOST_SOUGHT or not find_whole(other, code)]


def own_title(title: str, blocks: Sequence[Block]) -> str:
    """Return a page's title if it stands in its front matter, and "" if it is its first heading."""
    headings = (block.text for block in blocks if block.kind == HEADING)
    return "" if title.startswith(next(headings, "\0")) else title


def renamed_id(old: Sequence[Block], new: Sequence[Block]) -> tuple[str, str] | None:
    """Return a heading's id before and after. To spell out an implied one changes nothing."""
    before, after = old[0].key, new[0].key
    is_renamed = old[0].kind == HEADING and before != after
    return (before, after) if is_renamed and before and after else None


def have_same_literals(old: Sequence[Block], new: Sequence[Block]) -> bool:
    """Return whether two revisions have the same links, inline code and id."""
    return not renamed_id(old, new) and not any(
        only_in(old, new) or only_in(new, old) for only_in in (links_only_in, code_only_in)
    )


def _identity(link: str) -> tuple[Target, str]:
    """Two revisions are in one language, so every part of a path counts, and the anchor too."""
    return Target.of(link), link.partition("#")[2]
