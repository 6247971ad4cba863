"""How a run's time grows with the languages of each document, on generated text.

uv run python benchmarks/languages.py [10 100] [--documents 300] [--words 200]

Start-up is the time of a run on a few documents in two languages.
"""

import json

from commands import polydrift
from generated import write_corpus
from markdown_table import markdown_table
from options import command_line


def main() -> None:
    parser = command_line(__doc__)
    parser.add_argument("langs", type=int, nargs="*", default=[10, 100], help="a run for each")
    parser.add_argument("--documents", type=int, default=300)
    parser.add_argument("--words", type=int, default=200, help="of each view")
    options = parser.parse_args()

    def run(n_langs: int, documents: int) -> tuple[float, int]:
        source, out = options.work / f"{n_langs}.parquet", options.work / str(n_langs)
        langs = [f"x{n:03}" for n in range(n_langs)]
        write_corpus(source, documents, words=options.words, langs=langs)
        measure = polydrift("run", source, "--out", out, "--overwrite", "--workers=2", "--quiet")
        trace = json.loads((out / "_manifest.json").read_text())["trace"]
        return measure.seconds, trace[-1]["sweep"]

    # The first of these compiles the kernels.
    start_up = min(run(2, 20)[0] for _ in range(2))
    runs = {n: run(n, options.documents) for n in options.langs}
    least = runs[options.langs[0]][0] - start_up
    rows = [
        [n, sweeps, f"{seconds:.1f}", f"{(seconds - start_up) / least:.1f}×"]
        for n, (seconds, sweeps) in runs.items()
    ]
    print(f"Start-up takes {start_up:.1f} s.\n")
    print(markdown_table(["Languages", "Sweeps", "Seconds", "Beyond start-up"], rows))


if __name__ == "__main__":
    main()
