"""The edits of a source since its translation was accepted. The lock shows them with no git."""

from collections.abc import Iterator
from dataclasses import replace

from polydrift.align.blocks.pairing import Bead
from polydrift.align.knowledge import Knowledge, Options
from polydrift.align.revisions.acceptance import Acceptance, acceptances
from polydrift.align.revisions.diff import part
from polydrift.align.revisions.places import named, place_of, place_of_title
from polydrift.checks.interface import CERTAIN, Check, Checker, Evidence, Finding
from polydrift.text.documents import Documents, Pair, Place

_ADDED, _REMOVED, _CHANGED = "lock_added", "lock_removed", "lock_changed"


class Lapses(Checker):
    name = "lapses"
    knows_edits = True
    checks = (
        Check(_ADDED, "missing", "missing_content", "An accepted source has gained a block."),
        Check(_REMOVED, "extra", "extra_content", "An accepted source has lost a block."),
        Check(_CHANGED, "changed", "changed_content", "A block of an accepted source was edited."),
    )

    def applies(self, options: Options) -> bool:
        return options.source_lang is not None

    def measure(self, documents: Documents, knowledge: Knowledge) -> Evidence:
        return Evidence(
            findings=[
                replace(_finding(accepted.pair, accepted, bead), yields=True)
                for accepted in documents.shared(acceptances).values()
                for bead in _joined(accepted.lapses())
            ]
        )


def _joined(beads: Iterator[Bead]) -> list[Bead]:
    """Neighbours that were added or removed together are one difference."""
    joined: list[Bead] = []
    for bead in beads:
        last = joined[-1] if joined else None
        if last and not all(bead) and list(map(bool, last)) == list(map(bool, bead)):
            sides = list(zip(last, bead, strict=True))
            if all(a.stop == b.start for a, b in sides):
                joined[-1] = Bead(*(range(a.start, b.stop) for a, b in sides))
                continue
        joined.append(bead)
    return joined


def _finding(pair: Pair, accepted: Acceptance, bead: Bead) -> Finding:
    def place(side: int) -> Place:
        view, own = (pair.reference, pair.view)[side], bead[side]
        if accepted.is_catalogue:
            return place_of(view, own)._replace(section=view.blocks[own.start].key)
        return (
            place_of(view, range(own.start - 1, own.stop - 1))
            if own.start
            else place_of_title(view)
        )

    here, there, lang = place(1), place(0), pair.reference.lang
    source = part(accepted.source.blocks, bead.source)
    since = "since this translation was accepted"
    if not bead.translation:
        check, message = (
            _ADDED,
            f"The {lang} page has gained {named(source)} {since}. Translate it.",
        )
        there = there._replace(spans=((0, len(there.text or "")),))
    elif not bead.source:
        what = named(part(accepted.translation.blocks, bead.translation))
        check, message = _REMOVED, f"The source of {what} was removed {since}. Remove it here too."
        here = here._replace(spans=((0, len(here.text or "")),))
    else:
        check = _CHANGED
        message = f"In {lang}, {named(source)} was edited {since}. Update it, or accept it again."
    return Finding.at(pair, check, message, here, there, log_odds=CERTAIN)
