"""Translations that the encoder finds to say something else than their source."""

from collections.abc import Iterator

from polydrift.align.blocks.pairing import USUAL_PROPORTION
from polydrift.align.entries.pairing import Catalogues
from polydrift.align.equivalence import ADDED, FAULTS, OMITTED, REPLACED, Segment, judge
from polydrift.checks.entry_faults import CHANGED, Fault
from polydrift.checks.interface import LISTED, Check
from polydrift.text.quoting import quoted

CHECKS = (
    Check("entry_meaning", *CHANGED, "With `--encoder`, an entry omits, adds or replaces words."),
)
# In letters. Labels are translated by what they do, and not by their words.
_SHORTEST = 25
# An entry is weighed like a block on a page of so many, however many of its file's are read.
_AS_ONE_OF = 2
_TOLD = {
    OMITTED: "seems to leave out {lost}. Translate it.",
    ADDED: "seems to add {gained}. Remove it.",
    REPLACED: "seems to say {gained} where its source says {lost}. Review it.",
}


def faults(catalogues: Catalogues) -> Iterator[Fault]:
    """Return the entries that are likely enough to list. With no encoder, none is read."""
    knowledge, langs = catalogues.knowledge, (catalogues.source_lang, catalogues.lang)
    entries = [
        entry
        for entry in (catalogues.finished if knowledge.options.encoder else ())
        if entry.lengths[0] >= _SHORTEST and entry.prose not in ("", entry.source_prose)
    ]
    if not entries:
        return
    facts = catalogues.pair.view.fold, USUAL_PROPORTION, _AS_ONE_OF
    segments = [Segment(entry.source_prose, entry.prose, *facts) for entry in entries]
    _, log_odds, stretches = judge(segments, langs, knowledge)
    for n, (entry, segment) in enumerate(zip(entries, segments, strict=True)):
        if log_odds[:, n].max() < LISTED:
            continue
        fault = FAULTS[log_odds[:, n].argmax()]
        lost, gained = (
            text[own.starts[n] : own.ends[n]] or text
            for text, own in zip(segment[:2], stretches, strict=True)
        )
        yield Fault(
            entry,
            "entry_meaning",
            float(log_odds[:, n].max()),
            _TOLD[fault].format(lost=quoted(lost), gained=quoted(gained)),
            lost=_found(lost, entry.sources[-1].text) if fault != ADDED else (),
            gained=_found(gained, entry.forms[-1].text) if fault != OMITTED else (),
        )


def _found(words: str, form: str) -> list[tuple[int, int]]:
    """Return their span in the form, unless a placeholder stands among them there."""
    start = form.find(words)
    return [(start, start + len(words))] if start >= 0 else []
