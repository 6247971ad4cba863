"""The checks of catalogues, beside msgfmt, ICU and translate-toolkit's pofilter.

    python benchmarks/catalogues.py [formats] [icu] [meaning] [speed] [--every N] [--show]
        [--no-peer]

pofilter is GPL, so it runs as a program in an environment of its own, which uvx makes.
"""

import argparse
import json
import random
import re
import resource
import subprocess
import tempfile
import time
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import catalogue_corpora as corpora
import catalogue_faults as faults
from catalogue_corpora import Catalogue
from icu4py.messageformat import MessageFormat
from markdown_table import markdown_table, share, share_of

from polydrift import jobs
from polydrift.text.languages import same_language

FORMAT_CHECKS = {"message_syntax", "placeholder", "plural_number", "plural_form"}
MEANING_CHECKS = {"shifted_entry", "foreign_entry"}
# pofilter's tests that come nearest to each of those sets. It has none for languages or shifts.
FORMAT_TESTS = ("printf", "pythonbraceformat", "variables", "nplurals", "newlines")
MEANING_TESTS = ("short", "long", "endpunc", "numbers", "sentencecount", "acronyms")
POFILTER = ("uvx", "--quiet", "--from", "translate-toolkit==3.20.6", "pofilter")

# A catalogue's number, and that of a message in it.
Entry = tuple[int, int]


class Judged(NamedTuple):
    # The differences that polydrift flags, and the entries that each peer refuses.
    flagged: dict[Entry, object]
    msgfmt: set[Entry]
    pofilter: set[Entry]
    # CPU seconds of polydrift, with all its checks, and of pofilter, with all its tests.
    seconds: tuple[float, float]

    def by(self, checks: set[str]) -> set[Entry]:
        return {entry for entry, found in self.flagged.items() if found.check in checks}


def judge(catalogues: Sequence[Catalogue], tests: Sequence[str]) -> Judged:
    """Return what each tool says of some catalogues. With no `tests`, pofilter is not run."""
    flagged, refused, seconds = {}, set(), 0.0
    with tempfile.TemporaryDirectory() as scratch:
        (folder := Path(scratch, "in")).mkdir()
        for n, catalogue in enumerate(catalogues):
            file = folder / f"{n}.po"
            rows = {line: m for m, lines in enumerate(catalogue.write(file)) for line in lines}
            start = time.process_time()
            found = jobs.compare(file, file, langs=["en", catalogue.lang]).differences
            seconds += time.process_time() - start
            flagged |= {(n, rows[own.line]): own for own in found if own.flagged}
            refused |= {(n, m) for m in _refused_by_msgfmt(file, catalogue, rows)}
        peer, peer_seconds = _pofilter(folder, catalogues, tests) if tests else (set(), 0.0)
    return Judged(flagged, refused, peer, (seconds, peer_seconds))


def _refused_by_msgfmt(file: Path, catalogue: Catalogue, rows: dict[int, int]) -> set[int]:
    command = ["msgfmt", "--check", "-o", "/dev/null", file]
    said = subprocess.run(command, capture_output=True, text=True, errors="replace").stderr
    lines = map(int, re.findall(r"(?m)^\S+\.po:(\d+): (?!warning)", said))
    refused = {rows[line] for line in lines if line in rows}
    # Of the messages that have too few forms or too many, it names only the first.
    if wanted := re.search(r"nplurals = (\d+)", said):
        plurals = (n for n, message in enumerate(catalogue.messages) if message.sources[1:])
        refused |= {n for n in plurals if len(catalogue.messages[n].forms) != int(wanted[1])}
    return refused


def _pofilter(
    folder: Path, catalogues: Sequence[Catalogue], tests: Sequence[str]
) -> tuple[set[Entry], float]:
    out, before = folder.with_name("out"), _children_seconds()
    subprocess.run([*POFILTER, "--progress=none", folder, out], check=True, capture_output=True)
    seconds, found = _children_seconds() - before, set()
    failed = re.compile(rf"^# \(pofilter\) (?:{'|'.join(tests)}):", re.M)
    for file in out.glob("*.po"):
        messages = catalogues[int(file.stem)].messages
        rows = {(m.context, m.sources[0]): n for n, m in enumerate(messages)}
        units = "\n\n".join(unit for unit in file.read_text().split("\n\n") if failed.search(unit))
        for message in corpora.from_po("", "", units.encode()).messages:
            found.add((int(file.stem), rows.get((message.context, message.sources[0]))))
    return found, seconds


