"""Progress and logs on standard error: bars on a terminal, and lines or JSON elsewhere."""

import json
import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from datetime import UTC, datetime
from typing import TYPE_CHECKING

from polydrift.jobs.cli.output import printable
from polydrift.pipeline.execution.progress import Step, log
from polydrift.storage.location import redact

if TYPE_CHECKING:
    from rich.progress import Progress

_SECONDS_BETWEEN_LINES = 5


class _Lines(logging.Handler):
    """Shows the end of each stage, and its progress now and then."""

    def __init__(self) -> None:
        super().__init__()
        self._stage, self._shown = "", 0.0

    def emit(self, record: logging.LogRecord) -> None:
        step: Step | None = getattr(record, "step", None)
        if step and step.stage != self._stage:
            self._stage, self._shown = step.stage, record.created
        if step and step.done < step.total:
            if record.created - self._shown < _SECONDS_BETWEEN_LINES:
                return
            self._shown = record.created
        print(self.line(record, step), file=sys.stderr, flush=True)

    def line(self, record: logging.LogRecord, step: Step | None) -> str:
        label = f"{record.levelname.lower()}: " if record.levelno > logging.INFO else ""
        return "\n".join(map(printable, (label + redact(self.format(record))).split("\n")))


class _JsonLines(_Lines):
    def line(self, record: logging.LogRecord, step: Step | None) -> str:
        event = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "message": redact(self.format(record)),
        }
        return json.dumps(event | (asdict(step) if step else {}))


class _Bars(_Lines):
    """One bar for the stage under way, which clears before results or messages are printed."""

    _bar: "Progress | None" = None

    def _new_bar(self) -> "Progress":
        from rich.console import Console
        from rich.progress import BarColumn, Progress, TextColumn

        bar = Progress(
            BarColumn(bar_width=20),
            TextColumn("{task.description}", markup=False),
            console=Console(stderr=True),
            transient=True,
            redirect_stdout=False,
            redirect_stderr=False,
        )
        bar.add_task("")
        return bar

    def emit(self, record: logging.LogRecord) -> None:
        step: Step | None = getattr(record, "step", None)
        if step and step.done < step.total:
            bar = self._bar = self._bar or self._new_bar()
            bar.update(
                bar.task_ids[0], description=str(step), completed=step.done, total=step.total
            )
            bar.start()
            return
        self._clear()
        if step is None:
            super().emit(record)

    def close(self) -> None:
        self._clear()
        super().close()

    def _clear(self) -> None:
        if self._bar:
            self._bar.stop()


@contextmanager
def log_to_stderr(*, quiet: bool, as_json: bool) -> Iterator[None]:
    handler = _JsonLines() if as_json else _Bars() if sys.stderr.isatty() else _Lines()
    log.setLevel(logging.WARNING if quiet else logging.INFO)
    log.addHandler(handler)
    try:
        yield
    finally:
        log.removeHandler(handler)
        handler.close()
