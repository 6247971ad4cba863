"""One file from the mirror to its place, which it reaches only whole and verified."""

import hashlib
import os
from concurrent.futures import CancelledError
from pathlib import Path
from typing import IO

import httpx

from polydrift.ingest.mirror.offers import Published
from polydrift.ingest.mirror.session import Passing, Session
from polydrift.storage.errors import ServiceError
from polydrift.storage.failures import explained
from polydrift.storage.location import Location

# A try that brings bytes is no failure, but a server that sends a few at a time is given up on.
_FREE_BREAKS, _BYTES_A_BREAK = 20, 16 << 20


class Download:
    """Bytes gather in a hidden draft in the local folder `drafts`, from which a retry goes on."""

    def __init__(self, session: Session, file: Published, out: Location, drafts: Path) -> None:
        self.file = file
        self.target = out / file.name
        self.done_bytes = 0
        self.received_bytes = 0
        self._session = session
        self._path = f"{file.folder}/{file.name}"
        self._draft = drafts / f".{file.name}.part"
        self._receipt = out / f".{file.name}.verified"

    def run(self) -> None:
        with explained(self.target):
            if not self._is_in_place():
                self._download()
            if not self.target.is_local:
                self._receipt.write(self._identity())
        self.done_bytes = self.file.size

    def _is_in_place(self) -> bool:
        if not self.target.exists() or self.target.size() != self.file.size:
            return False
        if self._receipt.exists() and self._receipt.read() == self._identity():
            return True
        with self.target.open() as stream:
            return self._is_sound(stream)

    def _identity(self) -> bytes:
        """A receipt that spares reading an object back. The store's key changes with the object."""
        return f"{self.file.checksum} {self.target.fs.ukey(self.target.path)}".encode()

    def _download(self) -> None:
        # The first try may have gone on from a damaged draft.
        if not (self._complete_draft() or self._complete_draft()):
            raise ServiceError(
                f"{self._session.url(self._path)} failed its {self.file.algorithm} checksum twice. "
                "Try again later, or try another --mirror."
            )
        if self.target.is_local:
            os.replace(self._draft, self.target.path)
        else:
            self.target.fs.put_file(str(self._draft), self.target.path)
            self._draft.unlink()

    def _complete_draft(self) -> bool:
        self._draft.touch()
        self.done_bytes = self._draft.stat().st_size
        tries = 0
        while self.done_bytes < self.file.size:
            if (tries := tries + 1) > _FREE_BREAKS + self.file.size // _BYTES_A_BREAK:
                raise ServiceError(
                    f"{self._session.url(self._path)} has broken off {tries - 1:,} times. Run the "
                    "same command again to go on, or try another --mirror."
                )
            self._session.get(self._path, self._receive, self._headers)
        with self._draft.open("rb") as stream:
            if self._is_sound(stream):
                return True
        self._draft.unlink()
        return False

    def _headers(self) -> dict[str, str]:
        rest = {"Range": f"bytes={self.done_bytes}-"} if self.done_bytes else {}
        return {"Accept-Encoding": "identity", **rest}

    def _receive(self, response: httpx.Response) -> None:
        """Returns if the draft grew: a long download may break off more often than it may fail."""
        before = self.done_bytes
        # A server that ignores the range starts again. Writing in place keeps what is there.
        position = before if response.status_code == httpx.codes.PARTIAL_CONTENT else 0
        with self._draft.open("r+b") as draft:
            draft.seek(position)
            try:
                for chunk in response.iter_raw():
                    position += draft.write(chunk)
                    self.received_bytes += len(chunk)
                    self.done_bytes = max(before, position)
                    if self._session.stopped.is_set():
                        raise CancelledError
                    if position > self.file.size:
                        return
            except httpx.TransportError:
                if self.done_bytes == before:
                    raise
        if self.done_bytes == before:
            raise Passing(f"it ends after {before:,} of {self.file.size:,} bytes")

    def _is_sound(self, stream: IO[bytes]) -> bool:
        digest = hashlib.new(self.file.algorithm, usedforsecurity=False)
        while chunk := stream.read(8 << 20):
            if self._session.stopped.is_set():
                raise CancelledError
            digest.update(chunk)
        return digest.hexdigest() == self.file.checksum
