"""How well `--pairs` aligns Kyoto's articles, once a tenth of each side's sentences are removed.

The corpus marks only its paragraphs. Where one has as many sentences in both languages, they are
taken to correspond in order, and only those sentences are counted.
"""

import argparse
from pathlib import Path

import corpora
import numpy as np
import pandas as pd
from markdown_table import markdown_table

from polydrift import jobs
from polydrift.text.sentences import sentences

REMOVED = 0.1


def articles(n_documents: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return views with no line breaks, and their sentences with the `partner` that each has."""
    views, rng = (
        corpora.aligned("kyoto", ["en", "ja"], n_documents).to_pandas(),
        np.random.default_rng(0),
    )
    texts, rows = [], []
    for doc_id, both in views.pivot(index="doc_id", columns="lang", values="text").iterrows():
        lines = {
            lang: [[own[a:b] for a, b in sentences(own)] for own in text.split("\n")]
            for lang, text in both.items()
        }
        is_even = [len(a) == len(b) for a, b in zip(*lines.values(), strict=False)]
        is_known = len(lines["en"]) == len(lines["ja"])
        for lang, own in lines.items():
            text = ""
            for n, m, sentence in (
                (n, m, s) for n, line in enumerate(own) for m, s in enumerate(line)
            ):
                if rng.random() >= REMOVED:
                    partner = f"{n}.{m}" if is_known and is_even[n] else None
                    rows.append((doc_id, lang, len(text), len(text) + len(sentence), partner))
                    # A heading has no full stop, so only its line break ends it.
                    text += sentence + (" " if sentence[-1] in ".。" else "\n")
            texts.append((doc_id, lang, text.rstrip()))
    return (
        pd.DataFrame(texts, columns=["doc_id", "lang", "text"]).query("text != ''"),
        pd.DataFrame(rows, columns=["doc_id", "lang", "start", "end", "partner"]),
    )


def figures(pairs: pd.DataFrame, known: pd.DataFrame) -> tuple[float, float]:
    """Return the precision and the recall. A pair is right if it holds just two partners."""
    by_view = {
        key: own.to_numpy()
        for key, own in known.groupby(["doc_id", "lang"])[["start", "end", "partner"]]
    }

    def partners(doc_id: str, lang: str, start: int, end: int) -> list[str | None]:
        return [
            p if isinstance(p, str) else None
            for a, b, p in by_view[doc_id, lang]
            if a < end and start < b
        ]

    right = judged = found = 0
    for pair in pairs.itertuples():
        own = partners(pair.doc_id, pair.lang, pair.start, pair.end)
        theirs = partners(
            pair.doc_id, pair.reference_lang, pair.reference_start, pair.reference_end
        )
        if any(own + theirs):
            judged += 1
            right += own == theirs
            found += sum(map(bool, own)) * (own == theirs)
    n_true = (known.dropna().groupby(["doc_id", "partner"]).size() == 2).sum()
    return right / max(judged, 1), found / n_true


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--work", type=Path, required=True, help="A folder that keeps the run.")
    parser.add_argument("--documents", type=int, default=600)
    arguments = parser.parse_args()
    views, known = articles(arguments.documents)
    run = arguments.work / "kyoto-pairs"
    if not (run / "_manifest.json").exists():
        arguments.work.mkdir(parents=True, exist_ok=True)
        views.to_parquet(source := arguments.work / "kyoto-pairs.parquet")
        jobs.run(source, run, source_lang="ja", pairs=True, sweeps=20, topics=30, workers=1)
    pairs = pd.read_parquet(run / "pairs")
    rows = [
        (least, *(f"{x:.3f}" for x in figures(pairs[pairs["equivalence"] >= least], known)))
        for least in (0, 0.3, 0.5, 0.7, 0.9)
    ]
    print(markdown_table(["Least equivalence", "Precision", "Recall"], rows))


if __name__ == "__main__":
    main()
