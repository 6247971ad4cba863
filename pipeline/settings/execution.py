"""Where a job runs and how it reaches storage. None of this changes a result."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Self

from pydantic import Field, model_validator

from polydrift.pipeline.settings.base import Pairs, Path, Settings, Url

if TYPE_CHECKING:
    from distributed import Client

    from polydrift.storage.location import Location
else:
    Client = Any

# For local workers, each of which has one thread.
WORKER_ENVIRONMENT = {
    # Dask's default hands each freed array back to the system, only to fault it in again.
    "MALLOC_TRIM_THRESHOLD_": str(32 << 20),
    "MALLOC_MMAP_THRESHOLD_": str(16 << 20),
    # With an allocator of its own, Arrow would keep freed memory that numpy cannot use.
    "ARROW_DEFAULT_MEMORY_POOL": "system",
    **dict.fromkeys(("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1"),
}


class StorageSettings(Settings):
    """Storage"""

    storage_options: Pairs = Field(
        default={},
        exclude=True,
        repr=False,
        title="NAME=VALUE",
        description="An fsspec option for object stores, such as endpoint_url=URL. Repeats.",
    )

    def locate(self, url: Url) -> "Location":
        from polydrift.storage.location import Location

        booleans = {"true": True, "false": False}
        options = {
            name: booleans.get(value.lower(), value) if isinstance(value, str) else value
            for name, value in self.storage_options.items()
        }
        return Location.of(url, options)


class ExecutionSettings(StorageSettings):
    """Running"""

    client: Client | None = Field(default=None, exclude=True)
    workers: int | None = Field(
        default=None,
        ge=1,
        exclude=True,
        description="Local worker processes. Default: one for each core.",
    )
    memory_limit: str | None = Field(
        default=None,
        exclude=True,
        title="SIZE",
        description="Memory for each local worker, such as 2GB. Default: an equal share of all.",
    )
    scheduler: str | None = Field(
        default=None,
        exclude=True,
        title="ADDRESS",
        description="Join this Dask scheduler instead of starting workers.",
    )
    tls_ca_file: Path | None = Field(
        default=None, exclude=True, title="FILE", description="The CA of a tls:// scheduler."
    )
    tls_cert: Path | None = Field(
        default=None, exclude=True, title="FILE", description="This client's certificate."
    )
    tls_key: Path | None = Field(
        default=None, exclude=True, title="FILE", description="This client's private key."
    )
    cluster_timeout: float = Field(
        default=60,
        gt=0,
        exclude=True,
        title="SECONDS",
        description="How long to wait while no worker can work.",
    )
    overwrite: bool = Field(
        default=False,
        exclude=True,
        description="Replace an earlier run in --out, once the new one is whole.",
    )

    @classmethod
    def ruled_out_by(cls, given: Mapping[str, Any]) -> set[str]:
        if given.get("scheduler") or given.get("client"):
            return {"workers", "memory_limit"}
        return {"scheduler"} if given.get("workers") or given.get("memory_limit") else set()

    @model_validator(mode="after")
    def _one_cluster(self) -> Self:
        if (self.scheduler or self.client) and (self.workers or self.memory_limit):
            raise ValueError(
                "--workers and --memory-limit are for local workers, so they cannot go with a "
                "scheduler or client"
            )
        return self
