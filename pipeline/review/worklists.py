"""Lists of what there is to do, finer than documents: versions, differences and gaps."""

from collections.abc import Callable, Iterable, Iterator
from heapq import nsmallest
from itertools import islice

import pyarrow as pa
import pyarrow.compute as pc

from polydrift.pipeline.execution.progress import log
from polydrift.pipeline.review import stored
from polydrift.pipeline.review.hashes import text_hashes
from polydrift.pipeline.review.queue import filtered_scores, open_verdicts, what_is_left
from polydrift.pipeline.review.stored import Row
from polydrift.pipeline.review.verdicts import Standing, Verdicts, version_fingerprint
from polydrift.pipeline.runs.run import Run
from polydrift.pipeline.settings.reading import SCREENFUL, TopSettings

# Rows whose verdicts are looked up together.
_BATCH = 1000

# What is left of a row once verdicts are heeded, if anything.
_Remainder = Callable[[Row, Standing, Verdicts], Row | None]


def flagged_versions(run: Run, settings: TopSettings) -> list[Row]:
    """Rows of `view_scores/`, the worst first, each with the `fingerprint` of what is judged."""
    wanted = pc.field("flagged")
    if settings.kind:
        wanted &= pc.field("kind").isin(settings.kind)
    parts = (part.drop_columns("topics") for part in _parts(run, settings, "view_scores", wanted))
    rows = _best(run, settings, parts, "priority", _version_left)
    hashes = text_hashes(run, {row["doc_id"] for row in rows})
    source_lang = run.manifest.fact("source_lang")
    for row in rows:
        doc_id = row["doc_id"]
        row["fingerprint"] = version_fingerprint(doc_id, row["lang"], hashes[doc_id], source_lang)
    return rows


def flagged_differences(run: Run, settings: TopSettings) -> list[Row]:
    """Rows of `differences/`, the surest first."""
    wanted = pc.field("flagged") & pc.field("kind").isin(list(stored.VERSION_KINDS))
    if settings.kind:
        kinds, checks = (
            pa.array([name for name in made if made[name] in settings.kind], pa.string())
            for made in (stored.VERSION_KINDS, stored.CHECK_KINDS)
        )
        is_usual = ~pc.field("check").isin(list(stored.CHECK_KINDS))
        wanted &= pc.field("check").isin(checks) | (is_usual & pc.field("kind").isin(kinds))
    parts = _parts(run, settings, "differences", wanted)
    return _best(run, settings, parts, "confidence", _difference_left)


def gaps(run: Run, settings: TopSettings) -> list[Row]:
    """Rows of `differences/` with the `size` to translate, by `worth`: that × confidence."""
    if stored.is_derived(run):
        log.warning("%s is from a release that found no gaps. Run again to list them.", run.root)
    is_gap = (pc.field("check") == "gap") & ~pc.field("flagged")
    parts = _parts(run, settings, "differences", is_gap | (pc.field("kind") == "absent"))
    return _best(run, settings, map(_sized, parts), "worth", _difference_left)


def _sized(part: pa.Table) -> pa.Table:
    sizes = pc.subtract(part["reference_end"], part["reference_start"]).fill_null(0)
    worth = pc.multiply(part["confidence"], sizes)
    return part.append_column("size", sizes).append_column("worth", worth)


def _parts(
    run: Run, settings: TopSettings, table: str, wanted: pc.Expression
) -> Iterator[pa.Table]:
    if settings.lang:
        wanted &= pc.field("lang").isin(settings.lang)
    parts = (part.filter(wanted) for part in stored.parts(run, table))
    # A page in one language has no scores, and passes only where no filter needs them.
    filters = settings.langs, settings.outlier_lang, settings.min_tokens
    if not any(filters) and settings.max_tokens is None:
        return parts
    pairs = zip(parts, filtered_scores(run, settings), strict=True)
    return (part.filter(pc.is_in(part["doc_id"], scores["doc_id"])) for part, scores in pairs)


def _best(
    run: Run, settings: TopSettings, parts: Iterable[pa.Table], by: str, remainder: _Remainder
) -> list[Row]:
    verdicts, hidden = open_verdicts(run, settings), 0
    lists_all = settings.lang and not settings.gaps
    limit = settings.limit or (None if lists_all else SCREENFUL)

    def unjudged(part: pa.Table) -> Iterator[Row]:
        nonlocal hidden
        order = [(by, "descending"), ("doc_id", "ascending"), ("lang", "ascending")]
        for batch in part.sort_by(order).to_batches(_BATCH):
            rows = batch.to_pylist()
            if verdicts.rows:
                standings = verdicts.standings({row["doc_id"] for row in rows})
                left = (remainder(row, standings[row["doc_id"]], verdicts) for row in rows)
                rows = list(filter(None, left))
                hidden += len(batch) - len(rows)
            yield from rows

    def rank(row: Row) -> tuple[float, str, str]:
        return -row[by], row["doc_id"], row["lang"]

    # A verdict moves at most one row down.
    enough = limit and limit + len(verdicts.rows)
    rows = (row for part in parts for row in islice(unjudged(part), enough))
    best = nsmallest(limit, rows, key=rank) if limit else sorted(rows, key=rank)
    if settings.reviewed:
        log.info("Judged and hidden: %d.", hidden)
    return best


def _version_left(row: Row, standing: Standing, _: Verdicts) -> Row | None:
    is_open = any(difference.lang == row["lang"] for difference in standing.left)
    return what_is_left(row, standing) if is_open else None


def _difference_left(row: Row, standing: Standing, verdicts: Verdicts) -> Row | None:
    return (
        None if verdicts.covers(standing.judged_langs, row["lang"], row["difference_id"]) else row
    )
