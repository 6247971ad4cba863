"""A quick start for local workers: they fork from a process that has imported the job already.

That process does its imports once for all workers, and while the client is busy with its own. Only
the command does this, since forked workers would not see a caller's later changes of environment.
"""

import multiprocessing
import os
import sys

from polydrift.pipeline.execution.interrupts import deaf_to_ctrl_c
from polydrift.pipeline.settings.execution import WORKER_ENVIRONMENT


def start_forkserver(job: str) -> None:
    if sys.platform != "linux" or "distributed" in sys.modules:
        return
    from multiprocessing import forkserver

    os.environ.update(WORKER_ENVIRONMENT)
    os.environ["DASK_DISTRIBUTED__WORKER__MULTIPROCESSING_METHOD"] = "forkserver"
    # Arrow imports pandas on first use.
    modules = [f"polydrift.jobs.{job}", "polydrift.ingest.wikitext", "pandas"]
    multiprocessing.set_forkserver_preload([*modules, "polydrift.jobs.cli.frozen_heap"])
    with deaf_to_ctrl_c():
        forkserver.ensure_running()
