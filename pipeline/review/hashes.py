"""Telling whether a version's text is the same in two runs, or as when it was judged."""

from collections import defaultdict
from collections.abc import Collection, Iterator

import pyarrow as pa

from polydrift.pipeline.corpus.hashes import format_1_hashes
from polydrift.pipeline.review import stored
from polydrift.pipeline.runs.run import Run

# By language.
Hashes = dict[str, str]

_REVISION = ["page_id", "revision_id", "timestamp"]


def text_hashes(run: Run, doc_ids: Collection[str]) -> defaultdict[str, Hashes]:
    hashes: defaultdict[str, Hashes] = defaultdict(dict)
    for row in run.documents("views", doc_ids, ["doc_id", "lang", "text_hash"]).to_pylist():
        hashes[row["doc_id"]][row["lang"]] = row["text_hash"]
    return hashes


def former_hashes(run: Run, doc_ids: Collection[str]) -> defaultdict[str, Hashes]:
    """The hashes that a run of format 1 would have for the same pages."""
    if stored.is_derived(run):
        return text_hashes(run, doc_ids)
    hashes: defaultdict[str, Hashes] = defaultdict(dict)
    for views in _views(run, doc_ids, ["text", "code_blocks", "headings"]):
        names = zip(views["doc_id"].to_pylist(), views["lang"].to_pylist(), strict=True)
        for (doc_id, lang), digest in zip(names, format_1_hashes(views), strict=True):
            hashes[doc_id][lang] = digest
    return hashes


def edited_langs(old: Run | None, new: Run, doc_ids: Collection[str]) -> dict[str, set[str]]:
    """For each of these documents that the new run read, its edited, added or removed versions."""
    is_upgrade = old is not None and stored.is_derived(old) != stored.is_derived(new)
    hashes_of = former_hashes if is_upgrade else text_hashes
    before = hashes_of(old, doc_ids) if old else defaultdict(dict)
    edited = {
        doc_id: {lang for lang, _ in before[doc_id].items() ^ hashes.items()}
        for doc_id, hashes in hashes_of(new, doc_ids).items()
    }
    if old and is_upgrade:
        # Two releases make different texts of one revision of a wiki's page.
        for doc_id, lang, *_ in _revisions(old, doc_ids) & _revisions(new, doc_ids):
            edited[doc_id].discard(lang)
    return {doc_id: langs for doc_id, langs in edited.items() if langs}


def _revisions(run: Run, doc_ids: Collection[str]) -> set[tuple[str, ...]]:
    rows = (row for views in _views(run, doc_ids, _REVISION) for row in views.to_pylist())
    known = (row for row in rows if all(row.get(name) for name in _REVISION))
    return {tuple(map(str, row.values())) for row in known}


def _views(run: Run, doc_ids: Collection[str], columns: list[str]) -> Iterator[pa.Table]:
    """With those of the columns that the run has."""
    present = run.documents("views", []).column_names
    wanted = ["doc_id", "lang", *(name for name in columns if name in present)]
    return (run.documents("views", batch, wanted) for batch in stored.batches(doc_ids))
