"""The real corpora that benchmarks run on. docs/data.md credits their sources."""

import csv
import os
import sys
import zlib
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
SITE_PATTERN = "{lang}/{path}.md"


def data_folder() -> Path:
    folder = os.environ.get("POLYDRIFT_DATA")
    if not folder or not Path(folder).is_dir():
        sys.exit("Set POLYDRIFT_DATA to the folder of real corpora (docs/data.md).")
    return Path(folder)


def write_site(name: str, tree: Path, documents: int | None = None) -> Path:
    """Return `tree`, filled with the pages of otel or course, or with the most translated ones."""
    pages = pq.read_table(data_folder() / f"drift/{name}.parquet").to_pandas()
    chosen = pages["path"].value_counts().index[:documents]
    for page in pages[pages["path"].isin(chosen)].itertuples():
        file = tree / SITE_PATTERN.format(lang=page.lang, path=page.path)
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(page.markdown)
    return tree


def real_mislinks() -> set[tuple[str, str]]:
    """Return the `doc_id` and `lang` of each full-text view that is on another subject."""
    with (data_folder() / "aligned/mislinks.csv").open(encoding="utf-8") as file:
        return {(row["doc_id"], row["lang"]) for row in csv.DictReader(file)}


def is_fitted_on(doc_id: str) -> bool:
    """Return whether a full-text document is in the half that fits may see, but for mislinks."""
    return zlib.crc32(doc_id.encode()) % 2 == 0


def unlinked(views: pa.Table, is_hidden: np.ndarray) -> pa.Table:
    """Return the views with some language links hidden: such a view's id is `DOC_ID#LANG`."""
    own = pc.binary_join_element_wise(
        *(views[n].cast(pa.string()) for n in ("doc_id", "lang")), "#"
    )
    return views.set_column(0, "doc_id", pc.if_else(is_hidden, own, views["doc_id"].cast(own.type)))


def aligned(
    corpus: str,
    langs: Sequence[str] = (),
    documents: int | None = None,
    seed: int = 0,
    fewest: int | None = None,
) -> pa.Table:
    """Return the views of the documents that have all of `langs`, or the `fewest` of them.

    `documents` is the size of a seeded sample.
    """
    views = pq.read_table(
        data_folder() / FILES[corpus], columns=["doc_id", "lang", "title", "text"]
    )
    if langs:
        views = views.filter(pc.field("lang").isin(langs))
    doc_ids, n_views = np.unique(views["doc_id"].to_pylist(), return_counts=True)
    chosen = doc_ids[n_views >= (fewest or max(2, len(langs)))]
    chosen = np.random.default_rng(seed).permutation(chosen)[:documents]
    views = views.filter(pc.field("doc_id").isin(pa.array(chosen, pa.string())))
    return views.sort_by([("doc_id", "ascending"), ("lang", "ascending")])
