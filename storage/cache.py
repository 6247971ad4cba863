"""What polydrift keeps on this machine between commands, and can always make again."""

import io
import lzma
import os
import uuid
import zlib
from collections.abc import Sequence
from contextlib import suppress
from importlib.resources import files
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray


def cache_folder() -> Path:
    """Return the user's folder for it, which need not exist. RuntimeError if there is no home."""
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "polydrift"


def unpacked(package: str, resource: str, names: Sequence[str]) -> list[NDArray[Any]]:
    """Return some arrays of a package's .npz.xz file.

    The first call unpacks them into the cache. Later ones map them, and all processes share them.
    """
    packed = files(package).joinpath(resource).read_bytes()
    key = f"{package}-{zlib.crc32(packed):08x}"
    with suppress(OSError, RuntimeError, ValueError, EOFError):  # absent or cut off
        return [np.asarray(np.load(cache_folder() / key / f"{name}.npy", "r")) for name in names]
    with np.load(io.BytesIO(lzma.decompress(packed))) as archive:
        arrays = [archive[name] for name in names]
    with suppress(OSError, RuntimeError):
        for name, array in zip(names, arrays, strict=True):
            _store(array, cache_folder() / key / f"{name}.npy")
    return arrays


def _store(array: NDArray[Any], file: Path) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    draft = file.with_suffix(f".{uuid.uuid4().hex}")
    try:
        with draft.open("wb") as stream:
            np.save(stream, array)
            stream.flush()
            os.fsync(stream.fileno())
        draft.replace(file)
    finally:
        draft.unlink(missing_ok=True)
