"""The signal: each translation is aligned with its source, and each check reads the alignment."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from itertools import groupby

from polydrift.signals.alignment.code import code_lines
from polydrift.signals.alignment.copies import copies
from polydrift.signals.alignment.flat import by_sentences, is_flat
from polydrift.signals.alignment.gaps import gaps
from polydrift.signals.alignment.habits import Habits, Precedent, learn_habits
from polydrift.signals.alignment.hints import Aligned, Hint
from polydrift.signals.alignment.literals import literals
from polydrift.signals.alignment.numbers import numbers
from polydrift.signals.alignment.pairing import Pairing
from polydrift.signals.alignment.skeleton import Skeleton
from polydrift.signals.alignment.wording import wording
from polydrift.signals.alignment.words import Echoes, Terms
from polydrift.signals.documents import Documents, Pair, View
from polydrift.signals.signal import Clue, Evidence, Finding, Knowledge, Options, Signal, Tables
from polydrift.text.blocks import Block

# More languages that do not have a difference say no more against it.
_MOST_WITNESSES = 3
# Habits are learned from about this much of the source, but from no fewer than half so many pages.
_LEARNED_CHARACTERS, _FEWEST_PAGES = 2_000_000, 100


class Alignment(Signal):
    name = "alignment"
    findings = (
        *(
            Finding(name, "missing", "missing_content")
            for name in ("missing", "missing_sentences", "shortened")
        ),
        *(
            Finding(name, "extra", "extra_content")
            for name in ("extra", "extra_sentences", "lengthened")
        ),
        *(
            Finding(name, "changed", "changed_content")
            for name in ("number", "version", "inline_code", "code_line", "link", "wording")
        ),
        Finding("copied", "untranslated", "untranslated"),
    )

    def applies(self, options: Options) -> bool:
        return options.source_lang is not None

    def learn(self, lang: str, pairs: Sequence[Pair], knowledge: Knowledge) -> Tables:
        def precedent(pair: Pair) -> Precedent:
            aligned = _Reader(knowledge).aligned(pair, Habits({}))
            hints = list(_hints(aligned, knowledge.options))
            return Precedent(pair.view.doc_id, pair.view.fold, aligned, hints)

        translations = [pair for pair in pairs if pair.is_translation]
        size = sum(len(pair.reference.text) for pair in translations)
        step = 1 + min(size // _LEARNED_CHARACTERS, len(translations) // _FEWEST_PAGES)
        precedents = map(precedent, translations[::step])
        return learn_habits(precedents, [finding.name for finding in self.findings])

    def measure(self, documents: Documents, knowledge: Knowledge) -> Evidence:
        habits = cache(lambda lang: Habits(knowledge.learned(self.name, lang)))
        translations = (pair for _, pair in documents.pairs() if pair.is_translation)
        clues: list[Clue] = []
        for _, group in groupby(translations, lambda pair: pair.view.doc_id):
            clues += _clues(list(group), habits, knowledge)
        return Evidence(clues=clues)


def aligned_pairs(knowledge: Knowledge) -> Callable[[Pair], Aligned]:
    """The pairing from which the clues were drawn, for the translations of one document."""
    reader = _Reader(knowledge)
    return lambda pair: reader.aligned(
        pair, Habits(knowledge.learned(Alignment.name, pair.view.lang))
    )


def _clues(
    pairs: Sequence[Pair], habits_of: Callable[[str], Habits], knowledge: Knowledge
) -> Iterator[Clue]:
    """Of one document. An edit of the source shows in all the translations that it left stale."""
    reader, found = _Reader(knowledge), []
    for pair in pairs:
        habits = habits_of(pair.view.lang)
        aligned = reader.aligned(pair, habits)
        reworded = wording(aligned, habits.records(pair.view.fold))
        found.append((aligned, [*_hints(aligned, knowledge.options), *reworded]))
    witnesses = Counter(
        mark for _, hints in found for mark in {mark for hint in hints for mark in _marks(hint)}
    )
    dissent = min(len(pairs) - 1, _MOST_WITNESSES) / _MOST_WITNESSES
    for pair, (aligned, hints) in zip(pairs, found, strict=True):
        habits = habits_of(pair.view.lang)
        for hint in hints:
            is_confirmed = any(witnesses[mark] > 1 for mark in _marks(hint))
            features = hint.features | habits.features(hint, pair.view.doc_id, len(aligned.source))
            features["is_confirmed"], features["dissent"] = (1, 0) if is_confirmed else (0, dissent)
            features["is_flat"] = aligned.source.is_in_sentences
            here = hint.place or aligned.translation.place(hint.bead.translation)
            there = hint.source_place or aligned.source.place(hint.bead.source)
            yield Clue.at(pair, hint.finding, hint.message, here, there, features, hint.identity)


class _Reader:
    """It reads the source of one document once for all of its translations."""

    def __init__(self, knowledge: Knowledge) -> None:
        self._terms = cache(partial(_terms, knowledge))

    def aligned(self, pair: Pair, habits: Habits) -> Aligned:
        views = pair.reference, pair.view
        in_sentences = all(is_flat(view.blocks) for view in views)
        echoes = Echoes(*(self._terms(view, in_sentences) for view in views))
        return Aligned(Pairing(echoes, *habits.proportion), pair.reference.lang, pair.view.lang)


def _terms(knowledge: Knowledge, view: View, in_sentences: bool) -> Terms:
    if in_sentences:
        skeleton = Skeleton(by_sentences(view.text, view.blocks), view.text)
    else:
        skeleton = Skeleton(view.blocks)
    return Terms(skeleton, knowledge.glossary(view.lang), view.fold)


def _hints(aligned: Aligned, options: Options) -> Iterator[Hint]:
    def is_ignored(block: Block) -> bool:
        return block.ignored or any(re.search(rule, block.text) for rule in options.ignore)

    yield from gaps(aligned, is_ignored)
    for check in (numbers, literals, code_lines, copies):
        yield from check(aligned)


def _marks(hint: Hint) -> list[tuple[str, str | None, int]]:
    blocks = hint.bead.source
    return [(hint.finding, hint.identity, n) for n in blocks or [blocks.start]]
