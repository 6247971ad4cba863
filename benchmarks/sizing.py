"""The sizing table of docs/performance.md: the model behind `--dry-run`, and no measurement."""

from markdown_table import markdown_table

from polydrift.pipeline.forecast import Rates, forecast
from polydrift.pipeline.forecast.drivers import Drivers
from polydrift.pipeline.forecast.size import PROSE_SHARE_OF_XML, Size
from polydrift.pipeline.settings.model import RunSettings

# Gigabytes of prose, languages, topics and workers.
CASES = {
    "Two small Wikipedias": (0.5, 2, 100, 8),
    "Two middling ones": (3, 2, 200, 32),
    "Two large ones": (15, 2, 700, 128),
    "The six largest": (50, 6, 700, 256),
}
HEADER = ["", "Prose, GB", "K", "Workers", "GB a worker", "GB the client", "Scratch, GB"]
HEADER += ["Million requests", "Hours", "With `--fast`"]


def row(name: str, gigabytes: float, langs: int, topics: int, workers: int) -> list[object]:
    size, rates = Size.of_dumps(gigabytes * 1e9 / PROSE_SHARE_OF_XML, langs), Rates.fitted()
    cost, fast = (
        forecast(Drivers(size, settings, workers), rates.probe_seconds, rates)
        for settings in (RunSettings(topics=topics), RunSettings(topics=topics, fast=True))
    )
    sizes = cost.worker_memory_bytes, cost.client_memory_bytes, cost.scratch_bytes
    others = cost.requests / 1e6, cost.seconds / 3600, fast.seconds / 3600
    cells = [*(f"{size / 1e9:.1f}" for size in sizes), *(f"{other:.2f}" for other in others)]
    return [name, gigabytes, topics, workers, *cells]


if __name__ == "__main__":
    print(markdown_table(HEADER, [row(name, *case) for name, case in CASES.items()]))
