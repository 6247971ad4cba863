"""A released revision, checked out from this repository's history, to run beside today's code."""

import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

from commands import Measure, measure

# By the format of the runs that each writes.
RELEASES = {1: "3b54a1c", 2: "0ff45f4"}
LATEST = RELEASES[max(RELEASES)]
_ROOT = Path(__file__).parents[1]


class Release(NamedTuple):
    # Holds the release as `polydrift/`, and the kernels that it has compiled.
    folder: Path

    @classmethod
    def checked_out(cls, work: Path, revision: str = LATEST) -> "Release":
        """Return the release in a folder of `work`, which is filled unless an earlier call did."""
        folder = work.resolve() / f"release-{revision}"
        if not (folder / "polydrift").exists():
            git = ["git", "-C", str(_ROOT), "archive", "--prefix=polydrift/", revision]
            archive = subprocess.run(git, capture_output=True, check=True).stdout
            folder.mkdir(parents=True, exist_ok=True)
            subprocess.run(["tar", "-x", "-C", folder], input=archive, check=True)
        return cls(folder)

    def command(self, *arguments: object) -> list[str]:
        """Return the command line that gives these arguments to the release's `polydrift`."""
        python = ["env", f"PYTHONPATH={self.folder}", sys.executable, "-P"]
        return [*python, "-m", "polydrift.jobs.cli", *map(str, arguments)]

    def polydrift(self, *arguments: object) -> Measure:
        """Return what the release's command costs, as `commands.polydrift` does for today's."""
        return measure(*self.command(*arguments))
