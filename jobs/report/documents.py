"""Reading whole documents from a run's tables, as records for the page."""

from collections import defaultdict, deque
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from polydrift.align.blocks.pairing import Bead
from polydrift.align.blocks.side_by_side import stored_rows
from polydrift.align.knowledge import Knowledge, Options
from polydrift.ingest.structure import blocks_of
from polydrift.jobs.report import records
from polydrift.jobs.report.coverage import changed_langs, is_news, largest_langs
from polydrift.jobs.report.layouts import laid_out
from polydrift.jobs.report.records import Json
from polydrift.jobs.report.recurrences import recurrence_counts
from polydrift.pipeline.anchors.words import AnchorReader
from polydrift.pipeline.review import stored
from polydrift.pipeline.review.changes import Change
from polydrift.pipeline.review.hashes import Hashes, judged_hashes_of
from polydrift.pipeline.review.queue import Review, filtered_scores, versions_of, what_is_left
from polydrift.pipeline.review.stored import Row
from polydrift.pipeline.review.verdicts import Standing, document_fingerprint, version_fingerprint
from polydrift.pipeline.runs.run import Run
from polydrift.pipeline.tone.reading import DocumentTone, document_tones
from polydrift.scoring.differences import Difference
from polydrift.search.anchor_words import AnchorWords
from polydrift.text.documents import View, views_in

_OF_A_FACT = ("lang", "field", "value", "as_of", "reference_lang", "reference_field", "status")
_UNJUDGED = Standing(False, set(), [], [])


class _Tables(NamedTuple):
    """What the run has on some documents, by id, or by id and language."""

    scores: Mapping[str, Row]
    versions: Mapping[tuple[str, str], Row]
    differences: Mapping[str, list[Difference]]
    standings: Mapping[str, Standing]
    # The hashes under which a browser may hold a verdict, from reports of earlier releases too.
    hashes: Mapping[str, list[Hashes]]
    alignments: Mapping[tuple[str, str], list[Bead]]
    tones: Mapping[str, DocumentTone]
    facts: Mapping[str, list[Row]]
    # Those that pass the filters on languages and length.
    wanted: set[str]


