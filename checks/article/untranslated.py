"""Prose that is left in another version's language."""

from collections.abc import Callable, Sequence
from functools import cache
from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from polydrift.align.knowledge import Knowledge, Tables
from polydrift.checks.interface import Check, Checker, Evidence, Finding, Measure
from polydrift.kernels.arrays import Ints, starts_of
from polydrift.kernels.sparse_rows import spread
from polydrift.search.samples import sampled
from polydrift.search.slices import passages
from polydrift.text.blocks import CODE
from polydrift.text.common_words import Language, common_scores, common_words, same_language
from polydrift.text.documents import Documents, Pair
from polydrift.text.tokenizers import splitter

# By definition: less than this share is a quotation or a list of works.
_UNTRANSLATED_SHARE = 0.2
# The share is counted and not estimated, so its odds only order the queue: 5 to 1 at that share,
# and level with the clearest mislinks for a whole page.
_LOG_ODDS_OF_ALL = 8.0
# The rest were chosen by reading what they find in Simple English and Vietnamese articles.
# In words: the length of a stretch that is judged at once, and the least that is judged.
_STRETCH, _FEWEST_WORDS = 25, 6
# In nats: how much likelier the other language must make a stretch that is no copy.
_CERTAIN = 15
# Lists of names, references and code have few common words, and rightly stay as they are.
_PROSE = 0.6
# A stretch is a copy if this share of its pieces of so many characters are in the original.
_COPIED, _PIECE = 0.9, 20
# A language's commonest words have settled long before this much text is read.
_TEXTS, _OPENING_CHARACTERS = 1000, 3000
# So many characters show whether a text begins as a copy.
_SAMPLED = 200
# Sums round differently in another order.
_ROUNDING = 1e-9
_WORDS = pa.schema({"word": pa.string(), "share": pa.float64()})

# Each language's place in `Knowledge.langs`, and its common words.
Languages = Callable[[str], tuple[int, Language]]


class _Foreign(NamedTuple):
    share: float
    row: int


class Untranslated(Checker):
    name = "untranslated"
    checks = (
        Check(
            "foreign",
            "untranslated",
            "untranslated",
            "A fifth or more of a version is in another version's language.",
            is_of_view=True,
        ),
    )
    reads = ("lists_meanings",)
    measures = (Measure("foreign_share"), Measure("is_foreign"))
    needs_corpus = True

    def learn(self, lang: str, pairs: Sequence[Pair], knowledge: Knowledge) -> Tables:
        # Where most views are copies, they would teach the words of the other language.
        rank = knowledge.langs.index
        openings = (
            view.text[:_OPENING_CHARACTERS]
            for view, other, _ in pairs[:_TEXTS]
            if rank(lang) < rank(other.lang) or not _is_copied([view.text[:_SAMPLED]], other.text)
        )
        shares = common_words([splitter(lang)(text) for text in openings])
        return {"common_words": pa.table([list(shares), list(shares.values())], schema=_WORDS)}

    def measure(self, documents: Documents, knowledge: Knowledge) -> Evidence:
        shares, languages = np.zeros(len(documents)), self._languages(knowledge)
        for row, others in _doubtful(documents, languages).items():
            shares[row] = _most_foreign(documents, row, others, languages).share
        # The entries of a list of meanings are names, often foreign ones.
        is_list = documents.measured["lists_meanings"] > 0
        is_foreign = (shares >= _UNTRANSLATED_SHARE) & ~is_list
        findings = [
            self._finding(documents, row, _LOG_ODDS_OF_ALL * shares[row], languages)
            for row in np.flatnonzero(is_foreign).tolist()
        ]
        measures = {"foreign_share": shares, "is_foreign": is_foreign.astype(float)}
        return Evidence(measures, findings=findings)

    def _finding(
        self, documents: Documents, row: int, log_odds: float, languages: Languages
    ) -> Finding:
        """Its place is the longest run of blocks that are foreign, each judged by itself."""
        share, other = _most_foreign(documents, row, documents.siblings(row), languages)
        view, original = documents.views[row], documents.views[other]
        is_foreign, split = _judge(documents, row, other, languages), splitter(view.lang)
        runs: list[list[int]] = [[]]
        for n, block in enumerate(view.blocks):
            words = split(block.text)
            if block.kind != CODE and is_foreign([block.text], words):
                runs[-1].append(n)
            elif block.kind != CODE and len(words) >= _STRETCH:
                runs.append([])
        longest = max(runs, key=lambda run: sum(len(view.blocks[n].text) for n in run))
        first, last = (longest[0], longest[-1]) if longest else (0, len(view.blocks) - 1)
        message = f"The {view.lang} version is {share:.0%} in {original.lang}."
        names = view.doc_id, view.lang, original.lang
        place = view.place_of_blocks(first, last)
        return Finding("foreign", *names, message, place, log_odds=log_odds)

    def _languages(self, knowledge: Knowledge) -> Languages:
        @cache
        def language(lang: str) -> tuple[int, Language]:
            table = knowledge.learned(self.name, lang).get("common_words", _WORDS.empty_table())
            shares = dict(zip(*table.to_pydict().values(), strict=True))
            return knowledge.langs.index(lang), Language.of(lang, shares)

        return language


