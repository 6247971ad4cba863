"""Whole-process `polydrift ingest` beside wikiextractor, and its memory at ten times the input.

wikiextractor is AGPL, so it runs as a program in an environment of its own, which uvx makes.
"""

import argparse
import bz2
import random
import re
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import IO

import corpora
import pyarrow.parquet as pq
from commands import measure, polydrift
from markdown_table import markdown_table

PEER = ["uvx", "--quiet", "--from", "wikiextractor==3.1.0", "wikiextractor"]
PEER_FLAGS = ["--processes", 2, "--no-templates", "--quiet"]
HEADER = ["Input", "MB of wikitext", "Seconds", "MB/s", "Worker, MB", "wikiextractor, s", "Speed"]
HEADER += ["Speed by CPU time"]
LINKS_A_PAGE = 100
PAGE = "<page><title>{}</title><ns>0</ns><id>{}</id><revision><text>{}</text></revision></page>\n"


def write_repeats(file: IO[bytes], megabytes: int) -> float:
    """Write the English sample again and again under new ids and titles. Returns the MB of text."""
    sample = next((corpora.data_folder() / "dumps/xml").glob("enwiki-latest-*"))
    header, *pages = bz2.decompress(sample.read_bytes()).split(b"  <page>")
    pages[-1] = pages[-1].partition(b"</mediawiki>")[0]
    # An entity stands for one byte of wikitext.
    texts = (re.search(rb"(?s)<text[^>]*>(.*)</text>", page) for page in pages)
    sizes = [len(re.sub(rb"&\w+;", b"&", text[1])) if text else 0 for text in texts]
    file.write(header)
    number = written = 0
    while written < megabytes * 1e6:
        page = pages[number % len(pages)].replace(b"</title>", b" %d</title>" % number, 1)
        file.write(b"  <page>" + re.sub(rb"<id>\d+", b"<id>%d" % (number + 1), page, count=1))
        written += sizes[number % len(pages)]
        number += 1
    file.write(b"</mediawiki>\n")
    return written / 1e6


def write_linked(file: IO[bytes], links: int) -> None:
    """Write pages that are little but links, each to a random page or to its redirect."""
    draw, pages = random.Random(0), links // LINKS_A_PAGE
    file.write(b"<mediawiki><siteinfo><dbname>enwiki</dbname></siteinfo>\n")
    for n in range(pages):
        targets = (f"{draw.choice('pr')} {draw.randrange(pages)}" for _ in range(LINKS_A_PAGE))
        text = "".join(f"A line of words that has [[{target}]] within it.\n" for target in targets)
        file.write(PAGE.format(f"P {n}", 2 * n + 1, text).encode())
        file.write(PAGE.format(f"R {n}", 2 * n + 2, f"#REDIRECT [[P {n}]]").encode())
    file.write(b"</mediawiki>\n")


def link_rows(millions: list[int]) -> Iterator[list[str]]:
    for count in millions:
        with tempfile.TemporaryDirectory() as scratch:
            dump = Path(scratch) / "enwiki.xml"
            with dump.open("wb") as file:
                write_linked(file, count * 10**6)
            ours = polydrift("ingest", dump, "--out", f"{scratch}/a", "--workers", 2, "--quiet")
            parts = (
                pq.read_table(part, columns=["links"]) for part in Path(scratch).glob("a/views/*")
            )
            unresolved = sum(
                p["links"].combine_chunks().flatten().field("doc_id").null_count for p in parts
            )
        yield [
            f"{count}",
            f"{unresolved}",
            f"{ours.cpu_seconds:.1f}",
            f"{ours.worker_megabytes:.0f}",
        ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=int, default=150, help="of wikitext")
    parser.add_argument("--links", type=int, nargs="+", help="measure so many millions instead")
    arguments = parser.parse_args()
    if arguments.links:
        header = ["Millions of links", "Unresolved", "CPU seconds", "Worker, MB"]
        print(markdown_table(header, list(link_rows(arguments.links))))
        return
    size = arguments.megabytes
    measure(*PEER, "--version")  # installs it, off the clock
    rows = []
    for name, opener, times in [
        ("XML", open, 1),
        ("One bz2 stream", bz2.open, 1),
        ("XML", open, 10),
    ]:
        with tempfile.TemporaryDirectory() as scratch:
            dump = Path(scratch) / ("enwiki.xml" if opener is open else "enwiki.xml.bz2")
            with opener(dump, "wb") as file:
                megabytes = write_repeats(file, size * times)
            ours = polydrift("ingest", dump, "--out", f"{scratch}/a", "--workers", 2, "--quiet")
            row = [name, f"{megabytes:,.0f}", f"{ours.seconds:.1f}"]
            row += [f"{megabytes / ours.seconds:.0f}", f"{ours.worker_megabytes:.0f}", "", "", ""]
            if times == 1:
                peer = measure(*PEER, dump, "--output", f"{scratch}/b", *PEER_FLAGS)
                ratios = peer.seconds / ours.seconds, peer.cpu_seconds / ours.cpu_seconds
                row[-3:] = f"{peer.seconds:.1f}", *(f"{ratio:.1f}×" for ratio in ratios)
        rows.append(row)
    print(markdown_table(HEADER, rows))


if __name__ == "__main__":
    main()
