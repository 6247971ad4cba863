"""Corpora in which it is known that a section is present, for `fit_gaps.py` and `gaps.py`."""

import gzip
import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import corpora
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from distributed import Client
from options import command_line

from polydrift import jobs
from polydrift.ingest.structure import blocks_in, blocks_of
from polydrift.ingest.wikitext import Cleaner
from polydrift.pipeline.execution.connection import connect
from polydrift.pipeline.settings.execution import ExecutionSettings
from polydrift.text.block_column import block_column
from polydrift.text.documents import View, views_in


class Bench(NamedTuple):
    work: Path
    client: Client

    def run(self, name: str, views: pa.Table) -> Path:
        """Gaps owe nothing to topics, so these are barely trained."""
        out = self.work / name
        if not (out / "_manifest.json").exists():
            pq.write_table(views, source := out.with_suffix(".parquet"))
            jobs.run(source, out, topics=4, sweeps=2, overwrite=True, client=self.client)
        return out


@contextmanager
def bench(description: str) -> Iterator[Bench]:
    options = command_line(description, has_workers=True).parse_args()
    with connect(ExecutionSettings(workers=options.workers)) as cluster:
        yield Bench(options.work, cluster.client)


def documents_of(views: pa.Table) -> dict[str, dict[str, View]]:
    documents: dict[str, dict[str, View]] = {}
    for view in views_in(views, blocks_of):
        documents.setdefault(view.doc_id, {})[view.lang] = view
    return documents


def countries(lang: str) -> pa.Table:
    """Japanese articles on countries, from wikitext, each with an independent one in plain text."""
    with gzip.open(corpora.data_folder() / "dumps/wikitext/jawiki-country.json.gz") as lines:
        wikitext = {page["title"]: page["text"] for page in map(json.loads, lines)}
    views = corpora.aligned("fulltext", ["ja", lang]).to_pandas()
    views = views[
        views.doc_id.isin(views.doc_id[views.title.isin(wikitext) & (views.lang == "ja")])
    ]
    cleaner, texts, blocks = Cleaner("ja", {}), [], []
    for view in views.itertuples():
        article = cleaner.article(wikitext[view.title]) if view.lang == "ja" else None
        texts.append(article.text if article else view.text.strip())
        blocks.append(article.blocks if article else blocks_in(texts[-1]))
    table = pa.Table.from_pandas(views.assign(text=texts), preserve_index=False)
    return table.append_column("blocks", block_column(texts, blocks))


def manuals() -> pa.Table:
    """The pages of two sites whose translations are up to date. Japanese is kept for testing."""
    views = []
    for site in ("course", "otel"):
        pages = pd.read_parquet(corpora.data_folder() / f"drift/{site}.parquet")
        current = pages[(pages.label == "current") & (pages.lang != "ja")]
        sources = pages[(pages.lang == "en") & pages.path.isin(current.path)]
        views.append(pd.concat([sources, current]).assign(doc_id=f"{site}/" + pages.path))
    table = pd.concat(views).rename(columns={"markdown": "text"})[["doc_id", "lang", "text"]]
    return pa.Table.from_pandas(table, preserve_index=False)
