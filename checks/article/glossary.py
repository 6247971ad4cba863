"""`glossary/`: each language's words with their translations. It finds no fault."""

from collections.abc import Sequence

import pyarrow as pa

from polydrift.align.knowledge import Knowledge, Tables
from polydrift.align.passages import matched_openings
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
        rows = []
        for other, ours, theirs, match in matched_openings(lang, pairs, knowledge, _SAMPLE_BYTES):
            found = word_translations(match, (ours.text, theirs.text), (lang, other))
            rows += [{"lang": lang, "reference_lang": other, **one._asdict()} for one in found]
        return {self.name: pa.Table.from_pylist(rows, GLOSSARY)}

    def measure(self, documents: Documents, knowledge: Knowledge) -> Evidence:
        return Evidence()
