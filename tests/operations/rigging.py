"""Making things happen at a chosen point of a job."""

import logging
import os
import signal
import time
from contextlib import contextmanager

from distributed import Status, get_worker

from polydrift.pipeline.execution.progress import log


@contextmanager
def at_step(stage, done, action):
    """Call `action` once, when a job in this process has come that far. The job waits for it."""
    pending = [action]

    def watch(record):
        step = getattr(record, "step", None)
        if pending and step and step.stage == stage and step.done >= done:
            pending.pop()()
        return True

    level = log.level
    log.setLevel(logging.INFO)
    log.addFilter(watch)
    try:
        yield
    finally:
        log.removeFilter(watch)
        log.setLevel(level)
    assert not pending, f"the job never came to {stage}"


def journal_rounds(journal, fatal_sweep):
    """On a worker: note each shard's rounds. The first worker to finish `fatal_sweep` dies."""
    from polydrift import sampler
    from polydrift.sampler.training import advance

    def noted(shard, index, state, model, plan, round):
        result = advance(shard, index, state, model, plan, round)
        with journal.open("a") as file:
            print(os.getpid(), round.sweeps.stop, file=file)
        if fatal_sweep in round.sweeps:
            try:
                journal.with_name("victim").touch(exist_ok=False)
            except FileExistsError:
                return result
            os.kill(os.getpid(), signal.SIGKILL)
        return result

    sampler.advance = noted


def pause_with_a_task_waiting():
    worker = get_worker()
    while not worker.state.ready:
        time.sleep(0.01)
    worker.loop.add_callback(setattr, worker, "status", Status.paused)
    while worker.status != Status.paused:
        time.sleep(0.01)
