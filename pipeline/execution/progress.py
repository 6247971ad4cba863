"""Progress as log records, which the CLI draws as bars and other callers may ignore."""

import logging
import time
from dataclasses import dataclass

log = logging.getLogger("polydrift")


@dataclass(frozen=True)
class Step:
    """How far a stage has come."""

    stage: str
    done: int
    total: int
    seconds_left: float | None = None
    detail: str = ""

    def __str__(self) -> str:
        parts = [f"{self.stage}: {self.done:,}/{self.total:,}", self.detail]
        if self.seconds_left is not None and self.done < self.total:
            parts.append(f"{duration(self.seconds_left)} left")
        return ", ".join(filter(None, parts))


def duration(seconds: float) -> str:
    if seconds < 120:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 7200 else f"{seconds / 3600:.1f} h"


class Progress:
    """The latest step of a job, and the seconds that each stage has taken."""

    def __init__(self) -> None:
        self.step = Step("start", 0, 1)
        self.seconds: dict[str, float] = {}
        self._began = self._updated = time.monotonic()
        self._done_before = 0

    def add_seconds(self, stage: str, seconds: float) -> None:
        self.seconds[stage] = self.seconds.get(stage, 0) + seconds

    def update(self, stage: str, done: int, total: int, detail: str = "") -> None:
        now = time.monotonic()
        if stage != self.step.stage or done < self.step.done:
            self._began, self._done_before = now, done
        else:
            self.add_seconds(stage, now - self._updated)
        self._updated = now
        gained = done - self._done_before
        left = (now - self._began) * (total - done) / gained if gained else None
        self.step = Step(stage, done, total, left, detail)
        log.info("%s", self.step, extra={"step": self.step})