def _children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def _planted(damaged: Iterable[tuple[Catalogue, set[int]]]) -> tuple[list[Catalogue], set[Entry]]:
    damaged = list(damaged)
    return [own for own, _ in damaged], {(n, m) for n, (_, own) in enumerate(damaged) for m in own}


def _show(title: str, entries: set[Entry], catalogues: Sequence[Catalogue], judged: Judged) -> None:
    for n, m in sorted(entries):
        own, found = catalogues[n], judged.flagged.get((n, m))
        said = f"{found.check}: {found.message[-130:]}" if found else ""
        print(title, own.name, own.lang, *own.messages[m][1:], said, sep=" | ")


def formats(options: argparse.Namespace) -> None:
    rng, tests, rows = random.Random(0), FORMAT_TESTS * options.peer, []
    sets = {
        "Django": corpora.django()[:: options.every],
        "C programs": corpora.system(8 * options.every),
        "Generated C": [corpora.generated("c", 300, rng) for _ in range(10)],
        "Generated in five other syntaxes": [
            corpora.generated(syntax, 500, rng)
            for syntax in ("python", "python-brace", "javascript", "php", "sh")
        ],
    }
    for name, sound in sets.items():
        damaged, _ = _planted(faults.with_format_faults(own, rng) for own in sound)
        before, after = judge(sound, tests), judge(damaged, tests)
        accepted = sum(len(own.messages) for own in sound) - len(before.msgfmt)
        alarms = before.by(FORMAT_CHECKS) - before.msgfmt
        rows.append(
            [
                name,
                f"{len(after.msgfmt):,}",
                *(
                    share_of(e in own for e in after.msgfmt)
                    for own in (after.flagged, after.pofilter)
                ),
                f"{accepted:,}",
                *(share(len(own), accepted) for own in (alarms, before.pofilter - before.msgfmt)),
                "{:.1f}, {:.1f}".format(*before.seconds),
            ]
        )
        if options.show:
            _show("missed", after.msgfmt - after.flagged.keys(), damaged, after)
            _show("alarm", alarms, sound, before)
    header = ["Catalogues", "msgfmt refuses", "polydrift flags", "pofilter flags"]
    header += ["Untouched, accepted", "polydrift flags", "pofilter flags", "CPU seconds of each"]
    print(markdown_table(header, rows), end="\n\n")


def speed(options: argparse.Namespace) -> None:
    """Each tool checks a folder of Django's catalogues in one process, with all of its checks."""
    catalogues = corpora.django()[:: options.every]
    with tempfile.TemporaryDirectory() as scratch:
        for own in catalogues:
            (folder := Path(scratch, "in", own.lang)).mkdir(parents=True, exist_ok=True)
            own.write(folder / f"{own.name}.po")
        start = time.process_time()
        jobs.check_tree(folder.parent, all=True, pattern="{lang}/{path}.po", source_lang="en")
        ours, before = time.process_time() - start, _children_seconds()
        command = [*POFILTER, "--progress=none", folder.parent, Path(scratch, "out")]
        subprocess.run(command, check=True, capture_output=True)
        theirs = _children_seconds() - before
    row = [f"{len(catalogues):,}", f"{ours:.1f}", f"{theirs:.1f}", f"{theirs / ours:.2f}×"]
    header = ["Catalogues", "CPU seconds of `check --all`", "Of pofilter", "Speed"]
    print(markdown_table(header, [row]), end="\n\n")


