"""The interface of every signal: what it learns, what it measures, and what it reports.

A signal measures and never decides. How much a measure or a clue counts is a matter of the fitted
weights, and `joining` draws the conclusions.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import ClassVar, NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from polydrift.signals.anchors.glossary import Glossary
from polydrift.signals.anchors.rows import Floats
from polydrift.signals.documents import Documents, Pair, Place
from polydrift.signals.encoding.encoder import Encoder
from polydrift.signals.norms import Expectation

Tables = Mapping[str, pa.Table]
# Where one reference is too few, a view is held against its document's views in so many of the
# largest languages. That is every pair of up to four, and keeps the work linear in their number.
HUBS = 3


class Finding(NamedTuple):
    """One thing that a signal can find wrong. Its name is unique among all signals'."""

    name: str
    # The `kind` of its rows in `differences/`.
    difference_kind: str
    # The `kind` of a version that it flags. None if it is listed only, and raises no priority.
    version_kind: str | None
    # Whether it is said of a whole view, and drawn from measures. Others are drawn from clues.
    is_of_view: bool = False
    # Whether the reference is as much in question as the view, as when two values conflict.
    is_mutual: bool = False
    # For what is counted and not estimated: the measure or feature that is its log odds.
    counted_by: str | None = None
    # The confidence that its clues approach, however strong their features. Even odds stay even.
    surest: float = 1.0
    # Whether clues that are not flagged raise a version's priority too.
    counts_hints: bool = True


class Measure(NamedTuple):
    """A number for each view. Its name is unique among all signals'."""

    name: str
    # The findings, of any signal, whose weights may use it.
    bears_on: tuple[str, ...] = ()
    # With one, it is weighed by how far it exceeds what is usual for its languages and length.
    expectation: Expectation | None = None
    # The measure of length on which what is usual depends.
    along: str = "shorter_length"
    # 1 if more of it can only speak for a finding, -1 if only against; fits keep to that.
    sign: int = 0
    # Where it is 1, its signal knows these kinds of difference, and others' guesses are void.
    settles: tuple[str, ...] = ()


@dataclass(frozen=True)
class Clue:
    """A place that may be a difference, with the numbers that say how likely that is."""

    finding: str
    doc_id: str
    # The version to mend, which need not exist, and the one that it is held against.
    lang: str
    reference_lang: str
    # A sentence that a translator can act on.
    message: str
    place: Place = field(default_factory=Place)
    reference_place: Place = field(default_factory=Place)
    features: Mapping[str, float] = field(default_factory=dict)
    # The text that makes it this difference and no other. Default: that of both places.
    identity: str | None = None

    @classmethod
    def at(
        cls,
        pair: Pair,
        finding: str,
        message: str,
        place: Place,
        reference_place: Place,
        features: Mapping[str, float] | None = None,
        identity: str | None = None,
    ) -> "Clue":
        names = pair.view.doc_id, pair.view.lang, pair.reference.lang
        return cls(finding, *names, message, place, reference_place, features or {}, identity)


@dataclass(frozen=True)
class Evidence:
    """What one signal makes of some documents. Arrays have an entry for each view."""

    # Each of the signal's measures. NaN stands for unknown, and counts for nothing.
    measures: Mapping[str, Floats] = field(default_factory=dict)
    # For each of its findings of whole views, the views of which it may be said.
    suspects: Mapping[str, NDArray[np.bool_]] = field(default_factory=dict)
    clues: Sequence[Clue] = ()
    # Rows for each of the signal's own tables.
    tables: Tables = field(default_factory=dict)


@dataclass(frozen=True)
class Options:
    """The settings that signals heed."""

    source_lang: str | None = None
    # Regular expressions. A difference whose text holds a match is passed over.
    ignore: tuple[str, ...] = ()
    # Whether translations come with the revision of the source that they were made from.
    history: bool = False
    # Whether every word is judged, for `passages/`.
    passages: bool = False
    # The name and version of the sentence encoder, if there is one.
    encoder: str | None = None


def _no_encoder() -> Encoder:
    raise LookupError("No sentence encoder was given.")


@dataclass(frozen=True)
class Knowledge:
    """What is known beyond the documents at hand. For one pair alone, nothing has been learned."""

    options: Options
    # The source language first, then by their numbers of aligned views.
    langs: Sequence[str]
    glossary: Callable[[str], Glossary]
    # What a signal's `learn` returned, by the signal's name and the language; else no table.
    learned: Callable[[str, str], Tables]
    # The one that the options name. The first call loads it.
    encoder: Callable[[], Encoder] = _no_encoder


class Signal:
    """Subclass it in a module of its own, and add an instance to `catalogue.SIGNALS`.

    A document's evidence depends on that document and on `Knowledge`, and never on the others that
    it is measured with. So the tables are the same however a corpus is cut.
    """

    name: ClassVar[str]
    findings: ClassVar[tuple[Finding, ...]] = ()
    measures: ClassVar[tuple[Measure, ...]] = ()
    # The tables that it adds to a run, cut like `views/`.
    tables: ClassVar[Mapping[str, pa.Schema]] = {}
    # Whether it needs a corpus's topics or rivals, and so has nothing to say of one pair alone.
    needs_corpus: ClassVar[bool] = False
    # Whether it takes a second look: it is also given the `priority` that earlier signals yield.
    # In a run that is after all first looks, and so it has no norms and no tables.
    rereads: ClassVar[bool] = False
    # Whether `learn` is given infoboxes without text: each beside those of its document's `HUBS`.
    learns_from_fields: ClassVar[bool] = False

    def applies(self, options: Options) -> bool:
        return True

    def learn(self, lang: str, pairs: Sequence[Pair], knowledge: Knowledge) -> Tables:
        """From a bounded sample of one language's views. The tables are stored in `model/`."""
        return {}

    def measure(self, documents: Documents, knowledge: Knowledge) -> Evidence:
        raise NotImplementedError

    def locate(self, finding: str, documents: Documents, row: int, knowledge: Knowledge) -> Clue:
        """The place and words for a finding of a whole view. Only likely ones are asked for."""
        raise NotImplementedError
