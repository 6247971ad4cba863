"""A seeded sample of the aligned documents, small enough for one worker to plant faults in."""

from dataclasses import dataclass
from hashlib import blake2b

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from polydrift.pipeline.corpus.tokens import document_starts
from polydrift.pipeline.corpus.views import Views
from polydrift.pipeline.execution.job import Job
from polydrift.pipeline.settings.evaluation import FEWEST_DOCUMENTS
from polydrift.storage.errors import InputError
from polydrift.storage.location import Location
from polydrift.storage.parquet import part_file, read_parquet, write_parquet

_DOCUMENTS, _TEXT_BYTES = 5000, 200e6


@dataclass(frozen=True)
class Sample:
    file: Location
    documents: int
    aligned_documents: int


@dataclass(frozen=True)
class _Size:
    documents: int
    text_bytes: int
    single_views: int


def draws(doc_ids: pa.ChunkedArray, seed: int, purpose: str) -> NDArray[np.float64]:
    """A uniform number for each id, which depends on nothing but the arguments."""
    keys = (f"{purpose} {seed} {doc_id}".encode() for doc_id in doc_ids.to_pylist())
    bits = b"".join(blake2b(key, digest_size=8).digest() for key in keys)
    return np.asarray(np.frombuffer(bits, "<u8") / 2.0**64)


def draw_sample(job: Job, views: Views, documents: int | None, seed: int) -> Sample:
    parts = [views.part(index) for index in range(views.n_parts)]
    sizes = job.map("count documents", _size, parts)
    total = sum(size.documents for size in sizes)
    if total < FEWEST_DOCUMENTS:
        raise InputError(
            f"The sources hold {total} documents with two or more views, and planting faults "
            f"needs {FEWEST_DOCUMENTS}. In a table, a document's versions share a doc_id."
        )
    fitting = int(total * _TEXT_BYTES / sum(size.text_bytes for size in sizes))
    wanted = min(total, documents or max(FEWEST_DOCUMENTS, min(_DOCUMENTS, fitting)))
    # Six standard deviations too many are drawn, so that the lowest draws are all among them.
    share = (wanted + 6 * wanted**0.5 + 36) / total
    files = [(part, part_file(job.work / "drawn", index)) for index, part in enumerate(parts)]
    job.map("draw sample", _draw, files, share, seed)
    file = job.work / "sample.parquet"
    [drawn] = job.map("gather sample", _gather, [[f for _, f in files]], wanted, seed, file)
    job.left_out["single_view"] += sum(size.single_views for size in sizes)
    job.left_out["document outside the sample"] += total - drawn
    return Sample(file, drawn, total)


def _aligned(views: pa.Table) -> pa.Table:
    sizes = np.diff(document_starts(views))
    return views.filter(np.repeat(sizes > 1, sizes))


def _size(part: Location) -> _Size:
    views = read_parquet(part, ["doc_id", "text"])
    aligned = _aligned(views)
    text_bytes = pc.sum(pc.binary_length(aligned["text"]), min_count=0).as_py()
    return _Size(len(aligned["doc_id"].unique()), text_bytes, len(views) - len(aligned))


def _draw(files: tuple[Location, Location], share: float, seed: int) -> None:
    views = _aligned(read_parquet(files[0]).drop_columns("text_hash"))
    write_parquet(files[1], views.filter(draws(views["doc_id"], seed, "sample") < share))


def _gather(drawn: list[Location], wanted: int, seed: int, file: Location) -> int:
    views = pa.concat_tables(map(read_parquet, drawn))
    numbers = draws(views["doc_id"], seed, "sample")
    lowest = np.unique(numbers)[:wanted]
    write_parquet(file, views.filter(numbers <= lowest[-1]))
    return len(lowest)
