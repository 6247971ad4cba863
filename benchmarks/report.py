"""The site of a run of a million documents: time and memory to build it, and times in a browser.

The run is the demo's, with its rows repeated under new ids. The worst documents are long articles.
"""

import argparse
import json
import shutil
import sys
from contextlib import nullcontext
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from commands import measure, polydrift
from markdown_table import markdown_table
from selenium import webdriver

from polydrift import jobs
from polydrift.pipeline.execution.shuffle import bucket_of
from polydrift.pipeline.runs.manifest import TableFiles
from polydrift.pipeline.runs.run import MANIFEST, Run
from polydrift.storage.location import Location
from polydrift.storage.parquet import part_file, write_parquet
from polydrift.text.block_column import block_column
from polydrift.text.blocks import plain_blocks

TABLES = ("views", "scores", "view_scores", "pair_scores", "differences", "facts")
PARTS = 64
WORST = 500
# The characters of most views, and how many times the worst documents repeat their text.
SHORT, LONG = 500, 6
READ_TEXT = "import sys, pyarrow.parquet as pq; pq.read_table(sys.argv[1], columns=['text'])"
# Documents drawn at random, each from a shard that is most likely not loaded yet.
TRIED = 40
# Milliseconds from the step to an address, or with none from the start of navigation.
UNTIL_PAINTED = """const [address, selector, words, done] = arguments;
const began = address ? performance.now() : 0;
if (address) location.hash = address;
const isThere = () =>
  [...document.querySelectorAll(selector)].some((own) => own.textContent.includes(words));
const wait = () => requestAnimationFrame(
  () => (isThere() ? setTimeout(() => done(performance.now() - began)) : wait()));
wait();"""


def enlarge(demo: Run, out: Path, n_documents: int) -> int:
    """Write the large run, and return the bytes of its text."""
    for name in ("model", "topics", "coverage"):
        shutil.copytree(Path(demo.root.path) / name, out / name)
    originals = demo.read("pair_scores")["doc_id"].unique().sort()
    doc_ids = pa.array(np.arange(n_documents)).cast(pa.string())
    parts = bucket_of(doc_ids, PARTS)
    manifest, text_bytes = demo.manifest.model_copy(deep=True), 0
    for name in filter(manifest.tables.__contains__, TABLES):
        table = demo.read(name, where=pc.field("doc_id").isin(originals)).sort_by("doc_id")
        owned = pc.index_in(table["doc_id"], originals).to_numpy()
        starts = np.searchsorted(owned, np.arange(len(originals) + 1))
        files = TableFiles(rows=0, files=[])
        for part in range(PARTS):
            numbers = np.flatnonzero(parts == part)
            sizes = np.diff(starts)[numbers % len(originals)]
            offsets = starts[numbers % len(originals)] - (sizes.cumsum() - sizes)
            rows, owners = np.repeat(offsets, sizes) + np.arange(sizes.sum()), numbers.repeat(sizes)
            copies = _copies(table, rows, owners < WORST).drop_columns("doc_id")
            copies = copies.add_column(0, "doc_id", doc_ids.take(owners))
            if "title" in copies.column_names:
                titles = pc.binary_join_element_wise(copies["title"], copies["doc_id"], " ")
                copies = copies.drop_columns("title").append_column("title", titles)
            write_parquet(file := part_file(Location.of(out / name), part), copies)
            files.rows += len(copies)
            files.files.append(f"{name}/{file.name}")
            text_bytes += copies["text"].nbytes if name == "views" else 0
        manifest.tables[name] = files
    (out / MANIFEST).write_text(manifest.model_dump_json())
    return text_bytes


