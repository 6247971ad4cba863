"""What the gate costs on very large catalogues, lines and tables.

uv run python benchmarks/gate_costs.py [CASE...]
"""

import json
import random
import resource
import subprocess
import sys
import time
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from markdown_table import markdown_table

_AUTHOR = "-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.org"
_LANGS = "ar bg ca cs da de el es et fi fr he hi hr hu id it ja ko lt lv nl pl pt ro ru sk sv tr uk"
_ENGLISH = "the server keeps each file for a week and then writes it to another disk"
_GERMAN = "der Dienst behält jede Datei eine Woche und schreibt sie dann auf eine andere Platte"

# The files, and those of the edit.
Case = tuple[dict[str, str], dict[str, str]]


def write_files(tree: Path, files: Mapping[str, str]) -> None:
    for name, text in files.items():
        (tree / name).parent.mkdir(parents=True, exist_ok=True)
        (tree / name).write_text(text)


def commit_files(tree: Path, files: Mapping[str, str]) -> str:
    """Return the id of the commit."""
    write_files(tree, files)
    for command in ("init",), ("add", "."), ("commit", "--allow-empty", "--message=Replay"):
        subprocess.run(["git", *_AUTHOR, *command], cwd=tree, check=True, capture_output=True)
    return subprocess.check_output(["git", "rev-parse", "HEAD"], cwd=tree, text=True).strip()


def clocked(*arguments: object, times: int = 4) -> tuple[float, float]:
    """Return a command's least seconds on the clock and of CPU. The first try may warm caches."""

    def clocks() -> tuple[float, float]:
        return time.perf_counter(), sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    command, taken = [sys.executable, "-m", "polydrift.jobs.cli", *map(str, arguments)], []
    for _ in range(times):
        began = clocks()
        done = subprocess.run(command, capture_output=True, check=False)
        if done.returncode not in (0, 3):
            sys.exit(done.stderr.decode())
        taken.append([now - before for now, before in zip(clocks(), began, strict=True)])
    wall, cpu = map(min, zip(*taken, strict=True))
    return wall, cpu


def strings(ending: str) -> Case:
    def file(lang: str, edited: int | None = None) -> str:
        english = [f"Keep the {'old' if n == edited else 'new'} file {n}" for n in range(20_000)]
        own = english if lang == "en" else [f"Datei {n} behalten ({lang})" for n in range(20_000)]
        if ending == "po":
            pairs = zip(english, [""] * len(own) if lang == "en" else own, strict=True)
            return "\n".join(f'msgid "{source}"\nmsgstr "{text}"\n' for source, text in pairs)
        if ending == "yml":
            return "".join(f"key{n}: {text}\n" for n, text in enumerate(own))
        return json.dumps({f"key{n}": text for n, text in enumerate(own)}, indent=2)

    files = {f"{lang}/a.{ending}": file(lang) for lang in ["en", *_LANGS.split()]}
    return files, {f"en/a.{ending}": file("en", 10_000)}


def lines(count: int, size: int) -> Case:
    """One word in a hundred changes in each line, on both sides."""
    rng, files, edits = random.Random(0), {}, {}
    for lang, text in ("en", _ENGLISH), ("de", _GERMAN):
        words = [*text.split(), "30", "`keep`"]
        old = [rng.choices(words, k=size // 5) for _ in range(count)]
        new = [[word if n % 100 else "other" for n, word in enumerate(own)] for own in old]
        for found, own in (files, old), (edits, new):
            found[f"{lang}/a.md"] = "\n\n".join(" ".join(line)[:size] for line in own)
    return files, edits


def table() -> Case:
    def page(header: str, row: str) -> str:
        return "\n".join([header, "-|-|-", *(row.format(n, n + 1) for n in range(5000))])

    old = page("Name|Size|Use", "`k{0}`|{0} MB|a file")
    files = {"en/a.md": old, "de/a.md": page("Name|Größe|Zweck", "`k{0}`|{0} MB|eine Datei")}
    return files, {"en/a.md": page("Name|Size|Use", "`k{0}`|{1} MB|a file")}


CASES: dict[str, tuple[str, Callable[[], Case]]] = {
    "small": ("One line of 100 bytes", partial(lines, 1, 100)),
    "json": ("One string of 20,000 in 30 languages, JSON", partial(strings, "json")),
    "yml": ("The same in YAML", partial(strings, "yml")),
    "po": ("The same in gettext", partial(strings, "po")),
    "line": ("One line of 1 MB", partial(lines, 1, 1_000_000)),
    "lines": ("Ten lines of 100 KB", partial(lines, 10, 100_000)),
    "table": ("One column of 5,000 rows", table),
}


def cost(name: str) -> tuple[str, str]:
    title, case = CASES[name]
    files, edits = case()
    with TemporaryDirectory() as folder:
        commit_files(Path(folder), files)
        write_files(Path(folder), edits)
        flags = "--pattern", "{lang}/{path}.{md,json,yml,po}", "--source-lang", "en"
        return title, f"{clocked('check', folder, '--since', 'HEAD', *flags, times=2)[1]:.1f}"


if __name__ == "__main__":
    print(markdown_table(["Edit", "Seconds of CPU"], map(cost, sys.argv[1:] or CASES)))
