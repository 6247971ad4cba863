"""What a run records about itself."""

from collections.abc import Mapping
from datetime import datetime
from hashlib import sha256
from json import dumps, loads
from typing import Any

from pydantic import BaseModel, ConfigDict

from polydrift.pipeline.settings.base import Settings, flag
from polydrift.storage.location import redact

FORMAT_VERSION = 3


class InputFile(BaseModel):
    url: str
    size: int
    # A checksum, an ETag or a time of modification: whatever changes when the content does.
    version: str


class Request(BaseModel):
    """All that decides a run's tables."""

    format_version: int = FORMAT_VERSION
    job: str
    settings: dict[str, Any]
    inputs: list[InputFile]
    # The `run_id` of the run from which --update takes anything.
    base: str | None = None
    # The `code_digest` of what ran it. Under another, an unfinished job keeps only its sampling.
    code: str | None = None

    def departures(self, new: "Request", defaults: Mapping[str, Any]) -> list[str]:
        """How a new request departs from this stored one, in the user's terms."""
        if self.job != new.job:
            return [f"it was made by `polydrift {self.job}`"]
        # A setting that came with a later release than the stored run had its default there.
        changes = [
            f"{flag(name)} was {_spell(old)}, now {_spell(new.settings.get(name))}"
            for name, old in {**defaults, **self.settings}.items()
            # Any run of the same sources does what --update asks for, but an update is no fit.
            if new.settings.get(name) != old and not (name == "update" and new.settings.get(name))
        ]
        before = {file.url: file for file in self.inputs}
        now = {file.url: file for file in new.inputs}
        for url in sorted(before.keys() | now.keys()):
            if before.get(url) != now.get(url):
                verb = "is new" if url not in before else "has changed" if url in now else "is gone"
                changes.append(f"the input {url} {verb}")
        return changes

    def digest(self) -> str:
        fields = self.model_dump(include=set(Request.model_fields) - {"code"})
        return sha256(dumps(fields, sort_keys=True).encode()).hexdigest()[:16]


def request_for(job: str, settings: Settings, **fields: Any) -> Request:
    """Return a request with the settings as a manifest records them."""
    recorded = loads(redact(settings.model_dump_json()))
    return Request(**{"job": job, "settings": recorded, "inputs": [], **fields})


class UpdateFacts(BaseModel):
    """What `run --update` did."""

    # Why the model was fitted anew. The other fields then have their defaults.
    fitted_because: str | None = None
    # The `run_id` of the run that fitted the model.
    model_of: str | None = None
    # Documents: those measured again, those whose results were kept, and those that are gone.
    measured: int = 0
    kept: int = 0
    removed: int = 0
    # For each language, the shares of its aligned views that the updates since the fit found
    # edited, added or removed, summed.
    moved: dict[str, float] = {}
    fit_is_due: bool = False


class TableFiles(BaseModel):
    rows: int
    files: list[str]


class Manifest(Request):
    """`_manifest.json`. A job adds keys of its own, such as `trace`."""

    model_config = ConfigDict(extra="allow")

    run_id: str
    dump_date: str | None = None
    started: datetime
    finished: datetime
    versions: dict[str, str]
    timings: dict[str, float]
    tables: dict[str, TableFiles]
    left_out: dict[str, int]
    warnings: list[str]
    update: UpdateFacts | None = None

    def fact(self, name: str, default: Any = None) -> Any:
        return (self.model_extra or {}).get(name, default)

    def files(self) -> set[str]:
        return {file for table in self.tables.values() for file in table.files}


def _spell(value: Any) -> str:
    if value in (None, [], {}):
        return "unset"
    return ",".join(map(str, value)) if isinstance(value, list) else str(value)
