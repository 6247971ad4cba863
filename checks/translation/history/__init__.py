"""The edits of a source since it was translated, where git knows them. Nothing is guessed."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa

from polydrift.align.knowledge import Knowledge, Options
from polydrift.checks.interface import Check, Checker, Evidence, Finding, Measure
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

    `base_commit` is the commit at which it matched its source, and null where that is not known.
    `base_title` and `base_blocks` are the source's then, and null if it has not been edited.
    `earlier_title` and `earlier_blocks` are its own then, and null if they are taken for today's.
    """

    name = "history"
    checks = (
        Check(ADDED, "missing", "missing_content", "The source has gained a block."),
        Check(REMOVED, "extra", "extra_content", "The source has lost a block."),
        Check(CHANGED, "changed", "changed_content", "A block of the source was edited or moved."),
        Check(RESPELT, "changed", None, "The source's spelling was corrected."),
    )
    measures = (Measure("has_history"),)

    def applies(self, options: Options) -> bool:
        return options.history

    def measure(self, documents: Documents, knowledge: Knowledge) -> Evidence:
        has_history = np.zeros(len(documents))
        findings: list[Finding] = []
        for row, pair in documents.pairs():
            has_history[row] = pair.view.column("base_commit", pa.string()) is not None
            findings += _findings(pair, knowledge.options)
        return Evidence({"has_history": has_history}, findings=findings)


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
