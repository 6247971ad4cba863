"""Reading a run's directory."""

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from json import loads
from typing import TYPE_CHECKING, Any

import pyarrow as pa
import pyarrow.compute as pc

from polydrift.pipeline.execution.shuffle import bucket_of
from polydrift.pipeline.runs.manifest import FORMAT_VERSION, Manifest, Request
from polydrift.storage.errors import InputError
from polydrift.storage.location import Location
from polydrift.storage.parquet import read_documents, read_parquet

if TYPE_CHECKING:
    from polydrift.align.knowledge import Knowledge, Options
    from polydrift.ingest.pieces import Piece

MANIFEST = "_manifest.json"
WORK = "_work"
LEASES = "leases"
REQUEST = "request.json"
FAILURE = "failure.txt"


def read_manifest(root: Location) -> Manifest | None:
    try:
        fields = loads((root / MANIFEST).read())
        if fields["format_version"] > FORMAT_VERSION:
            raise InputError(f"{root} was written by a newer polydrift. Upgrade to read it.")
        return Manifest.model_validate(fields)
    except (FileNotFoundError, NotADirectoryError):
        return None
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(f"{root / MANIFEST} is damaged, or is not polydrift's.") from error


def unfinished_requests(root: Location) -> dict[Location, Request]:
    """The requests that have begun in a run directory, by their work folders."""
    found = {}
    for folder in (root / WORK).children():
        with suppress(FileNotFoundError, NotADirectoryError, ValueError):
            found[folder] = Request.model_validate_json((folder / REQUEST).read())
    return found


@dataclass(frozen=True)
class Run:
    """A directory with a manifest."""

    root: Location
    manifest: Manifest

    @classmethod
    def open(cls, root: Location, needs: str | None = None) -> "Run":
        """Open a run, which must hold the table that the caller `needs`."""
        manifest = read_manifest(root)
        if manifest is None:
            if (root / WORK).exists():
                raise InputError(f"The run in {root} is unfinished. See `polydrift status`.")
            trouble = f"it has no {MANIFEST}" if root.exists() else "it does not exist"
            raise InputError(f"{root} is no polydrift run: {trouble}.")
        run = cls(root, manifest)
        if needs:
            run.files(needs)
        return run

    def files(self, table: str) -> list[Location]:
        if table not in self.manifest.tables:
            raise InputError(
                f"{self.root} has no {table}/, since `polydrift {self.manifest.job}` made it."
            )
        return [self.root / file for file in self.manifest.tables[table].files]

    def parts(
        self, table: str, columns: Sequence[str] | None = None, where: pc.Expression | None = None
    ) -> Iterator[pa.Table]:
        """A table's files one by one, so that memory holds only what the caller keeps."""
        return (self._read(read_parquet, file, columns, where) for file in self.files(table))

    def read(
        self, table: str, columns: Sequence[str] | None = None, where: pc.Expression | None = None
    ) -> pa.Table:
        return pa.concat_tables(self.parts(table, columns, where))

    def documents(
        self, table: str, doc_ids: Collection[str], columns: Sequence[str] | None = None
    ) -> pa.Table:
        """Some documents' rows of a table that is cut like `views/`, from their parts alone."""
        files = self.files(table)
        wanted = pa.array(list(doc_ids), pa.string())
        parts = sorted(set(bucket_of(wanted, len(files)).tolist())) or [0]
        return pa.concat_tables(
            self._read(read_documents, files[n], columns, wanted) for n in parts
        )

    def view_pieces(self, files: Sequence[Location]) -> list["Piece"]:
        """Return some files of `views/` as the input of another job."""
        from polydrift.ingest.tables import table_pieces

        return [piece for file in files for piece in table_pieces(file, {})]

    def lasting_model_files(self) -> list[Location]:
        """Return the files of `model/` that this release can use."""
        return self.files("model")

    def knowledge(self, options: "Options") -> "Knowledge":
        """Return what its model holds for the checkers."""
        # It loads numba, of which most readers have no need.
        from polydrift.pipeline.scoring.learned import Learned

        return Learned(self.root / "model").knowledge(options)

    def _read(self, read: Callable[..., pa.Table], file: Location, *arguments: Any) -> pa.Table:
        try:
            return read(file, *arguments)
        except (FileNotFoundError, pa.ArrowInvalid) as error:
            raise InputError(f"The run in {self.root} is damaged: cannot read {file}.") from error
