"""Prose that is in another language than its version's."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import chain, compress, islice

import numpy as np
import pyarrow as pa

from polydrift.align.knowledge import Knowledge, Tables
from polydrift.checks.interface import Check, Checker, Evidence, Finding, Measure
from polydrift.text.blocks import CODE
from polydrift.text.documents import Documents, Pair, Place, View
from polydrift.text.language_identification import identify, is_unknown, labels_of, usual_labels
from polydrift.text.words import TOKEN, surplus_words

# By definition: less than this share is a quotation or a list of works.
_UNTRANSLATED_SHARE = 0.2
# In an article, more of a language that no version is in may be the work that it describes.
_THIRD_SHARE = 0.6
# The share is counted and not estimated, so its odds only order the queue: 5 to 1 at a fifth,
# and level with the clearest mislinks for a whole page.
_LOG_ODDS_OF_ALL = 8.0
# A view is judged by so many stretches at most, each of so many characters.
_STRETCHES, _STRETCH = 10, 120
# The rest were chosen by reading what they find in Wikipedia's articles and in two manuals.
_LEAD, _LEAD_OF_A_THIRD, _FEWEST_WORDS = 2.5, 0.25, 5
# Lists of names, references and code have few plain words, and rightly stay as they are.
_PLAIN_SHARE = 0.4
_IDENTIFIER = re.compile(r"\b\w++(?:[./_=]\w[\w-]*+)++", re.ASCII)
# A stretch is a copy if this share of its pieces of so many characters are in the original.
_COPIED, _PIECE = 0.8, 20
_LEARNED_FROM = 500


class Untranslated(Checker):
    name = "untranslated"
    checks = (
        Check(
            "foreign",
            "untranslated",
            "untranslated",
            "A fifth or more of a version is in another language.",
            is_of_view=True,
        ),
    )
    reads = ("lists_meanings",)
    measures = (Measure("foreign_share"), Measure("is_foreign"))

    def learn(self, lang: str, pairs: Sequence[Pair], knowledge: Knowledge) -> Tables:
        """Return what a language passes for, if the identifier does not know it."""
        sample = ((view.text[:_STRETCH], other.text) for view, other, _ in pairs[:_LEARNED_FROM])
        texts = [text for text, other in sample if not _is_copied(text, other)]
        if not is_unknown(texts, labels_of(lang), _LEAD):
            return {}
        labels = [*labels_of(lang), *usual_labels(texts)]
        return {"passes_for": pa.table({"label": pa.array(labels, pa.string())})}

    def measure(self, documents: Documents, knowledge: Knowledge) -> Evidence:
        shares, is_foreign, findings = np.zeros(len(documents)), np.zeros(len(documents)), []
        judged = np.array([row for row, _ in documents.pairs()], np.int64)
        for lang, rows in documents.by_lang(judged).items():
            if not (expected := self._expected(lang, knowledge)):
                continue
            stretches = [_stretches(documents.views[row].prose) for row in rows]
            labels = iter(_foreign_labels(list(chain(*stretches)), expected))
            for row, texts in zip(rows, stretches, strict=True):
                found = list(islice(labels, len(texts)))
                if any(found):
                    shares[row], finding = _judged(documents, row, texts, found, expected)
                    findings += [finding] if finding else []
                    is_foreign[row] = finding is not None
        return Evidence({"foreign_share": shares, "is_foreign": is_foreign}, findings=findings)

    def _expected(self, lang: str, knowledge: Knowledge) -> Sequence[str]:
        learned = knowledge.learned(self.name, lang).get("passes_for")
        return learned["label"].to_pylist() if learned else labels_of(lang)


def _stretches(prose: str) -> list[str]:
    """Return all of a short text, and evenly spaced stretches of a long one."""
    n = min(len(prose) // _STRETCH or 1, _STRETCHES)
    starts = (len(prose) * k // n for k in range(n))
    return [prose[start : start + _STRETCH] for start in starts]


def _foreign_labels(texts: Sequence[str], expected: Sequence[str]) -> list[str]:
    """Return the language of each text that is surely foreign prose, and "" for the others.

    Each third must be foreign, or a name in brackets would do. Most texts fail on the first.
    """
    rows = list(range(len(texts)))
    for third in range(3):
        pieces = [
            texts[n][len(texts[n]) * third // 3 : len(texts[n]) * (third + 1) // 3] for n in rows
        ]
        rows = list(compress(rows, identify(pieces, expected).leads > _LEAD_OF_A_THIRD))
    labels = [""] * len(texts)
    for n, lang, lead in zip(rows, *identify([texts[n] for n in rows], expected), strict=True):
        labels[n] = str(lang) if lead > _LEAD and _is_prose(texts[n]) else ""
    return labels


def _is_prose(text: str) -> bool:
    tokens = TOKEN.findall(_IDENTIFIER.sub(" . ", text))
    plain = sum(token[0].isalpha() and token == token.lower() for token in tokens)
    halves = surplus_words(text)
    return plain - halves >= max(_FEWEST_WORDS, _PLAIN_SHARE * (len(tokens) - halves))


def _judged(
    documents: Documents,
    row: int,
    texts: Sequence[str],
    labels: Sequence[str],
    expected: Sequence[str],
) -> tuple[float, Finding | None]:
    """Return the share of a view that is in one foreign language, and a finding if it is large."""
    view, reference, is_translation = documents.pair(row)
    # Aligning blocks finds each copy of a source in its place.
    own = [
        n
        for n, text in enumerate(texts)
        if not (is_translation and _is_copied(text, reference.prose))
    ]
    counts = Counter(labels[n] for n in own if labels[n])
    [(label, count)] = counts.most_common(1) or [("", 0)]
    if count < _UNTRANSLATED_SHARE * len(texts):
        return 0.0, None
    # Once it is sure that there is such prose, its names and lists count with it.
    langs = identify([texts[n] for n in own], ()).langs
    share = float(np.isin(langs, labels_of(label)).sum()) / len(texts)
    siblings = chain([reference], (documents.views[other] for other in documents.siblings(row)))
    original = next((other for other in siblings if label in labels_of(other.lang)), None)
    # The entries of a list of meanings are names, often foreign ones.
    is_list = documents.measured["lists_meanings"][row] > 0
    if is_list or not (original or is_translation or share >= _THIRD_SHARE):
        return share, None
    told = f"The {view.lang} version is {share:.0%} in {original.lang if original else label}."
    names = view.doc_id, view.lang, (original or reference).lang
    place = _longest_run(view, expected)
    return share, Finding("foreign", *names, told, place, log_odds=_LOG_ODDS_OF_ALL * share)


def _longest_run(view: View, expected: Sequence[str]) -> Place:
    """Return the place of the longest run of blocks that are foreign, each judged by itself."""
    prose = [n for n, block in enumerate(view.blocks) if block.kind != CODE]
    labels = _foreign_labels([view.blocks[n].text[: 3 * _STRETCH] for n in prose], expected)
    runs: list[list[int]] = [[]]
    for n, label in zip(prose, labels, strict=True):
        if label:
            runs[-1].append(n)
        elif len(view.blocks[n].text) >= _STRETCH:
            runs.append([])
    longest = max(runs, key=lambda run: sum(len(view.blocks[n].text) for n in run)) or prose
    return view.place_of_blocks(longest[0], longest[-1])


def _is_copied(text: str, original: str) -> bool:
    pieces = [text[start : start + _PIECE] for start in range(0, len(text), _PIECE)]
    return sum(piece in original for piece in pieces) >= _COPIED * len(pieces)
