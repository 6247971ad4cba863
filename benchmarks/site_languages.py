"""What a site in 100 languages costs beside one in 10, beyond start-up.

uv run python benchmarks/site_languages.py [--work DIR] [--pages N]

The languages are otel's Spanish, Japanese and Chinese, each under the codes of many regions.
"""

from itertools import cycle, product
from pathlib import Path
from string import ascii_lowercase

import corpora
import pandas as pd
from commands import polydrift
from markdown_table import markdown_table
from options import command_line
from speed import run

REAL = ("es", "ja", "zh")


def write_site(tree: Path, n_langs: int, n_pages: int) -> Path:
    """Return `tree`, filled with so many pages in so many languages, of which English is one."""
    pages = pd.read_parquet(corpora.data_folder() / "drift/otel.parquet")
    texts = pages.pivot(index="path", columns="lang", values="markdown")[["en", *REAL]].dropna()
    regions = map("".join, product(ascii_lowercase, repeat=2))
    copies = {f"{lang}-{region}": lang for lang, region in zip(cycle(REAL), regions)}
    for code, lang in [("en", "en"), *copies.items()][:n_langs]:
        for path, text in texts[lang].sample(n_pages, random_state=0).items():
            file = tree / corpora.SITE_PATTERN.format(lang=code, path=path)
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(text)
    return tree


def main() -> None:
    parser = command_line(__doc__)
    parser.add_argument("--pages", type=int, default=40)
    options = parser.parse_args()
    flags = f"--pattern={corpora.SITE_PATTERN}", "--source-lang=en"
    # The first run compiles. The second, of the fewest pages that train topics, is start-up.
    sizes = [(10, options.pages), (2, 12), (10, options.pages), (100, options.pages)]
    _, start, few, many = (
        run(polydrift, tree, options.work / "run", *flags)
        for size in sizes
        for tree in [write_site(options.work / "site-{}-{}".format(*size), *size)]
    )
    rows = [
        [name, *(f"{own:.1f}" for own in (a, b, c)), f"{(c - a) / (b - a):.1f}×"]
        for name, field in (("Seconds", "seconds"), ("CPU seconds", "cpu_seconds"))
        for a, b, c in [[getattr(own, field) for own in (start, few, many)]]
    ]
    print(markdown_table(["", "Start-up", "10 languages", "100", "Beyond start-up"], rows))


if __name__ == "__main__":
    main()
