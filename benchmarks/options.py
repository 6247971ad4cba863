"""The options that benchmarks share."""

import atexit
import shutil
from argparse import ArgumentParser
from pathlib import Path
from tempfile import mkdtemp


def command_line(description: str, has_workers: bool = False) -> ArgumentParser:
    """Return a parser whose `work` is a folder that exists, and is temporary unless it is given."""
    parser = ArgumentParser(description=description)
    parser.add_argument(
        "--work", type=_folder, default="", help="keep the runs here, and reuse those it holds"
    )
    if has_workers:
        parser.add_argument("--workers", type=int)
    return parser


def _folder(given: str) -> Path:
    if not given:
        atexit.register(shutil.rmtree, given := mkdtemp())
    Path(given).mkdir(parents=True, exist_ok=True)
    return Path(given).resolve()
