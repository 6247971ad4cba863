"""Settings of the commands that read a tree with no run, such as `init` and the gate."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from polydrift.pipeline.settings.base import Lang, Path, _as_list
from polydrift.pipeline.settings.corpus import TreeSettings
from polydrift.pipeline.settings.execution import StorageSettings
from polydrift.pipeline.settings.model import DatingSettings
from polydrift.pipeline.settings.reading import GateSettings
from polydrift.pipeline.settings.signals import EncoderSettings, IgnoreSettings

if TYPE_CHECKING:
    from polydrift.ingest.trees.patterns import Patterns


class TranslationSettings(TreeSettings, IgnoreSettings, DatingSettings):
    """A tree of translations"""

    source_lang: Lang = Field(
        title="LANG", description="The language that the others are translated from."
    )

    @model_validator(mode="after")
    def _has_a_pattern(self) -> Self:
        if not self.pattern:
            raise ValueError(
                "A tree needs --pattern, such as 'docs/{lang}/{path}.md'. `polydrift init` finds it"
            )
        return self

    def patterns(self) -> "Patterns":
        """Return the rules that give the tree's files their documents and languages."""
        from polydrift.ingest.trees.patterns import Patterns

        return Patterns(self.pattern, self.exclude, self.default_lang, self.root)


class TreeCheckSettings(TranslationSettings, EncoderSettings, GateSettings):
    """A git checkout"""

    since: str | None = Field(
        default=None,
        min_length=1,
        title="REV",
        description="Check a tree's edits since this revision, committed or not. Needs no run. "
        "`auto` asks GitHub Actions or pre-commit.",
    )
    all: bool = Field(
        default=False, description="Check every translation of a tree, edited or not. Needs no run."
    )
    source_edits: Literal["fail", "warn"] = Field(
        default="fail",
        description="With `warn`, what a source's edit leaves to do passes. For teams that "
        "translate in later pull requests.",
    )

    @classmethod
    def ruled_out_by(cls, given: Mapping[str, Any]) -> set[str]:
        return {"since", "all"} if given.get("since") or given.get("all") else set()

    @model_validator(mode="after")
    def _has_one_start(self) -> Self:
        if bool(self.since) == self.all:
            raise ValueError("Give either --since REV or --all")
        return self


class AcceptSettings(TranslationSettings):
    """What is accepted"""

    # The command takes them as arguments.
    files: Annotated[list[Path], BeforeValidator(_as_list)] = Field(default=[])
    reviewed: Annotated[list[Path], BeforeValidator(_as_list)] = Field(
        default=[],
        title="FILE",
        description="Accept what this table of verdicts calls false alarms. Repeats.",
    )
    run: Path | None = Field(
        default=None, title="RUN", description="The run whose report the verdicts come from."
    )


class ChecklistSettings(TreeSettings, IgnoreSettings, DatingSettings, StorageSettings):
    """A tree of translations"""

    source_lang: Lang | None = Field(
        default=None, title="LANG", description="The language that the others are translated from."
    )


class InitSettings(StorageSettings):
    """The settings file"""

    out: Path | None = Field(
        default=None, title="FILE", description="Where to write. Default: TREE/polydrift.toml."
    )
    source_lang: Lang | None = Field(
        default=None,
        title="LANG",
        description="The language that the others are translated from. Default: the one that the "
        "site's settings name, or English.",
    )
    overwrite: bool = Field(default=False, description="Replace the file if it exists.")
