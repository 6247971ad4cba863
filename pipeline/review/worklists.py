"""Lists of what there is to do, finer than documents: versions, differences, gaps and figures."""

from collections.abc import Callable, Iterable, Iterator
from heapq import nsmallest
from itertools import islice

import pyarrow as pa
import pyarrow.compute as pc

from polydrift.pipeline.execution.progress import log
from polydrift.pipeline.review import stored
from polydrift.pipeline.review.hashes import text_hashes
from polydrift.pipeline.review.pages import with_pages
from polydrift.pipeline.review.queue import Review, filtered_scores, what_is_left
from polydrift.pipeline.review.stored import Row
from polydrift.pipeline.review.verdicts import Standing, version_fingerprint
from polydrift.pipeline.settings.reading import SCREENFUL
from polydrift.storage.errors import InputError

# Rows whose verdicts are looked up together.
_BATCH = 1000

# What is left of a row once verdicts on its version and document are heeded, if anything.
_Remainder = Callable[[Row, Standing], Row | None]


def flagged_versions(review: Review) -> list[Row]:
    """Rows of `view_scores/`, the worst first, each with the `fingerprint` of what is judged."""
    run, settings, wanted = review.run, review.settings, pc.field("flagged")
    if settings.kind:
        wanted &= pc.field("kind").isin(settings.kind)
    parts = _narrowed(review, review.order.parts("view_scores"), wanted)
    parts = (part.drop_columns("topics") for part in parts)
    rows = _best(review, parts, review.order.column("priority"), _version_left, settings.limit)
    hashes = text_hashes(run, {row["doc_id"] for row in rows})
    source_lang = run.manifest.fact("source_lang")
    for row in rows:
        doc_id = row["doc_id"]
        row["fingerprint"] = version_fingerprint(doc_id, row["lang"], hashes[doc_id], source_lang)
    return rows


def flagged_differences(review: Review) -> list[Row]:
    """Rows of `differences/`, the surest first, with the titles and addresses of their pages."""
    settings = review.settings
    wanted = pc.field("flagged") & pc.field("kind").isin(list(stored.VERSION_KINDS))
    if settings.kind:
        kinds, checks = (
            pa.array([name for name in made if made[name] in settings.kind], pa.string())
            for made in (stored.VERSION_KINDS, stored.CHECK_KINDS)
        )
        is_usual = ~pc.field("check").isin(list(stored.CHECK_KINDS))
        wanted &= pc.field("check").isin(checks) | (is_usual & pc.field("kind").isin(kinds))

    def left(row: Row, standing: Standing) -> Row | None:
        return row if any(d.difference_id == row["difference_id"] for d in standing.left) else None

    parts = with_pages(review.run, review.order.parts("differences"))
    parts = _narrowed(review, parts, wanted, is_mutual=stored.IS_DISPUTED)
    limit = settings.limit or (None if settings.lang else SCREENFUL)
    return _best(review, parts, review.order.column("confidence"), left, limit)


def gaps(review: Review) -> list[Row]:
    """Rows of `differences/` with the `size` to translate, by `worth`: that × confidence."""
    if "differences" not in review.run.manifest.tables:
        log.warning("%s lists no differences, and so no gaps. Run it again.", review.run.root)
    parts = sized_parts(review, stored.IS_GAP | (pc.field("kind") == "absent"))
    return _best(review, parts, "worth", None, review.settings.limit or SCREENFUL)


def outdated_figures(review: Review) -> list[Row]:
    """Return the `older` rows of `facts/`, with the most `years_behind` first."""
    if "facts" not in review.run.manifest.tables:
        raise InputError(
            f"{review.run.root} has no facts/. Run it again with this release, and without "
            "--source-lang, which compares no infoboxes."
        )
    parts = (
        part.append_column("years_behind", pc.subtract(part["reference_as_of"], part["as_of"]))
        for part in _narrowed(review, review.run.parts("facts"), pc.field("status") == "older")
    )
    settings = review.settings
    return _best(
        review,
        parts,
        "years_behind",
        None,
        settings.limit or (None if settings.lang else SCREENFUL),
    )


def sized_parts(review: Review, wanted: pc.Expression) -> Iterator[pa.Table]:
    """Those of the `wanted` differences that have no verdict, with their `size` and `worth`."""
    judged = pa.array(list(review.verdicts.on_differences), pa.string())
    wanted &= ~pc.field("difference_id").isin(judged)
    for part in _narrowed(review, review.run.parts("differences"), wanted):
        sizes = pc.subtract(part["reference_end"], part["reference_start"]).fill_null(0)
        worth = pc.multiply(part["confidence"], sizes)
        yield part.append_column("size", sizes).append_column("worth", worth)


def _narrowed(
    review: Review,
    parts: Iterable[pa.Table],
    wanted: pc.Expression,
    is_mutual: pc.Expression | None = None,
) -> Iterator[pa.Table]:
    """Return the rows that pass the filters. A mutual one is also its reference language's."""
    settings = review.settings
    if settings.lang:
        is_own = pc.field("lang").isin(settings.lang)
        if is_mutual is not None:
            is_own |= is_mutual & pc.field("reference_lang").isin(settings.lang)
        wanted &= is_own
    parts = (part.filter(wanted) for part in parts)
    # A page in one language has no scores, and passes only where no filter needs them.
    if not settings.filters_documents:
        return parts
    pairs = zip(parts, filtered_scores(review.run.parts("scores"), settings), strict=True)
    return (part.filter(pc.is_in(part["doc_id"], scores["doc_id"])) for part, scores in pairs)


def _best(
    review: Review,
    parts: Iterable[pa.Table],
    by: str,
    remainder: _Remainder | None,
    limit: int | None,
) -> list[Row]:
    verdicts, hidden = review.verdicts, 0

    def unjudged(part: pa.Table) -> Iterator[Row]:
        nonlocal hidden
        order = [(by, "descending"), ("doc_id", "ascending"), ("lang", "ascending")]
        for batch in part.sort_by(order).to_batches(_BATCH):
            rows = batch.to_pylist()
            if remainder and verdicts.rows:
                standings = verdicts.standings({row["doc_id"] for row in rows})
                rows = list(filter(None, (remainder(r, standings[r["doc_id"]]) for r in rows)))
                hidden += len(batch) - len(rows)
            yield from rows

    def rank(row: Row) -> tuple[float, str, str]:
        return -row[by], row["doc_id"], row["lang"]

    # A verdict moves at most one row down.
    enough = limit and limit + len(verdicts.rows)
    rows = (row for part in parts for row in islice(unjudged(part), enough))
    best = nsmallest(limit, rows, key=rank) if limit else sorted(rows, key=rank)
    if remainder and verdicts.rows:
        log.info("Judged and hidden: %d.", hidden)
    return best


def _version_left(row: Row, standing: Standing) -> Row | None:
    is_open = any(row["lang"] in stored.langs_of(difference) for difference in standing.left)
    return what_is_left(row, standing) if is_open else None
