"""The real corpora that benchmarks run on. docs/data.md credits their sources."""

import os
import sys
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

FILES = {
    "kyoto": "aligned/kyoto_ja_en.parquet",
    "fulltext": "aligned/wiki_fulltext_multi.parquet",
    "leads": "aligned/wiki_leads_6lang.parquet",
}


def data_folder() -> Path:
    folder = os.environ.get("POLYDRIFT_DATA")
    if not folder or not Path(folder).is_dir():
        sys.exit("Set POLYDRIFT_DATA to the folder of real corpora (docs/data.md).")
    return Path(folder)


def aligned(
    corpus: str, langs: Sequence[str] = (), documents: int | None = None, seed: int = 0
) -> pa.Table:
    """Views of the documents that have all of `langs`, or of a seeded sample of them."""
    views = pq.read_table(
        data_folder() / FILES[corpus], columns=["doc_id", "lang", "title", "text"]
    )
    if langs:
        views = views.filter(pc.field("lang").isin(langs))
    doc_ids, n_views = np.unique(views["doc_id"].to_pylist(), return_counts=True)
    chosen = doc_ids[n_views >= max(2, len(langs))]
    chosen = np.random.default_rng(seed).permutation(chosen)[:documents]
    views = views.filter(pc.field("doc_id").isin(pa.array(chosen, pa.string())))
    return views.sort_by([("doc_id", "ascending"), ("lang", "ascending")])
