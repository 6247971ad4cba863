"""What the checks look for, and what they pass over."""

import re
from dataclasses import replace
from difflib import get_close_matches
from typing import TYPE_CHECKING, Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field

from polydrift.pipeline.settings.base import Path, Repeated, Settings, _split_commas
from polydrift.text.languages import language_code
from polydrift.text.links import split_rewrite

if TYPE_CHECKING:
    from polydrift.align.knowledge import Options


def _compiling(rules: list[str]) -> list[str]:
    for rule in rules:
        try:
            if re.search(rule, ""):
                raise ValueError(f"{rule!r} matches any text")
        except re.error as error:
            raise ValueError(f"{rule!r} is no regular expression: {error}") from None
    return rules


def _known_checks(value: Any) -> list[str]:
    if not (named := [item.lower().partition(":") for item in _split_commas(value)]):
        return []
    from polydrift.checks.registry import all_checks

    known = all_checks()
    for check, colon, lang in named:
        if check not in known:
            close = "".join(f" Try {c!r}." for c in get_close_matches(check, known, n=1))
            raise ValueError(f"there is no check {check!r}.{close} `polydrift checks` lists them")
        if colon and not lang.strip():
            raise ValueError(f"name a language after {check}:, or leave the colon out")
    return sorted({check + colon + language_code(lang) for check, colon, lang in named})


def _two_sided(rules: list[str]) -> list[str]:
    for rule in rules:
        if "=" not in rule or not split_rewrite(rule)[0]:
            raise ValueError(f"write {rule!r} as OLD=NEW, such as /docs/=/hilfe/")
    return rules


class IgnoreSettings(Settings):
    """Differences"""

    ignore: Annotated[Repeated, AfterValidator(_compiling)] = Field(
        default=[],
        title="REGEX",
        description="Pass over the differences whose text holds a match. Repeats.",
    )
    disable: Annotated[list[str], BeforeValidator(_known_checks)] = Field(
        default=[],
        title="CHECK,...",
        description="Turn these checks off. CHECK:LANG turns one off for one language. "
        "`polydrift checks` lists them.",
    )
    link_rewrite: Annotated[Repeated, AfterValidator(_two_sided)] = Field(
        default=[],
        title="OLD=NEW",
        description="A translation's links may have NEW where the source's have OLD. Repeats.",
    )

    def options(self, source_lang: str | None) -> "Options":
        """Return what checks heed of these settings."""
        # `--help` is not to wait for the checks.
        from polydrift.align.knowledge import Options

        return Options(
            source_lang,
            ignore=tuple(self.ignore),
            disable=tuple(self.disable),
            link_rewrites=tuple(self.link_rewrite),
        )


class EncoderSettings(IgnoreSettings):
    """Differences"""

    encoder: Path | None = Field(
        default=None,
        title="MODEL",
        description="Also read with this multilingual sentence encoder: a name on the Hugging "
        "Face Hub, or a folder. Needs the extra 'encoder'.",
    )

    def options(self, source_lang: str | None) -> "Options":
        encoder = str(self.encoder) if self.encoder else None
        return replace(super().options(source_lang), encoder=encoder)


class SignalSettings(EncoderSettings):
    """Differences"""

    suggest_links: bool = Field(
        default=False,
        description="Offer each article that is linked to nothing the document that it may belong "
        "to, in view_scores/.",
    )

    def options(self, source_lang: str | None) -> "Options":
        return replace(super().options(source_lang), suggest_links=self.suggest_links)


class PassageSettings(Settings):
    """Differences"""

    passages: bool = Field(
        default=False,
        description="Also write passages/: how new each word is beside the other version.",
    )
    pairs: bool = Field(
        default=False,
        description="Also write pairs/: the aligned sentences, and how equivalent each two are.",
    )
