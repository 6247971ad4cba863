"""Which code wrote a run. A version number does not tell, since it stays the same for long."""

import re
from contextlib import suppress
from functools import cache
from hashlib import sha256
from importlib import metadata
from pathlib import Path

_KINDS = {".py", ".json", ".toml"}


@cache
def code_digest() -> str:
    """Return a hash of polydrift's sources and weights, and of its libraries' versions."""
    top, digest = Path(__file__).parents[2], sha256()
    for package in sorted(marker.parent for marker in top.glob("*/py.typed")):
        for file in sorted(file for file in package.rglob("*") if file.suffix in _KINDS):
            digest.update(file.read_bytes())
    for requirement in metadata.requires("polydrift") or ():
        with suppress(metadata.PackageNotFoundError):
            if "extra ==" not in requirement:
                digest.update(metadata.version(re.split(r"[^\w.-]", requirement)[0]).encode())
    return digest.hexdigest()[:16]
