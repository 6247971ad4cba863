"""Detection of planted faults in real corpora, through the product at its default settings.

uv run python benchmarks/detection.py [CASE...] [--work DIR] [--workers N] [--sweeps N]
"""

import zlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import corpora
import generated
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from markdown_table import markdown_table
from options import command_line

from polydrift import jobs
from polydrift.jobs.demo.dump_writer import DumpEntry, write_dump
from polydrift.pipeline.evaluation.faults import UNTOUCHED, Planted, plant
from polydrift.pipeline.evaluation.metrics import Estimate, auc, proportion
from polydrift.pipeline.evaluation.planted import label_scores
from polydrift.pipeline.execution.connection import connect
from polydrift.pipeline.settings.execution import ExecutionSettings
from polydrift.storage.location import Location

MIXED = {"swap": 0.1, "insertion": 0.05, "shortening": 0.05}
SWAPS = {"swap": 0.1}
NEAR = {"near_swap": 0.1}
CORPORA = {
    "en-vi": ("fulltext", ["en", "vi"]),
    "simple-vi": ("fulltext", ["simple", "vi"]),
    "en-ko": ("fulltext", ["en", "ko"]),
    "en-de": ("leads", ["en", "de"]),
    "six": ("leads", ["ar", "de", "en", "es", "ru", "zh"]),
    "kyoto": ("kyoto", ["en", "ja"]),
}
KYOTO_DOCUMENTS = 2000
UNSEEN_TENTHS = 3
OTHERS, CROWD_SWEEPS = 200_000, 100
# Documents in a small corpus, and the samples of that size whose results are pooled.
SMALL = {50: 6, 200: 2, 1000: 1}

# What was measured, its value, and the least or the most that it should be.
Figure = tuple[str, Estimate, str]


@dataclass
class Bench:
    work: Path
    client: Any
    # For every run that names no others.
    settings: Mapping[str, Any]

    def run(self, name: str, planted: Planted, job: Any = None, **settings: Any) -> pa.Table:
        """The labels with their documents' scores. A run that is in `work` is not repeated."""
        source, out = self.work / f"{name}.parquet", self.work / name
        pq.write_table(planted.views, source)
        (job or jobs.run)(source, out, client=self.client, **{**self.settings, **settings})
        return labelled(planted, out)


def labelled(planted: Planted, out: Path) -> pa.Table:
    scores, view_scores = (pq.read_table(out / table) for table in ("scores", "view_scores"))
    return label_scores(planted.labels, scores, view_scores)


def planted_in(
    corpus: str,
    shares: Mapping[str, float],
    documents: int | None = None,
    seed: int = 0,
    langs: Sequence[str] | None = None,
) -> Planted:
    return plant(corpora.aligned(*CORPORA[corpus], documents, seed), shares, seed, langs)


def having(rows: pa.Table, fault: str) -> pa.Table:
    return rows.filter(pc.field("fault") == fault)


def area(rows: pa.Table, signal: str, fault: str, goal: str = "") -> Figure:
    scores = (having(rows, name)[signal].to_numpy() for name in (fault, UNTOUCHED))
    return f"AUC of `{signal}`, {fault}", auc(*scores), goal


def agreement(rows: pa.Table, fault: str, column: str, truth: str, goal: str = "") -> Figure:
    rows = having(rows, fault)
    hits = pc.sum(pc.equal(rows[column], rows[truth]), min_count=0).as_py()
    return f"`{column}` right, {fault}", proportion(hits, len(rows)), goal


def flagged(rows: pa.Table, fault: str, goal: str = "") -> Figure:
    flags = having(rows, fault)["flagged"]
    return f"`flagged`, {fault}", proportion(pc.sum(flags, min_count=0).as_py(), len(flags)), goal


def located(run_folder: Path, rows: pa.Table, goal: str = "") -> Figure:
    """Of the insertions for which an `extra` difference is listed in the changed version: whether
    the likeliest of those lies mostly in the inserted text."""
    found = pd.read_parquet(run_folder / "differences").query("kind == 'extra'")
    found = found.sort_values("confidence").groupby(["doc_id", "lang"]).tail(1)
    labels = having(rows, "insertion").select(["doc_id", "lang", "start", "end"]).to_pandas()
    both = found.merge(labels, on=["doc_id", "lang"], suffixes=("", "_planted"))
    inside = both[["end", "end_planted"]].min(axis=1) - both[["start", "start_planted"]].max(axis=1)
    hits = int((inside > (both["end"] - both["start"]) / 2).sum())
    return "a listed insertion is located", proportion(hits, len(both)), goal


