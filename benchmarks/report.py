"""The report of a run of a million documents: time and memory to build, size, time to open.

The run is the demo's, with its rows repeated under new ids. The worst documents are long articles.
"""

import argparse
import json
import shutil
import sys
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

TABLES = ("views", "scores", "view_scores", "pair_scores", "differences")
PARTS = 64
WORST = 500
# The characters of most views, and how many times the worst documents repeat their text.
SHORT, LONG = 500, 6
READ_TEXT = "import sys, pyarrow.parquet as pq; pq.read_table(sys.argv[1], columns=['text'])"


def enlarge(demo: Run, out: Path, n_documents: int) -> int:
    """Write the large run, and return the bytes of its text."""
    for name in ("model", "topics", "coverage"):
        shutil.copytree(Path(demo.root.path) / name, out / name)
    originals = demo.read("pair_scores")["doc_id"].unique().sort()
    doc_ids = pa.array(np.arange(n_documents)).cast(pa.string())
    parts = bucket_of(doc_ids, PARTS)
    manifest, text_bytes = demo.manifest.model_copy(deep=True), 0
    for name in TABLES:
        table = demo.read(name, where=pc.field("doc_id").isin(originals)).sort_by("doc_id")
        # Without stored blocks, those of the changed texts are found anew.
        table = table.drop_columns([own for own in table.column_names if own == "blocks"])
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
        usual = changed("text", pc.utf8_slice_codeunits(table["text"], 0, SHORT))
        worst = changed("text", pc.binary_repeat(table["text"], LONG))
    elif "n_views" in table.column_names:
        worst = changed("priority", pc.max_element_wise(table["priority"], 1.0))
        usual = changed("priority", pc.min_element_wise(table["priority"], 0.99))
    return pa.concat_tables([usual, worst]).combine_chunks().take(rows + len(table) * is_worst)


def seconds_to_open(file: Path) -> float:
    """From the start of navigation until the first document is painted; the median of three."""
    painted = """requestAnimationFrame(() => setTimeout(
        () => arguments[0](document.querySelector(".difference") && performance.now())))"""
    options, times = webdriver.ChromeOptions(), []
    options.binary_location = shutil.which("chromium")
    for flag in ("--headless", "--no-sandbox", "--disable-dev-shm-usage", "--window-size=1440,900"):
        options.add_argument(flag)
    with webdriver.Chrome(
        options, webdriver.ChromeService(shutil.which("chromedriver"))
    ) as browser:
        for _ in range(3):
            browser.get("about:blank")
            browser.get(file.as_uri())
            times.append(browser.execute_async_script(painted) / 1000)
    return median(times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--documents", type=int, default=1_000_000)
    parser.add_argument("--demo", help="A finished demo's directory, to save making one.")
    options = parser.parse_args()
    with TemporaryDirectory() as name:
        folder = Path(name)
        demo = options.demo or jobs.demo(folder / "demo", workers=1).outcome.out
        text_bytes = enlarge(Run.open(Location.of(demo)), folder / "run", options.documents)
        page = folder / "report.html"
        ours = polydrift("report", folder / "run", "--out", page, "--json")
        peer = measure(sys.executable, "-c", READ_TEXT, folder / "run" / "views")
        report, opening = json.loads(ours.output), seconds_to_open(page)
    rows = [
        [name, f"{a:,.1f}", f"{b:,.1f}", f"{a / b:.2f}"]
        for name, a, b in [
            ("Seconds", ours.seconds, peer.seconds),
            ("Peak memory, MB", ours.own_megabytes, peer.own_megabytes),
        ]
    ]
    corpus = f"{options.documents:,} documents, {text_bytes / 1e9:.1f} GB of text"
    print(markdown_table([corpus, "`report`", "Reading the text with pyarrow", "Ratio"], rows))
    print(
        f"\nThe page holds {report['documents']} documents in {report['size'] / 1e6:.1f} MB, "
        f"and opens in {opening:.2f} s."
    )


if __name__ == "__main__":
    main()
