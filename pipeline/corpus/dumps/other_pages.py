"""The pages that a partial dump lacks, but that the tables `page` and `redirect` know."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import pyarrow as pa

from polydrift.ingest.pieces import TITLES
from polydrift.pipeline.corpus.dumps.exchange import records_of
from polydrift.pipeline.corpus.dumps.parse import WikiFacts
from polydrift.pipeline.corpus.dumps.records import Entry, Listing, Property
from polydrift.pipeline.execution.shuffle import Bucket
from polydrift.storage.arrays import read_arrow, write_arrow
from polydrift.storage.location import Location


@dataclass(frozen=True)
class OtherPages:
    """A piece that has no views, and only `TITLES` for links to name."""

    file: Location
    text_bytes: int

    def read(self, left_out: Counter[str]) -> Iterator[pa.Table]:
        yield read_arrow(self.file)


def list_other_pages(parts: tuple[Bucket, ...], wikis: Sequence[WikiFacts], to: Location) -> int:
    """Join one bucket's titles with their Wikidata ids and redirects. Returns the bytes written."""
    listings, properties, _, entries = (part.tables() for part in parts)
    in_dump = {page[:2] for page in records_of(listings, Listing)}
    items, ambiguous = {}, set()
    for page_id, wiki, item in records_of(properties, Property):
        if item:
            items[page_id, wiki] = item
        else:
            ambiguous.add((page_id, wiki))
    titles: dict[tuple[int, int], str] = {}
    targets: dict[tuple[int, int], str] = {}
    for page_id, wiki, title, is_target in records_of(entries, Entry):
        (targets if is_target else titles)[page_id, wiki] = title
    rows = [
        (wikis[key[1]].code, title, None if key in targets else items[key], targets.get(key))
        for key, title in titles.items()
        if (key in targets or key in items) and key not in in_dump and key not in ambiguous
    ]
    table = pa.Table.from_struct_array(pa.array(rows, pa.struct(TITLES)))
    write_arrow(to / str(parts[0].index), table)
    return int(table.nbytes)