class DocumentReader:
    def __init__(self, review: Review, tone: Run | None, changed: Sequence[Change]) -> None:
        self.review, self._tone = review, tone
        # The documents that an edit has made worse.
        self.news = {change.doc_id: change for change in changed if is_news(change)}
        self._source_lang = review.run.manifest.fact("source_lang")
        self._ranks = {lang: rank for rank, lang in enumerate(largest_langs(review.run))}

    def read(self, doc_ids: Sequence[str]) -> Iterator[Json]:
        """Yield the record of each of these documents that the run has, in their order."""
        table = self.review.run.documents("views", doc_ids)
        places = pc.index_in(table["doc_id"], pa.array(doc_ids, pa.string()))
        table = table.take(pc.sort_indices(places))
        tables = self._tables(doc_ids, table)
        # A view is dropped once it is read, and its decoded text with it.
        views, start = deque(views_in(table, blocks_of)), 0
        while views:
            own = [views.popleft()]
            while views and views[0].doc_id == own[0].doc_id:
                own.append(views.popleft())
            doc_id, anchors = own[0].doc_id, {}
            # Names and numbers help only to tell whether two versions are on one subject.
            if any(map(_is_astray, tables.differences.get(doc_id, ()))):
                words = self._anchors.read(table.slice(start, len(own)))
                anchors = dict(zip((view.lang for view in own), words, strict=True))
            start += len(own)
            own.sort(key=lambda view: self._ranks[view.lang])
            yield self._document(doc_id, {view.lang: view for view in own}, anchors, tables)

    @cached_property
    def _anchors(self) -> AnchorReader:
        return AnchorReader(self.review.run)

    @cached_property
    def _knowledge(self) -> Knowledge:
        return self.review.run.knowledge(Options(self._source_lang))

    @cached_property
    def _recurrences(self) -> dict[str, tuple[int, int]]:
        return recurrence_counts(self.review.run)

    def _tables(self, doc_ids: Sequence[str], views: pa.Table) -> _Tables:
        run, settings = self.review.run, self.review.settings
        scores, differences = run.documents("scores", doc_ids), stored.differences(run, doc_ids)
        faulty = [doc_id for doc_id, own in differences.items() if any(map(stored.is_fault, own))]
        views = views.filter(pc.is_in(views["doc_id"], pa.array(faulty, pa.string())))
        facts = defaultdict(list)
        if "facts" in run.manifest.tables:
            for row in run.documents("facts", doc_ids, ["doc_id", *_OF_A_FACT]).to_pylist():
                facts[row.pop("doc_id")].append(row)
        has_alignments, wanted = "alignments" in run.manifest.tables, set(doc_ids)
        if settings.filters_documents:
            wanted = set(next(filtered_scores([scores], settings))["doc_id"].to_pylist())
        return _Tables(
            {row["doc_id"]: row for row in scores.select(records.OF_SCORES).to_pylist()},
            versions_of(self.review, doc_ids),
            differences,
            self.review.verdicts.standings(doc_ids if self.review.verdicts.rows else []),
            judged_hashes_of(run, views),
            stored_rows(run.documents("alignments", doc_ids)) if has_alignments else {},
            document_tones(self._tone, doc_ids) if self._tone else {},
            facts,
            wanted,
        )

    def _document(
        self, doc_id: str, views: dict[str, View], anchors: dict[str, AnchorWords], tables: _Tables
    ) -> Json:
        langs, standing = self.review.settings.lang, tables.standings.get(doc_id, _UNJUDGED)
        differences = [
            d
            for found in tables.differences.get(doc_id, ())
            if not self.review.verdicts.covers(standing, found)
            for d in _in_each_version(found, tables)
            if not langs or d.lang in langs
        ]
        hashes = {lang: view.column("text_hash", pa.string()) for lang, view in views.items()}
        if langs:
            # Whoever works in a language needs its references, and no other version.
            others = [lang for lang in views if lang not in langs]
            usual = [self._source_lang] if self._source_lang in views else others[:1]
            kept = {*langs, *usual, *(d.reference_lang for d in differences)}
            views = {lang: view for lang, view in views.items() if lang in kept}
        versions: dict[str, Json] = {
            lang: self._version(view, anchors.get(lang), tables, standing)
            | {"fingerprint": version_fingerprint(doc_id, lang, hashes, self._source_lang)}
            for lang, view in views.items()
        }
        change = self.news.get(doc_id)
        new = {d.difference_id for d in change.differences} if change else set()
        for d in sorted(differences, key=_worth_of_a_gap):
            if d.lang not in versions:
                versions[d.lang] = records.absent_record(d, versions[d.reference_lang])
                versions[d.lang]["lists"] = self._lists(doc_id, d.lang, {}, tables)
            record = records.difference_record(d, self._recurrences, d.difference_id in new)
            versions[d.lang]["differences"].append(record)
        fingerprints = tables.hashes.get(doc_id, [hashes])
        return {
            "doc_id": doc_id,
            **records.document_record(tables.scores.get(doc_id), tables.tones.get(doc_id)),
            "fingerprints": [document_fingerprint(doc_id, own) for own in fingerprints],
            "versions": list(versions.values()),
            "facts": tables.facts.get(doc_id, []),
            **laid_out(views, differences, tables.alignments, self._knowledge),
        }

    def _version(
        self, view: View, anchors: AnchorWords | None, tables: _Tables, standing: Standing
    ) -> Json:
        doc_id, lang = name = view.doc_id, view.lang
        scores = what_is_left(tables.versions[name], standing) if name in tables.versions else {}
        record = records.version_record(view, scores, anchors, tables.tones.get(doc_id))
        if (change := self.news.get(doc_id)) and lang in changed_langs(change):
            record["change"] = change.change
        record["lists"] = self._lists(doc_id, lang, scores, tables)
        return record

    def _lists(self, doc_id: str, lang: str, scores: Row, tables: _Tables) -> list[str]:
        """Return the lists in which the filters let a version stand."""
        settings = self.review.settings
        if doc_id not in tables.wanted or lang not in (settings.lang or [lang]):
            return []
        # As in `top`, a kind is the document's, or with --lang the version's. No gap has one.
        kind = (scores if settings.lang else tables.scores.get(doc_id, {})).get("kind")
        if settings.kind and kind not in settings.kind:
            return []
        lists = [] if settings.kind else ["gaps", "absent", "orphans"]
        if scores.get("flagged"):
            return [*lists, "flagged"]
        is_open = not tables.standings.get(doc_id, _UNJUDGED).is_judged
        is_compared = scores.get("priority") is not None and lang != self._source_lang
        return [*lists, "unflagged"] if is_open and is_compared else lists


def _is_astray(d: Difference) -> bool:
    return d.flagged and d.kind == "different_subject"


def _in_each_version(d: Difference, tables: _Tables) -> list[Difference]:
    """Return a difference and, if it flags its reference too, the same as that version sees it."""
    other = tables.versions.get((d.doc_id, d.reference_lang))
    if not (d.flagged and d.reference_lang in stored.langs_of(d) and other and other["flagged"]):
        return [d]
    names = [name for name in vars(d) if hasattr(d, f"reference_{name}")]
    pairs = [("lost", "gained"), *((name, f"reference_{name}") for name in names)]
    return [d, replace(d, **{a: getattr(d, b) for pair in pairs for a, b in (pair, pair[::-1])})]


def _worth_of_a_gap(d: Difference) -> tuple[bool, float]:
    """Order the gaps after all else, those of most worth first."""
    return stored.is_gap(d), -records.size_of(d) * d.confidence if stored.is_gap(d) else 0
