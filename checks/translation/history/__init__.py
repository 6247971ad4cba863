"""The edits of a source since it was translated, where git knows them. Nothing is guessed."""

from collections.abc import Iterator

import pyarrow as pa

from polydrift.align.knowledge import Knowledge, Options
from polydrift.checks.interface import Check, Checker, Evidence, Finding
from polydrift.checks.translation.history.edits import (
    ADDED,
    CHANGED,
    REMOVED,
    RESPELT,
    edit_findings,
    title_findings,
)
from polydrift.text.documents import Documents, Pair


class History(Checker):
    """It reads columns of a translation's view.

    `base_title` and `base_blocks` are the source as the translation reflects it, and null if that
    is today's or is not known. `earlier_title` and `earlier_blocks` are the translation that did
    so, and null if that is today's.
    """

    name = "history"
    knows_edits = True
    checks = (
        Check(ADDED, "missing", "missing_content", "The source has gained a block."),
        Check(REMOVED, "extra", "extra_content", "The source has lost a block."),
        Check(CHANGED, "changed", "changed_content", "A block of the source was edited or moved."),
        Check(RESPELT, "changed", None, "The source's spelling was corrected."),
    )

    def applies(self, options: Options) -> bool:
        return options.history

    def measure(self, documents: Documents, knowledge: Knowledge) -> Evidence:
        pairs = (pair for _, pair in documents.pairs())
        return Evidence(findings=[f for pair in pairs for f in _findings(pair, knowledge.options)])


def _findings(pair: Pair, options: Options) -> Iterator[Finding]:
    view = pair.view
    base, earlier = view.other_blocks("base_blocks"), view.other_blocks("earlier_blocks")
    if base is None:
        return
    base_title, title = (view.column(name, pa.string()) for name in ("base_title", "earlier_title"))
    yield from title_findings(pair, base_title, view.title if title is None else title)
    yield from edit_findings(
        pair, base, view.blocks if earlier is None else earlier, options.ignore
    )
