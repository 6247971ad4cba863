"""The settings of lexicon classification."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from polydrift.pipeline.settings.base import Url
from polydrift.pipeline.settings.corpus import CorpusSettings
from polydrift.text.languages import language_code


def _as_lexicons(value: Any) -> list[str]:
    """One spelling for `LANG=FILE`, a list of those, or a mapping from language to files."""
    if isinstance(value, Mapping):
        value = [
            f"{lang}={','.join(map(str, files)) if isinstance(files, list | tuple) else files}"
            for lang, files in value.items()
        ]
    lexicons = []
    for item in value if isinstance(value, list | tuple) else [value]:
        lang, _, named = str(item).partition("=")
        files = [file.strip() for file in named.split(",")]
        if not (lang.strip() and all(files) and len(files) <= 2):
            raise ValueError(f"write LANG=POSITIVE,NEGATIVE or LANG=FILE, not '{item}'")
        lexicons.append(f"{language_code(lang)}={','.join(files)}")
    return list(dict.fromkeys(lexicons))


class ToneSettings(CorpusSettings):
    """Tone"""

    lexicon: Annotated[list[str], BeforeValidator(_as_lexicons)] = Field(
        default=[],
        title="LANG=POS,NEG",
        description="A positive and a negative word list, or one file of signed scores. Repeats.",
    )
    method: Literal["count", "bayeslex", "mixture", "dp", "hdp"] = Field(
        default="bayeslex", description="Count words, learn their weights, or learn them by domain."
    )
    rule: Literal["dirichlet", "multinomial"] = Field(
        default="dirichlet",
        description="Whether a word's repeats in a view count less, or in full.",
    )
    components: int = Field(
        default=4, ge=1, le=50, description="The number of domains for --method mixture."
    )
    group_by: str | None = Field(
        default=None,
        title="COLUMN",
        description="For --method hdp: the column whose groups each mix domains in their own way.",
    )
    seed: int = Field(default=0, ge=0, lt=2**63, description="Fixes the mixtures' random starts.")

    def lexicon_files(self) -> list[tuple[str, list[str]]]:
        """Each lexicon's language and its one or two files."""
        parts = (lexicon.partition("=") for lexicon in self.lexicon)
        return [(lang, files.split(",")) for lang, _, files in parts]

    def side_files(self) -> list[Url]:
        own = [file for _, files in self.lexicon_files() for file in files]
        return [*super().side_files(), *own]

    @model_validator(mode="after")
    def _has_lexicon(self) -> Self:
        if not self.lexicon:
            raise ValueError("Give --lexicon LANG=POSITIVE,NEGATIVE or --lexicon LANG=FILE")
        return self
