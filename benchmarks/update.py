"""`run --update` beside the first run, after 2% of the views of en, simple and vi are edited.

uv run python benchmarks/update.py [table] [dumps] [--documents N] [--work DIR] [--fresh]

A quarter of the edits swap the vi versions of two documents. The others add a sentence, drop a
paragraph or change a figure. For `dumps`, the texts are given links, notes and templates.
"""

import json
import random
import re
from pathlib import Path

import corpora
import pandas as pd
from commands import Measure, polydrift
from markdown_table import markdown_table, share_of
from options import command_line

from polydrift.jobs.demo.dump_writer import DumpEntry, write_dump
from polydrift.storage.location import Location

KINDS = ["table", "dumps"]
LANGS, SWAPPED_LANG = ["en", "simple", "vi"], "vi"
EDITED_SHARE, SWAPPED_SHARE = 0.02, 0.25
# The documents of the corpus on which the kernels are compiled.
FEW = 150
HEADER = ["Source", "First run, s (of CPU)", "Update, s (of CPU)", "Share", "Documents measured"]
HEADER += ["Swaps flagged"]
HEADER += ["With their own document suggested", "Flags kept: other edits", "No edit"]
NAME = re.compile(r"(?<=[a-z,] )[A-Z][a-z]{3,}(?: [A-Z][a-z]+)*")
NOTE = "<ref>{{{{cite web |url=https://example.org/{0} |title={1} |date=2020-01-01}}}}</ref>"
TEMPLATES = {"Template:Figure": '<span class="nowrap">{{{1}}}</span>'}


def edited(views: pd.DataFrame) -> tuple[pd.DataFrame, set[str], dict[str, str]]:
    """Return the views after the edits, the edited documents, and each swapped one's partner."""
    rng, new = random.Random(0), views.copy()
    n_edits = round(EDITED_SHARE * len(views))
    aligned = views[views.duplicated("doc_id", keep=False) & (views.lang == SWAPPED_LANG)]
    swapped = rng.sample(list(aligned.index), 2 * max(1, round(n_edits * SWAPPED_SHARE / 2)))
    partners = swapped[::-1]
    new.loc[swapped, ["title", "text"]] = views.loc[partners, ["title", "text"]].to_numpy()
    others = rng.sample(sorted(set(views.index) - set(swapped)), n_edits - len(swapped))
    for row in others:
        text = views.text[row]
        longer, shorter = f"{text}\n\n{text.partition('. ')[0]}.", text.rpartition("\n")[0].strip()
        refigured = re.sub(r"\d+(?!.*\d)", lambda n: str(int(n[0]) + 1), text, count=1)
        new.loc[row, "text"] = rng.choice(
            [t for t in (longer, shorter, refigured) if t and t != text]
        )
    pairs = zip(views.doc_id[swapped], views.doc_id[partners], strict=True)
    return new, set(views.doc_id[swapped + others]), dict(pairs)


def wikitext(title: str, text: str) -> str:
    text = re.sub(r"[\[\]{}<>|]", "", text)
    text = re.sub(r"\b\d{3}\b", r"{{figure|\g<0>}}", NAME.sub(r"[[\g<0>]]", text))
    lines = [line + NOTE.format(len(line), title) * (len(line) > 100) for line in text.split("\n")]
    box = f"{{{{Infobox subject\n| name = {title}\n| image = {title}.jpg\n| caption = \n}}}}\n"
    return box + "\n".join(lines)


def write_source(kind: str, views: pd.DataFrame, folder: Path, date: str) -> Path:
    source = folder / (date if kind == "dumps" else f"{date}.parquet")
    if source.exists():
        return source
    folder.mkdir(parents=True, exist_ok=True)
    if kind == "table":
        views.to_parquet(source, index=False)
        return source
    for lang, own in views.groupby("lang"):
        pages = [DumpEntry(n, *page, namespace=10) for n, page in enumerate(TEMPLATES.items(), 1)]
        pages += [
            DumpEntry(len(TEMPLATES) + 1 + row, title, wikitext(title, text), doc_id)
            for row, doc_id, title, text in own[["doc_id", "title", "text"]].itertuples()
        ]
        write_dump(Location.of(source), lang, date, pages)
    return source


def run(source: Path, out: Path, workers: int, *flags: object) -> Measure:
    return polydrift(
        "run", source, "--out", out, "--overwrite", "--workers", workers, "--quiet", *flags
    )


def quality(out: Path, partners: dict[str, str]) -> list[str]:
    versions = pd.read_parquet(out / "view_scores").query("lang == @SWAPPED_LANG")
    swapped = versions.set_index("doc_id").loc[list(partners)]
    flagged = pd.read_parquet(out / "scores").set_index("doc_id").flagged[list(partners)]
    return [share_of(flagged), share_of(swapped.suggested_doc_id == list(partners.values()))]


def flags_kept(first: Path, out: Path, touched: set[str], partners: dict[str, str]) -> list[str]:
    old, new = (pd.read_parquet(run / "scores").set_index("doc_id") for run in (first, out))
    kept = (old.flagged.astype(bool) == new.flagged.astype(bool)).drop(list(partners))
    return [share_of(kept[kept.index.isin(touched) == is_edited]) for is_edited in (True, False)]


def rows(
    kind: str, documents: int | None, work: Path, workers: int, fresh: bool
) -> list[list[str]]:
    views = corpora.aligned("fulltext", LANGS, documents, fewest=1).to_pandas()
    views["doc_id"] = [f"Q{number + 1}" for number in views.doc_id.factorize()[0]]
    new, touched, partners = edited(views)
    work /= f"{kind}-{documents or 'all'}"
    before = write_source(kind, views, work, "20260101")
    after = write_source(kind, new, work, "20260201")
    first = run(before, work / "first", workers)
    found = []
    for name, flags in {"update": ["--update", work / "first"], "fresh": []}.items():
        if flags or fresh:
            out = work / name
            second = run(after, out, workers, *flags)
            update = json.loads((out / "_manifest.json").read_text())["update"] or {}
            times = (f"{own.seconds:.1f} ({own.cpu_seconds:.1f})" for own in (first, second))
            row = [kind if flags else f"{kind}, fitted anew", *times]
            row += [f"{second.seconds / first.seconds:.0%}", str(update.get("measured", "all"))]
            found.append(
                [*row, *quality(out, partners), *flags_kept(work / "first", out, touched, partners)]
            )
    return found


def main() -> None:
    parser = command_line(__doc__, has_workers=True)
    parser.add_argument("kinds", nargs="*", default=KINDS, metavar="|".join(KINDS))
    parser.add_argument("--documents", type=int, help="a sample of so many; default: all")
    parser.add_argument("--fresh", action="store_true", help="also fit the edited corpus anew")
    options = parser.parse_args()
    if unknown := set(options.kinds) - set(KINDS):
        parser.error(f"no such source: {', '.join(sorted(unknown))}")
    shared = options.work, options.workers or 2
    rows(options.kinds[-1], FEW, *shared, fresh=False)
    found = (rows(kind, options.documents, *shared, options.fresh) for kind in options.kinds)
    print(markdown_table(HEADER, [row for own in found for row in own]))


if __name__ == "__main__":
    main()