def dumps(bench: Bench, corpus: str) -> Iterator[Figure]:
    """From dump files, which `page_props` aligns."""
    table, folder = corpora.aligned(*CORPORA[corpus]), bench.work / f"{corpus}-dumps"
    numbers = table["doc_id"].combine_chunks().dictionary_encode().indices.to_pylist()
    planted = plant(table.set_column(0, "doc_id", [[f"Q{n + 1}" for n in numbers]]), SWAPS, 0)
    for lang in CORPORA[corpus][1]:
        views = planted.views.filter(pc.field("lang") == lang).to_pylist()
        pages = [DumpEntry(n, v["title"], v["text"], v["doc_id"]) for n, v in enumerate(views, 1)]
        write_dump(Location.of(folder), lang, "20260101", pages)
    jobs.run(folder, bench.work / corpus, client=bench.client, **bench.settings)
    rows = labelled(planted, bench.work / corpus)
    yield area(rows, "score", "swap", "≥ 0.93")
    yield area(rows, "priority", "swap")
    scored = pc.count(rows["score"]).as_py()
    yield "documents scored", proportion(scored, len(planted.labels)), "≥ 0.97"


def full_text(bench: Bench, corpus: str) -> Iterator[Figure]:
    rows = bench.run(corpus, planted_in(corpus, MIXED))
    yield from (area(rows, "score", fault) for fault in MIXED)
    yield area(rows, "divergence", "swap", "≥ 0.985")
    yield area(rows, "divergence", "insertion", "≥ 0.92")
    yield area(rows, "divergence", "shortening", "≤ 0.62")
    yield area(rows, "priority", "swap", "≥ 0.98")
    yield area(rows, "priority", "insertion", "≥ 0.88")
    yield area(rows, "priority", "shortening")
    yield from (flagged(rows, fault) for fault in ("swap", UNTOUCHED))
    yield located(bench.work / corpus, rows, "≥ 0.8")
    # Most conflicts in untouched articles are real, so those articles are not sound.
    found = pd.read_parquet(bench.work / corpus / "differences")
    in_conflict = pc.field("doc_id").isin(found.query("flagged and kind == 'conflict'")["doc_id"])
    rest = rows.filter(~in_conflict | (pc.field("fault") != UNTOUCHED))
    for name, value, goal in area(rest, "priority", "insertion"), flagged(rest, UNTOUCHED):
        yield f"{name}, but for untouched documents with a conflict", value, goal


def leads(bench: Bench, corpus: str) -> Iterator[Figure]:
    rows = bench.run(corpus, planted_in(corpus, MIXED))
    yield area(rows, "divergence", "swap")
    yield area(rows, "priority", "swap", "≥ 0.97")
    yield area(rows, "priority", "insertion", "≥ 0.88")
    yield area(rows, "priority", "shortening")
    yield from (flagged(rows, fault) for fault in ("swap", "insertion", UNTOUCHED))
    yield located(bench.work / corpus, rows)


def near_swaps(bench: Bench, corpus: str, goal: str, suggestion: str = "") -> Iterator[Figure]:
    rows = bench.run(f"{corpus}-near", planted_in(corpus, NEAR))
    yield area(rows, "divergence", "near_swap")
    yield area(rows, "priority", "near_swap", goal)
    yield agreement(rows, "near_swap", "suggested_doc_id", "partner_doc_id", suggestion)


def among_others(bench: Bench, corpus: str) -> Iterator[Figure]:
    """Near swaps alone, and among generated documents. Few sweeps do, since topics miss them."""
    planted, langs = planted_in(corpus, NEAR), pa.array(CORPORA[corpus][1])
    others = generated.generate(0, OTHERS)
    others = others.set_column(
        1, "lang", langs.take(pc.index_in(others["lang"], pa.array(generated.LANGS)))
    )
    crowd = pa.concat_tables(
        [planted.views.select(others.column_names).cast(others.schema), others]
    )
    for name, views in ("alone", planted.views), ("among others", crowd):
        folder = f"{corpus}-{name.replace(' ', '-')}"
        rows = bench.run(folder, planted._replace(views=views), sweeps=CROWD_SWEEPS)
        for what, value, goal in (
            area(rows, "priority", "near_swap"),
            agreement(rows, "near_swap", "suggested_doc_id", "partner_doc_id"),
            flagged(rows, UNTOUCHED),
        ):
            yield f"{what}, {name}", value, goal


def partner_absent(bench: Bench, corpus: str, goal: str) -> Iterator[Figure]:
    rows = bench.run(f"{corpus}-absent", planted_in(corpus, {"near_swap_absent": 0.1}))
    yield area(rows, "priority", "near_swap_absent", goal)


def outliers(bench: Bench, corpus: str) -> Iterator[Figure]:
    rows = bench.run(corpus, planted_in(corpus, MIXED))
    yield area(rows, "priority", "swap")
    yield agreement(rows, "swap", "outlier_lang", "lang", "≥ 0.8")


