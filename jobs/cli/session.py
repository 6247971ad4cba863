"""What surrounds every command: logs, signals, and errors turned into exit statuses."""

import logging
import os
import signal
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType

import typer

from polydrift.storage.errors import InputError, ServiceError

log = logging.getLogger("polydrift")

_SECONDS_TO_STOP = 5


class _Stopped(BaseException):
    """A signal, raised where the main thread is so that workers and the lease are released."""


def _stop(number: int, _: FrameType | None) -> None:
    signal.signal(number, signal.SIG_DFL)  # a second one ends the process at once
    # Tidying up can hang on a service that is away, and the job is safe without it.
    deadline = threading.Timer(_SECONDS_TO_STOP, os._exit, [128 + number])
    deadline.daemon = True
    deadline.start()
    raise _Stopped(number)


@contextmanager
def session(*, verbose: bool, quiet: bool, log_json: bool) -> Iterator[None]:
    from polydrift.jobs.cli.logs import log_to_stderr

    if not verbose:
        # Dask logs a traceback for each failed task, and for heartbeats while it closes.
        for library in ("distributed", "tornado", "asyncio", "s3fs"):
            logging.getLogger(library).addHandler(logging.NullHandler())
            logging.getLogger(library).propagate = False
        os.environ["DASK_LOGGING__DISTRIBUTED"] = "critical"
        warnings.filterwarnings("ignore", module="distributed")
    previous = {number: signal.signal(number, _stop) for number in (signal.SIGINT, signal.SIGTERM)}
    with log_to_stderr(quiet=quiet, as_json=log_json):
        try:
            yield
        except _Stopped as stop:
            log.error("Stopped. Run the same command again to go on.")
            raise typer.Exit(128 + stop.args[0]) from None
        except (typer.Exit, BrokenPipeError):
            raise
        except Exception as error:
            log.error("%s", _message(error, verbose), exc_info=verbose)
            raise typer.Exit(2 if isinstance(error, InputError) else 1) from None
        finally:
            for number, handler in previous.items():
                signal.signal(number, handler)


def _message(error: Exception, verbose: bool) -> str:
    if isinstance(error, InputError | ServiceError):
        return str(error)
    hint = "" if verbose else " (--verbose shows where.)"
    return f"{type(error).__name__}: {error}{hint}"