def icu(options: argparse.Namespace) -> None:
    """A damaged message is broken if ICU refuses it, or prints it without one of its arguments."""
    rng = random.Random(0)
    sources, sound = zip(*faults.icu_messages(3000, rng), strict=True)
    damaged = [faults.damaged_icu(text, rng) for text in sound]
    printed = list(map(_printed, sources, damaged))
    refused = {n for n, own in enumerate(printed) if own is None}
    lossy = {
        n
        for n, own in enumerate(printed)
        if own is not None and own != _printed(sources[n], sound[n])
    }
    with tempfile.TemporaryDirectory() as folder:
        flagged = []
        for texts in (damaged, sound):
            files = [Path(folder, f"{lang}.json") for lang in ("en", "fr")]
            for file, own in zip(files, (sources, texts), strict=True):
                file.write_text(json.dumps({f"m{n}": text for n, text in enumerate(own)}, indent=0))
            found = jobs.compare(*files, langs="en,fr").differences
            flagged.append({d.line - 2 for d in found if d.flagged and d.check in FORMAT_CHECKS})
    rows = [
        ["Refused by ICU", len(refused), share_of(n in flagged[0] for n in refused)],
        ["Printed without an argument", len(lossy), share_of(n in flagged[0] for n in lossy)],
        ["Untouched", len(sound), share(len(flagged[1]), len(sound))],
    ]
    print(markdown_table(["ICU messages", "Number", "polydrift flags"], rows), end="\n\n")
    for n in sorted((refused | lossy) - flagged[0] | flagged[1]) * options.show:
        print(sources[n], damaged[n], sep=" | ")


def _printed(source: str, text: str) -> set[str] | None:
    """Return the values that ICU prints when each choice takes `other`. None if it refuses."""
    names = sorted(set(re.findall(r"\b[pns]\w\d", source)))
    values = {name: 700 + n if name[0] == "n" else str(700 + n) for n, name in enumerate(names)}
    try:
        message = MessageFormat(text, "en")
    except ValueError:
        return None
    return set(re.findall(r"7\d\d", message.format(values).replace(",", "")))


def meaning(options: argparse.Namespace) -> None:
    rng, tests, rows = random.Random(0), MEANING_TESTS * options.peer, []
    sets = {
        "Django's other catalogues": corpora.django(fitted=False),
        "Excalidraw": corpora.excalidraw(),
        "C programs": corpora.system(8),
    }
    for name, whole in sets.items():
        sound = [own for own in whole if len(own.messages) >= 30][:: options.every]
        before, size = judge(sound, tests), sum(len(own.messages) for own in sound)
        alarms = before.by(MEANING_CHECKS)
        row = [name, f"{size:,}", share(len(alarms), size), share(len(before.pofilter), size)]
        for length in (5, 20):
            damaged, planted = _planted(faults.with_shift(own, length, rng) for own in sound)
            after = judge(damaged, tests * (length == 20))
            found = after.by({"shifted_entry"}) | after.flagged.keys() - before.flagged.keys()
            row.append(share(len(found & planted), len(planted)))
        row.append(share(len(after.pofilter & planted), len(planted)))
        damaged, planted = _planted(
            faults.with_foreign_entries(own, _other_languages(own, whole), rng) for own in sound
        )
        after = judge(damaged, tests)
        finds = after.by({"foreign_entry"}), after.pofilter
        rows.append([*row, *(share(len(found & planted), len(planted)) for found in finds)])
        if options.show:
            print(name, Counter(found.check for found in before.flagged.values()))
            _show(
                "untouched",
                before.flagged.keys() - before.by(FORMAT_CHECKS | {"copied_entry"}),
                sound,
                before,
            )
            _show("missed", planted - after.by({"foreign_entry"}), damaged, after)
    header = ["Catalogues", "Untouched", "polydrift flags", "pofilter flags"]
    header += ["Shifted rows found, in runs of 5", "Of 20", "By pofilter", "Foreign entries found"]
    print(markdown_table([*header, "By pofilter"], rows), end="\n\n")


def _other_languages(own: Catalogue, catalogues: Sequence[Catalogue]) -> list[Catalogue]:
    return [c for c in catalogues if c.name == own.name and not same_language(c.lang, own.lang)]


if __name__ == "__main__":
    parts = {part.__name__: part for part in (formats, icu, meaning, speed)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(parts))
    parser.add_argument("--every", type=int, default=1, help="Take only every nth real file.")
    parser.add_argument("--show", action="store_true", help="Print each miss and each alarm.")
    parser.add_argument("--no-peer", dest="peer", action="store_false", help="Skip pofilter.")
    arguments = parser.parse_args()
    for part in arguments.parts:
        parts[part](arguments)
