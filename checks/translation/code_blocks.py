"""Lines that differ between two paired code blocks."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from difflib import SequenceMatcher

from polydrift.align.blocks.aligned import Aligned
from polydrift.align.blocks.pairing import Bead
from polydrift.align.blocks.skeleton import Skeleton
from polydrift.align.knowledge import Knowledge
from polydrift.checks.interface import Check, Finding
from polydrift.checks.translation import CHANGED, PageChecker, change
from polydrift.text.code_comments import without_comments
from polydrift.text.documents import Place
from polydrift.text.links import ADDRESS, unmatched_links
from polydrift.text.literals import FLAG, differing_spans
from polydrift.text.quoting import contrasted, quoted
from polydrift.text.values.numbers import FIGURE

# White space, quotation marks and the commas and semicolons that formatters add are no change.
_TOKEN = re.compile(r"""\w+|[^\w\s"'`,;\\]""")
# What a program shows its users, and so an example may translate: a string of words, the text
# between two tags, and words that end a line as a setting's value or a log's message do.
_WORDS = r"(?:[A-Z][a-z]+|[^\W\d_]+(?:[ ,.!?'’]+[^\W\d_]+)+)[.!?…]*"
_SHOWN = re.compile(
    rf"""(["'`])(?:{_WORDS}|[^"'`\n]*?[^\W\d_][ ][^\W\d_][^"'`\n]*)\1
       | (?<=>)[^<>{{}}=;\n]+(?=</)
       | (?:^|(?<=:[ ])|(?<=\][ ]))(?=[A-Z]|[^\x00-\x7f]){_WORDS}$""",
    re.MULTILINE | re.VERBOSE,
)
_PROSE_FENCES = frozenset({"text", "txt", "plain", "plaintext", "markdown", "md", "mdx", "mermaid"})


class CodeBlocks(PageChecker):
    name = "code_blocks"
    checks = (Check("code_line", *CHANGED, "Some lines of a code block differ."),)

    def compare(self, aligned: Aligned, knowledge: Knowledge) -> Iterator[Finding]:
        for bead in aligned.code_pairs:
            source, translation = (own.text(blocks) for own, blocks in aligned.sides(bead))
            if source == translation:
                continue
            (rows, ours), (columns, theirs) = _lines(source), _lines(translation)
            if ours == theirs:
                continue
            matcher = SequenceMatcher(None, list(map(_tokens, ours)), list(map(_tokens, theirs)))
            for edit, a, b, c, d in matcher.get_opcodes():
                if edit != "equal" and _tokens(*ours[a:b]) != _tokens(*theirs[c:d]):
                    there = _place(aligned.source, bead.source, rows, a, b)
                    here = _place(aligned.translation, bead.translation, columns, c, d)
                    yield _finding(aligned, bead, (there, here), ours[a:b], theirs[c:d])


def _lines(code: str) -> tuple[list[int], list[str]]:
    """Return the lines that hold more than a comment, after their numbers from 0."""
    lines = [line.strip() for line in without_comments(code).split("\n")]
    numbers = [number for number, line in enumerate(lines) if _TOKEN.search(line)]
    return numbers, [lines[number] for number in numbers]


def _tokens(*lines: str) -> tuple[str, ...]:
    return tuple(_TOKEN.findall(" ".join(lines)))


def _finding(
    aligned: Aligned,
    bead: Bead,
    places: Sequence[Place],
    lost: Sequence[str],
    gained: Sequence[str],
) -> Finding:
    ours, theirs = _tokens(*lost), _tokens(*gained)
    words = [token for token in set(ours) ^ set(theirs) if token[0].isalnum()]
    bare = [_tokens(_SHOWN.sub("", "\n".join(own))) for own in (lost, gained)]
    doubts = {
        "size": math.log1p(len(words)),
        "has_no_word": not words,
        "is_translated": aligned.is_translated(" ".join(lost), " ".join(gained)),
        "is_in_string": bare[0] == bare[1],
        "is_prose": aligned.source.blocks[bead.source.start].key in _PROSE_FENCES,
    }
    # That many words differ says nothing if they were translated.
    doubts["size"] *= not doubts["is_translated"]
    is_excused = any(value for name, value in doubts.items() if name != "size")
    # No flag, figure or real address is translated, wherever it stands.
    is_certain = any(
        old - new and new - old
        for kept in (FLAG, FIGURE)
        for old, new in [[Counter(kept.findall(" ".join(own))) for own in (lost, gained)]]
    )
    addresses = [ADDRESS.findall(" ".join(own)) for own in (lost, gained)]
    unmatched = unmatched_links(addresses[0], addresses[1], (aligned.source_lang, aligned.lang))
    is_certain |= all(unmatched) and not aligned.is_translated(*map(" ".join, unmatched))
    is_rule = lost and gained and aligned.is_sure(bead) and (is_certain or not is_excused)
    spans = differing_spans(*(place.text or "" for place in places))
    marked = [place._replace(spans=own) for place, own in zip(places, spans, strict=True)]
    identity = repr((ours, theirs))
    finding = change(aligned, "code_line", marked, None if is_rule else doubts, identity=identity)
    old, new_lines = ([quoted(" ".join(own))] if own else [] for own in (lost, gained))
    told = contrasted(old, new_lines, f"the {aligned.source_lang} source", "the code ")
    return replace(finding, message=f"The {aligned.lang} version {told}")


def _place(
    skeleton: Skeleton, blocks: range, numbers: Sequence[int], start: int, end: int
) -> Place:
    """Return the place of the lines `numbers[start:end]` or, with none, of where they belong."""
    block = skeleton.blocks[blocks.start]
    lines = block.text.split("\n")
    if start < end:
        first, last = numbers[start], numbers[end - 1]
    else:
        first = last = numbers[start - 1] + 1 if start else 0
    place = skeleton.place(blocks, "\n".join(lines[first : last + 1]))
    if block.line and block.last_line:
        # A fence takes a line before the code, and another after it.
        top = block.line + (block.last_line - block.line + 1 > len(lines))
        place = place._replace(line=top + first, last_line=min(top + last, block.last_line))
    return place if start < end else place._replace(text=None, last_line=None)
