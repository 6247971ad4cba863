"""Markup left in the prose of real articles, beside what wikiextractor leaves.

wikiextractor is AGPL, so it runs as a program in an environment of its own, which uvx makes.
"""

import gzip
import json
import re
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple
from xml.sax.saxutils import escape

import corpora
import fsspec
from markdown_table import markdown_table

from polydrift.ingest.dumps.pages import Site, read_pages, read_site
from polydrift.ingest.dumps.titles import canonical_title
from polydrift.ingest.wikitext import Cleaner, definition_of

DUMPS = {
    "English": ("en", "enwiki-latest-*"),
    "Greek": ("el", "elwiki-*"),
    "Japanese": ("ja", "jawiki-*"),
    "Latgalian": ("ltg", "smallwiki-*"),
    "Vietnamese": ("vi", "viwiki-*"),
    "Greek Wikivoyage": ("el", "sample-*"),
}
LEFTOVER = re.compile(
    r"\{\{|\}\}|\[\[|\]\]|\{\||\|\}|\|\||-\{|\}-|''|==+|__[A-Z]+__|\[https?://"
    r"|</?[A-Za-z][^<>\n]{0,200}>|<!--|-->|&#?\w+;"
    r"|\b(?:thumb|\d+px)\||\b(?:style|class|align|colspan|rowspan)=|(?m:^\|)"
    r"|[(（][ ,;、]*[)）]"
)
PAGE = """<page>
<title>{0}</title>
<ns>0</ns>
<id>{0}</id>
<revision>
<id>{0}</id>
<text>{1}</text>
</revision>
</page>
"""


class Sample(NamedTuple):
    name: str
    lang: str
    site: Site
    texts: list[str]
    # Its template pages, by title.
    definitions: dict[str, str]

    def cleaner(self) -> Cleaner:
        def definition(title: str) -> str | None:
            return self.definitions.get(canonical_title(title, self.site.capitalizes))

        return Cleaner(self.lang, self.site.namespaces, definition)


def samples() -> Iterator[Sample]:
    folder = corpora.data_folder() / "dumps"
    sites = {}
    for name, (lang, pattern) in DUMPS.items():
        with fsspec.open(next((folder / "xml").glob(pattern)), compression="infer") as file:
            xml = [file.read()]
        sites[lang] = read_site(xml) or Site()
        sample = Sample(name, lang, sites[lang], [], {})
        with suppress(EOFError):  # three of the samples are cut off
            for page in read_pages(xml, sample.site):
                text = page.revision.text or ""
                if page.namespace == 0 and not page.redirect:
                    sample.texts.append(text)
                elif page.namespace == 10:
                    title = page.title.partition(":")[2]
                    sample.definitions[title] = definition_of(text, page.redirect)
        yield sample
    with gzip.open(folder / "wikitext/jawiki-country.json.gz") as lines:
        texts = [json.loads(line)["text"] for line in lines]
    yield Sample("Japanese countries", "ja", sites["ja"], texts, {})


def wikiextractor(site: Site, texts: list[str]) -> list[str]:
    names = "".join(
        f'<namespace key="{key}">{escape(name)}</namespace>\n'
        for key, name in site.namespaces.items()
    )
    pages = "".join(PAGE.format(i, escape(text)) for i, text in enumerate(texts, 1))
    with tempfile.TemporaryDirectory() as folder:
        dump = Path(folder, "dump.xml")
        header = f"<siteinfo>\n<base>/wiki/</base>\n{names}</siteinfo>\n"
        dump.write_text(f"<mediawiki>\n{header}{pages}</mediawiki>\n", "utf-8")
        program = ["uvx", "--quiet", "--from", "wikiextractor==3.1.0", "wikiextractor"]
        # Left to itself it escapes "&" and "<", which would count against it.
        options = ["--json", "--quiet", "--html-safe", "", "--processes", "1", "--output", "-"]
        done = subprocess.run([*program, *options, dump], check=True, stdout=subprocess.PIPE)
    articles = [json.loads(line)["text"] for line in done.stdout.splitlines()]
    assert len(articles) == len(texts), "wikiextractor skipped articles"
    return articles


def cell(texts: list[str]) -> str:
    """Leftovers in a million characters, then the millions of characters."""
    millions = sum(map(len, texts)) / 1e6
    leftovers = sum(len(LEFTOVER.findall(text)) for text in texts)
    return f"{leftovers / millions:,.1f} ({millions:.1f})"


def main() -> None:
    rows: list[list[str]] = []
    totals: list[list[str]] = [[], []]
    for sample in samples():
        texts = sample.texts
        outputs = list(map(sample.cleaner().prose, texts)), wikiextractor(sample.site, texts)
        rows.append([sample.name, f"{len(texts):,}", *map(cell, outputs)])
        for total, output in zip(totals, outputs, strict=True):
            total += output
    rows.append(["All", f"{len(totals[0]):,}", *map(cell, totals)])
    print(markdown_table(["Sample", "Articles", "polydrift", "wikiextractor"], rows))


if __name__ == "__main__":
    main()
