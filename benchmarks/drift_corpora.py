"""Translations whose faults are known, and the findings in them.

Two documentation sites have really gone stale. Kyoto is flat text, with planted faults.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import corpora
import numpy as np
import pandas as pd
import pyarrow.compute as pc
import pyarrow.parquet as pq

from polydrift import jobs
from polydrift.align.knowledge import Knowledge, Options
from polydrift.checks.interface import Finding
from polydrift.checks.registry import all_checkers, all_checks
from polydrift.checks.translation import PageChecker
from polydrift.ingest.structure import blocks_of
from polydrift.pipeline.evaluation.faults import UNTOUCHED, Planted, plant
from polydrift.pipeline.scoring.learned import Learned
from polydrift.scoring.examination import Examination, nothing_learned
from polydrift.storage.location import Location
from polydrift.text.documents import Documents, Place

SITES = ("otel", "course")
VERSION = ["doc_id", "lang"]
KINDS = {name: check.kind for name, check in all_checks().items()}
PAGE_CHECKERS = [checker for checker in all_checkers() if isinstance(checker, PageChecker)]
# The aligner reads no topics, so the runs spend little on them.
_QUICK = {"sweeps": 20, "topics": 30, "workers": 1}


@dataclass
class Labelled:
    name: str
    source_lang: str
    run: Path
    # By VERSION: its `label`, which is `stale`, `current` or something unsure, and its `edits`.
    labels: pd.DataFrame

    def documents(self) -> Documents:
        views = pq.read_table(self.run / "views")
        return Documents.of(views, blocks_of, self.knowledge.langs, self.source_lang)

    @cached_property
    def knowledge(self) -> Knowledge:
        return Learned(Location.of(self.run / "model")).knowledge(Options(self.source_lang))

    def priorities(self) -> pd.Series:
        """The run's own, from all checks and the shipped weights."""
        scores = pd.read_parquet(self.run / "view_scores").set_index(VERSION)
        return scores["priority"].reindex(self.labels.index)

    @cached_property
    def findings(self) -> pd.DataFrame:
        """With all that the run has learned."""
        return self._table(page_findings(self.documents(), self.knowledge))

    @cached_property
    def lone_findings(self) -> pd.DataFrame:
        """Of each pair by itself, as `compare` sees it."""
        documents, found = self.documents(), []
        knowledge = nothing_learned(self.knowledge.langs, self.knowledge.options)
        for row, pair in documents.pairs():
            if pair.is_translation:
                rows = [documents.references[row], row]
                alone = replace(
                    documents,
                    views=[pair.reference, pair.view],
                    references=np.array([1, 0]),
                    is_source=documents.is_source[rows],
                    _shared={},
                )
                found += page_findings(alone, knowledge)
        return self._table(found)

    def _table(self, findings: Sequence[Finding]) -> pd.DataFrame:
        return pd.DataFrame(
            {
                "doc_id": finding.doc_id,
                "lang": finding.lang,
                "check": finding.check,
                "finding": finding,
                "stated": np.nan if finding.log_odds is None else finding.log_odds,
                **{name: float(value) for name, value in finding.features.items()},
            }
            for finding in findings
        ).join(self.labels, VERSION)


def page_findings(documents: Documents, knowledge: Knowledge) -> list[Finding]:
    examination = Examination(PAGE_CHECKERS, documents, knowledge)
    examination.start()
    return examination.findings


@cache
def site(name: str, work: Path) -> Labelled:
    pages = pd.read_parquet(corpora.data_folder() / "drift" / f"{name}.parquet")
    if not (work / name / "_manifest.json").exists():
        tree = corpora.write_site(name, work / f"{name}-tree")
        jobs.run(tree, work / name, pattern=corpora.SITE_PATTERN, source_lang="en", **_QUICK)
    views = pd.read_parquet(work / name / "views", columns=[*VERSION, "file"])
    pages["file"] = pages["lang"] + "/" + pages["path"] + ".md"
    labels = views.merge(pages.query("lang != 'en'")[["file", "label", "edits"]]).set_index(VERSION)
    return Labelled(name, "en", work / name, labels)


@cache
def kyoto(work: Path, has_lines: bool, start: int, documents: int) -> Labelled:
    """Some of its documents, from `start` in a fixed shuffle. `edits` names the planted fault."""
    name = f"kyoto-{'lines' if has_lines else 'flat'}-{start}-{documents}"
    planted = planted_kyoto(has_lines, start, documents)
    if not (work / name / "_manifest.json").exists():
        pq.write_table(planted.views, work / f"{name}.parquet")
        jobs.run(work / f"{name}.parquet", work / name, source_lang="ja", **_QUICK)
    faults = planted.labels.to_pandas().assign(lang="en").set_index(VERSION)["fault"]
    labels = faults.eq(UNTOUCHED).map({True: "current", False: "stale"})
    return Labelled(name, "ja", work / name, pd.DataFrame({"label": labels, "edits": faults}))


def planted_kyoto(has_lines: bool, start: int, documents: int) -> Planted:
    views, earlier = (corpora.aligned("kyoto", ["en", "ja"], n) for n in (start + documents, start))
    views = views.filter(~pc.field("doc_id").isin(earlier["doc_id"].combine_chunks()))
    if not has_lines:
        texts = pc.replace_substring_regex(views["text"], "\n+", " ")
        views = views.set_column(views.column_names.index("text"), "text", texts)
    return plant(views, {"removal": 0.1, "insertion": 0.1}, 0, ["en"])


def is_on_edit(row: Any) -> bool:
    """Of a row of `Labelled.findings`. An edit has lines only if today's source has its block."""
    if row.label != "stale":
        return False
    if isinstance(row.edits, str):
        return KINDS[row.check] == {"removal": "missing", "insertion": "extra"}[row.edits]
    if row.check.startswith("extra"):
        return any(edit["what"].endswith("removed") for edit in row.edits)
    if row.check == "link" and any(edit["what"] == "link changed" for edit in row.edits):
        return True
    return any(overlaps(row.finding.reference_place, edit) for edit in row.edits)


def overlaps(place: Place, edit: dict) -> bool:
    return edit["line"] <= (place.last_line or place.line) and place.line <= edit["last_line"]
