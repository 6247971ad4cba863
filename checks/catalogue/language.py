"""Entries that are still in the source's language, or are in a third one."""

import re
from collections.abc import Iterator, Sequence

from polydrift.align.entries.pairing import Catalogues, EntryPair
from polydrift.checks.entry_faults import Fault
from polydrift.checks.interface import HINT, LIKELY, Check
from polydrift.text.language_identification import identify, labels_of, usual_labels
from polydrift.text.languages import same_language
from polydrift.text.words import WORD, surplus_words

_KINDS = "untranslated", "untranslated"
CHECKS = (
    Check("copied_entry", *_KINDS, "A sentence is still the source's."),
    Check("foreign_entry", *_KINDS, "An entry is in another language than its file."),
)
# Names, formats and commands rightly stay as they are, and have fewer plain words in a row.
_PROSE = re.compile(r"(?<![\w%$./-])(?:[^\W\d_A-Z]++,? ){4}[^\W\d_A-Z]++(?![\w/=(-])")
_SENTENCE_END = re.compile(r"[.!?]$")
# An entry is judged from so many words, of which so many are not the source's.
_FEWEST_WORDS, _FEWEST_OWN_WORDS = 5, 3
# The lead that another language needs, chosen on Django's catalogues. It is greater in a file whose
# own language the identifier does not know.
_LEAD, _LEAD_IF_UNKNOWN = 1.75, 2.0


def faults(catalogues: Catalogues) -> Iterator[Fault]:
    """Return the copies of sentences, and the entries that read as another language."""
    is_variety = same_language(catalogues.lang, catalogues.source_lang)
    judged = []
    for entry in catalogues.finished:
        if entry.sources[-1].text.split() != entry.forms[-1].text.split():
            judged += [(entry, text)] if (text := _own_words(entry)) else []
        elif not is_variety and _PROSE.search(entry.prose):
            odds = LIKELY if _SENTENCE_END.search(entry.forms[-1].text.rstrip()) else HINT
            told = f"is still in {catalogues.source_lang}. Translate it."
            yield Fault(entry, "copied_entry", odds, told)
    if judged:
        entries, texts = zip(*judged, strict=True)
        for n, lang in _foreign(texts, catalogues.lang):
            told = f"reads as {lang}. Translate it into {catalogues.lang}."
            yield Fault(entries[n], "foreign_entry", LIKELY, told)


def _own_words(entry: EntryPair) -> str | None:
    """Return the words that show an entry's language, which those kept from its source do not."""
    words = WORD.findall(entry.prose)
    if len(words) < _FEWEST_WORDS or len(words) - surplus_words(entry.prose) < _FEWEST_WORDS:
        return None
    kept = set(WORD.findall(entry.source_prose.lower()))
    if not (n_kept := sum(map(kept.__contains__, map(str.lower, words)))):
        return entry.prose
    if len(words) - n_kept >= _FEWEST_OWN_WORDS:
        return " ".join(WORD.sub(lambda m: m[0] * (m[0].lower() not in kept), entry.prose).split())
    # It may be a copy of an earlier source.
    return entry.prose if _PROSE.search(entry.prose) and _SENTENCE_END.search(entry.prose) else None


def _foreign(texts: Sequence[str], lang: str) -> Iterator[tuple[int, str]]:
    expected, bar = labels_of(lang), _LEAD
    if not expected:
        expected, bar = tuple(usual_labels(texts)), _LEAD_IF_UNKNOWN
    if expected:
        langs, leads = identify(texts, expected)
        yield from ((n, str(langs[n])) for n, lead in enumerate(leads.tolist()) if lead > bar)
