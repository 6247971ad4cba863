"""Settings of `explain` and `evaluate`."""

from typing import Annotated

from pydantic import BeforeValidator, Field

from polydrift.pipeline.settings.base import Path, _split_commas
from polydrift.pipeline.settings.corpus import CorpusSettings
from polydrift.pipeline.settings.execution import StorageSettings
from polydrift.pipeline.settings.model import ModelSettings

# Faults in a twentieth of the documents each need this many to be planted at all.
FEWEST_DOCUMENTS = 40

_TopicCounts = Annotated[list[Annotated[int, Field(ge=2)]], BeforeValidator(_split_commas)]


class ExplainSettings(StorageSettings):
    """The explanation"""

    passages: int = Field(
        default=3,
        ge=1,
        description="The most passages, and unflagged differences, of each version.",
    )
    tone: Path | None = Field(
        default=None, title="TONE_RUN", description="Add the gap in tone from this run of `tone`."
    )


class EvaluateSettings(ModelSettings, CorpusSettings):
    """Evaluation"""

    documents: int | None = Field(
        default=None,
        ge=FEWEST_DOCUMENTS,
        description="The size of the sample. Default: 5,000, or as many as hold 200 MB of text.",
    )
    compare_topics: _TopicCounts = Field(
        default=[],
        title="50,100",
        description="The values of K to compare. Default: from a quarter of --topics to twice it.",
    )

    @property
    def topic_range(self) -> list[int]:
        around = [max(2, self.topics * quarters // 4) for quarters in (1, 2, 4, 8)]
        return sorted(set(self.compare_topics or around))
