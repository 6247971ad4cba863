"""What is read, and how it becomes words."""

from pydantic import Field

from polydrift.pipeline.settings.base import (
    ByLang,
    CommaPairs,
    Lang,
    Langs,
    Path,
    Repeated,
    Settings,
    Url,
)
from polydrift.pipeline.settings.execution import ExecutionSettings


class TreeSettings(Settings):
    """Sources"""

    langs: Langs = Field(
        default=[], title="de,fr", description="Read only these languages. Default: all."
    )
    pattern: Repeated = Field(
        default=[],
        title="PATTERN",
        description="Read a folder as a documentation tree: docs/{lang}/{path}.md. Repeats.",
    )
    exclude: Repeated = Field(
        default=[], title="GLOB", description="Leave these files of a tree out. Repeats."
    )
    default_lang: Lang | None = Field(
        default=None, title="LANG", description="The language of a pattern that has no {lang}."
    )
    root: ByLang = Field(
        default={},
        title="LANG=FOLDER",
        description="A language's own folder or repository, relative to the tree. Patterns with "
        "no {lang} apply below it. Repeats.",
    )


class SourceSettings(TreeSettings, ExecutionSettings):
    """Sources"""

    links: Path | None = Field(
        default=None,
        title="FILE",
        description="A table of doc_id, lang and title that aligns dumps and resolves wikilinks.",
    )
    wiki: CommaPairs = Field(
        default={},
        title="GLOB=CODE",
        description="The wiki code of the dump files with such a name. Repeats.",
    )
    allow_truncated: bool = Field(default=False, description="Keep a cut-off dump's whole pages.")
    columns: CommaPairs = Field(
        default={},
        title="text=body,...",
        description="A table's names for doc_id, lang, title and text, or for each language.",
    )

    def side_files(self) -> list[Url]:
        """The files that settings name, which count as input beside the sources."""
        return [self.links] if self.links else []


class IngestSettings(SourceSettings):
    """Sources"""

    source_lang: Lang | None = Field(
        default=None, title="LANG", description="The language that catalogues are translated from."
    )


class TokenSettings(Settings):
    """Words"""

    tokenizer: ByLang = Field(
        default={},
        title="LANG=KIND",
        description="A dictionary tokenizer instead of ICU: ja=unidic, ko=mecab-ko. Repeats.",
    )
    stem: Langs = Field(default=[], title="fi,de", description="Stem these languages, or all.")
    stop_words: ByLang = Field(
        default={}, title="LANG=FILE", description="Words to ignore, one a line. Repeats."
    )


class CorpusSettings(TokenSettings, SourceSettings):
    """The settings of every job that reads sources and tokenizes them."""

    def side_files(self) -> list[Url]:
        return [*super().side_files(), *self.stop_words.values()]
