"""A translation beside its source, with their blocks paired."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, cached_property, lru_cache, partial
from itertools import groupby

from polydrift.align.blocks.counterparts import Echoes, Terms
from polydrift.align.blocks.flat_text import by_sentences, is_flat
from polydrift.align.blocks.moves import with_moves
from polydrift.align.blocks.pairing import Bead, Pairing
from polydrift.align.blocks.skeleton import Skeleton
from polydrift.align.blocks.team import TABLES, Team
from polydrift.align.blocks.vocabulary import Vocabulary, words_in
from polydrift.align.knowledge import Knowledge
from polydrift.text.documents import Documents, Pair, Place, View
from polydrift.text.languages import names_language

# In standard deviations: two blocks whose lengths are further apart may not say the same.
_SURE_DEVIATION = 4.0
# In nats: blocks that score this much are partners wherever they stand.
_SURE_SCORE = 2.0
# A name that is made up, on one line, and what replaces it, on the next. Most European languages
# begin "my" with an m, so `myshop` may become `mitienda`, whereas `mysql` does not become `redis`.
_MADE_UP = re.compile(r"\b(?:my|your\w*|example|sample)\b.*\n.|\bmy\w.*\n.*\bm[aeio]")


class Aligned:
    def __init__(self, pair: Pair, pairing: Pairing, team: Team) -> None:
        self.pair, self.pairing, self.team = pair, pairing, team
        self.source_lang, self.lang = pair.reference.lang, pair.view.lang
        self.source, self.translation = pairing.source, pairing.translation
        self.skeletons = self.source, self.translation
        # Every block of both, in order. One that has moved is a gap there, and is among `moves`.
        self.path, self.moves = with_moves(pairing)
        self.pairs = [bead for bead in self.path if all(bead)] + self.moves

    @cached_property
    def prose_pairs(self) -> Sequence[Bead]:
        return [bead for bead in self.pairs if not self.source.is_code[bead.source.start]]

    @cached_property
    def code_pairs(self) -> Sequence[Bead]:
        return [bead for bead in self.pairs if self.source.is_code[bead.source.start]]

    def differing_literals(self, kind: str) -> Iterator[tuple[Bead, list[str], list[str]]]:
        """Yield the pairs of prose whose inline code or links differ, with those of either side."""
        for bead in self._with_other_literals:
            ours, theirs = (own.literals(blocks, kind) for own, blocks in self.sides(bead))
            if ours != theirs:
                yield bead, ours, theirs

    def sides(self, bead: Bead) -> Iterator[tuple[Skeleton, range]]:
        """Yield the source with its blocks of the bead, and then the translation with its."""
        return zip(self.skeletons, bead, strict=True)

    def places(self, bead: Bead) -> tuple[Place, Place]:
        """Return where the bead lies in the source, and where in the translation."""
        return self.source.place(bead.source), self.translation.place(bead.translation)

    def is_sure(self, bead: Bead) -> bool:
        """Return whether a pair's blocks surely stand for each other.

        They do if they share much, or if their lengths fit and no block beside them is left over
        that might be the partner.
        """
        score = self.pairing.score(bead)
        is_unrivalled = bead not in self._beside_gaps or score > 0
        fits = abs(self.pairing.deviation(bead)) < _SURE_DEVIATION
        return score > _SURE_SCORE or (fits and is_unrivalled)

    def has_own_words(self, words: Iterable[str]) -> bool:
        """Return whether one of some case-folded words is of the translation's language."""
        return any(map(self._is_own, words))

    def is_translated(self, lost: str, gained: str) -> bool:
        """Return whether some code differs from the source's as a translated example does."""
        old, new = (set(words_in(code)) for code in (lost, gained))
        names = f"{' '.join(sorted(old - new))}\n{' '.join(sorted(new - old))}"
        names_itself = any(names_language(word, self.lang) for word in new - old)
        # A name that only goes on is still the program's.
        own = [word for word in new.difference(old) if not word.startswith(tuple(old - new))]
        return names_itself or bool(_MADE_UP.search(names)) or self.has_own_words(own)

    def _is_own(self, word: str) -> bool:
        page = self._vocabulary
        known = self.team.vocabulary or page
        return word in page.own_words or (word not in page.source_words and known.is_own(word))

    @cached_property
    def _with_other_literals(self) -> list[Bead]:
        ours, theirs = self.source.all_literals, self.translation.all_literals
        return [bead for bead in self.prose_pairs if ours(bead.source) != theirs(bead.translation)]

    @cached_property
    def _beside_gaps(self) -> set[Bead]:
        gaps = (n for n, bead in enumerate(self.path) if not all(bead))
        return {bead for n in gaps for bead in self.path[max(n - 1, 0) : n + 2]}

    @cached_property
    def _vocabulary(self) -> Vocabulary:
        return Vocabulary.of(self.source.blocks, self.translation.blocks)


def aligner(knowledge: Knowledge, always_sentences: bool = False) -> Callable[[Pair], Aligned]:
    """Return a function that aligns a translation. It reads a source once for all in a row."""
    terms = lru_cache(maxsize=4)(partial(_terms, knowledge))
    teams = cache(lambda lang: Team(knowledge.learned(TABLES, lang)))

    def aligned(pair: Pair) -> Aligned:
        views, team = (pair.reference, pair.view), teams(pair.view.lang)
        in_sentences = always_sentences or all(is_flat(view.blocks) for view in views)
        echoes = Echoes(*(terms(view, in_sentences) for view in views))
        return Aligned(pair, Pairing(echoes, *team.proportion), team)

    return aligned


def aligned_documents(documents: Documents, knowledge: Knowledge) -> list[list[Aligned]]:
    """Return the translated pages of each document, aligned with its source."""
    pages = map(aligner(knowledge), (pair for _, pair in documents.pairs() if pair.is_translation))
    return [list(own) for _, own in groupby(pages, lambda page: page.pair.view.doc_id)]


def _terms(knowledge: Knowledge, view: View, in_sentences: bool) -> Terms:
    if in_sentences:
        skeleton = Skeleton(by_sentences(view.text, view.blocks), view.text)
    else:
        skeleton = Skeleton(view.blocks, langs=(view.lang,))
    return Terms(skeleton, knowledge.glossary(view.lang), view.fold)
