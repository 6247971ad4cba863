"""Writing pages as Wikimedia does: a multistream dump, its index, and `page_props`."""

import bz2
import gzip
from collections.abc import Sequence
from dataclasses import dataclass
from xml.sax.saxutils import escape

from polydrift.storage.location import Location

_PAGES_A_STREAM = 100


@dataclass(frozen=True)
class DumpEntry:
    page_id: int
    title: str
    wikitext: str
    wikidata_id: str | None = None
    namespace: int = 0


def write_dump(folder: Location, lang: str, date: str, pages: Sequence[DumpEntry]) -> None:
    """Write one wiki's three files. The same pages give the same bytes."""
    database = f"{lang.replace('-', '_')}wiki"
    streams = bytearray(bz2.compress(_header(lang, database).encode()))
    index = []
    for start in range(0, len(pages), _PAGES_A_STREAM):
        batch = pages[start : start + _PAGES_A_STREAM]
        index += [f"{len(streams)}:{page.page_id}:{escape(page.title)}\n" for page in batch]
        streams += bz2.compress("".join(_page(page, date) for page in batch).encode())
    streams += bz2.compress(b"</mediawiki>\n")
    files = {
        "pages-articles-multistream.xml.bz2": bytes(streams),
        "pages-articles-multistream-index.txt.bz2": bz2.compress("".join(index).encode()),
        "page_props.sql.gz": gzip.compress(_page_props(pages).encode(), mtime=0),
    }
    for ending, content in files.items():
        file = folder / f"{database}-{date}-{ending}"
        if not file.exists() or file.read() != content:
            file.write(content)


def _header(lang: str, database: str) -> str:
    return f"""<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.11/" version="0.11">
  <siteinfo>
    <dbname>{database}</dbname>
    <base>https://{lang}.wiki.example/wiki/Main_Page</base>
    <case>first-letter</case>
    <namespaces>
      <namespace key="0" case="first-letter" />
    </namespaces>
  </siteinfo>
"""


def _page(page: DumpEntry, date: str) -> str:
    return f"""  <page>
    <title>{escape(page.title)}</title>
    <ns>{page.namespace}</ns>
    <id>{page.page_id}</id>
    <revision>
      <id>{date}{page.page_id}</id>
      <timestamp>{date[:4]}-{date[4:6]}-{date[6:]}T00:00:00Z</timestamp>
      <model>wikitext</model>
      <text xml:space="preserve">{escape(page.wikitext)}</text>
    </revision>
  </page>
"""


def _page_props(pages: Sequence[DumpEntry]) -> str:
    rows = [f"({p.page_id},'wikibase_item','{p.wikidata_id}',NULL)" for p in pages if p.wikidata_id]
    inserts = f"INSERT INTO `page_props` VALUES {','.join(rows)};\n" if rows else ""
    return f"""CREATE TABLE `page_props` (
  `pp_page` int(10) unsigned NOT NULL,
  `pp_propname` varbinary(60) NOT NULL,
  `pp_value` blob NOT NULL,
  `pp_sortkey` float DEFAULT NULL
);
{inserts}-- Dump completed
"""
