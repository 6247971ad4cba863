"""Whether a word in code or in an address is one of the translation's language."""

from collections import Counter
from collections.abc import Collection, Sequence
from functools import cached_property
from math import log

from anyascii import anyascii

from polydrift.text.blocks import CODE, Block
from polydrift.text.lazy_patterns import lazy_pattern
from polydrift.text.scripts import UNSPACED
from polydrift.text.words import WORD

_UMLAUTS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue"})
_END_OF_LATIN = "\u0250"
_UNSPACED = lazy_pattern(f"[{UNSPACED}]+")
# Shorter words are in every language, and in most identifiers.
_SHORTEST = 3
# In nats: how much likelier the translation's language must make the letters of an unseen word.
_LIKELIER = 4.0
_LATIN_SHARE = 0.25


class Vocabulary:
    """The words of some sources, with their code, and those that only their translations have."""

    def __init__(self, source_words: Collection[str], own_words: Collection[str]) -> None:
        self.source_words = set(source_words)
        self.own_words = set(own_words) - self.source_words

    @classmethod
    def of(cls, source: Sequence[Block], translation: Sequence[Block]) -> "Vocabulary":
        """Return the words of some blocks of a source, and of some of its translation."""
        texts = [b.text for b in source] + [text for b in source for _, text in b.literals]
        return cls(words_in(" ".join(set(" ".join(texts).split()))), _prose_words(translation))

    def is_own(self, word: str) -> bool:
        """Return whether a case-folded word is known as the translation's, or is spelled like one.

        The second is judged by naive Bayes over runs of three letters.
        """
        if word in self.source_words:
            return False
        if not word.isascii() or word in self.own_words:
            return True
        # A language in another script has Latin words too, but they are names.
        if len(self.own_words) < _LATIN_SHARE * len(self.source_words):
            return False
        (theirs, n_theirs), (ours, n_ours) = self._spellings
        floor = 1 / min(n_theirs, n_ours)
        runs = (f"<{word}>"[n : n + 3] for n in range(len(word)))
        shares = ((ours.count(run) / n_ours, theirs.count(run) / n_theirs) for run in runs)
        return sum(log((own + floor) / (other + floor)) for own, other in shares) > _LIKELIER

    @cached_property
    def _spellings(self) -> list[tuple[str, int]]:
        """Either set of words as one text, with its number of runs of three letters."""
        both = self.source_words, self.own_words
        return [(f"<{'><'.join(own)}>", sum(map(len, own)) + 1) for own in both]


def words_in(text: str) -> list[str]:
    """Return the case-folded words of a text."""
    return WORD.findall(text.casefold())


def _prose_words(blocks: Sequence[Block]) -> set[str]:
    """Return the words in Latin letters outside code, as an address would spell them."""
    prose = [block for block in blocks if block.kind != CODE]
    code = " ".join([text for block in prose for kind, text in block.literals if kind == CODE])
    counts = Counter(words_in(_UNSPACED.sub(" ", " ".join([block.text for block in prose]))))
    in_code = Counter(words_in(code))
    words = {w for w, times in counts.items() if len(w) >= _SHORTEST and times > in_code.get(w, 0)}
    accented = {word for word in words if not word.isascii()}
    latin = (word for word in accented if max(word) < _END_OF_LATIN)
    return words - accented | {anyascii(f) for w in latin for f in (w, w.translate(_UMLAUTS))}
