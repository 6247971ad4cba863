"""Entries whose source string has changed since they were translated."""

from collections.abc import Iterator, Sequence

from polydrift.align.entries.pairing import Catalogues, by_key
from polydrift.align.revisions.diff import Fate, revision
from polydrift.align.revisions.rewrite import Langs, Rewrite
from polydrift.checks.entry_faults import CHANGED, Fault
from polydrift.checks.interface import CERTAIN, HINT, Check
from polydrift.text.blocks import Block

CHECKS = (
    Check("outdated_entry", *CHANGED, "The source string has changed since it was translated."),
)


def faults(catalogues: Catalogues) -> Iterator[Fault]:
    """Return those that a template shows or, for a bundle, an earlier revision of its source."""
    view = catalogues.pair.view
    langs = Langs(catalogues.source_lang, catalogues.lang)
    base, earlier = (by_key(view.other_blocks(f"{name}_blocks")) for name in ("base", "earlier"))
    for entry in catalogues.finished if base or catalogues.template else ():
        blocks = [form.block for form in entry.forms]
        was_edited = (bool(earlier) and not entry.string) and any(
            block.text != getattr(earlier.get(block.key or ""), "text", None) for block in blocks
        )
        for source in entry.sources[-1:] if entry.string else entry.sources:
            key = source.block.key or ""
            if entry.string:
                old, now = entry.string, catalogues.template.get(key, entry.string)
            else:
                old, now = base.get(key, source.block), source.block
            if old.text != now.text and (
                rewrite := _unfollowed(old, now, blocks, was_edited, langs)
            ):
                is_minor = rewrite.is_spelling
                advice = "It looks like spelling alone." if is_minor else "Update the translation."
                message = f"has a source that changed: {rewrite.summary}. {advice}"
                odds = HINT if is_minor else CERTAIN
                yield Fault(entry, "outdated_entry", odds, message, source=source)


def _unfollowed(
    old: Block, now: Block, own: Sequence[Block], was_edited: bool, langs: Langs
) -> Rewrite | None:
    """Return the edit from `old` to `now`, unless the translation shows that it has followed."""
    # An entry's literals are no code or links, as a page's are.
    old, now, *own = (block._replace(literals=()) for block in (old, now, *own))
    if all(step.fate == Fate.KEPT for step in revision([old], [now])):
        return None
    rewrite = Rewrite([old], [now], langs)
    has_followed = not rewrite.is_belied_by(own) if was_edited else rewrite.is_shown_by(own)
    return None if has_followed else rewrite
