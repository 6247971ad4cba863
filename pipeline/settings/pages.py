"""Settings of the commands that read files with no run: `init`, `compare`, `check --since`."""

from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from polydrift.pipeline.settings.base import Lang, Path, _split_commas
from polydrift.pipeline.settings.corpus import TreeSettings
from polydrift.pipeline.settings.execution import StorageSettings
from polydrift.pipeline.settings.reading import GateSettings
from polydrift.pipeline.settings.signals import IgnoreSettings
from polydrift.text.languages import language_code


def _two_langs(value: Any) -> list[str]:
    langs = [language_code(code) for code in _split_commas(value)]
    if len(langs) != 2 or langs[0] == langs[1]:
        raise ValueError("name the source's language and then the translation's, as in en,de")
    return langs


class CompareSettings(IgnoreSettings, StorageSettings):
    """The pair"""

    langs: Annotated[list[str], BeforeValidator(_two_langs)] = Field(
        title="en,de", description="The source's language, then the translation's."
    )
    model: Path | None = Field(
        default=None,
        title="RUN",
        description="Use the word pairs and the translators' habits that this run learned.",
    )
    links: Path | None = Field(
        default=None,
        title="FILE",
        description="A table of doc_id, lang and title that resolves the links of .wiki files.",
    )


class TreeCheckSettings(TreeSettings, IgnoreSettings, GateSettings):
    """A git checkout"""

    since: str = Field(
        min_length=1,
        title="REV",
        description="Check a tree's edits since this revision, committed or not. Needs no run.",
    )
    source_lang: Lang = Field(
        title="LANG", description="The language that the others are translated from."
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
