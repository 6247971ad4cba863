"""The dates and numbers that templates hold in real sentences, and how many the prose loses.

A figure is the longest number among the unnamed arguments of a template in a line of prose. It is
lost if the line's prose has it no more often than that of the line without the template. Each
template is tried a second time under a made-up name, as in a wiki that has no rule or page for it.
"""

import argparse
import json
import re
import subprocess
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple
from unicodedata import normalize

import mwparserfromhell
from markdown_table import markdown_table
from markup import Sample, samples

from polydrift.ingest.wikitext import without_notes

# Templates of these samples whose numbers a reader does not see in the sentence: footnotes and
# their pages, requests to editors, hatnotes, padding, and the ids and sizes of links and images.
UNSEEN = re.compile(
    r"(?i)sfn|harv|r$|rp$|efn|ref|note|cref|πηγές|0$|main|see|κύριο|chính|xem|legend|color|flag"
    r"|audio|âm thanh|ήχος|wayback|webarchive|tham khảo|geo$|mapframe|anchor"
    r"|χρώμα|update|εκκρεμεί|jis"
)
# Parser functions, and links to other wikis, which show only one of several titles.
PASSED_OVER = re.compile(r"(?i):|^仮リンク|^ill")
NUMBER = re.compile(r"\d+")
OF_ANOTHER_RELEASE = """
import json, sys
from polydrift.ingest.wikitext import Cleaner
lang, namespaces, lines = json.load(sys.stdin)
cleaner = Cleaner(lang, {int(key): name for key, name in namespaces.items()})
json.dump([cleaner.prose(line) for line in lines], sys.stdout)
"""


class Figure(NamedTuple):
    template: str
    number: str
    # The line as it is, with the template renamed, and without it.
    lines: tuple[str, str, str]


def figures(sample: Sample) -> Iterator[Figure]:
    for text in sample.texts:
        for line in without_notes(text).split("\n"):
            if "{{" not in line or line.lstrip().startswith(("|", "!", "{|", "*", "#", ":", ";")):
                continue
            code = mwparserfromhell.parse(line, skip_style_tags=True)
            words = "".join(map(str, code.filter_text(recursive=False)))
            if len(re.findall(r"\w", words)) < 20 or "{{" in words or "}}" in words:
                continue
            for template in code.filter_templates(recursive=False):
                name, call = str(template.name).strip(), str(template)
                values = (own.value.strip_code() for own in template.params if not own.showkey)
                unnamed = " ".join(values)
                if not PASSED_OVER.search(name) and (numbers := NUMBER.findall(unnamed)):
                    forms = call, "{{Unheard of" + call[2 + len(template.name) :], ""
                    a, b, c = (line.replace(call, form, 1) for form in forms)
                    yield Figure(name, max(numbers, key=len).lstrip("0") or "0", (a, b, c))


def kept(found: list[Figure], prose: Callable[[list[str]], list[str]]) -> list[tuple[bool, bool]]:
    """For each figure, whether it is kept under the template's own name and a made-up one."""
    texts = iter(prose([line for figure in found for line in figure.lines]))
    counts = [
        [normalize("NFKC", next(texts)).count(figure.number) for _ in figure.lines]
        for figure in found
    ]
    return [(own > without, renamed > without) for own, renamed, without in counts]


def prose_here(sample: Sample, lines: list[str]) -> list[str]:
    return list(map(sample.cleaner().prose, lines))


def prose_of_release(python: str, sample: Sample, lines: list[str]) -> list[str]:
    request = json.dumps([sample.lang, sample.site.namespaces, lines])
    command = [python, "-I", "-c", OF_ANOTHER_RELEASE]
    return list(json.loads(subprocess.check_output(command, input=request, text=True)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--beside", metavar="PYTHON", help="one that has another release installed")
    other = parser.parse_args().beside
    programs = {"this": prose_here} | ({"other": partial(prose_of_release, other)} if other else {})
    rows, lost_in = [], Counter[str]()
    totals: dict[str, Counter[str]] = {name: Counter() for name in programs}
    for sample in samples():
        found = list(figures(sample))
        for name, prose in programs.items():
            counts = Counter[str]()
            for figure, (own, renamed) in zip(
                found, kept(found, partial(prose, sample)), strict=True
            ):
                if UNSEEN.match(figure.template):
                    counts.update(unseen=1, leaked=own, leaked_renamed=renamed)
                else:
                    counts.update(figures=1, lost=not own, lost_renamed=not renamed)
                    lost_in[figure.template.lower()] += name == "this" and not own
            totals[name].update(counts)
            rows.append((sample.name, name, counts))
    rows += [("All", name, counts) for name, counts in totals.items()]
    columns = {
        "figures": "Figures",
        "lost": "Lost",
        "lost_renamed": "Lost, renamed",
        "unseen": "Unseen numbers",
        "leaked": "Let in",
        "leaked_renamed": "Let in, renamed",
    }
    cells = [[*names, *(f"{counts[key]:,}" for key in columns)] for *names, counts in rows]
    print(markdown_table(["Sample", "Release", *columns.values()], cells))
    print("\nLost in:", ", ".join(f"{name} {n}" for name, n in (+lost_in).most_common(20)))


if __name__ == "__main__":
    main()
