"""The sizing table of docs/performance.md: the model behind `--dry-run`, and no measurement."""

from markdown_table import markdown_table

from polydrift.pipeline.execution.costs import PROSE_SHARE_OF_XML, forecast
from polydrift.pipeline.settings.model import ModelSettings

# Gigabytes of prose, topics and workers.
CASES = {
    "Two small Wikipedias": (0.5, 100, 8),
    "Two middling ones": (3, 200, 32),
    "Two large ones": (15, 700, 128),
    "The six largest": (50, 700, 256),
}
HEADER = ["", "Prose, GB", "K", "Workers", "Million tokens", "Shards"]
HEADER += ["GB a worker", "GB a round", "Hours"]


def row(name: str, gigabytes: float, topics: int, workers: int) -> list[object]:
    text = round(gigabytes * 1e9)
    cost = forecast(text, round(text / PROSE_SHARE_OF_XML), ModelSettings(topics=topics), workers)
    costs = cost.worker_memory_bytes / 1e9, cost.round_traffic_bytes / 1e9, cost.seconds / 3600
    sizes = gigabytes, topics, workers, f"{cost.tokens / 1e6:,.0f}", cost.shards
    return [name, *sizes, *(f"{value:.1f}" for value in costs)]


if __name__ == "__main__":
    print(markdown_table(HEADER, [row(name, *case) for name, case in CASES.items()]))