def _doubtful(documents: Documents, languages: Languages) -> dict[int, list[int]]:
    """For each view that is judged, those of its document in whose language a stretch of it reads
    as prose, and not far better in its own. Few views have one."""
    present = list(dict.fromkeys(view.lang for view in documents.views))
    models = [languages(lang)[1] for lang in present]
    common, scores = common_scores(models)
    bars = np.array([_PROSE * model.typical - _ROUNDING for model in models])
    rows_of = {(view.doc_id, view.lang): row for row, view in enumerate(documents.views)}
    found: dict[int, list[int]] = {}
    for lang, (rows, (firsts, split)) in documents.shared(sampled).items():
        owners, cuts = _stretch_starts(firsts, split.starts)
        starts, own = split.starts[cuts], present.index(lang)
        places = pc.index_in(split.words, common).fill_null(len(common)).to_numpy()[split.tokens]
        shape = len(owners), len(common) + 1
        counts = sparse.csr_array((np.ones(len(places)), places, starts), shape)
        sums = (counts @ scores).tocoo()
        at_home = np.bincount(sums.row, sums.data * (sums.col == own), len(owners))
        is_prose = sums.data >= bars[sums.col] * np.diff(starts)[sums.row]
        is_prose &= (sums.col != own) & (sums.data > at_home[sums.row] - _CERTAIN - _ROUNDING)
        is_alike = [same_language(lang, other) for other in present]
        doubted = np.array(rows)[owners[sums.row[is_prose]]]
        for row, other in set(zip(doubted.tolist(), sums.col[is_prose].tolist(), strict=True)):
            sibling = rows_of.get((documents.views[row].doc_id, present[other]))
            if sibling is not None and not is_alike[other]:
                found.setdefault(row, []).append(sibling)
    return found


def _stretch_starts(firsts: Ints, word_starts: Ints) -> tuple[Ints, Ints]:
    """Short passages are judged several at a time. From each view's first passage: each stretch's
    view, and its first passage. Passages end with the end of the last."""
    n_passages = np.diff(firsts)
    n_stretches = (np.diff(word_starts[firsts]) // _STRETCH).clip(1, n_passages)
    owners, places = spread(np.zeros_like(n_stretches), n_stretches)
    cuts = firsts[owners] + n_passages[owners] * places // n_stretches[owners]
    return owners, np.append(cuts, firsts[-1])


def _most_foreign(
    documents: Documents, row: int, others: Sequence[int], languages: Languages
) -> _Foreign:
    view = documents.views[row]
    samples = passages(view.prose)
    split = list(map(splitter(view.lang), samples))
    _, cuts = _stretch_starts(np.array([0, len(split)]), starts_of(list(map(len, split))))
    stretches = [(samples[a:b], list(chain(*split[a:b]))) for a, b in pairwise(cuts.tolist())]

    def left_in(other: int) -> _Foreign:
        is_foreign = _judge(documents, row, other, languages)
        foreign = sum(len(texts) for texts, words in stretches if is_foreign(texts, words))
        return _Foreign(foreign / len(samples), other)

    return max(left_in(other) for other in others)


def _judge(
    documents: Documents, row: int, other: int, languages: Languages
) -> Callable[[Sequence[str], Sequence[str]], bool]:
    """Whether some passages of a view, with their words, are prose in another view's language.

    They are if their words leave no doubt, or if they are copied and the words do not speak
    against it.
    """
    view, original = documents.views[row], documents.views[other]
    (rank, own), (other_rank, foreign) = languages(view.lang), languages(original.lang)
    # Of two equal texts, that in the earlier language is taken for the original.
    is_earlier, is_source = other_rank < rank, documents.is_source[other]

    def is_foreign(texts: Sequence[str], words: Sequence[str]) -> bool:
        score = foreign.score(words)
        if len(words) < _FEWEST_WORDS or score < _PROSE * foreign.typical * len(words):
            return False
        lead = score - own.score(words)
        is_copy = is_earlier and _is_copied(texts, original.prose)
        # Aligning blocks finds each copy of a source in its place.
        if not (lead > _CERTAIN or (is_copy and lead > -_CERTAIN)) or (is_copy and is_source):
            return False
        # A translation is wanted however close the languages are.
        return is_source or not own.is_close_to(foreign)

    return is_foreign


def _is_copied(texts: Sequence[str], original: str) -> bool:
    pieces = [text[i : i + _PIECE] for text in texts for i in range(0, len(text), _PIECE)]
    return sum(piece in original for piece in pieces) >= _COPIED * len(pieces)
