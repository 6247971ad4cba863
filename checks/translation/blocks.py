"""Blocks that only one version has."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import groupby
from typing import NamedTuple, TypeVar

from polydrift.align.blocks.aligned import Aligned
from polydrift.align.blocks.pairing import Bead, spanning
from polydrift.align.blocks.skeleton import OPENING, SENTENCE, Skeleton
from polydrift.align.blocks.viterbi import deviation
from polydrift.align.knowledge import Knowledge
from polydrift.checks.interface import LIKELY, Check, Finding
from polydrift.checks.translation import CHANGED, EXTRA, MISSING, PageChecker
from polydrift.text.block_column import INCLUDE_LINES
from polydrift.text.blocks import CODE, HEADING, ITEM, PARAGRAPH, QUOTATION, ROW, Block
from polydrift.text.ignore import matches_any
from polydrift.text.quoting import quoted

State = TypeVar("State")

_NOUNS = {
    HEADING: "heading",
    PARAGRAPH: "paragraph",
    ITEM: "list item",
    ROW: "table row",
    CODE: "code block",
    OPENING: "sentence",
    SENTENCE: "sentence",
}
# In letters: about eight words, below which a block is mostly a label or a caption.
_SHORT = 45
# In standard deviations. A greater one says no more.
_MOST = 6.0
# How much of a run the other version may have left over nearby, and by how many standard deviations
# it may mend a neighbour's length, if it is to be surely missing.
_LITTLE_REPLACED, _LITTLE_ABSORBED = 0.25, 1.0
# As log ratios to `_SHORT`: how much shorter a label is, and how much longer a lead-in may be.
_LABEL = _LEAD_IN = 0.5
# In steps of the path: as far as a translator moves a phrase or a list item.
_NEARBY = 2


class _Run(NamedTuple):
    """Blocks that follow each other, and have no partners."""

    side: int  # 0 for the source, and 1 for the translation
    blocks: range
    # All that lies between two pairs, on both sides, and those pairs.
    stretch: Bead
    neighbours: Sequence[Bead]
    # The other version's blocks that have no partners either, there or a few steps away.
    opposite: Sequence[range]


class Blocks(PageChecker):
    name = "blocks"
    checks = (
        Check("missing", *MISSING, "The source has blocks that the translation lacks."),
        Check("missing_sentences", *MISSING, "In text with no markup, sentences are missing."),
        Check("extra", *EXTRA, "The translation has blocks that the source lacks."),
        Check("extra_sentences", *EXTRA, "In text with no markup, there are further sentences."),
        Check(
            "included", *CHANGED, "One version includes a file where the other has its own text."
        ),
    )

    def compare(self, aligned: Aligned, knowledge: Knowledge) -> Iterator[Finding]:
        def is_ignored(block: Block) -> bool:
            return block.ignored or matches_any(knowledge.options.ignore, block.text)

        for run in _runs(aligned, is_ignored):
            if _is_included(aligned, run):
                yield _unchecked(aligned, run)
            elif not _is_doubled(aligned, run):
                yield _finding(aligned, run)


def _finding(aligned: Aligned, run: _Run) -> Finding:
    skeleton, nowhere = aligned.skeletons[run.side], run.stretch[1 - run.side][:0]
    what, features = _described(skeleton, run.blocks), _features(aligned, run)
    if run.side:
        check, bead = "extra", Bead(nowhere, run.blocks)
        message = f"The {aligned.source_lang} source does not have {what}. Remove it."
    else:
        check, bead = "missing", Bead(run.blocks, nowhere)
        message = f"The {aligned.lang} version lacks {what}. Translate it."
    check += "_sentences" * skeleton.is_in_sentences
    there, here = aligned.places(bead)
    if _is_certain(skeleton, run, features):
        log_odds = LIKELY + features["size"] / 2
        return Finding.at(aligned.pair, check, message, here, there, log_odds=log_odds)
    return Finding.at(aligned.pair, check, message, here, there, features)


def _unchecked(aligned: Aligned, run: _Run) -> Finding:
    """Text beside an include is mostly right, but is the likelier to fall behind unseen."""
    nowhere, lang = run.stretch[1 - run.side][:0], (aligned.lang, aligned.source_lang)[run.side]
    there, here = aligned.places(
        Bead(nowhere, run.blocks) if run.side else Bead(run.blocks, nowhere)
    )
    what = _described(aligned.skeletons[run.side], run.blocks)
    message = f"The {lang} version includes a file in the place of {what}. Check that they agree."
    return Finding.at(aligned.pair, "included", message, here, there)


def _is_certain(skeleton: Skeleton, run: _Run, features: Mapping[str, float]) -> bool:
    """Return whether it is a heading or more than a label, and nothing nearby can stand for it."""
    if features["replaced"] > _LITTLE_REPLACED or features["absorbed"] > _LITTLE_ABSORBED:
        return False
    if skeleton.is_in_sentences:
        return bool(features["is_paragraph"] and features["size"] and features["imbalance"] > 1)
    blocks = skeleton.blocks[run.blocks.start : run.blocks.stop]
    # Translators do drop or add a short lead-in, but no item, row or piece of code.
    is_counted = any(block.kind in (ITEM, ROW, CODE) for block in blocks) and not run.opposite
    is_alone = is_counted and features["brevity"] < _LABEL and not features["absorbed"]
    return is_alone or any(block.level for block in blocks) or features["size"] > _LEAD_IN


def _is_included(aligned: Aligned, run: _Run) -> bool:
    """Return whether the other version takes text from another file at this place."""
    other, blocks = aligned.skeletons[1 - run.side], run.stretch[1 - run.side]
    views = aligned.pair.reference, aligned.pair.view
    before = other.blocks[blocks.start - 1].line if blocks.start else 0
    after = other.blocks[blocks.stop].last_line if blocks.stop < len(other) else math.inf
    lines = views[1 - run.side].column("include_lines", INCLUDE_LINES) or ()
    own_lines = views[run.side].column("include_lines", INCLUDE_LINES) or ()
    return len(lines) > len(own_lines) and any((before or 0) <= n <= (after or 0) for n in lines)


def _is_doubled(aligned: Aligned, run: _Run) -> bool:
    """Return whether the translation gives a passage both in translation and in the original.

    For a quotation that is right. Elsewhere it is the original that has to go, as a copy.
    """
    source, translation = aligned.skeletons
    if not run.side or translation.is_code[run.blocks.start]:
        return False
    if all(translation.blocks[n].key == QUOTATION for n in run.blocks):
        before = translation.texts[max(run.blocks.start - len(run.blocks), 0) : run.blocks.stop]
        if not set(before).isdisjoint(source.texts):
            return True
    lengths = (source.length(s) for s, t in run.neighbours if source.text(s) == translation.text(t))
    proportion, length = aligned.pairing.proportion, translation.length(run.blocks)
    is_alike = (own > _SHORT and abs(deviation(own, length, *proportion)) < 2 for own in lengths)
    return (
        len(run.blocks) == 1
        and translation.blocks[run.blocks.start].kind == PARAGRAPH
        and any(is_alike)
    )


def _runs(aligned: Aligned, is_ignored: Callable[[Block], bool]) -> Iterator[_Run]:
    """Ignored blocks form runs of their own, and so hide no others."""
    path = aligned.path
    moved = {(side, n) for bead in aligned.moves for side in (0, 1) for n in bead[side]}
    for is_pair, steps in _ranges([all(bead) for bead in path], 0):
        if is_pair:
            continue
        stretch = spanning(path[steps.start : steps.stop])
        neighbours = [path[n] for n in (steps.start - 1, steps.stop) if 0 <= n < len(path)]
        for side, (skeleton, blocks) in enumerate(aligned.sides(stretch)):
            states = [((side, n) in moved, is_ignored(skeleton.blocks[n])) for n in blocks]
            opposite = [
                bead[1 - side]
                for bead in path[max(steps.start - _NEARBY, 0) : steps.stop + _NEARBY]
                if not bead[side] and (1 - side, bead[1 - side].start) not in moved
            ]
            for (has_moved, _), run in _ranges(states, blocks.start):
                if not has_moved:
                    yield _Run(side, run, stretch, neighbours, opposite)


def _ranges(states: Sequence[State], start: int) -> Iterator[tuple[State, range]]:
    for state, alike in groupby(states):
        own = range(start, start + len(list(alike)))
        yield state, own
        start = own.stop


def _features(aligned: Aligned, run: _Run) -> dict[str, float]:
    own, other = aligned.skeletons[run.side], aligned.skeletons[1 - run.side]
    # Towards the source's side, lengths fall by the ratio and a surplus counts against the run.
    sign = 2 * run.side - 1
    length = own.length(run.blocks)
    opposite = sum(map(other.length, run.opposite))
    opposite *= math.exp(sign * aligned.pairing.proportion.ratio)
    blocks = own.blocks[run.blocks.start : run.blocks.stop]
    edges = [blocks[0], *own.blocks[run.blocks.stop : run.blocks.stop + 1]]
    surplus = aligned.pairing.imbalance(*(each.prose_length for each in aligned.skeletons))
    return {
        "size": math.log(max(length / _SHORT, 1)),
        "brevity": math.log(max(_SHORT / length, 1)) * (not any(map(_is_short_by_nature, blocks))),
        "share": length / own.length(range(len(own))),
        "is_paragraph": float(all(block.kind != SENTENCE for block in edges)),
        # The other version has as much left over here, which may be the same in another form.
        "replaced": min(length, opposite) / max(length, opposite),
        # The blocks beside it are too long by as much, so they may hold it.
        "absorbed": max((_absorption(aligned, run, pair) for pair in run.neighbours), default=0),
        # In a long text, some sentence is left over by chance.
        "chances": math.log(len(own)),
        # The whole page is too short, or too long.
        "imbalance": max(-_MOST, min(_MOST, sign * surplus)),
    }


def _is_short_by_nature(block: Block) -> bool:
    return bool(block.level) or block.kind in (CODE, ROW)


def _absorption(aligned: Aligned, run: _Run, pair: Bead) -> float:
    own = aligned.skeletons[run.side]
    if own.is_code[pair[run.side].start]:
        return 0.0
    lengths = [skeleton.length(blocks) for skeleton, blocks in aligned.sides(pair)]
    lengths[run.side] += own.length(run.blocks)
    together = deviation(lengths[0], lengths[1], *aligned.pairing.proportion)
    return max(0.0, min(_MOST, abs(aligned.pairing.deviation(pair)) - abs(together)))


def _described(skeleton: Skeleton, run: range) -> str:
    """Such as: the section “Install”; or: 2 list items under “Install”, from “Unpack the…”."""
    blocks = skeleton.blocks[run.start : run.stop]
    first = blocks[0]
    if first.kind == HEADING and len(blocks) > 1:
        others = sum(b.kind == HEADING and b.level <= first.level for b in blocks[1:])
        return f"the section {quoted(first.text)}" + (f" and {others} more" if others else "")
    headings = [block.text for block in blocks if block.kind == HEADING]
    words = quoted(first.text or " ".join(literal.text for literal in first.literals))
    section = skeleton.sections[run.start] if first.kind != HEADING else None
    under = f" under {quoted(section.rpartition(' > ')[2])}" if section else ""
    if len(blocks) == 1:
        return f"the {_NOUNS[first.kind] if first.text else 'image'} {words}{under}"
    nouns = {_NOUNS[block.kind] for block in blocks}
    counted = f"{len(blocks)} {nouns.pop() if len(nouns) == 1 else 'block'}s{under}, from {words}"
    return counted + (f", with the section {quoted(headings[0])}" if headings else "")
