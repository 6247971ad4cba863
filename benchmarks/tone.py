"""Lexicon classification: `auc` on labelled reviews, or `scale` for time and worker memory."""

import argparse
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import corpora
import numpy as np
import pandas as pd
from commands import polydrift
from markdown_table import markdown_table
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.metrics import roc_auc_score

from polydrift import jobs
from polydrift.pipeline.execution.connection import connect
from polydrift.pipeline.settings.execution import ExecutionSettings

CORPORA = {
    "Cornell": ["cornell"],
    "CorpusCine": ["corpuscine"],
    "Amazon": ["amazon4"],
    "Amazon and Cornell": ["amazon4", "cornell"],
    "Amazon and CorpusCine": ["amazon4", "corpuscine"],
}
LEXICONS = {
    "liu": ("en", "liu/positive-words.txt", "liu/negative-words.txt"),
    "isol": ("es", "isol/positivas_mejorada.csv", "isol/negativas_mejorada.csv"),
    "afinn": ("en", "afinn/AFINN-en-165.txt"),
    "vader": ("en", "vader/vader_lexicon.txt"),
}
USUAL = ["liu", "isol"]
METHODS = {
    "`count`": (USUAL, {"method": "count"}),
    "`bayeslex --rule multinomial`": (USUAL, {"rule": "multinomial"}),
    "`bayeslex`": (USUAL, {}),
    "`bayeslex`, adding AFINN and VADER": (list(LEXICONS), {}),
    "`mixture`": (USUAL, {"method": "mixture"}),
    "`dp`": (USUAL, {"method": "dp"}),
    "`hdp --group-by domain`": (USUAL, {"method": "hdp", "group_by": "domain"}),
}


def reviews(names: list[str]) -> pd.DataFrame:
    folder = corpora.data_folder() / "sentiment"
    return pd.concat(pd.read_parquet(folder / f"{name}.parquet") for name in names)


def lexicon(name: str) -> str:
    lang, *files = LEXICONS[name]
    folder = corpora.data_folder() / "sentiment" / "lexicons"
    return f"{lang}={','.join(str(folder / file) for file in files)}"


def auc(folder: Path, seed: int) -> None:
    """The job never sees the labels. A view without a tone ranks as 0."""
    source, out, rows = folder / "reviews.parquet", folder / "out", []
    with connect(ExecutionSettings(workers=2)) as cluster:
        for method, (names, settings) in METHODS.items():
            cells = []
            for labelled in map(reviews, CORPORA.values()):
                labelled.drop(columns="label").to_parquet(source)
                used = [lexicon(name) for name in names if LEXICONS[name][0] in set(labelled.lang)]
                jobs.tone(
                    source,
                    out,
                    lexicon=used,
                    seed=seed,
                    client=cluster.client,
                    overwrite=True,
                    **settings,
                )
                tones = pd.read_parquet(out / "tone", columns=["doc_id", "lang", "tone"])
                both = labelled.merge(tones, on=["doc_id", "lang"], validate="1:1")
                cells.append(f"{roc_auc_score(both.label, both.tone.fillna(0)):.3f}")
            rows.append([method, *cells])
    print(markdown_table(["Method", *CORPORA], rows))


def scale(folder: Path) -> None:
    """Amazon's reviews drawn with replacement; the whole command, workers' start included."""
    texts = reviews(["amazon4"]).text.to_numpy()
    rng = np.random.default_rng(0)
    started = time.perf_counter()
    CountVectorizer(token_pattern=r"\w+").fit_transform(rng.choice(texts, 20_000))
    peer = (time.perf_counter() - started) / 20_000

    rows = []
    for n_reviews in (100_000, 1_000_000):
        source = folder / str(n_reviews)
        source.mkdir()
        for start in range(0, n_reviews, 25_000):
            doc_ids = np.arange(start, start + 25_000).astype(str)
            part = pd.DataFrame(
                {"doc_id": doc_ids, "lang": "en", "text": rng.choice(texts, 25_000)}
            )
            part.to_parquet(source / f"{start}.parquet", use_dictionary=False)
        flags = ["--out", f"{source}-out", "--lexicon", lexicon("liu"), "--workers", 2, "--quiet"]
        seconds, _, megabytes, *_ = polydrift("tone", source, *flags)
        speed = f"{peer * n_reviews / seconds:.1f}×"
        rows.append([f"{n_reviews:,}", f"{seconds:.1f}", speed, round(megabytes)])
    header = ["Reviews", "Seconds", "Speed against `CountVectorizer`", "Largest worker, MB"]
    print(markdown_table(header, rows))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["auc", "scale"], nargs="?", default="auc")
    parser.add_argument("--seed", type=int, default=0, help="for the mixtures' starts")
    arguments = parser.parse_args()
    with TemporaryDirectory() as scratch:
        if arguments.part == "auc":
            auc(Path(scratch), arguments.seed)
        else:
            scale(Path(scratch))
