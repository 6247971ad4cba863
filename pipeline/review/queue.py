"""The order in which documents are worth reading, less those that have been judged."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace

import pyarrow as pa
import pyarrow.compute as pc

from polydrift.pipeline.execution.progress import log
from polydrift.pipeline.review import stored
from polydrift.pipeline.review.floods import flooding_kinds, interleaved
from polydrift.pipeline.review.hashes import text_hashes
from polydrift.pipeline.review.order import Order
from polydrift.pipeline.review.stored import Row
from polydrift.pipeline.review.verdicts import Standing, Verdicts, document_fingerprint
from polydrift.pipeline.runs.run import Run
from polydrift.pipeline.settings.base import flag
from polydrift.pipeline.settings.reading import SCREENFUL, QueueSettings
from polydrift.storage.errors import InputError


@dataclass(frozen=True)
class Review:
    """A run, with what is asked of it and what has been judged."""

    run: Run
    settings: QueueSettings
    verdicts: Verdicts
    order: Order

    @classmethod
    def of(cls, run: Run, settings: QueueSettings, *, reorders: bool = True) -> "Review":
        """The run must have the languages that the filters name."""
        known = run.manifest.fact("langs", {})
        for name in ("lang", "langs", "outlier_lang"):
            if unknown := [lang for lang in getattr(settings, name) if lang not in known]:
                raise InputError(
                    f"{flag(name)} names {', '.join(unknown)}, but the run has {', '.join(known)}."
                )
        verdicts = Verdicts(run, [settings.locate(file) for file in settings.reviewed])
        order = Order(run)
        if verdicts.rows and reorders and not settings.keep_order:
            order = Order.by(run, verdicts)
            log.info("%s", order.account)
        return cls(run, settings, verdicts, order)

    def with_limit(self, limit: int) -> "Review":
        """Return the same review, of at most so many rows."""
        return replace(self, settings=self.settings.model_copy(update={"limit": limit}))


def review_queue(
    review: Review, first: Collection[str] = (), *, warns_of_floods: bool = True
) -> list[Row]:
    """Rows of `scores/` with their `fingerprint`: the documents in `first`, then the worst."""
    limit = review.settings.limit or SCREENFUL
    # A verdict takes at most one document from its place.
    rows, flagged = _worst_of_each_kind(review, limit + len(review.verdicts.rows), first)
    if review.settings.reviewed:
        rows = _unjudged(review, rows)
    if not review.settings.kind:
        rows = _unburied(rows, flagged, limit if warns_of_floods else 0)
    rows = rows[:limit]
    hashes = text_hashes(review.run, [row["doc_id"] for row in rows])
    for row in rows:
        del row["first"]
        row["fingerprint"] = document_fingerprint(row["doc_id"], hashes[row["doc_id"]])
    return rows


def filtered_scores(parts: Iterable[pa.Table], settings: QueueSettings) -> Iterator[pa.Table]:
    """Each part of `scores/`, less what the filters on languages and length rule out."""
    condition = pc.field("n_tokens") >= settings.min_tokens
    if settings.max_tokens is not None:
        condition &= pc.field("n_tokens") <= settings.max_tokens
    if settings.outlier_lang:
        condition &= pc.field("outlier_lang").isin(settings.outlier_lang)
    for part in parts:
        part = part.filter(condition)
        for lang in settings.langs:
            rows, langs = pc.list_parent_indices(part["langs"]), pc.list_flatten(part["langs"])
            part = part.take(rows.filter(pc.equal(langs, lang)))
        yield part


def _worst_of_each_kind(
    review: Review, limit: int, first: Collection[str]
) -> tuple[list[Row], Counter[str]]:
    """In order of priority; and how many documents of each kind are flagged in all."""
    settings, leading = review.settings, pa.array(list(first), pa.string())
    worst = dict.fromkeys(["first", review.order.column("priority"), "priority", "divergence"])
    order = [*((name, "descending") for name in worst), ("doc_id", "ascending")]
    wanted = pc.field("priority").is_valid()
    if settings.kind:
        wanted &= pc.field("kind").isin(settings.kind)
    kept: list[pa.Table] = []
    flagged: Counter[str] = Counter()
    for part in filtered_scores(review.order.parts("scores"), settings):
        part = part.filter(wanted)
        flagged.update(part["kind"].filter(part["flagged"]).to_pylist())
        part = part.append_column("first", pc.is_in(part["doc_id"], leading))
        joined = pa.concat_tables([*kept, part]).sort_by(order)
        kinds = joined["kind"].unique()
        kept = [joined.filter(pc.field("kind") == kind).slice(0, limit) for kind in kinds]
    return (pa.concat_tables(kept).sort_by(order).to_pylist() if kept else []), flagged


def _unjudged(review: Review, rows: list[Row]) -> list[Row]:
    verdicts, by = review.verdicts, review.order.column("priority")
    standings = verdicts.standings([row["doc_id"] for row in rows])
    partly = [doc_id for doc_id, own in standings.items() if 0 < len(own.left) < len(own.flagged)]
    versions, shown = versions_of(review, partly), []
    for row in rows:
        own = standings[row["doc_id"]]
        if own.is_judged or (own.flagged and not own.left):
            continue
        if own.left != own.flagged:
            langs = dict.fromkeys(d.lang for d in own.left)
            left = [what_is_left(versions[row["doc_id"], lang], own) for lang in langs]
            worst = max(left, key=lambda version: version[by])
            row |= {name: worst[name] for name in (by, "priority", "kind", "finding")}
            row["outlier_lang"] = row["outlier_lang"] and worst["lang"]
        shown.append(row)
    ended = {row.doc_id for row in verdicts.rows if not (row.lang or row.difference_id)}
    back = len(ended.intersection(row["doc_id"] for row in shown))
    hidden = len(rows) - len(shown)
    log.info("Judged documents: %d hidden, %d back since their text changed.", hidden, back)
    return sorted(shown, key=lambda row: (not row["first"], -row[by]))


def versions_of(review: Review, doc_ids: Collection[str]) -> dict[tuple[str, str], Row]:
    """Rows of `view_scores/` by id and language, with the column that the order goes by."""
    versions = stored.versions(review.run, doc_ids)
    for key, chance in review.order.of_versions(doc_ids).items():
        versions[key]["refitted"] = chance
    return versions


def what_is_left(version: Row, standing: Standing) -> Row:
    """A row of `view_scores/`. If its surest difference has been judged, the next one leads it."""
    flagged, left = (
        [d for d in differences if version["lang"] in stored.langs_of(d)]
        for differences in (standing.flagged, standing.left)
    )
    if not left or left[0] == flagged[0]:
        return version
    kind = stored.version_kind(left[0])
    rest = {"priority": left[0].confidence, "kind": kind, "finding": left[0].message}
    if "refitted" in version:
        rest["refitted"] = version["refitted"] * left[0].confidence / version["priority"]
    return version | rest


def _unburied(rows: list[Row], flagged: Counter[str], limit: int) -> list[Row]:
    """It warns if any of the first `limit` rows has moved."""

    def may_move(row: Row) -> bool:
        return row["flagged"] and not row["first"]

    floods = flooding_kinds(flagged)
    moved = interleaved(list(filter(may_move, rows)), floods)
    mixed = [next(moved) if may_move(row) else row for row in rows]
    if mixed[:limit] != rows[:limit]:
        kind = next(row["kind"] for row, other in zip(rows, mixed, strict=True) if row is not other)
        log.warning(
            f"{flagged[kind]:,} flagged documents are {kind}, so other kinds are moved up among "
            f"them. --kind {kind} lists them all, in order."
        )
    return mixed
