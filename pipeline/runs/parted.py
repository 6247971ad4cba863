"""Reading a table that is cut like `views/` in the parts of another run."""

from collections.abc import Sequence
from dataclasses import dataclass

import pyarrow as pa

from polydrift.pipeline.execution.shuffle import bucket_of
from polydrift.storage.errors import InputError
from polydrift.storage.location import Location
from polydrift.storage.parquet import part_file, read_parquet


@dataclass(frozen=True)
class Parted:
    """A folder of parts, each of which holds a range of the hash of `doc_id`."""

    folder: Location
    n_parts: int

    def read(self, part: int, of: int, columns: Sequence[str] | None = None) -> pa.Table:
        """Return the rows that would lie in a part if there were `of` parts."""
        first, last = part * self.n_parts // of, ((part + 1) * self.n_parts - 1) // of
        try:
            tables = [
                read_parquet(part_file(self.folder, n), columns) for n in range(first, last + 1)
            ]
        except (FileNotFoundError, pa.ArrowInvalid) as error:
            raise InputError(
                f"{self.folder} is damaged, or was removed while it was read."
            ) from error
        rows = pa.concat_tables(tables, promote_options="permissive")
        return rows if of == self.n_parts else rows.filter(bucket_of(rows["doc_id"], of) == part)
