"""Today's commands beside the latest release's, on two workers and with kernels compiled.

uv run python benchmarks/speed.py [CASE...] [--work DIR] [--repeats N]
"""

from collections.abc import Callable
from pathlib import Path

import corpora
import pyarrow.parquet as pq
from commands import Measure, polydrift
from markdown_table import markdown_table
from options import command_line
from release import LATEST, Release

# Runs the command of one version of polydrift.
Program = Callable[..., Measure]
Case = Callable[[Program, Path, Path, bool], Measure]
# The documents of the small corpus on which each version compiles its kernels.
FEW = 150


def run(program: Program, source: Path, out: Path, *flags: str) -> Measure:
    return program("run", source, "--out", out, "--overwrite", "--workers=2", "--quiet", *flags)


def otel(program: Program, work: Path, own: Path, is_small: bool) -> Measure:
    tree = corpora.write_site("otel", work / f"otel-{is_small}", FEW if is_small else None)
    return run(program, tree, own / "otel", f"--pattern={corpora.SITE_PATTERN}", "--source-lang=en")


def fulltext(program: Program, work: Path, own: Path, is_small: bool) -> Measure:
    views = corpora.aligned("fulltext", ["en", "simple", "vi"], FEW if is_small else None, fewest=1)
    pq.write_table(views, source := work / "fulltext.parquet")
    return run(program, source, own / "fulltext")


def report_on(corpus: Case) -> Case:
    """Return the case of a report on each version's own run, which is made unless it is there."""

    def report(program: Program, work: Path, own: Path, is_small: bool) -> Measure:
        if not (own / corpus.__name__ / "_manifest.json").exists():
            corpus(program, work, own, False)
        limit = [f"--limit={FEW}"] * is_small
        return program("report", own / corpus.__name__, "--out", own / "report.html", *limit)

    return report


# Each is given the folder of the inputs, and one for that version's own output.
CASES = {
    "otel": ("`run` on otel", otel),
    "fulltext": ("`run` on en, simple and vi in full text", fulltext),
    "report-otel": ("`report` on otel", report_on(otel)),
    "report-fulltext": ("`report` on en, simple and vi in full text", report_on(fulltext)),
}


def main() -> None:
    parser = command_line(__doc__)
    parser.add_argument("cases", nargs="*", metavar="CASE", help=f"of {', '.join(CASES)}")
    parser.add_argument("--repeats", type=int, default=1, help="the quickest of so many counts")
    options, rows = parser.parse_args(), []
    if unknown := set(options.cases) - set(CASES):
        parser.error(f"no such case: {', '.join(sorted(unknown))}")
    work = options.work
    programs = {work / LATEST: Release.checked_out(work).polydrift, work / "today": polydrift}
    for label, case in (CASES[name] for name in options.cases or CASES):
        _, *whole = (
            [case(program, work, own, is_small) for own, program in programs.items()]
            for is_small in [True] + [False] * options.repeats
        )
        old, new = map(min, zip(*whole, strict=True))
        times = (f"{one.seconds:.1f} ({one.cpu_seconds:.1f})" for one in (old, new))
        rows.append([label, *times, f"{old.seconds / new.seconds:.2f}×"])
    print(markdown_table(["Seconds (of CPU)", LATEST, "Today", "Speed"], rows))


if __name__ == "__main__":
    main()
