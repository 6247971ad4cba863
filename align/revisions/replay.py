"""The source as a translation reflects it: each block as it was when it was last translated.

A translation starts from one revision of its source. Each of its edits then takes up those edits of
the source that it follows, and leaves the others open.
"""

from collections.abc import Sequence

from polydrift.align.revisions.diff import Fate, part, revision
from polydrift.align.revisions.form import substance
from polydrift.align.revisions.partners import Revised, unfollowed
from polydrift.align.revisions.rewrite import Langs, Rewrite
from polydrift.text.blocks import ENTRY, FUZZY, Block


def caught_up(source: Revised, translation: Revised, langs: Langs) -> list[Block]:
    """Return the old source with those of its edits that the translation's edit has followed."""
    if _are_entries(source):
        return _entries_caught_up(source, translation, langs)
    steps = revision(*source)
    left = {own.step for own in unfollowed(source, steps, translation, langs)}
    unmoved = {substance(source.new[s.new.start]) for s in left if s.fate == Fate.MOVED_HERE}
    blocks: list[Block] = []
    for step in steps:
        old = part(source.old, step.old)
        stays = step in left or (step.fate == Fate.MOVED_AWAY and substance(old[0]) in unmoved)
        blocks += old if stays else part(source.new, step.new)
    return blocks


def waived(base: Sequence[Block], source: Revised) -> list[Block]:
    """Return `base` with an edit of the source made in it, where it has not fallen behind."""
    if _are_entries(source):
        old, new = ({block.key: block for block in own} for own in source)
        return [new.get(b.key, b) if b.text == old.get(b.key, b).text else b for b in base]
    edits = {step.old.start: step for step in revision(*source) if step.old}
    added: dict[int, list[Block]] = {}
    for step in revision(*source):
        added.setdefault(step.old.start, []).extend(() if step.old else part(source.new, step.new))
    blocks: list[Block] = []
    for step in revision(base, source.old):
        blocks += added.pop(step.new.start, []) if step.new else []
        edit = edits.get(step.new.start)
        is_current = step.fate == Fate.KEPT and edit and edit.old == step.new
        blocks += part(source.new, edit.new) if edit and is_current else part(base, step.old)
    return blocks + added.get(len(source.old), [])


def predates(translation: Sequence[Block], source: Revised, langs: Langs) -> bool:
    """Return whether a translation shows that it was made before an edit of its source."""
    steps = revision(*source)
    if _are_entries(source) or all(step.fate == Fate.KEPT for step in steps):
        return False
    left = unfollowed(source, steps, Revised(translation, translation), langs)
    lacking = [own for own in left if own.step.fate == Fate.ADDED and not own.blocks]
    if len(lacking) < sum(step.fate == Fate.ADDED for step in steps):
        return False
    return bool(lacking) or any(
        own.rewrite.is_belied_by(part(translation, own.blocks)) for own in left if own.rewrite
    )


def _are_entries(source: Revised) -> bool:
    return any(own[0].kind in (ENTRY, FUZZY) for own in source if own)


def _entries_caught_up(source: Revised, translation: Revised, langs: Langs) -> list[Block]:
    old, before, after = ({b.key: b for b in own} for own in (source.old, *translation))

    def reflected(new: Block) -> Block:
        base, entry = old.get(new.key, new), after.get(new.key)
        if base.text == new.text or not (entry and entry.text) or new.key not in before:
            return new
        if substance(entry) == substance(before[new.key]):
            return base
        # An entry's literals are no code or links, as a page's are.
        then, now, *edit = ([b._replace(literals=())] for b in (base, new, before[new.key], entry))
        return new if Rewrite(then, now, langs).is_followed_by(*edit) else base

    return list(map(reflected, source.new))
