"""Where dumps are downloaded from."""

import re
from collections.abc import Mapping
from typing import Any
from urllib.parse import urlsplit

from pydantic import Field, field_validator

from polydrift.pipeline.settings.execution import StorageSettings

# Wikimedia starts a dump on the first of each month, and the largest wikis' take up to two weeks.
USUAL_AGE_DAYS = 45


class FetchSettings(StorageSettings):
    """Downloading"""

    date: str | None = Field(
        default=None,
        title="YYYYMMDD",
        description="The dump's date. Default: the newest that all the wikis have finished.",
    )
    max_age: int | None = Field(
        default=None,
        ge=0,
        title="DAYS",
        description=f"Fail if the dumps are older. Default: warn after {USUAL_AGE_DAYS} days.",
    )
    mirror: str = Field(
        default="https://dumps.wikimedia.org",
        title="URL",
        description="The server, or a copy that is laid out like it.",
    )
    retries: int = Field(
        default=5, ge=0, description="Further tries after a failure, each after twice the wait."
    )
    contact: str | None = Field(
        default=None,
        title="ADDRESS",
        pattern=r"^[!-~][ -~]*$",
        description="An email address or URL for the User-Agent, as Wikimedia asks of bots.",
    )

    @classmethod
    def ruled_out_by(cls, given: Mapping[str, Any]) -> set[str]:
        return {"max_age"} if given.get("date") not in (None, "latest") else set()

    @field_validator("date", mode="before")
    @classmethod
    def _digits(cls, date: Any) -> str | None:
        if date in (None, "latest"):
            return None
        if not re.fullmatch(r"[0-9]{8}", digits := str(date).replace("-", "")):
            raise ValueError("write it as YYYYMMDD")
        return digits

    @field_validator("mirror")
    @classmethod
    def _is_http(cls, mirror: str) -> str:
        url = urlsplit(mirror)
        if url.scheme not in ("http", "https") or not url.hostname or url.port == 0:
            raise ValueError("it should be an http:// or https:// address")
        return mirror
