"""Intermediate values on storage: Arrow tables, and named tuples of arrays."""

import io
import zipfile
import zlib
from collections.abc import Iterator
from typing import Any, TypeVar, get_type_hints

import numpy as np
import pyarrow as pa

from polydrift.storage.location import Location

T = TypeVar("T", bound=tuple[Any, ...])


def table_bytes(table: pa.Table) -> pa.Buffer:
    sink = pa.BufferOutputStream()
    options = pa.ipc.IpcWriteOptions(compression="lz4", use_threads=False)
    with pa.ipc.new_stream(sink, table.schema, options=options) as writer:
        writer.write_table(table)
    return sink.getvalue()


def table_of(data: bytes) -> pa.Table:
    return pa.ipc.open_stream(data, options=pa.ipc.IpcReadOptions(use_threads=False)).read_all()


def write_arrow(file: Location, table: pa.Table) -> None:
    file.write(table_bytes(table))


def read_arrow(file: Location) -> pa.Table:
    return table_of(file.read())


def write_arrays(file: Location, value: tuple[Any, ...]) -> None:
    """Store a (nested) named tuple of arrays as `.npz`, which has a checksum for each array."""
    sink = io.BytesIO()
    np.savez(sink, allow_pickle=False, **dict(_leaves(value, "")))
    file.write(sink.getbuffer())


def read_arrays(file: Location, kind: type[T]) -> T:
    """Raises `ValueError` if the file is damaged."""
    content = io.BytesIO(file.read())
    try:
        with zipfile.ZipFile(content) as archive:
            # Reading each member whole checks its checksum, which np.load alone may skip.
            arrays = {name: np.load(io.BytesIO(archive.read(name))) for name in archive.namelist()}
        return _assemble(kind, arrays, "")
    except (zipfile.BadZipFile, zlib.error, KeyError, EOFError, RuntimeError, OSError) as error:
        raise ValueError(f"{file} is damaged") from error


def _leaves(value: Any, prefix: str) -> Iterator[tuple[str, Any]]:
    for name, field in value._asdict().items():
        if isinstance(field, tuple):
            yield from _leaves(field, f"{prefix}{name}.")
        else:
            yield prefix + name, field


def _assemble(kind: type[T], arrays: Any, prefix: str) -> T:
    return kind(
        *(
            _assemble(hint, arrays, f"{prefix}{name}.")
            if hasattr(hint, "_fields")
            else arrays[f"{prefix}{name}.npy"]
            for name, hint in get_type_hints(kind).items()
        )
    )
