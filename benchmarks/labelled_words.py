"""The two sets in which people labelled each token, and the figures that they are scored by."""

import zlib
from pathlib import Path

import corpora
import numpy as np
import pandas as pd
from scipy.stats import spearmanr

from polydrift.align.words.novelty import NEW

SWISSGOV, XPARADE = SETS = "swissgov-dev", "xparade-dev"


def labelled_views(name: str) -> pd.DataFrame:
    return pd.read_parquet(corpora.data_folder() / "drift" / f"{name}.parquet")


def unlabelled(name: str, folder: Path) -> Path:
    """A table for a run to read, which so never sees a label."""
    file = folder / f"{name}.parquet"
    labelled_views(name)[["doc_id", "lang", "text"]].to_parquet(file)
    return file


def labelled_tokens(name: str) -> pd.DataFrame:
    """A row for each token that the set's metric counts: SwissGov's leaves punctuation out.

    A third of the pages are `for_fitting`, in all their languages. Figures come from the others.
    """
    rows = [
        (view.doc_id, view.lang, token["start"], token["label"])
        for view in labelled_views(name).itertuples()
        for token in view.tokens
        if name == XPARADE or any(map(str.isalnum, view.text[token["start"] : token["end"]]))
    ]
    tokens = pd.DataFrame(rows, columns=["doc_id", "lang", "start", "label"])
    pages = {i: zlib.crc32(i.partition("-")[2].encode()) for i in tokens["doc_id"].unique()}
    for_fitting = tokens["doc_id"].map(pages) % 3 == 0
    return tokens.assign(pair=tokens["doc_id"].str[:2], for_fitting=for_fitting, set=name)


def at_tokens(tokens: pd.DataFrame, spans: pd.DataFrame) -> pd.DataFrame:
    """Each token with the columns of the span in which it starts."""
    tokens, spans = (table.sort_values("start", kind="stable") for table in (tokens, spans))
    return pd.merge_asof(tokens, spans, on="start", by=["doc_id", "lang"])


def f1(labels: pd.Series, is_new: pd.Series) -> float:
    return 2 * np.sum(is_new & (labels == 1)) / (np.sum(is_new) + np.sum(labels == 1))


def figures(name: str, tokens: pd.DataFrame) -> dict[str, float]:
    """For each language beside English, and their mean: Spearman's ρ, or F1 for new tokens."""
    found = {
        pair: spearmanr(own["novelty"], own["label"]).statistic
        if name == SWISSGOV
        else f1(own["label"], own["novelty"] >= NEW)
        for pair, own in tokens.groupby("pair")
    }
    return found | {"mean": np.mean(list(found.values()))}
