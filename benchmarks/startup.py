"""How long the quick commands take, beside the latest release, with warm caches and with none.

uv run python benchmarks/startup.py [--work DIR] [--times N] [--run RUN] [CASE...]

Warm, the kernels are compiled, as after any `run`. Cold, as on a fresh CI runner, each try has an
empty kernel cache and an empty folder of the user's caches. `--run` names a run on the
OpenTelemetry site, for the commands that read one, which the release cannot. A figure is the least
of several tries. They take turns with the release's.
"""

import json
import os
import resource
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import corpora
import pandas as pd
from gate_costs import commit_files, write_files
from markdown_table import markdown_table
from options import command_line
from release import Release

# Of each language, the page whose source is nearest to this quantile of all sources' lengths.
_PAGES = {"bn": 0.25, "zh": 0.5, "uk": 0.5, "es": 0.75, "pt": 0.9, "ja": 0.98}
_TREE = "--pattern", "{lang}/{path}.md", "--source-lang", "en"
Arguments = Sequence[object]


def cases(work: Path) -> dict[str, Arguments]:
    """Return the arguments of each command, by a name. The files that they read are written."""
    pages = pd.read_parquet(corpora.data_folder() / "drift/otel.parquet")
    sources = pages[pages["lang"] == "en"].set_index("path")["markdown"]
    found: dict[str, Arguments] = {}
    for lang, quantile in _PAGES.items():
        own = pages[pages["lang"] == lang].assign(source=lambda own: own["path"].map(sources))
        wanted = sources.str.len().quantile(quantile)
        page = own.loc[(own["source"].str.len() - wanted).abs().idxmin()]
        files = {"en/page.md": page["source"], f"{lang}/page.md": page["markdown"]}
        write_files(work / lang, files)
        pair = *(work / lang / name for name in files), "--langs", f"en,{lang}"
        found[f"compare {lang}, {len(page['source']) / 1000:.0f} kB"] = "compare", *pair
        if lang == "uk":
            commit_files(work / "tree", files)
            write_files(work / "tree", {"en/page.md": f"{page['source']}\nThis sentence is new.\n"})
    found["compare a catalogue"] = "compare", *_catalogue(work), "--langs", "en,de"
    found["check TREE --since"] = "check", work / "tree", "--since", "HEAD", *_TREE
    return found | {"--help": ["--help"]}


def _catalogue(work: Path) -> list[Path]:
    """Return Excalidraw's strings in English and in German."""
    files = pd.read_parquet(corpora.data_folder() / "drift/sites.parquet").set_index("path")["text"]
    names = "en.json", "de-DE.json"
    texts = {name: files[files.index.str.endswith(f"/{name}")].iloc[0] for name in names}
    write_files(work, texts)
    return [work / name for name in names]


def reading(run: Path, work: Path) -> dict[str, Arguments]:
    [first] = json.loads(subprocess.check_output(today("top", run, "--limit=1", "--json")))
    pair = work / "uk/en/page.md", work / "uk/uk/page.md", "--langs", "en,uk"
    return {
        "compare --model": ("compare", *pair, "--model", run),
        **{command: (command, run) for command in ("top", "check", "status", "topics")},
        "diff": ("diff", run, run),
        "explain": ("explain", run, first["doc_id"]),
    }


def today(*arguments: object) -> list[str]:
    return [sys.executable, "-m", "polydrift.jobs.cli", *map(str, arguments)]


def clocked(command: Sequence[str], environment: Mapping[str, str]) -> tuple[float, float]:
    """Return a command's seconds on the clock and of CPU."""

    def clocks() -> tuple[float, float]:
        return time.perf_counter(), sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    began = clocks()
    done = subprocess.run(command, env=os.environ | environment, capture_output=True, check=False)
    if done.returncode not in (0, 3):
        sys.exit(done.stderr.decode())
    return clocks()[0] - began[0], clocks()[1] - began[1]


def cold(command: Sequence[str]) -> tuple[float, float]:
    with TemporaryDirectory() as empty:
        return clocked(command, {"NUMBA_CACHE_DIR": empty, "XDG_CACHE_HOME": empty})


def cells(tries: list[list[tuple[float, float]]]) -> list[str]:
    """Each try has today's seconds, and then perhaps the release's."""
    least = [tuple(map(min, zip(*own, strict=True))) for own in zip(*tries, strict=True)]
    shown = [f"{wall:.2f} ({cpu:.2f})" for wall, cpu in least]
    return [*shown, f"{least[1][0] / least[0][0]:.1f}"] if least[1:] else [*shown, "", ""]


def main() -> None:
    parser = command_line(__doc__)
    parser.add_argument("cases", nargs="*", help="only those whose names hold one of these")
    parser.add_argument("--times", type=int, default=3, help="tries when warm; half as many cold")
    parser.add_argument("--run", type=Path)
    options = parser.parse_args()
    release, rows = Release.checked_out(options.work), []
    commands = {name: [today(*a), release.command(*a)] for name, a in cases(options.work).items()}
    if options.run:
        commands |= {name: [today(*a)] for name, a in reading(options.run, options.work).items()}
    for name, both in commands.items():
        if options.cases and not any(word in name for word in options.cases):
            continue
        for command in both:
            clocked(command, {"POLYDRIFT_COMPILE": "1"})
        warm = [[clocked(command, {}) for command in both] for _ in range(options.times)]
        empty = [[cold(command) for command in both] for _ in range(options.times // 2 or 1)]
        rows.append([name, *cells(warm), *cells(empty)])
    header = "Warm", "Release", "Times as fast", "Cold", "Release", "Times as fast"
    print(markdown_table(["Seconds on the clock (and of CPU)", *header], rows))


if __name__ == "__main__":
    main()
