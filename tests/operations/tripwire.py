"""The `polydrift` command, made to signal its whole process group at an exact moment.

The moments are those just before a file gets its name and just before a folder is removed, in
whichever process. Imports take most of a small job's time, so these jobs are forked from a server
that has done them, and fork their workers in turn.
"""

import multiprocessing
import os
import sys
import tempfile

import dask

from polydrift.jobs.cli import main
from polydrift.pipeline.topics import training
from tests.operations.processes import ProcessGroup

_FORKS = multiprocessing.get_context("forkserver")
_FORKS.set_forkserver_preload(
    ["polydrift.jobs.cli", "polydrift.jobs.run", "polydrift.ingest.wikitext", "pandas"]
)


class RiggedJob(ProcessGroup):
    """Each moment is added to the file `journal`, and `signal` is sent at `moment`."""

    def __init__(self, arguments, out, journal=os.devnull, moment=None, signal=None):
        self._log = tempfile.NamedTemporaryFile()  # noqa: SIM115
        rigging = self._log.name, f"{out}/", journal, moment, signal
        self._process = _FORKS.Process(target=_job, args=([*arguments, "--out", out], *rigging))
        self._process.start()
        self.pid = self._process.pid

    def poll(self):
        return self._process.exitcode

    def wait(self, timeout=None):
        self._process.join(timeout)
        return self.poll()


def _job(arguments, log, out, journal, fatal_moment, signal):
    def trip(event, details):
        if event in ("os.rename", "shutil.rmtree"):
            path = str(details[event == "os.rename"])
            if path.startswith(out) and "/leases/" not in path:
                moment = f"{event} {path.removeprefix(out)}"
                with open(journal, "a") as file:
                    print(moment, file=file)
                if moment == fatal_moment:
                    os.killpg(0, signal)

    os.setsid()
    for stream in (1, 2):
        os.dup2(os.open(log, os.O_WRONLY | os.O_APPEND), stream)
    sys.addaudithook(trip)
    dask.config.set({"distributed.worker.multiprocessing-method": "fork"})
    training._CHECKPOINT_SECONDS = (0, float("inf"))  # by sweeps alone, and so the same each time
    sys.argv[1:] = map(str, arguments)
    main()
