"""`glossary/`: each language's words with their translations. It finds no fault."""

from collections.abc import Sequence

import pyarrow as pa

from polydrift.align.knowledge import Knowledge, Tables
from polydrift.align.passages import openings
from polydrift.align.words.excerpts import Together, whole
from polydrift.align.words.match import Match
from polydrift.align.words.word_translations import word_translations
from polydrift.checks.interface import Checker, Evidence
from polydrift.text.documents import Documents, Pair, View
from polydrift.text.stems import first_bytes

GLOSSARY = pa.schema(
    dict.fromkeys(("lang", "word", "reference_lang", "reference_word"), pa.string())
    | {"probability": pa.float64()}
)
# It is learned from so many bytes of a language, shared among its pairs.
_SAMPLE_BYTES = 2_000_000


class WordTranslations(Checker):
    name = "glossary"

    def learn(self, lang: str, pairs: Sequence[Pair], knowledge: Knowledge) -> Tables:
        rows = []
        for other, own, size in openings(lang, pairs, knowledge, _SAMPLE_BYTES):
            ours = _read([pair.view for pair in own], size)
            theirs = _read([pair.reference for pair in own], size)
            match = Match(
                ours.side(knowledge.glossary(lang), is_close=True),
                theirs.side(knowledge.glossary(other), is_close=True),
            )
            found = word_translations(match, (ours.text, theirs.text), (lang, other))
            rows += [{"lang": lang, "reference_lang": other, **one._asdict()} for one in found]
        return {self.name: pa.Table.from_pylist(rows, GLOSSARY)}

    def measure(self, documents: Documents, knowledge: Knowledge) -> Evidence:
        return Evidence()


def _read(views: Sequence[View], n_bytes: int) -> Together:
    texts = [whole(first_bytes(view.text, n_bytes)) for view in views]
    return Together.of(texts, [view.wikilinks for view in views], [view.fold for view in views])
