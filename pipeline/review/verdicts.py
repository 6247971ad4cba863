"""What reviewers' verdicts hide: a document, a version or a difference, until its text changes."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from hashlib import blake2b
from json import dumps
from typing import NamedTuple

import pyarrow.compute as pc

from polydrift.ingest.tables.verdicts import Judged, read_verdicts
from polydrift.pipeline.execution.progress import log
from polydrift.pipeline.review import stored
from polydrift.pipeline.review.hashes import Hashes, judged_hashes, text_hashes
from polydrift.pipeline.review.stored import Label, Row
from polydrift.pipeline.runs.run import Run
from polydrift.scoring.differences import Difference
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
        self._run, self._source_lang = run, run.manifest.fact("source_lang")
        self.rows = {row: is_real for file in files for row, is_real in read_verdicts(file).items()}
        self.on_differences = {r.difference_id: v for r, v in self.rows.items() if r.difference_id}
        wholes = [row for row in self.rows if not row.difference_id]
        self._on_wholes = {(r.fingerprint or r.doc_id, r.lang): self.rows[r] for r in wholes}
        self._warn_of([row for row in wholes if not row.fingerprint])

    def standings(self, doc_ids: Collection[str]) -> dict[str, Standing]:
        differences, hashes = stored.differences(self._run, doc_ids), self._hashes(doc_ids)
        return {
            doc_id: self._standing(doc_id, differences[doc_id], hashes[doc_id])
            for doc_id in doc_ids
        }

    def covers(self, standing: Standing, difference: Difference) -> bool:
        """To judge a version is to say nothing of its gaps, which are no faults."""
        is_fault = difference.kind not in stored.PAGE_KINDS and not stored.is_gap(difference)
        return difference.difference_id in self.on_differences or (
            is_fault and not standing.judged_langs.isdisjoint(stored.langs_of(difference))
        )

    def labels(self) -> list[Label]:
        """The verdicts that still hold, and are about faults."""
        labels = list(self._difference_labels()) if self.on_differences else []
        doc_ids = {row.doc_id for row in self.rows if not row.difference_id}
        hashes = self._hashes(doc_ids)
        versions: defaultdict[str, list[Row]] = defaultdict(list)
        for (doc_id, _), version in stored.versions(self._run, doc_ids).items():
            if version["priority"] is not None:
                versions[doc_id].append(version)
        for doc_id, own in versions.items():
            labels += self._version_labels(doc_id, own, hashes[doc_id])
        return labels

    def _difference_labels(self) -> Iterator[Label]:
        wanted = pc.field("difference_id").isin(list(self.on_differences))
        wanted &= ~stored.IS_GAP & ~pc.field("kind").isin(stored.PAGE_KINDS)
        for part in self._run.parts("differences"):
            rows = part.filter(wanted).select([*Label._fields[:3], "confidence"]).to_pylist()
            for row in rows:
                yield Label._make([*row.values(), self.on_differences[row["difference_id"]]])

    def _version_labels(
        self, doc_id: str, versions: list[Row], hashes: list[Hashes]
    ) -> Iterator[Label]:
        """A document was listed for its worst version, so that is what its verdict is about."""
        worst = max(versions, key=lambda version: version["priority"])
        for version in versions:
            is_real = self._on_version(doc_id, version["lang"], hashes)
            if is_real is None and version is worst:
                is_real = self._on_document(doc_id, hashes)
            if is_real is not None:
                yield Label(doc_id, version["lang"], "", version["priority"], is_real)

    def _hashes(self, doc_ids: Collection[str]) -> dict[str, list[Hashes]]:
        """They are read from the views, and only verdicts on wholes need them."""
        if self._on_wholes:
            return judged_hashes(self._run, doc_ids)
        return {doc_id: [] for doc_id in doc_ids}

    def _on_document(self, doc_id: str, hashes: list[Hashes], lang: str = "") -> bool | None:
        names = [doc_id, *(document_fingerprint(doc_id, own) for own in hashes)]
        return self._first([(name, lang) for name in names])

    def _on_version(self, doc_id: str, lang: str, hashes: list[Hashes]) -> bool | None:
        names = [version_fingerprint(doc_id, lang, own, self._source_lang) for own in hashes]
        is_real = self._first([(name, own) for name in names for own in (lang, "")])
        return self._on_document(doc_id, hashes, lang) if is_real is None else is_real

    def _first(self, keys: list[tuple[str, str]]) -> bool | None:
        return next((self._on_wholes[key] for key in keys if key in self._on_wholes), None)

    def _standing(self, doc_id: str, found: list[Difference], hashes: list[Hashes]) -> Standing:
        is_judged = self._on_document(doc_id, hashes) is not None
        judged_langs = {
            lang
            for lang in {lang for difference in found for lang in stored.langs_of(difference)}
            if is_judged or self._on_version(doc_id, lang, hashes) is not None
        }
        flagged = [difference for difference in found if stored.is_fault(difference)]
        standing = Standing(is_judged, judged_langs, flagged, [])
        return standing._replace(left=[d for d in flagged if not self.covers(standing, d)])

    def _warn_of(self, typed: list[Judged]) -> None:
        if unknown := {row.lang for row in self.rows} - {"", *self._run.manifest.fact("langs")}:
            log.warning("Verdicts name languages that the run lacks: %r.", sorted(unknown)[:5])
        if not typed:
            return
        log.warning("Verdicts with no fingerprint, which no edit can end: %d.", len(typed))
        doc_ids = {row.doc_id for row in typed}
        if absent := doc_ids - text_hashes(self._run, doc_ids).keys():
            log.warning("Of those, not in this run: %d, such as %r.", len(absent), min(absent))
