"""What every checker declares and returns.

A *check* is one thing that can be wrong, with a public id. A *checker* is the code that looks for
one or several of them. A *finding* is one place where it may be so. A rule's finding states its own
odds, which nothing discounts. An estimate gives features, to which the model's weights apply.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from math import log
from typing import ClassVar, NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from polydrift.align.knowledge import Knowledge, Options, Tables
from polydrift.kernels.arrays import Floats
from polydrift.text.documents import Documents, Pair, Place

# A difference is flagged at even odds, and listed as a hint from one chance in five.
LISTED = log(1 / 4)
# The log odds of rules, which only order the queue: what breaks a program, what the files
# themselves show, what is mostly a fault, and what mostly is not, and so is only listed.
BREAKS, CERTAIN, LIKELY, HINT = 5.0, 3.0, 1.0, -1.1

# Two columns that are drawn from other checkers' findings. A checker that reads one runs after all
# that do not. PRIORITY is each view's priority so far, and IS_STRAY says whether it is flagged as
# being on another subject.
PRIORITY, IS_STRAY = "priority", "is_stray"
# Where one reference is too few, a view is held against its document's views in so many of the
# largest languages. That is every pair of up to four, and keeps the work linear in their number.
HUBS = 3


class Check(NamedTuple):
    """One thing that can be wrong."""

    # It is public: the column `check`, `--disable` and the manual use it.
    id: str
    # The `kind` of its rows in `differences/`.
    kind: str
    # The `kind` of a version that it flags. None if it is listed only, and raises no priority.
    version_kind: str | None
    # A sentence for `polydrift checks` and the manual.
    description: str
    # Whether it is said of a whole view. Only one such check is flagged in a view.
    is_of_view: bool = False
    # Whether the reference is as much in question as the view, as when two values conflict.
    is_mutual: bool = False


class Expectation(NamedTuple):
    """What is usual for a measure among freely written articles."""

    centre: float
    spread: float
    # Whether a corpus's median is held near `centre`, however alike most of its versions are.
    bounds_centre: bool = True


class Measure(NamedTuple):
    """A number for each view. Its name is unique among all checkers'."""

    name: str
    # The checks, of any checker, whose weights may use it.
    bears_on: tuple[str, ...] = ()
    # With one, it is weighed by how far it exceeds what is usual for its languages and length.
    expectation: Expectation | None = None
    # The measure of length on which what is usual depends.
    along: str = "shorter_length"
    # 1 if more of it can only speak for a check, -1 if only against. Fits keep to that.
    sign: int = 0


@dataclass(frozen=True)
class Finding:
    """A place that may be a difference.

    The `spans` of `reference_place` are what was lost, and those of `place` what was gained.
    """

    check: str
    doc_id: str
    # The version to mend, which need not exist, and the one that it is held against.
    lang: str
    reference_lang: str
    # A sentence that a translator can act on.
    message: str
    place: Place = field(default_factory=Place)
    reference_place: Place = field(default_factory=Place)
    # Of an estimate. Several that are too weak by themselves may flag a version together.
    features: Mapping[str, float] = field(default_factory=dict)
    # Of a rule. Below 0 it is a hint, and adds nothing to the version's priority.
    log_odds: float | None = None
    # What makes it this difference and no other. Default: the text of both places.
    identity: str | None = None
    # What it has in common with its recurrences on other pages. Default: its identity.
    pattern: str | None = None
    # Whether it is listed only where no other flagged finding of its kind says as much.
    yields: bool = False

    @classmethod
    def at(
        cls,
        pair: Pair,
        check: str,
        message: str,
        place: Place,
        reference_place: Place,
        features: Mapping[str, float] | None = None,
        log_odds: float | None = None,
        identity: str | None = None,
    ) -> "Finding":
        """Return a finding in the pair's view, held against its reference."""
        names = pair.view.doc_id, pair.view.lang, pair.reference.lang
        places = place, reference_place
        return cls(check, *names, message, *places, features or {}, log_odds, identity)


@dataclass(frozen=True)
class Evidence:
    """What one checker makes of some documents. Arrays have an entry for each view."""

    # Each of the checker's measures. NaN stands for unknown, and counts for nothing.
    measures: Mapping[str, Floats] = field(default_factory=dict)
    # For each check that is estimated from measures alone, the views of which it may be said.
    suspects: Mapping[str, NDArray[np.bool_]] = field(default_factory=dict)
    findings: Sequence[Finding] = ()
    # Rows for each of the checker's own tables.
    tables: Tables = field(default_factory=dict)


class Checker:
    """Subclass it in a module of its own, and add an instance to `registry`.

    A document's evidence depends on that document and on `Knowledge`, and never on the others that
    it is measured with. So the tables are the same however a corpus is cut.
    """

    name: ClassVar[str]
    checks: ClassVar[tuple[Check, ...]] = ()
    # The columns of `Documents.measured` that it is given: what the topic model and the search say
    # of each view, other checkers' measures, PRIORITY or IS_STRAY. It runs after the checkers that
    # measure them, and a column that nothing supplies is NaN.
    reads: ClassVar[tuple[str, ...]] = ()
    measures: ClassVar[tuple[Measure, ...]] = ()
    # The tables that it adds to a run, cut like `views/`.
    tables: ClassVar[Mapping[str, pa.Schema]] = {}
    # Whether it has nothing to say of one pair alone.
    needs_corpus: ClassVar[bool] = False
    # Whether it knows an earlier state of the source. What it finds only adds to the rest.
    knows_edits: ClassVar[bool] = False
    # Whether `learn` is given infoboxes without text: each beside those of its document's `HUBS`.
    learns_from_fields: ClassVar[bool] = False

    def applies(self, options: Options) -> bool:
        """Return whether it runs under these settings."""
        return True

    def learn(self, lang: str, pairs: Sequence[Pair], knowledge: Knowledge) -> Tables:
        """Return tables for `model/`, learned from a bounded sample of one language's views."""
        return {}

    def measure(self, documents: Documents, knowledge: Knowledge) -> Evidence:
        """Return what it finds and measures in some whole documents."""
        raise NotImplementedError

    def locate(self, check: str, documents: Documents, row: int, knowledge: Knowledge) -> Finding:
        """Return the place and the message for a suspect. Only likely ones are asked for."""
        raise NotImplementedError
