"""Settings of `compare`."""

from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from polydrift.pipeline.settings.base import Path, _split_commas
from polydrift.pipeline.settings.execution import StorageSettings
from polydrift.pipeline.settings.signals import EncoderSettings
from polydrift.text.languages import language_code


def _two_langs(value: Any) -> list[str]:
    langs = [language_code(code) for code in _split_commas(value)]
    if len(langs) != 2 or langs[0] == langs[1]:
        raise ValueError("name the source's language and then the translation's, as in en,de")
    return langs


class CompareSettings(EncoderSettings, StorageSettings):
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
