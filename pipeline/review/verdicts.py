"""What reviewers' verdicts hide: a document, a version or a difference, until its text changes."""

from collections.abc import Collection, Sequence
from hashlib import blake2b
from json import dumps
from typing import NamedTuple

from polydrift.ingest.tables.verdicts import Judged, read_verdicts
from polydrift.pipeline.execution.progress import log
from polydrift.pipeline.review import stored
from polydrift.pipeline.review.hashes import Hashes, former_hashes, text_hashes
from polydrift.pipeline.runs.run import Run
from polydrift.signals.differences import Difference
from polydrift.storage.location import Location


def document_fingerprint(doc_id: str, hashes: Hashes) -> str:
    return _fingerprint(doc_id, sorted(hashes.items()))


def version_fingerprint(doc_id: str, lang: str, hashes: Hashes, source_lang: str | None) -> str:
    """A translation is judged beside its source, and any other version beside all the rest."""
    read = [lang, source_lang] if source_lang in hashes else hashes
    return _fingerprint(doc_id, lang, sorted(item for item in hashes.items() if item[0] in read))


def _fingerprint(*facts: object) -> str:
    """Letters lead, so that a spreadsheet never takes it for a number."""
    return "fp" + blake2b(dumps(facts).encode(), digest_size=10).hexdigest()


class Standing(NamedTuple):
    """How far one document has been judged."""

    is_judged: bool
    judged_langs: set[str]
    # Its flagged differences, the surest first, and those of them that no verdict covers.
    flagged: list[Difference]
    left: list[Difference]


class Verdicts:
    def __init__(self, run: Run, files: Sequence[Location]) -> None:
        self._run = run
        self.rows = {row for file in files for row in read_verdicts(file)}
        self._difference_ids = {row.difference_id for row in self.rows} - {""}
        wholes = [row for row in self.rows if not row.difference_id]
        self._names = {(row.fingerprint or row.doc_id, row.lang) for row in wholes}
        self._warn_of([row for row in wholes if not row.fingerprint])

    def standings(self, doc_ids: Collection[str]) -> dict[str, Standing]:
        differences = stored.differences(self._run, doc_ids)
        # Hashes are read from the views, and only verdicts on wholes need them.
        hashed = doc_ids if self._names else ()
        hashes = text_hashes(self._run, hashed), former_hashes(self._run, hashed)
        return {
            doc_id: self._standing(doc_id, differences[doc_id], [own[doc_id] for own in hashes])
            for doc_id in doc_ids
        }

    def _standing(self, doc_id: str, found: list[Difference], hashes: list[Hashes]) -> Standing:
        names = [doc_id, *(document_fingerprint(doc_id, own) for own in hashes)]
        is_judged = any((name, "") in self._names for name in names)
        source_lang, judged_langs = self._run.manifest.fact("source_lang"), set()
        for lang in {difference.lang for difference in found}:
            own = [version_fingerprint(doc_id, lang, own, source_lang) for own in hashes]
            wanted = [*((name, lang) for name in names + own), *((name, "") for name in own)]
            if is_judged or not self._names.isdisjoint(wanted):
                judged_langs.add(lang)
        flagged = [difference for difference in found if stored.is_fault(difference)]
        left = [d for d in flagged if not self.covers(judged_langs, d.lang, d.difference_id)]
        return Standing(is_judged, judged_langs, flagged, left)

    def covers(self, judged_langs: Collection[str], lang: str, difference_id: str) -> bool:
        return lang in judged_langs or difference_id in self._difference_ids

    def _warn_of(self, typed: list[Judged]) -> None:
        if unknown := {row.lang for row in self.rows} - {"", *self._run.manifest.fact("langs")}:
            log.warning("Verdicts name languages that the run lacks: %r.", sorted(unknown)[:5])
        if not typed:
            return
        log.warning("Verdicts with no fingerprint, which no edit can end: %d.", len(typed))
        doc_ids = {row.doc_id for row in typed}
        if absent := doc_ids - text_hashes(self._run, doc_ids).keys():
            log.warning("Of those, not in this run: %d, such as %r.", len(absent), min(absent))
