"""The checker: each translation is aligned with its source, and each check reads the alignment."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from itertools import groupby

from polydrift.align.blocks.counterparts import Echoes, Terms
from polydrift.align.blocks.flat_text import by_sentences, is_flat
from polydrift.align.blocks.pairing import Pairing
from polydrift.align.blocks.skeleton import Skeleton
from polydrift.align.knowledge import Knowledge, Options, Tables
from polydrift.checks.interface import Check, Checker, Evidence, Finding
from polydrift.checks.translation.pages.code import code_lines
from polydrift.checks.translation.pages.copies import copies
from polydrift.checks.translation.pages.gaps import gaps
from polydrift.checks.translation.pages.habits import Habits, Precedent, learn_habits
from polydrift.checks.translation.pages.hints import Aligned, Hint
from polydrift.checks.translation.pages.literals import literals
from polydrift.checks.translation.pages.numbers import numbers
from polydrift.checks.translation.pages.wording import wording
from polydrift.text.blocks import Block
from polydrift.text.documents import Documents, Pair, View

_MISSING, _EXTRA = ("missing", "missing_content"), ("extra", "extra_content")
_CHANGED = "changed", "changed_content"
# More languages that do not have a difference say no more against it.
_MOST_WITNESSES = 3
# Habits are learned from about this much of the source, but from no fewer than half so many pages.
_LEARNED_CHARACTERS, _FEWEST_PAGES = 2_000_000, 100


class Alignment(Checker):
    name = "alignment"
    checks = (
        Check("missing", *_MISSING, "The source has blocks that the translation lacks."),
        Check("missing_sentences", *_MISSING, "The same for sentences, in text with no markup."),
        Check("shortened", *_MISSING, "A block says much less than its source."),
        Check("extra", *_EXTRA, "The translation has blocks that the source lacks."),
        Check("extra_sentences", *_EXTRA, "The same for sentences, in text with no markup."),
        Check("lengthened", *_EXTRA, "A block says much more than its source."),
        Check("number", *_CHANGED, "A number or a date differs."),
        Check("version", *_CHANGED, "A version number differs."),
        Check("inline_code", *_CHANGED, "Code within a sentence differs."),
        Check("code_line", *_CHANGED, "Some lines of a code block differ."),
        Check("link", *_CHANGED, "A link or image leads elsewhere, is gone, or is broken."),
        Check("wording", *_CHANGED, "Two blocks of about one length say different things."),
        Check("copied", "untranslated", "untranslated", "Prose stands as it does in the source."),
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
        return learn_habits(precedents, [check.id for check in self.checks])

    def measure(self, documents: Documents, knowledge: Knowledge) -> Evidence:
        habits = cache(lambda lang: Habits(knowledge.learned(self.name, lang)))
        translations = (pair for _, pair in documents.pairs() if pair.is_translation)
        findings: list[Finding] = []
        for _, group in groupby(translations, lambda pair: pair.view.doc_id):
            findings += _findings(list(group), habits, knowledge)
        return Evidence(findings=findings)


def aligned_pairs(knowledge: Knowledge) -> Callable[[Pair], Aligned]:
    """The pairing from which the findings were drawn, for the translations of one document."""
    reader = _Reader(knowledge)
    return lambda pair: reader.aligned(
        pair, Habits(knowledge.learned(Alignment.name, pair.view.lang))
    )


def _findings(
    pairs: Sequence[Pair], habits_of: Callable[[str], Habits], knowledge: Knowledge
) -> Iterator[Finding]:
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
            yield Finding.at(
                pair, hint.check, hint.message, here, there, features, None, hint.identity
            )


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
    return [(hint.check, hint.identity, n) for n in blocks or [blocks.start]]
