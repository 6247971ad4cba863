"""What `conflicts.py` and `fit_conflicts.py` share: the corpora, and who may learn from which."""

import zlib
from pathlib import Path

import corpora
import pyarrow as pa
import pyarrow.parquet as pq

from polydrift import jobs

# At most how many documents of each corpus.
DOCUMENTS = {"fulltext": None, "leads": None, "kyoto": 2000}
# The topics matter only in that they tell mislinks, which are not searched for conflicts.
SWEEPS = 24
# In the full-text corpus, their opening brackets differ on a year. Model-labelled.
KNOWN_CONFLICTS = (
    "Ahmad Shah Durrani",
    "Albertus Soegijapranata",
    "Charles Darwin",
    "Gabriel García Márquez",
    "Gian Lorenzo Bernini",
    "Ibn Saud",
    "Joel Brand",
    "Luca Pacioli",
    "Orhan",
    "Phan Đình Phùng",
)


def views_of(corpus: str) -> pa.Table:
    return corpora.aligned(corpus, documents=DOCUMENTS[corpus])


def is_for_fitting(doc_id: str) -> bool:
    """Half of the documents. Planted figures are counted on the others."""
    return zlib.crc32(doc_id.encode()) % 2 == 0 and doc_id not in KNOWN_CONFLICTS


def run_on(views: pa.Table, out: Path, **settings: object) -> Path:
    """A run that is there already is not repeated."""
    if not (out / "_manifest.json").exists():
        out.parent.mkdir(parents=True, exist_ok=True)
        pq.write_table(views, out.with_suffix(".parquet"))
        jobs.run(out.with_suffix(".parquet"), out, sweeps=SWEEPS, **settings)
    return out
