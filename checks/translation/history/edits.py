"""Each edit of the source that a translation has not followed, in words for its translator."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from math import log

from polydrift.align.revisions.diff import Fate, part, revision
from polydrift.align.revisions.form import literals, wording
from polydrift.align.revisions.partners import Partner, Revised, partners
from polydrift.align.revisions.rewrite import Rewrite
from polydrift.checks.interface import CERTAIN, HINT, Finding
from polydrift.text.blocks import HEADING, LINK, Block
from polydrift.text.documents import Pair, Place, View
from polydrift.text.ignore import matches_any
from polydrift.text.quoting import quoted

ADDED, REMOVED, CHANGED = "source_added", "source_removed", "source_changed"
RESPELT = "source_respelt"


def edit_findings(
    pair: Pair, old_source: Sequence[Block], old_translation: Sequence[Block], rules: Sequence[str]
) -> Iterator[Finding]:
    source = Revised(old_source, pair.reference.blocks)
    steps = revision(*source)
    if all(step.fate == Fate.KEPT for step in steps):
        return

    def is_open(partner: Partner) -> bool:
        step, own = partner.step, part(pair.view.blocks, partner.blocks)
        old, new = part(source.old, step.old), part(source.new, step.new)
        if step.fate == Fate.MOVED_AWAY or any(_is_ignored(b, rules) for b in new or old):
            return False
        if step.fate == Fate.CHANGED and own:
            rewrite = Rewrite(old, new)
            return rewrite.is_belied_by(own) if partner.is_edited else not rewrite.is_shown_by(own)
        return not partner.is_edited and bool(own or new)

    found = partners(source, steps, Revised(old_translation, pair.view.blocks))
    for run in _runs(list(filter(is_open, found))):
        yield _finding(pair, source, run)


def title_findings(pair: Pair, old_source: str, old_translation: str) -> Iterator[Finding]:
    """For a title in the front matter. One that is a heading is a block."""
    view, source, _ = pair
    headings = (block.text for block in source.blocks if block.kind == HEADING)
    if not source.title or source.title.startswith(next(headings, "\0")):
        return
    if wording(old_source) != wording(source.title) and old_translation == view.title:
        told = f"{quoted(old_source)} is now {quoted(source.title)}"
        message = f"The {source.lang} title changed: {told}. Update the translation."
        here, there = (
            Place(own.title or None, line=1, last_line=1, ignored=_all_ignored(own.blocks))
            for own in (view, source)
        )
        yield Finding.at(
            pair, CHANGED, message, here, there, {}, CERTAIN, f"{old_source}\0{there.text}"
        )


def _is_ignored(block: Block, rules: Sequence[str]) -> bool:
    """Rules are tried on each block, or a footer would hide the paragraph that came with it."""
    return block.ignored or matches_any(rules, _shown([block]))


def _all_ignored(blocks: Sequence[Block]) -> bool:
    return bool(blocks) and all(block.ignored for block in blocks)


def _runs(found: Sequence[Partner]) -> Iterator[list[Partner]]:
    """Neighbours that were added, removed or moved together are one difference."""
    for (fate, _), alike in groupby(found, lambda p: (p.step.fate, bool(p.blocks))):
        run: list[Partner] = []
        for partner in alike:
            step = partner.step
            if run and (
                fate == Fate.CHANGED
                or (run[-1].step.old.stop, run[-1].step.new.stop)
                != (step.old.start, step.new.start)
            ):
                yield run
                run = []
            run.append(partner)
        yield run


def _finding(pair: Pair, source: Revised, run: Sequence[Partner]) -> Finding:
    first, last, lang = run[0], run[-1], pair.reference.lang
    new_blocks = range(first.step.new.start, last.step.new.stop)
    old, new = source.old[first.step.old.start : last.step.old.stop], part(source.new, new_blocks)
    what = _named(new or old)
    if first.step.fate == Fate.REMOVED:
        check, message = REMOVED, f"The {lang} page no longer has {what}. Remove it here too."
    elif first.step.fate == Fate.MOVED_HERE:
        check, message = CHANGED, f"The {lang} page has moved {what}. Move its translation here."
    elif first.step.fate == Fate.ADDED:
        advice = "See whether this says the same." if first.blocks else "Translate it here."
        check, message = ADDED, f"The {lang} page has gained {what}. {advice}"
    else:
        rewrite = Rewrite(old, new)
        if rewrite.is_spelling:
            check, advice = RESPELT, "It looks like spelling alone."
        elif first.blocks:
            check, advice = CHANGED, "Update the translation."
        else:
            check, advice = ADDED, "The translation lacks it: add it here."
        message = f"The {lang} {new[0].kind} changed: {rewrite.summary}. {advice}"
    size = len(_shown(new or old).split())
    # An edit is a fact and no estimate, so its size only orders the queue.
    log_odds = CERTAIN + log(max(size, 1)) / 2
    return Finding.at(
        pair,
        check,
        message,
        _place(pair.view, range(first.blocks.start, last.blocks.stop)),
        _place(pair.reference, new_blocks),
        log_odds=HINT if check == RESPELT else log_odds,
        identity="\0".join((_shown(old), _shown(new), *literals(new, LINK))),
    )


def _shown(blocks: Sequence[Block]) -> str:
    return "\n\n".join(block.text or " ".join(literals([block], LINK)) for block in blocks)


def _named(blocks: Sequence[Block]) -> str:
    first, more = blocks[0], len(blocks) - 1
    if first.kind == HEADING and more:
        return f"the section {quoted(first.text)} ({more + 1} blocks)"
    name = f"the {first.kind if first.text else 'image'} {quoted(_shown([first]))}"
    return name + (f" and the next {more} blocks" if more > 1 else " and the next block" * more)


def _place(view: View, blocks: range) -> Place:
    if blocks:
        place = view.place_of_blocks(blocks.start, blocks[-1])
        return place._replace(text=_shown(part(view.blocks, blocks)))
    ignored = _all_ignored(view.blocks[max(0, blocks.start - 1) : blocks.start + 1])
    if not blocks.start:
        return Place(None, 0, 0, view.blocks[0].line if view.blocks else 1, ignored=ignored)
    before = view.blocks[blocks.start - 1]
    line = before.last_line and min(before.last_line + 1, view.blocks[-1].last_line or 0)
    return Place(None, before.end, before.end, line, None, view.sections[blocks.start - 1], ignored)
