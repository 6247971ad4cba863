"""A report as a folder, which holds every document and loads each when it is needed."""

import re
import uuid
from collections import Counter, deque
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager
from dataclasses import dataclass
from itertools import chain, islice
from math import ceil
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from polydrift.jobs.report.chunks import Indexes, packed
from polydrift.jobs.report.documents import DocumentReader
from polydrift.jobs.report.page_template import GENERATOR, render
from polydrift.jobs.report.records import Json, to_json
from polydrift.jobs.report.topics import aligned_topics
from polydrift.pipeline.execution.progress import Progress
from polydrift.pipeline.execution.shuffle import bucket_of, key_hashes
from polydrift.pipeline.runs.run import MANIFEST, WORK, Run
from polydrift.pipeline.settings.execution import ExecutionSettings
from polydrift.pipeline.settings.reading import SITE_LIST
from polydrift.storage.errors import InputError
from polydrift.storage.location import Location
from polydrift.storage.parquet import read_parquet

INDEX = "index.html"
# Each build has a folder of its own, so that no cache and no crash mixes two builds.
_DATA_FOLDER = re.compile(r"polydrift-data-[0-9a-f]{12}")
# A shard has about so many views, or fewer if they take more than so many bytes of Parquet.
_SHARD_VIEWS, _SHARD_BYTES = 400, 200_000
_READ_AT_ONCE = 20_000
# By default, the lists of all languages together hold so many versions of one sort.
_ENTRIES = 200_000
# Files are compressed and written by so many threads, since a bucket is slow to answer.
_WRITERS = 8
# Fewer shards are written in about the time that workers take to start.
_WORTH_WORKERS = 100
# Each task loads the glossaries anew.
_TASKS_A_WORKER = 4


def require_site_folder(folder: Location) -> None:
    """Refuse a place in which a site would overwrite anything but an earlier site."""
    if folder.exists() and not folder.is_folder():
        raise InputError(f"--out {folder} is no .html file and no folder. Try --out report.html.")
    if any((folder / name).exists() for name in (MANIFEST, WORK)):
        raise InputError(f"--out {folder} is a run. Name a new folder, such as {folder / 'site'}.")
    if (folder / INDEX).exists() and GENERATOR not in (folder / INDEX).read(0, 1000):
        raise InputError(f"{folder / INDEX} is no report, and would be lost. Name another --out.")


def write_site(
    folder: Location, reader: DocumentReader, header: Json, workers: int | None
) -> tuple[int, int]:
    """Write the site, and return its size in bytes and the number of its documents."""
    run, data = reader.review.run, folder / f"polydrift-data-{uuid.uuid4().hex[:12]}"
    longest = reader.review.settings.limit or min(SITE_LIST, _ENTRIES // len(header["languages"]))
    with TemporaryDirectory() as scratch, _Writer(data) as writer:
        site = _Site(reader, data, _count_shards(run), longest, Path(scratch))
        indexes, size = Indexes(longest, site.scratch), 0
        for own, written in _written(site, workers):
            indexes.extend(own)
            size += written
        contents = indexes.write(writer.write, aligned_topics(run))
    page = render(header | contents | {"n_shards": site.n_shards, "folder": data.name})
    (folder / INDEX).write(page)
    for child in folder.children():
        if _DATA_FOLDER.fullmatch(child.name) and child.name != data.name:
            child.remove()
    return size + writer.size + len(page), header["n_documents"]


class _Writer(AbstractContextManager["_Writer"]):
    """Writes chunks as scripts, in threads. After the `with` block, `size` counts their bytes."""

    def __init__(self, folder: Location) -> None:
        self.size, self._folder, self._pool = 0, folder, ThreadPoolExecutor(_WRITERS)
        self._pending: deque[Future[int]] = deque()

    def __exit__(self, *_: object) -> None:
        self._pool.shutdown()
        self.size += sum(future.result() for future in self._pending)

    def write(self, name: str, chunk: bytes) -> None:
        self._pending.append(self._pool.submit(self._write, name, chunk))
        if len(self._pending) > _WRITERS:
            self.size += self._pending.popleft().result()

    def _write(self, name: str, chunk: bytes) -> int:
        # A page that is opened from disk may load scripts, but may not fetch anything.
        script = f'polydriftChunk("{name}","{packed(chunk)}")\n'.encode()
        (self._folder / f"{name}.js").write(script)
        return len(script)


@dataclass(frozen=True)
class _Site:
    reader: DocumentReader
    data: Location
    n_shards: int
    longest: int
    scratch: Path

    def write_parts(self, parts: Sequence[int]) -> tuple[Indexes, int]:
        """Write the shards of some parts of `views/`, and return their indexes and their bytes."""
        indexes = Indexes(self.longest, self.scratch)
        with _Writer(self.data) as writer:
            for shard, documents in chain.from_iterable(map(self._shards, parts)):
                writer.write(f"documents/{shard}", to_json(documents))
                for document in documents:
                    indexes.add(document)
        indexes.titles.flush()
        return indexes, writer.size

    def _shards(self, part: int) -> Iterator[tuple[int, list[Json]]]:
        """Yield the number and the documents of each of a part's shards, even if it is empty."""
        files = self.reader.review.run.files("views")
        doc_ids = read_parquet(files[part], ["doc_id"])["doc_id"].unique()
        doc_ids = doc_ids.take(key_hashes(doc_ids).argsort())
        sizes = Counter(bucket_of(doc_ids, self.n_shards).tolist())
        starts = range(0, len(doc_ids), _READ_AT_ONCE)
        batches = (doc_ids.slice(start, _READ_AT_ONCE).to_pylist() for start in starts)
        documents = chain.from_iterable(map(self.reader.read, batches))
        in_a_part = self.n_shards // len(files)
        for shard in range(part * in_a_part, (part + 1) * in_a_part):
            yield shard, list(islice(documents, sizes[shard]))


def _written(site: _Site, workers: int | None) -> Iterator[tuple[Indexes, int]]:
    """Write every part's shards, a large site's on workers, and yield the results in order."""
    n_parts = len(site.reader.review.run.files("views"))
    if site.n_shards < _WORTH_WORKERS:
        yield site.write_parts(range(n_parts))
        return
    # Dask takes a second to import.
    from polydrift.pipeline.execution.connection import connect

    with connect(ExecutionSettings(workers=workers)) as cluster:
        n_tasks = min(n_parts, _TASKS_A_WORKER * len(cluster.workers()))
        groups = np.array_split(np.arange(n_parts), n_tasks)
        tasks = deque(cluster.submit(site.write_parts, group.tolist()) for group in groups)
        progress = Progress()
        while tasks:
            progress.update("write site", len(groups) - len(tasks), len(groups))
            yield cluster.gather([tasks.popleft()])[0]
        progress.update("write site", len(groups), len(groups))


def _count_shards(run: Run) -> int:
    """Return a multiple of the number of parts of `views/`, so that each shard lies in one part."""
    files = run.files("views")
    by_views = run.manifest.tables["views"].rows / _SHARD_VIEWS
    by_bytes = sum(file.size() for file in files) / _SHARD_BYTES
    return len(files) * ceil(max(by_views, by_bytes, 1) / len(files))
