"""What has changed between two runs."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, get_args

import pyarrow.compute as pc

from polydrift.pipeline.review import stored
from polydrift.pipeline.review.edits import Edits
from polydrift.pipeline.review.hashes import edited_langs
from polydrift.pipeline.review.stored import Row
from polydrift.pipeline.runs.run import Run
from polydrift.scoring.differences import Difference

# The rise in priority that makes a flagged document worse.
_WORSE_BY = 0.05

Direction = Literal["drifted", "worse", "improved", "mended"]


@dataclass(frozen=True)
class Change:
    change: Direction
    doc_id: str
    title: str
    # What is newly flagged; if the document improved or was mended, what was flagged.
    kind: str
    outlier_lang: str | None
    old_priority: float | None
    new_priority: float | None
    # The languages whose view was edited, added or removed.
    changed_langs: list[str]
    # Those that are new; if the document improved or was mended, those that are gone.
    differences: list[Difference] = field(default_factory=list)


class _Document(NamedTuple):
    """As one run has it."""

    # Empty if it has fewer than two views.
    scores: Row
    differences: list[Difference]
    # The rows of `views/` that differ in the other run, by language.
    edited: dict[str, Row]

    @property
    def texts(self) -> dict[str, str]:
        return {lang: view.get("text", "") for lang, view in self.edited.items()}


def changes(old: Run | None, new: Run, page_kinds: Collection[str] = ()) -> list[Change]:
    """Newly drifted documents first, the worst on top. Without `old`, all that is flagged is new.

    Pages that are `absent` or `orphan` count only if `page_kinds` names that kind.
    """
    edited = edited_langs(old, new, _of_note(old, page_kinds) | _of_note(new, page_kinds))
    has_source, found = bool(new.manifest.fact("source_lang")), []
    for doc_ids in stored.batches(edited):
        batch = {doc_id: edited[doc_id] for doc_id in doc_ids}
        pairs = zip(batch, _documents(old, batch), _documents(new, batch), strict=True)
        found += [_change(*pair, page_kinds, has_source) for pair in pairs]
    order = get_args(Direction)
    return sorted(
        filter(None, found),
        key=lambda c: (order.index(c.change), -(c.new_priority or 0), c.doc_id),
    )


def _of_note(run: Run | None, page_kinds: Collection[str]) -> set[str]:
    if run is None:
        return set()
    doc_ids = set(run.read("scores", ["doc_id"], pc.field("flagged"))["doc_id"].to_pylist())
    for part in run.parts("differences") if page_kinds else ():
        doc_ids.update(part.filter(pc.field("kind").isin(page_kinds))["doc_id"].to_pylist())
    return doc_ids


def _documents(run: Run | None, edited: dict[str, set[str]]) -> Iterator[_Document]:
    if run is None:
        return (_Document({}, [], {}) for _ in edited)
    scores = {row["doc_id"]: row for row in run.documents("scores", edited).to_pylist()}
    differences = stored.differences(run, edited)
    views: defaultdict[str, dict[str, Row]] = defaultdict(dict)
    for view in run.documents("views", edited, ["doc_id", "lang", "title", "text"]).to_pylist():
        if view["lang"] in edited[view["doc_id"]]:
            views[view["doc_id"]][view["lang"]] = view
    return (_Document(scores.get(d, {}), differences[d], views[d]) for d in edited)


def _change(
    doc_id: str, before: _Document, now: _Document, page_kinds: Collection[str], has_source: bool
) -> Change | None:
    edits = Edits(now.texts, before.texts)
    old_priority, new_priority = before.scores.get("priority"), now.scores.get("priority")

    def change(direction: Direction, document: _Document, differences: list[Difference]) -> Change:
        title = (document.scores or next(iter(document.edited.values()), {})).get("title", "")
        subject = _subject(document.scores, differences)
        priorities = old_priority, new_priority
        return Change(
            direction, doc_id, title, *subject, *priorities, sorted(edits.langs), differences
        )

    if new := edits.only_here(now.differences, before.differences, page_kinds):
        return change("drifted", now, new)
    if not before.scores.get("flagged"):
        return None
    is_flagged = now.scores.get("flagged")
    if is_flagged and now.scores["priority"] > before.scores["priority"] + _WORSE_BY:
        return change("worse", now, [])
    # Unlinking a wrong view mends a document. Blanking one, so that it has no score, does not.
    if now.scores and new_priority is None:
        return None
    gone = Edits(before.texts, now.texts).only_here(before.differences, now.differences, ())
    # A translation that was emptied is gone from `views/`, just as one that was deleted.
    lost = before.edited.keys() - now.edited.keys() if has_source else set()
    gone = [d for d in gone if lost.isdisjoint((d.lang, d.reference_lang))]
    return change("improved" if is_flagged else "mended", before, gone) if gone else None


def _subject(scores: Row, differences: list[Difference]) -> tuple[str, str | None]:
    """The document's kind and outlier, unless they are about something else than `differences`."""
    found = [(stored.version_kind(d), d.lang) for d in differences]
    kind, outlier = scores.get("kind"), scores.get("outlier_lang")
    if kind and (not found or any(k == kind and outlier in (lang, None) for k, lang in found)):
        return kind, outlier
    return found[0]
