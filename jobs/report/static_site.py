"""A report as a folder, which holds every document and loads each when it is needed."""

import re
import uuid
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import islice
from math import ceil

import pyarrow as pa

from polydrift.jobs.report.chunks import Indexes, packed
from polydrift.jobs.report.documents import DocumentReader
from polydrift.jobs.report.page_template import GENERATOR, render
from polydrift.jobs.report.records import Json, to_json
from polydrift.jobs.report.topics import aligned_topics
from polydrift.pipeline.execution.shuffle import bucket_of, key_hashes
from polydrift.pipeline.runs.run import MANIFEST, WORK, Run
from polydrift.pipeline.settings.reading import SITE_LIST
from polydrift.storage.errors import InputError
from polydrift.storage.location import Location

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


def require_site_folder(folder: Location) -> None:
    """Refuse a place in which a site would overwrite anything but an earlier site."""
    if folder.exists() and not folder.is_folder():
        raise InputError(f"--out {folder} is no .html file and no folder. Try --out report.html.")
    if any((folder / name).exists() for name in (MANIFEST, WORK)):
        raise InputError(f"--out {folder} is a run. Name a new folder, such as {folder / 'site'}.")
    if (folder / INDEX).exists() and GENERATOR not in (folder / INDEX).read(0, 1000):
        raise InputError(f"{folder / INDEX} is no report, and would be lost. Name another --out.")


def write_site(folder: Location, reader: DocumentReader, header: Json) -> tuple[int, int]:
    """Write the site, and return its size in bytes and the number of its documents."""
    run, data = reader.review.run, folder / f"polydrift-data-{uuid.uuid4().hex[:12]}"
    n_shards, n_documents = _count_shards(run), 0
    pending: list[Future[int]] = []
    sizes: list[int] = []

    def write(name: str, chunk: bytes) -> int:
        # A page that is opened from disk may load scripts, but may not fetch anything.
        script = f'polydriftChunk("{name}","{packed(chunk)}")\n'.encode()
        (data / f"{name}.js").write(script)
        return len(script)

    def submit(name: str, chunk: bytes) -> None:
        pending.append(pool.submit(write, name, chunk))
        if len(pending) > _WRITERS:
            sizes.append(pending.pop(0).result())

    longest = reader.review.settings.limit or min(SITE_LIST, _ENTRIES // len(header["languages"]))
    with ThreadPoolExecutor(_WRITERS) as pool, Indexes(longest) as indexes:
        for shard, documents in _shards(reader, n_shards):
            submit(f"documents/{shard}", to_json(documents))
            n_documents += len(documents)
            for document in documents:
                indexes.add(document)
        contents = indexes.write(submit, aligned_topics(run))
    page = render(header | contents | {"n_shards": n_shards, "folder": data.name})
    size = len(page) + sum(sizes) + sum(future.result() for future in pending)
    (folder / INDEX).write(page)
    for child in folder.children():
        if _DATA_FOLDER.fullmatch(child.name) and child.name != data.name:
            child.remove()
    return size, n_documents


def _count_shards(run: Run) -> int:
    """Return a multiple of the number of parts of `views/`, so that each shard lies in one part."""
    files = run.files("views")
    by_views = run.manifest.tables["views"].rows / _SHARD_VIEWS
    by_bytes = sum(file.size() for file in files) / _SHARD_BYTES
    return len(files) * ceil(max(by_views, by_bytes, 1) / len(files))


def _shards(reader: DocumentReader, n_shards: int) -> Iterator[tuple[int, list[Json]]]:
    """Yield the number and the documents of every shard, even of one that is empty."""
    run = reader.review.run
    in_a_part = n_shards // len(run.files("views"))
    for number, part in enumerate(run.parts("views", ["doc_id"])):
        doc_ids = part["doc_id"].unique()
        doc_ids = doc_ids.take(key_hashes(doc_ids).argsort())
        sizes = Counter(bucket_of(doc_ids, n_shards).tolist())
        documents = _documents(reader, doc_ids)
        for shard in range(number * in_a_part, (number + 1) * in_a_part):
            yield shard, list(islice(documents, sizes[shard]))


def _documents(reader: DocumentReader, doc_ids: pa.Array) -> Iterator[Json]:
    for start in range(0, len(doc_ids), _READ_AT_ONCE):
        yield from reader.read(doc_ids.slice(start, _READ_AT_ONCE).to_pylist())
