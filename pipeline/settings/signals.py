"""What the signals look for, and what they pass over."""

import re
from typing import Annotated

from pydantic import AfterValidator, Field

from polydrift.pipeline.settings.base import Path, Repeated, Settings


def _compiling(rules: list[str]) -> list[str]:
    for rule in rules:
        try:
            if re.search(rule, ""):
                raise ValueError(f"{rule!r} matches any text")
        except re.error as error:
            raise ValueError(f"{rule!r} is no regular expression: {error}") from None
    return rules


class IgnoreSettings(Settings):
    """Differences"""

    ignore: Annotated[Repeated, AfterValidator(_compiling)] = Field(
        default=[],
        title="REGEX",
        description="Pass over the differences whose text holds a match. Repeats.",
    )


class SignalSettings(IgnoreSettings):
    """Differences"""

    encoder: Path | None = Field(
        default=None,
        title="MODEL",
        description="Also read with this multilingual sentence encoder: a name on the Hugging "
        "Face Hub, or a folder. Needs the extra 'encoder'.",
    )


class PassageSettings(Settings):
    """Differences"""

    passages: bool = Field(
        default=False,
        description="Also write passages/: how new each word is beside the other version.",
    )
