"""`run` on four real projects, and changes planted in the pages of documentation sites.

uv run python benchmarks/sites.py [--work DIR] [--sample N --seed S]

`--sample` prints so many flagged differences, drawn at random, to be read.
"""

import random
import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import corpora
import pandas as pd
from drift_corpora import PAGE_CHECKERS, site
from markdown_table import markdown_table
from options import command_line

from polydrift import jobs
from polydrift.align.knowledge import Knowledge, Options
from polydrift.ingest.structure import blocks_of
from polydrift.ingest.trees import TreeFile, tree_views
from polydrift.ingest.trees.formats import read_content
from polydrift.pipeline.scoring.learned import Learned
from polydrift.scoring.examination import examine
from polydrift.storage.location import Location
from polydrift.text.blocks import CODE, Block
from polydrift.text.code_comments import without_comments
from polydrift.text.documents import Documents
from polydrift.text.links import ADDRESS

# What is changed in a translation's line, if its source has it too, and into what.
CHANGES = {
    "figure": (r"(?<![\w./#=:-])[1-9]\d{0,3}(?![\d\w/)-]|[.,]\d|\. )", lambda n: str(int(n) + 10)),
    "flag": (r"(?<![\w-])--[a-z][a-z-]+", lambda flag: "--renamed"),
    "identifier": (r"(?<=`)[A-Za-z_][\w.]{3,}(?=`)", lambda name: name + "V2"),
    "link": (r"(?<=\]\()(?:https?:/)?/[^\s)#]+\w(?=/?[)#])", lambda link: link + "-moved"),
}
SIZES = {"under 20 blocks": range(20), "20 to 150": range(20, 151), "over 150": range(151, 10**6)}
PLANTINGS = 60


def project(name: str, work: Path) -> Path:
    """Return the run of one project, with the settings that `init` writes for it."""
    tree, run = work / f"{name}-tree", work / name
    if not (run / "_manifest.json").exists():
        files = pd.read_parquet(corpora.data_folder() / "drift" / "sites.parquet")
        for file in files[files["site"] == name].itertuples():
            (tree / file.path).parent.mkdir(parents=True, exist_ok=True)
            (tree / file.path).write_text(file.text)
        jobs.init(tree, overwrite=True)
        jobs.run(tree, run, config=tree / "polydrift.toml", workers=1, sweeps=20, topics=30)
    return run


def readings(work: Path) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return the earlier readings with whether each is flagged, and all flagged differences."""
    read = pd.read_csv(corpora.data_folder() / "drift" / "sites-readings.csv")
    flagged = pd.concat(
        pd.read_parquet(project(name, work) / "differences").query("flagged").assign(site=name)
        for name in read["site"].unique()
    )
    flagged["last_line"] = flagged["last_line"].fillna(flagged["line"])
    where = "site == @row.site and file == @row.file and line <= @row.line <= last_line"
    return read.assign(
        flagged=[len(flagged.query(where)) > 0 for row in read.itertuples()]
    ), flagged


def pages(run: Path, tree: Path) -> Iterator[tuple[dict, dict, int]]:
    """Yield each translated Markdown page and its source, with the source's number of blocks."""
    views = pd.read_parquet(run / "views", columns=["doc_id", "lang", "file", "blocks"])
    views = views[views["file"].str.contains(r"\.mdx?$")]
    views["markdown"] = [(tree / file).read_text() for file in views["file"]]
    is_source = views["lang"].isin(["en", "en-us"])
    sources = {view["doc_id"]: view for view in views[is_source].to_dict("records")}
    for view in views[~is_source].to_dict("records"):
        if source := sources.get(view["doc_id"]):
            yield source, view | {"run": run}, len(source["blocks"])


@cache
def learned(run: Path, source_lang: str) -> Knowledge:
    return Learned(Location.of(run / "model")).knowledge(Options(source_lang))


def flags(source: dict, view: dict, markdown: str) -> list:
    files = [
        (
            TreeFile(v["file"], v["doc_id"], v["lang"]),
            "",
            read_content(text, Path(v["file"]).suffix),
        )
        for v, text in ((source, source["markdown"]), (view, markdown))
    ]
    knowledge = learned(view["run"], source["lang"])
    documents = Documents.of(tree_views(files), blocks_of, knowledge.langs, source["lang"])
    return [d for d in examine(documents, knowledge, PAGE_CHECKERS).differences if d.flagged]


def read(block: Block) -> list[str]:
    """Return what is compared of a block. Comments in code are rightly translated."""
    text = without_comments(block.text) if block.kind == CODE else ADDRESS.sub("", block.text)
    return [text, *(literal.partition("?")[0] for _, literal in block.literals)]


def candidates(source: dict, view: dict, pattern: str) -> list[re.Match]:
    """Return the matches that a reader of both pages sees, equally often in each."""

    def seen(page: dict) -> str:
        blocks = read_content(page["markdown"], Path(page["file"]).suffix).blocks
        return "\n".join(" ".join(read(block)) for block in blocks)

    if not (found := list(re.finditer(pattern, view["markdown"]))):
        return []
    texts, markups = (seen(source), seen(view)), (source["markdown"], view["markdown"])
    return [
        m for m in found if all(a.count(m[0]) == b.count(m[0]) > 0 for a, b in (texts, markups))
    ]


def planted(all_pages: list, kind: str, size: range) -> list[bool]:
    """Return whether each of some changes, each alone in its page, is flagged at its line."""
    (pattern, changed), rng, found = CHANGES[kind], random.Random(0), []
    chosen = [(source, view) for source, view, n_blocks in all_pages if n_blocks in size]
    for source, view in rng.choices(chosen, k=10 * PLANTINGS):
        if len(found) < PLANTINGS and (matches := candidates(source, view, pattern)):
            match, text = rng.choice(matches), view["markdown"]
            edited = text[: match.start()] + changed(match[0]) + text[match.end() :]
            ending = Path(view["file"]).suffix
            # Comments, attributes and settings in the front matter are not read.
            before, after = (read_content(own, ending).blocks for own in (text, edited))
            if list(map(read, before)) != list(map(read, after)):
                found.append(
                    any(changed(match[0]) in (d.text or "") for d in flags(source, view, edited))
                )
    return found


def main(work: Path, sample: int, seed: int) -> None:
    verdicts, flagged = readings(work)
    shares = verdicts.groupby("verdict")["flagged"].agg(["sum", "size"])
    print(markdown_table(["Read as", "Flagged", "Of"], (map(str, r) for r in shares.itertuples())))
    print(verdicts[verdicts["flagged"] != verdicts["verdict"].eq("real")].to_string(), end="\n\n")
    if sample:
        for d in flagged.sample(sample, random_state=seed).itertuples():
            print(f"{d.file}:{d.line} {d.check}: {d.message}")
            print(f"  {d.reference_text!r:.300}\n  {d.text!r:.300}")
        return
    runs = {name: project(name, work) for name in verdicts["site"].unique()}
    runs["otel"] = site("otel", work).run
    all_pages = [page for name, run in runs.items() for page in pages(run, work / f"{name}-tree")]
    rows = [
        [
            kind,
            *(
                f"{sum(own)} of {len(own)}"
                for own in (planted(all_pages, kind, s) for s in SIZES.values())
            ),
        ]
        for kind in CHANGES
    ]
    print(markdown_table(["Planted and flagged", *SIZES], rows))


if __name__ == "__main__":
    command = command_line(__doc__)
    command.add_argument("--sample", type=int, default=0)
    command.add_argument("--seed", type=int, default=0)
    arguments = command.parse_args()
    main(arguments.work, arguments.sample, arguments.seed)
