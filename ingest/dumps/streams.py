"""A file's content in chunks, whatever its compression."""

import gzip
import lzma
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from polydrift.ingest.dumps import bzip2
from polydrift.storage import failures
from polydrift.storage.errors import InputError
from polydrift.storage.location import Location

CHUNK_BYTES = 1 << 20

# Names are not trusted: browsers unpack a download and keep its name.
_MAGIC = {b"BZh": "bz2", b"\x1f\x8b": "gz", b"\xfd7zXZ": "xz", b"7z\xbc\xaf": "7z"}


class Packed(NamedTuple):
    """A file as it is stored."""

    file: Location
    size: int
    compression: str | None

    @classmethod
    def of(cls, file: Location) -> "Packed":
        if not (size := file.size()):
            raise InputError(f"{file} is empty. Download it again.")
        head = file.read(0, 8)
        compression = next((name for magic, name in _MAGIC.items() if head.startswith(magic)), None)
        if compression == "7z":
            raise InputError(f"{file} is a 7z archive. Unpack it, or take the .bz2 dump.")
        return cls(file, size, compression)

    @property
    def is_seekable(self) -> bool:
        return self.compression in (None, "bz2")

    @property
    def expansion(self) -> int:
        """About how many bytes of content a stored byte holds."""
        return 4 if self.compression else 1

    def chunks(self, start: int = 0, end: int | None = None) -> Iterator[bytes]:
        """The content of a range of stored bytes, which is all of them unless it is seekable.

        Raises EOFError at a cut, after all that came before it, and ValueError at damage.
        """
        end = self.size if end is None else end
        if self.compression == "bz2":
            yield from bzip2.blocks(self.file, start, end)
            return
        with self.file.open(block_size=CHUNK_BYTES) as stream:
            if self.compression is None:
                stream.seek(start)
                for position in range(start, end, CHUNK_BYTES):
                    yield stream.read(min(CHUNK_BYTES, end - position))
                return
            content = gzip.open(stream) if self.compression == "gz" else lzma.open(stream)  # noqa: SIM115
            try:
                # Unlike read(), read1() holds nothing back that a cut would lose.
                while chunk := content.read1(CHUNK_BYTES):
                    yield chunk
            except EOFError:
                raise EOFError from None
            except (gzip.BadGzipFile, lzma.LZMAError, zlib.error) as error:
                raise ValueError(f"{error}, near byte {stream.tell():,}") from error

    @contextmanager
    def explained(self, way_out: str = "") -> Iterator[None]:
        """Turn a cut (whose text, if any, is its place) or damage into a message for the user."""
        try:
            with failures.explained(self.file):
                yield
        except EOFError as error:
            place = f"byte {self.size:,}" + (f", {error}" if error.args else "")
            raise InputError(
                f"{self.file} is cut off at {place}. Download it again{way_out}."
            ) from None
        except ValueError as error:
            raise InputError(f"{self.file} is damaged: {error}. Download it again.") from error