def _copies(table: pa.Table, rows: np.ndarray, is_worst: np.ndarray) -> pa.Table:
    def changed(name: str, values: pa.ChunkedArray) -> pa.Table:
        return table.set_column(table.column_names.index(name), name, values)

    usual = worst = table
    if "text_hash" in table.column_names:
        usual = _with_blocks(changed("text", pc.utf8_slice_codeunits(table["text"], 0, SHORT)))
        worst = _with_blocks(changed("text", pc.binary_repeat(table["text"], LONG)))
    elif "n_views" in table.column_names:
        worst = changed("priority", pc.max_element_wise(table["priority"], 1.0))
        usual = changed("priority", pc.min_element_wise(table["priority"], 0.99))
    return pa.concat_tables([usual, worst]).combine_chunks().take(rows + len(table) * is_worst)


def _with_blocks(views: pa.Table) -> pa.Table:
    texts = views["text"].to_pylist()
    blocks = block_column(texts, map(plain_blocks, texts))
    return views.drop_columns("blocks").append_column("blocks", blocks)


def browser_seconds(page: Path, n_documents: int) -> dict[str, list[float]]:
    """Return how long it takes to open the site, to show a document, and to find one by title."""
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    for flag in ("--headless", "--no-sandbox", "--disable-dev-shm-usage", "--window-size=1440,900"):
        options.add_argument(flag)
    others = np.random.default_rng(0).integers(n_documents, size=TRIED)
    doc_ids = [str(n) for n in [*range(WORST - 5, WORST), *others]]
    with webdriver.Chrome(
        options, webdriver.ChromeService(shutil.which("chromedriver"))
    ) as browser:

        def seconds(address: str | None, selector: str, words: str = "") -> float:
            return browser.execute_async_script(UNTIL_PAINTED, address, selector, words) / 1000

        def opening() -> float:
            browser.get("about:blank")
            browser.get(page.as_uri())
            return seconds(None, ".difference")

        return {
            "Open the site, up to its first difference": [opening() for _ in range(3)],
            "Show a document": [seconds(f"#queue/{n}", "#document h2", f" {n}") for n in doc_ids],
            "Find a title": [seconds(f"#queue?q={n}", ".titles a", f" {n}") for n in doc_ids[-10:]],
        }


def build(folder: Path, demo: str | None, n_documents: int) -> str:
    """Write the run and its site, and return a table of what the site took."""
    demo = demo or jobs.demo(folder / "demo", workers=1).outcome.out
    text_bytes = enlarge(Run.open(Location.of(demo)), folder / "run", n_documents)
    ours = polydrift("report", folder / "run", "--out", folder / "site", "--json")
    peer = measure(sys.executable, "-c", READ_TEXT, folder / "run" / "views")
    report = json.loads(ours.output)
    rows = [
        [name, f"{a:,.1f}", f"{b:,.1f}", f"{a / b:.2f}"]
        for name, a, b in [
            ("Seconds", ours.seconds, peer.seconds),
            ("CPU seconds", ours.cpu_seconds, peer.cpu_seconds),
            ("Peak memory, MB", ours.own_megabytes, peer.own_megabytes),
        ]
    ]
    corpus = f"{report['documents']:,} documents, {text_bytes / 1e9:.1f} GB of text"
    table = markdown_table([corpus, "`report`", "Reading the text with pyarrow", "Ratio"], rows)
    return f"{table}\n\nThe site takes {report['size'] / 1e6:,.0f} MB.\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--documents", type=int, default=1_000_000)
    parser.add_argument("--demo", help="A finished demo's directory, to save making one.")
    parser.add_argument("--keep", help="A folder for the run and its site. A site there is reused.")
    options = parser.parse_args()
    with nullcontext(options.keep) if options.keep else TemporaryDirectory() as name:
        folder = Path(name).resolve()
        if not (page := folder / "site" / "index.html").exists():
            print(build(folder, options.demo, options.documents), flush=True)
        n_documents = Run.open(Location.of(folder / "run")).manifest.tables["scores"].rows
        times = browser_seconds(page, n_documents)
    rows = [[name, f"{median(own):.2f}", f"{max(own):.2f}"] for name, own in times.items()]
    print(markdown_table(["Seconds in Chromium", "Median", "Longest"], rows))


if __name__ == "__main__":
    main()
