"""How often the partner that is suggested for an orphan is right, on real sites.

uv run python benchmarks/orphans.py

A tenth of the translations get a new name, and a tenth of the sources are deleted.
"""

import tempfile
from pathlib import Path

import corpora
import numpy as np
import pandas as pd
from markdown_table import markdown_table

from polydrift import jobs

SHARE = 0.1
RENAMED = "renamed/"


def figures(site: str, work: Path) -> tuple[object, ...]:
    pages = pd.read_parquet(corpora.data_folder() / "drift" / f"{site}.parquet")
    rng, is_source = np.random.default_rng(0), pages["lang"] == "en"
    drawn = rng.random(len(pages)) < SHARE
    is_renamed = drawn & ~is_source & ~pages["path"].isin(pages["path"][drawn & is_source])
    pages["doc_id"] = pages["path"].mask(is_renamed, RENAMED + pages["path"])
    views = pages[~(drawn & is_source)].rename(columns={"markdown": "text"})
    views[["doc_id", "lang", "text"]].to_parquet(work / f"{site}.parquet")
    jobs.run(work / f"{site}.parquet", work / site, source_lang="en", sweeps=4, workers=1)

    orphans = pd.read_parquet(work / site / "differences").query("kind == 'orphan'")
    has_partner = orphans["doc_id"].str.startswith(RENAMED)
    renamed, deleted = orphans[has_partner], orphans[~has_partner]
    is_right = RENAMED + renamed["reference_text"] == renamed["doc_id"]
    is_wrong = renamed["reference_text"].notna() & ~is_right
    shares = is_right.mean(), is_wrong.mean(), deleted["reference_text"].notna().mean()
    right, wrong, needless = (f"{share:.0%}" for share in shares)
    return site, len(renamed), right, wrong, len(deleted), needless


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        rows = [figures(site, Path(scratch)) for site in ("course", "otel")]
    headers = "Site", "Renamed", "Partner right", "Wrong", "Source deleted", "Given a partner"
    print(markdown_table(headers, rows))
