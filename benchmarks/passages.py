"""How well `run --passages` finds the words that people labelled as new, and how fast.

uv run python benchmarks/passages.py [--work DIR] [--workers N] [--vectors DIR]

With `--vectors` the words are judged with a sentence encoder, in this process.
"""

import time
from collections.abc import Collection
from pathlib import Path

import pandas as pd
import pyarrow.parquet as pq
from cached_encoder import MODEL, CachedEncoder
from labelled_words import SETS, SWISSGOV, at_tokens, figures, labelled_tokens, unlabelled
from markdown_table import markdown_table
from options import command_line

from polydrift import jobs
from polydrift.align.knowledge import Knowledge, Options
from polydrift.checks.article.passages import Passages
from polydrift.ingest.structure import blocks_of
from polydrift.pipeline.scoring.learned import Learned
from polydrift.storage.location import Location
from polydrift.text.documents import Documents

# Topics play no part in `passages/`.
SWEEPS = 12


def run_on(name: str, work: Path, **settings: object) -> Path:
    """A run that is in `work` is not repeated."""
    work.mkdir(parents=True, exist_ok=True)
    jobs.run(unlabelled(name, work), work / name, passages=True, sweeps=SWEEPS, **settings)
    return work / name


def documents_of(run: Path, only: Collection[str] = ()) -> tuple[Documents, Knowledge]:
    knowledge = Learned(Location.of(run / "model")).knowledge(Options(passages=True))
    views = pq.read_table(run / "views", filters=[("doc_id", "in", only)] if only else None)
    return Documents.of(views, blocks_of, knowledge.langs, None), knowledge


def words_a_second(run: Path) -> float:
    """In CPU time, from texts to rows, once the kernels and the glossary are loaded."""
    documents, knowledge = documents_of(run)
    Passages().measure(documents, knowledge)
    began = time.process_time()
    words = len(Passages().measure(documents, knowledge).tables["passages"])
    return words / (time.process_time() - began)


def encoded_passages(run: Path, doc_ids: Collection[str], encoder: CachedEncoder) -> pd.DataFrame:
    documents, knowledge = documents_of(run, doc_ids)
    return Passages().measure(documents, encoder.added_to(knowledge)).tables["passages"].to_pandas()


def main() -> None:
    parser = command_line(__doc__, has_workers=True)
    parser.add_argument("--vectors", type=Path, help="a folder for what the encoder has read")
    arguments = parser.parse_args()
    rows = []
    for name in SETS:
        run = run_on(name, arguments.work, workers=arguments.workers)
        tokens = labelled_tokens(name).query("not for_fitting")
        if arguments.vectors:
            encoder = CachedEncoder(MODEL, arguments.vectors)
            passages, speed = encoded_passages(run, set(tokens["doc_id"]), encoder), ""
        else:
            passages, speed = pd.read_parquet(run / "passages"), f"{words_a_second(run):,.0f}"
        found = figures(name, at_tokens(tokens, passages))
        mean, metric = found.pop("mean"), "Spearman's ρ" if name == SWISSGOV else "F1"
        each = ", ".join(f"{lang} {value:.3f}" for lang, value in found.items())
        rows.append([name, metric, f"{mean:.3f}", each, speed])
    print(markdown_table(["Set", "Metric", "Mean", "By language", "Words a CPU second"], rows))


if __name__ == "__main__":
    main()
