"""The edits of a source since it was translated, where git knows them. Nothing is guessed."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa

from polydrift.signals.documents import Documents, Pair
from polydrift.signals.history.clues import (
    ADDED,
    CERTAINTY,
    CHANGED,
    REMOVED,
    RESPELT,
    edit_clues,
    title_clues,
)
from polydrift.signals.signal import Clue, Evidence, Finding, Knowledge, Measure, Options, Signal


class History(Signal):
    """It reads columns of a translation's view.

    `base_commit` is the commit at which it matched its source, and null where that is not known.
    `base_title` and `base_blocks` are the source's then, and null if it has not been edited.
    `earlier_title` and `earlier_blocks` are its own then, and null if they are taken for today's.
    """

    name = "history"
    findings = (
        Finding(ADDED, "missing", "missing_content", counted_by=CERTAINTY),
        Finding(REMOVED, "extra", "extra_content", counted_by=CERTAINTY),
        Finding(CHANGED, "changed", "changed_content", counted_by=CERTAINTY),
        Finding(RESPELT, "changed", None, counted_by=CERTAINTY),
    )
    measures = (Measure("has_history", settles=("missing", "extra", "changed")),)

    def applies(self, options: Options) -> bool:
        return options.history

    def measure(self, documents: Documents, knowledge: Knowledge) -> Evidence:
        has_history = np.zeros(len(documents))
        clues: list[Clue] = []
        for row, pair in documents.pairs():
            has_history[row] = pair.view.column("base_commit", pa.string()) is not None
            clues += _clues(pair, knowledge.options)
        return Evidence({"has_history": has_history}, clues=clues)


def _clues(pair: Pair, options: Options) -> Iterator[Clue]:
    view = pair.view
    base, earlier = view.other_blocks("base_blocks"), view.other_blocks("earlier_blocks")
    if base is None:
        return
    base_title, title = (view.column(name, pa.string()) for name in ("base_title", "earlier_title"))
    yield from title_clues(pair, base_title, view.title if title is None else title)
    yield from edit_clues(pair, base, view.blocks if earlier is None else earlier, options.ignore)
