"""A run's topics, aligned across its languages."""

from dataclasses import dataclass

import pyarrow.compute as pc

from polydrift.jobs.keywords import keywords
from polydrift.pipeline.execution.progress import log
from polydrift.pipeline.runs.dated import open_dated
from polydrift.pipeline.settings.base import Url
from polydrift.pipeline.settings.reading import TopicsSettings
from polydrift.storage.errors import InputError


@dataclass(frozen=True)
class Topic:
    topic: int
    # Each language's most probable words, in order.
    words: dict[str, list[str]]


@keywords(TopicsSettings)
def topics(run: Url, settings: TopicsSettings) -> list[Topic]:
    """The topics that hold any word, by number. Catalogues and tiny corpora have none."""
    leading = pc.field("rank") <= settings.words
    table = open_dated(settings.locate(run)).read("topics", where=leading)
    if not len(table):
        log.warning("The run has no topics: it is on catalogues, or on too little text.")
        return []
    langs = sorted(table["lang"].unique().to_pylist())
    if unknown := [lang for lang in settings.langs if lang not in langs]:
        raise InputError(f"--langs names {', '.join(unknown)}, but the run has {', '.join(langs)}.")
    found: dict[int, Topic] = {}
    for row in table.filter(pc.field("lang").isin(settings.langs or langs)).to_pylist():
        topic = found.setdefault(row["topic"], Topic(row["topic"], {}))
        topic.words.setdefault(row["lang"], []).append(row["word"])
    return list(found.values())
