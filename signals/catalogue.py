"""Every signal, in order. Each may read what earlier ones measured at their first look."""

from polydrift.signals.alignment.signal import Alignment
from polydrift.signals.conflicts import Conflicts
from polydrift.signals.dates import Dates
from polydrift.signals.digression import Digression
from polydrift.signals.disambiguation import Disambiguation
from polydrift.signals.encoding.rereading import Rereading
from polydrift.signals.encoding.skimming import Skimming
from polydrift.signals.entries import Entries
from polydrift.signals.gaps import Gaps
from polydrift.signals.history import History
from polydrift.signals.length import Length
from polydrift.signals.matching.passages import Passages
from polydrift.signals.matching.signal import Matching
from polydrift.signals.presence import Presence
from polydrift.signals.signal import Options, Signal
from polydrift.signals.subject import Subject
from polydrift.signals.untranslated import Untranslated

# Causes stand before symptoms: a wrong subject also changes the topics, length and numbers.
SIGNALS: list[Signal] = [
    Length(),
    Dates(),
    Disambiguation(),
    Untranslated(),
    Subject(),
    Matching(),
    # It passes over the versions that those above have flagged.
    Gaps(),
    Digression(),
    History(),
    Entries(),
    Skimming(),
    Rereading(),
    Alignment(),
    Passages(),
    Presence(),
    Conflicts(),
]


def signals_for(options: Options, has_corpus: bool = True) -> list[Signal]:
    return [s for s in SIGNALS if s.applies(options) and (has_corpus or not s.needs_corpus)]
