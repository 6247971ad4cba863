"""What a job that writes a run hands back."""

from dataclasses import dataclass

from polydrift.pipeline.runs.manifest import Manifest, UpdateFacts
from polydrift.storage.location import Location


@dataclass(frozen=True)
class Outcome:
    """A finished run in brief. Its manifest has the rest."""

    out: str
    run_id: str
    seconds: float
    # The number of views in each language.
    langs: dict[str, int]
    # The number of rows in each table.
    rows: dict[str, int]
    left_out: dict[str, int]
    warnings: list[str]
    # What --update did, if it was given.
    update: UpdateFacts | None = None

    @classmethod
    def of(cls, root: Location, manifest: Manifest) -> "Outcome":
        return cls(
            out=str(root),
            run_id=manifest.run_id,
            seconds=manifest.timings["total"],
            langs=manifest.fact("langs", {}),
            rows={
                name: table.rows
                for name, table in manifest.tables.items()
                if name != "model" and table.files[0].endswith(".parquet")
            },
            left_out=manifest.left_out,
            warnings=manifest.warnings,
            update=manifest.update,
        )
