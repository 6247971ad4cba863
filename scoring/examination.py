"""The one loop that runs checkers, for `run`, `compare` and the gate."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import pyarrow as pa

from polydrift.align.glossary import empty_glossary
from polydrift.align.knowledge import Knowledge, Options
from polydrift.checks.interface import IS_STRAY, PRIORITY, Checker, Finding
from polydrift.checks.registry import checkers_for
from polydrift.kernels.logistic import expit
from polydrift.scoring.combining import Combined, combine, suspects_column
from polydrift.scoring.conclusions import Conclusions, conclude
from polydrift.scoring.features import Columns, Norms, robust_z_scores
from polydrift.scoring.order import passes
from polydrift.scoring.weights import by_check, shipped_weights
from polydrift.text.documents import Documents


@dataclass
class Examination:
    """Some documents, with all that checkers have measured and found in them so far.

    A run takes the first pass in one stage, and the rest in another, once it has learned norms.
    """

    checkers: Sequence[Checker]
    documents: Documents
    knowledge: Knowledge
    findings: list[Finding] = field(default_factory=list)
    tables: defaultdict[str, list[pa.Table]] = field(default_factory=lambda: defaultdict(list))

    def start(self) -> None:
        """Take the first pass."""
        self._add(self.documents.names())
        self._run(passes(self.checkers)[0])

    def finish(self, norms: Norms) -> Conclusions:
        """Take the later passes, and return what is concluded of each version."""
        done, *later = passes(self.checkers)
        self._normalise(done, norms)
        for checkers in filter(None, later):
            combined = self._combined(done)
            self._add({PRIORITY: expit(combined.log_odds), IS_STRAY: combined.is_stray()})
            self._run(checkers)
            self._normalise(checkers, norms)
            done = done + checkers
        return conclude(self.documents, self._combined(done), self.knowledge)

    def _run(self, checkers: Sequence[Checker]) -> None:
        for checker in checkers:
            evidence = checker.measure(self.documents.with_only(checker.reads), self.knowledge)
            self._add(evidence.measures)
            self._add({suspects_column(check): own for check, own in evidence.suspects.items()})
            self.findings += evidence.findings
            for name, table in evidence.tables.items():
                self.tables[name].append(table)

    def _normalise(self, checkers: Sequence[Checker], norms: Norms) -> None:
        measures = [measure for checker in checkers for measure in checker.measures]
        self._add(robust_z_scores(norms, measures, self.documents.measured))

    def _combined(self, checkers: Sequence[Checker]) -> Combined:
        return combine(checkers, self.documents, self.findings, self.knowledge)

    def _add(self, columns: Columns) -> None:
        self.documents = replace(self.documents, measured={**self.documents.measured, **columns})


def examine(
    documents: Documents, knowledge: Knowledge, checkers: Sequence[Checker] | None = None
) -> Conclusions:
    """Return the conclusions on a few documents, by default of all checkers that need no corpus."""
    if checkers is None:
        checkers = checkers_for(knowledge.options, has_corpus=False)
    examination = Examination(checkers, documents, knowledge)
    examination.start()
    return examination.finish({})


def nothing_learned(langs: Sequence[str], options: Options) -> Knowledge:
    """Return what is known with no run: the settings, and the weights that this release ships."""
    weights = by_check(shipped_weights())
    return Knowledge(options, langs, lambda lang: empty_glossary(), lambda *names: {}, weights)
