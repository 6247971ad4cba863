"""`glossary/`: each language's words with their translations. It finds no fault."""

from collections.abc import Sequence
from itertools import groupby

import pyarrow as pa

from polydrift.align.knowledge import Knowledge, Tables
from polydrift.align.passages import opening_matches
from polydrift.align.words.word_translations import word_translations
from polydrift.checks.interface import Checker, Evidence
from polydrift.text.documents import Documents, Pair

GLOSSARY = pa.schema(
    dict.fromkeys(("lang", "word", "reference_lang", "reference_word"), pa.string())
    | {"probability": pa.float64()}
)
# It is learned from so many bytes of a language, shared among its pairs.
_SAMPLE_BYTES = 2_000_000


class WordTranslations(Checker):
    name = "glossary"

    def learn(self, lang: str, pairs: Sequence[Pair], knowledge: Knowledge) -> Tables:
        matches = opening_matches(lang, pairs, knowledge, _SAMPLE_BYTES)
        rows = [
            {"lang": lang, "reference_lang": other, **translation._asdict()}
            for other, own in groupby(matches, lambda found: found[0].reference.lang)
            for translation in word_translations(
                ((m, p.view.text, p.reference.text) for p, m in own), (lang, other)
            )
        ]
        return {self.name: pa.Table.from_pylist(rows, GLOSSARY)}

    def measure(self, documents: Documents, knowledge: Knowledge) -> Evidence:
        return Evidence()
