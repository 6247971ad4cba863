"""The signals on a few documents, in memory: what a run does in stages, with no corpus."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.special import expit

from polydrift.signals.anchors.glossary import empty_glossary
from polydrift.signals.catalogue import signals_for
from polydrift.signals.conclusions import Conclusions, conclude
from polydrift.signals.documents import Documents
from polydrift.signals.features import Columns, held_against
from polydrift.signals.joining import join, suspects_column
from polydrift.signals.signal import Clue, Evidence, Knowledge, Options, Signal
from polydrift.signals.weights import Weights, shipped_weights


def nothing_learned(langs: Sequence[str], options: Options) -> Knowledge:
    return Knowledge(options, langs, lambda lang: empty_glossary(), lambda signal, lang: {})


def examine(
    documents: Documents,
    knowledge: Knowledge,
    weights: Weights | None = None,
    signals: Sequence[Signal] | None = None,
) -> Conclusions:
    """By default with the shipped weights, and every signal that needs no corpus."""
    weights = shipped_weights() if weights is None else weights
    signals = signals_for(knowledge.options, has_corpus=False) if signals is None else signals
    documents = knowing(documents, documents.names())
    clues: list[Clue] = []
    for n, signal in enumerate(signals):
        documents, more = look(signal, signals[:n], documents, clues, knowledge, weights)
        clues += more
    joined = join(signals, documents, clues, weights, knowledge.options)
    return conclude(documents, joined, knowledge)


def look(
    signal: Signal,
    earlier: Sequence[Signal],
    documents: Documents,
    clues: Sequence[Clue],
    knowledge: Knowledge,
    weights: Weights,
) -> tuple[Documents, Sequence[Clue]]:
    """The documents with a signal's measures, held against its expectations; and its clues."""
    if signal.rereads:
        documents = _with_priority(documents, earlier, clues, weights, knowledge.options)
    evidence = signal.measure(documents, knowledge)
    documents = knowing(documents, columns_of(evidence))
    return knowing(documents, held_against({}, signal.measures, documents.measured)), evidence.clues


def columns_of(evidence: Evidence) -> Columns:
    suspects = {suspects_column(name): views for name, views in evidence.suspects.items()}
    return {**evidence.measures, **suspects}


def knowing(documents: Documents, more: Columns) -> Documents:
    return replace(documents, measured={**documents.measured, **more})


def _with_priority(
    documents: Documents,
    earlier: Sequence[Signal],
    clues: Sequence[Clue],
    weights: Weights,
    options: Options,
) -> Documents:
    """For a signal that rereads. `is_stray` marks views that are flagged for their subject."""
    joined = join(earlier, documents, clues, weights, options)
    is_stray = np.zeros(len(documents), bool)
    for _, finding, log_odds, row, _ in joined.weighed:
        if finding.version_kind == "different_subject" and log_odds >= 0:
            is_stray[row] = True
    return knowing(documents, {"priority": expit(joined.log_odds), "is_stray": is_stray})
