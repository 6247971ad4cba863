"""The topic model's settings."""

from collections.abc import Mapping
from typing import Any, Self

from pydantic import Field, model_validator

from polydrift.pipeline.settings.base import Lang, Path, Repeated, Settings
from polydrift.pipeline.settings.corpus import CorpusSettings, SourceSettings
from polydrift.pipeline.settings.signals import PassageSettings, SignalSettings

_PAPER_SWEEPS, _PAPER_BURN_IN = 1000, 256
_LENGTH = {"sweeps", "burn_in"}


class SamplingSettings(Settings):
    """Sampling"""

    sweeps: int | None = Field(
        default=None,
        ge=1,
        le=1_000_000,
        description="Passes over every token, from random topics. 1000 is the paper's protocol. "
        "Default: start from clusters of documents, and stop once the scores have settled.",
    )
    burn_in: int | None = Field(
        default=None,
        ge=0,
        description="First sweeps, which do not count toward scores. Default: 256 in 1000.",
    )
    seed: int = Field(default=0, ge=0, lt=2**63, description="Fixes every random choice.")
    shards: int | None = Field(
        default=None,
        ge=1,
        le=100_000,
        description="Pieces sampled side by side. Default: by the corpus's size.",
    )

    @property
    def burn_in_sweeps(self) -> int:
        """Of a given number of sweeps."""
        usual = round((self.sweeps or 0) * _PAPER_BURN_IN / _PAPER_SWEEPS)
        return usual if self.burn_in is None else self.burn_in

    @model_validator(mode="after")
    def _leaves_samples(self) -> Self:
        if self.sweeps and self.burn_in_sweeps >= self.sweeps:
            raise ValueError(f"--burn-in {self.burn_in} must be less than --sweeps {self.sweeps}")
        return self


class ModelSettings(SamplingSettings, SignalSettings):
    """The model"""

    topics: int = Field(default=100, ge=2, description="The number of topics, K.")
    fast: bool = Field(
        default=False,
        description="Stop sampling sooner, for a coarser `score`. "
        "Passed over if --sweeps or --burn-in is given.",
    )
    sync_every: int | None = Field(
        default=None,
        ge=1,
        description="Sweeps between the shards' exchanges. Default: few at first, more later.",
    )
    max_words: int = Field(
        default=100_000, ge=1, description="The largest vocabulary of one language."
    )
    source_lang: Lang | None = Field(
        default=None, title="LANG", description="The language that the others are translated from."
    )

    @classmethod
    def ruled_out_by(cls, given: Mapping[str, Any]) -> set[str]:
        return super().ruled_out_by(given) | (_LENGTH if given.get("fast") else set())

    @model_validator(mode="before")
    @classmethod
    def _sweeps_outrank_fast(cls, given: dict[str, Any]) -> dict[str, Any]:
        if all(given.get(name) is None for name in _LENGTH):
            return given
        sweeps = given.get("sweeps")
        return given | {"fast": False, "sweeps": _PAPER_SWEEPS if sweeps is None else sweeps}


class DatingSettings(Settings):
    """Git"""

    history_key: Repeated = Field(
        default=["source_commit", "default_lang_commit", "l10n.sourceCommit"],
        title="KEY",
        description="The front matter entry in which a translation records its source's commit. "
        "Without one, each block's own last edit counts. Repeats.",
    )
    history_skip: Repeated = Field(
        default=["lunaria-ignore", "polydrift-ignore"],
        title="TEXT",
        description="Pass over the commit with this id, or those whose message holds this text: "
        "it neither outdates a translation nor updates one. Repeats.",
    )


class HistorySettings(DatingSettings):
    """Git"""

    history: bool = Field(
        default=False,
        description="Also hold each translation in a git checkout against what changed in its "
        "source since it was translated.",
    )


class RunSettings(ModelSettings, CorpusSettings, HistorySettings, PassageSettings):
    """The model"""

    init_from: Path | None = Field(
        default=None,
        title="RUN",
        description="Start from this run's topics, and keep their numbers.",
    )
    update: Path | None = Field(
        default=None,
        title="RUN",
        description="Keep this run's model, and its results for the documents that have not "
        "changed. With {date}, the newest of a series, if it has any.",
    )

    @model_validator(mode="after")
    def _has_a_source_tree(self) -> Self:
        if self.history and not (self.pattern and self.source_lang):
            raise ValueError("--history needs --pattern and --source-lang")
        return self


class ScoreSettings(SamplingSettings, SignalSettings, SourceSettings, PassageSettings):
    """Sampling"""

    model: Path = Field(title="RUN", description="The run whose model the documents are judged by.")
    sweeps: int = Field(default=100, ge=1, le=1_000_000, description="Passes over every token.")
