"""Telling whether a version's text is the same in two runs, or as when it was judged."""

from collections import defaultdict
from collections.abc import Collection

import pyarrow as pa

from polydrift.pipeline.review import stored
from polydrift.pipeline.runs import upgrade
from polydrift.pipeline.runs.run import Run

# By language.
Hashes = dict[str, str]

_REVISION = ["doc_id", "lang", "page_id", "revision_id", "timestamp"]


def text_hashes(run: Run, doc_ids: Collection[str]) -> defaultdict[str, Hashes]:
    """Return the hashes of each document's versions."""
    return _by_document(run.documents("views", doc_ids, ["doc_id", "lang", "text_hash"]))


def judged_hashes(run: Run, doc_ids: Collection[str]) -> dict[str, list[Hashes]]:
    """Return each document's hashes, and then the others that a verdict on it may hold."""
    found: dict[str, list[Hashes]] = {}
    for batch in stored.batches(doc_ids):
        each = judged_hashes_of(run, upgrade.hashed_views(run, batch))
        found |= {doc_id: each[doc_id] for doc_id in batch}
    return found


def judged_hashes_of(run: Run, views: pa.Table) -> defaultdict[str, list[Hashes]]:
    """Return the same for the documents of some of the run's views, which are at hand."""
    found = defaultdict(list)
    for table in (views, *upgrade.former_hashes(run, views)):
        for doc_id, hashes in _by_document(table).items():
            found[doc_id].append(hashes)
    return found


def edited_langs(old: Run | None, new: Run, doc_ids: Collection[str]) -> dict[str, set[str]]:
    """Return the edited, added or removed versions of those documents that the new run read."""
    edited = {}
    for batch in stored.batches(doc_ids):
        now = _by_document(upgrade.comparable_hashes(new, old or new, batch))
        before = _by_document(upgrade.comparable_hashes(old, new, batch)) if old else {}
        for doc_id, hashes in now.items():
            edited[doc_id] = {lang for lang, _ in before.get(doc_id, {}).items() ^ hashes.items()}
        if old and not upgrade.read_alike(old, new):
            for doc_id, lang, *_ in _revisions(old, batch) & _revisions(new, batch):
                edited[doc_id].discard(lang)
    return {doc_id: langs for doc_id, langs in edited.items() if langs}


def _by_document(views: pa.Table) -> defaultdict[str, Hashes]:
    hashes: defaultdict[str, Hashes] = defaultdict(dict)
    columns = (views[name].to_pylist() for name in ("doc_id", "lang", "text_hash"))
    for doc_id, lang, text_hash in zip(*columns, strict=True):
        hashes[doc_id][lang] = text_hash
    return hashes


def _revisions(run: Run, doc_ids: Collection[str]) -> set[tuple[str, ...]]:
    if not set(_REVISION) <= set(run.documents("views", []).column_names):
        return set()
    rows = run.documents("views", doc_ids, _REVISION).to_pylist()
    return {tuple(map(str, row.values())) for row in rows if all(row.values())}