def translations(bench: Bench, corpus: str) -> Iterator[Figure]:
    shares = {"swap": 0.1, "insertion": 0.05, "removal": 0.05}
    planted = planted_in(corpus, shares, KYOTO_DOCUMENTS, langs=["en"])
    rows = bench.run(corpus, planted, source_lang="ja")
    yield area(rows, "priority", "removal", "≥ 0.96")
    yield area(rows, "priority", "insertion")
    yield flagged(rows, "swap", "≥ 0.9")
    yield flagged(rows, UNTOUCHED, "≤ 0.03")
    yield located(bench.work / corpus, rows)


def unseen(bench: Bench, corpus: str) -> Iterator[Figure]:
    """`score` on documents that training never saw, against the run that trained on them too."""
    planted = planted_in(corpus, MIXED)
    # Two swapped documents stay on one side, or training would see the other half of each.
    new_ids = [
        row["doc_id"]
        for row in planted.labels.to_pylist()
        if zlib.crc32(max(row["doc_id"], row["partner_doc_id"] or "").encode()) % 10 < UNSEEN_TENTHS
    ]
    is_new = pc.field("doc_id").isin(new_ids)
    old, new = (Planted(*(table.filter(side) for table in planted)) for side in (~is_new, is_new))
    trained = bench.run(corpus, planted).filter(is_new)
    bench.run(f"{corpus}-old", old)
    scored = bench.run(f"{corpus}-new", new, jobs.score, model=bench.work / f"{corpus}-old")
    for fault in ("swap", "insertion"):
        name, reached, _ = area(trained, "priority", fault)
        yield f"{name}, trained on", reached, ""
        goal = f"≥ {reached.value - 0.02:.3f}"
        yield f"{name}, unseen", area(scored, "priority", fault)[1], goal


def small_corpora(bench: Bench, corpus: str) -> Iterator[Figure]:
    for size, samples in SMALL.items():
        rows = pa.concat_tables(
            bench.run(f"{corpus}-{size}-{seed}", planted_in(corpus, MIXED, size, seed))
            for seed in range(samples)
        )
        for name, value, goal in (
            area(rows, "divergence", "swap"),
            area(rows, "priority", "swap"),
            area(rows, "priority", "insertion"),
            flagged(rows, "swap"),
            flagged(rows, UNTOUCHED),
        ):
            yield f"{size:,} documents: {name}", value, goal


CASES: dict[str, tuple[Any, ...]] = {
    "dumps": (dumps, "simple-vi"),
    "en-vi": (full_text, "en-vi"),
    "en-de": (leads, "en-de"),
    "near-en-vi": (near_swaps, "en-vi", "≥ 0.97", "≥ 0.9"),
    "near-en-ko": (near_swaps, "en-ko", "≥ 0.92"),
    "near-en-de": (near_swaps, "en-de", "≥ 0.82"),
    "crowd-en-vi": (among_others, "en-vi"),
    "crowd-en-de": (among_others, "en-de"),
    "absent-en-de": (partner_absent, "en-de", "≥ 0.85"),
    "six": (outliers, "six"),
    "kyoto": (translations, "kyoto"),
    "unseen-en-vi": (unseen, "en-vi"),
    "unseen-en-de": (unseen, "en-de"),
    "small-en-vi": (small_corpora, "en-vi"),
    "small-en-de": (small_corpora, "en-de"),
}


def verdict(value: float, goal: str) -> str:
    if not goal:
        return ""
    met = value >= float(goal[2:]) if goal[0] == "≥" else value <= float(goal[2:])
    return goal if met else f"{goal}, missed"


def main() -> None:
    parser = command_line(__doc__, has_workers=True)
    parser.add_argument("cases", nargs="*", metavar="CASE", help=f"of {', '.join(CASES)}")
    parser.add_argument("--sweeps", type=int, help="fewer save time, and hardly move `priority`")
    arguments = parser.parse_args()
    if unknown := set(arguments.cases) - set(CASES):
        parser.error(f"no such case: {', '.join(sorted(unknown))}")
    with connect(ExecutionSettings(workers=arguments.workers)) as cluster:
        settings = {"sweeps": arguments.sweeps} if arguments.sweeps else {}
        bench = Bench(arguments.work, cluster.client, settings)
        for name in arguments.cases or CASES:
            case, *details = CASES[name]
            rows = [
                (what, f"{value:.3f} ± {error:.3f}", verdict(value, goal))
                for what, (value, error), goal in case(bench, *details)
            ]
            print(markdown_table((name, "Measured", "Goal"), rows), end="\n\n", flush=True)


if __name__ == "__main__":
    main()
