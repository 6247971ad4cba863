"""Settings of the commands that print a run's results."""

import re
from typing import Annotated, Literal, Self
from urllib.parse import urlsplit

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from polydrift.pipeline.settings.base import Langs, Path, Settings, _as_list, _split_commas
from polydrift.pipeline.settings.execution import StorageSettings

Kind = Literal[
    "consistent",
    "different_subject",
    "extra_content",
    "shorter",
    "untranslated",
    "missing_content",
    "changed_content",
    "conflicting_facts",
    "disambiguation",
]
# By default, the documents in a report that is one file, and the versions in a site's list.
FILE_DOCUMENTS, SITE_LIST = 500, 5000
SCREENFUL = 20


class QueueSettings(StorageSettings):
    """Filters"""

    limit: int | None
    lang: Langs
    langs: Langs = Field(
        default=[], title="de,fr", description="Only documents that have all these languages."
    )
    outlier_lang: Langs = Field(
        default=[], title="de,fr", description="Only documents whose outlier is one of these."
    )
    kind: Annotated[list[Kind], BeforeValidator(_split_commas)] = Field(
        default=[], title="KIND,...", description="Only these kinds, such as different_subject."
    )
    min_tokens: int = Field(
        default=0, ge=0, description="Only documents whose n_tokens is at least this."
    )
    max_tokens: int | None = Field(
        default=None, ge=0, description="Only documents whose n_tokens is at most this."
    )
    reviewed: Annotated[list[Path], BeforeValidator(_as_list)] = Field(
        default=[],
        title="FILE",
        description="A table of verdicts. Hides what was judged until its text changes. Repeats.",
    )
    keep_order: bool = Field(
        default=False, description="Do not reorder by the verdicts, however many there are."
    )

    @model_validator(mode="after")
    def _some_length(self) -> Self:
        if self.max_tokens is not None and self.max_tokens < self.min_tokens:
            raise ValueError("--max-tokens is below --min-tokens, so no document can pass")
        return self

    @property
    def filters_documents(self) -> bool:
        """Whether any filter on a document's languages or length is set."""
        return any((self.langs, self.outlier_lang, self.min_tokens, self.max_tokens is not None))


class TopSettings(QueueSettings):
    """The queue"""

    limit: int | None = Field(
        default=None, ge=1, description=f"How many rows. Default: {SCREENFUL}; with --lang, all."
    )
    lang: Langs = Field(
        default=[], title="de,fr", description="List the flagged versions in these languages."
    )
    differences: bool = Field(default=False, description="List the flagged differences.")
    gaps: bool = Field(
        default=False, description="List the sections and pages that are most worth translating."
    )
    outdated: bool = Field(
        default=False,
        description="List the infobox figures that another version has for a later year.",
    )

    @model_validator(mode="after")
    def _one_list(self) -> Self:
        lists = [f"--{name}" for name in ("gaps", "differences", "outdated") if getattr(self, name)]
        if len(lists) > 1:
            raise ValueError(f"{lists[0]} and {lists[1]} are two lists. Choose one")
        if self.outdated and (self.kind or self.reviewed):
            raise ValueError("--kind and --reviewed are for faults, and cannot go with --outdated")
        if self.gaps and self.kind:
            raise ValueError("--kind cannot go with --gaps, since a gap is no fault of any kind")
        return self


def _link_pattern(url: str) -> str:
    """The address of a file's line, with `{file}` and `{line}` to fill in."""
    parts = urlsplit(url.strip())
    if parts.scheme not in ("http", "https") or not parts.hostname:
        raise ValueError("it is no web address. Start it with https://")
    if "@" in parts.netloc:
        raise ValueError("it holds a user or password, which the page would show. Leave them out")
    if "{file}" in url:
        return parts.geturl()
    path = parts.path.rstrip("/").removesuffix(".git")
    path = re.sub(r"^(/[^/]+/[^/]+|.*/-)/tree/", r"\1/blob/", path)
    if parts.hostname in ("github.com", "gitlab.com") and "/blob/" not in path:
        path += "/blob/HEAD" if parts.hostname == "github.com" else "/-/blob/HEAD"
    # Without `plain`, GitHub and GitLab render Markdown, and show no lines.
    return f"{parts.scheme}://{parts.netloc}{path}/{{file}}?plain=1#L{{line}}"


class ReportSettings(QueueSettings):
    """The page"""

    limit: int | None = Field(
        default=None,
        ge=1,
        description=f"The most documents in a file (default: {FILE_DOCUMENTS}), or versions in "
        f"each list of a site ({SITE_LIST}).",
    )
    lang: Langs = Field(
        default=[], title="de,fr", description="Give the whole page to these languages' work."
    )
    repo_url: Annotated[str, AfterValidator(_link_pattern)] | None = Field(
        default=None,
        title="URL",
        description="Where the tree's files are on the web, as in https://github.com/org/site/"
        "blob/main/content. Or any address with {file} and {line} in it.",
    )
    tone: Path | None = Field(
        default=None, title="TONE_RUN", description="Add each version's tone from this run."
    )
    since: Path | None = Field(
        default=None, title="OLD", description="An earlier run. What is new since then comes first."
    )
    workers: int | None = Field(
        default=None,
        ge=1,
        description="Local processes that write a large site. Default: one for each core.",
    )


class TopicsSettings(StorageSettings):
    """Topics"""

    words: int = Field(default=8, ge=1, le=30, description="Words for each topic and language.")
    langs: Langs = Field(default=[], title="de,fr", description="Show only these languages.")


class PublishSettings(StorageSettings):
    """The table"""

    corpus: str | None = Field(
        default=None,
        min_length=1,
        title="NAME",
        description="A name for the rows, which tells several corpora apart in one table.",
    )


class GateSettings(Settings):
    """The gate"""

    fail_on: Annotated[list[Literal["absent", "orphan"]], BeforeValidator(_split_commas)] = Field(
        default=[],
        title="absent,orphan",
        description="Also fail on a page that a language lacks, or that has no source.",
    )


class CheckSettings(GateSettings, StorageSettings):
    """The gate"""

    baseline: Path | None = Field(
        default=None,
        title="OLD",
        description="An earlier run. What it flagged, and what has not changed since, passes.",
    )
