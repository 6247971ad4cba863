"""Small dumps and SQL tables, written as MediaWiki and mysqldump write them."""

import bz2
import random
from xml.sax.saxutils import escape, quoteattr

FOOTER = "</mediawiki>\n"
_COLUMNS = {
    "page_props": ["pp_page", "pp_propname", "pp_value", "pp_sortkey"],
    "langlinks": ["ll_from", "ll_lang", "ll_title"],
    "page": ["page_id", "page_namespace", "page_title"],
    "redirect": ["rd_from", "rd_namespace", "rd_title", "rd_interwiki"],
}
_ESCAPES = dict(zip(b"\\'\"\0\n\r\x1a", (b"\\%c" % c for c in b"\\'\"0nrZ"), strict=True))


def header(dbname="dewiki", base="https://de.wikipedia.org/wiki/Start", lang="de"):
    return f"""<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.11/" xml:lang="{lang}">
  <siteinfo>
    <dbname>{dbname}</dbname>
    <base>{base}</base>
    <case>first-letter</case>
    <namespaces><namespace key="0" /><namespace key="1">Diskussion</namespace></namespaces>
  </siteinfo>
"""


def page(page_id, title=None, text=None, *, ns=0, redirect=None, day=1):
    title = title or f"Page {page_id}"
    text = (
        f"#WEITERLEITUNG [[{redirect}]]" if redirect else f"On {title}." if text is None else text
    )
    mark = f"<redirect title={quoteattr(redirect.partition('#')[0])} />" if redirect else ""
    return f"""  <page>
    <title>{escape(title)}</title><ns>{ns}</ns><id>{page_id}</id>{mark}
    <revision>
      <id>{day}{page_id}</id><timestamp>2026-01-{day:02}T00:00:00Z</timestamp>
      <contributor><id>7</id></contributor><model>wikitext</model>
      <text xml:space="preserve">{escape(text)}</text>
    </revision>
  </page>
"""


def long_pages(count, size):
    """Pages that hardly compress, so that few fill several bz2 blocks."""
    draw = random.Random(0)
    sizes = (draw.randrange(size) for _ in range(count))
    return [page(n, text="ä<page>" + draw.randbytes(k).hex()) for n, k in enumerate(sizes, 1)]


def dump(pages, lang="de"):
    head = header(f"{lang}wiki", f"https://{lang}.wikipedia.org/wiki/Start", lang)
    return "".join([head, *pages, FOOTER]).encode()


def multistream(pages, pages_a_stream=5):
    """The dump, and its index before compression."""
    streams, index = bz2.compress(header().encode()), ""
    for start in range(0, len(pages), pages_a_stream):
        batch = pages[start : start + pages_a_stream]
        index += "".join(f"{len(streams)}:{start + n}:12:30\n" for n in range(len(batch)))
        streams += bz2.compress("".join(batch).encode(), 1)
    return streams + bz2.compress(FOOTER.encode()), index.encode()


def sql(table, rows, row_a_line=False, rows_a_statement=1000):
    def literal(value):
        if not isinstance(value, str | bytes):
            return b"NULL" if value is None else repr(value).encode()
        value = value.encode() if isinstance(value, str) else value
        return b"'%s'" % b"".join(_ESCAPES.get(byte, b"%c" % byte) for byte in value)

    gap = b"\n" if row_a_line else b""
    tuples = [b"(%s)" % b",".join(map(literal, row)) for row in rows]
    inserts = [
        b"INSERT INTO `%s` VALUES%s%s;\n"
        % (table.encode(), gap or b" ", (b"," + gap).join(tuples[start : start + rows_a_statement]))
        for start in range(0, len(tuples), rows_a_statement)
    ]
    columns = "".join(
        f"  `{name}` varbinary(60) NOT NULL DEFAULT '',\n" for name in _COLUMNS[table]
    )
    opening = f"""-- MariaDB dump 10.19
CREATE TABLE `{table}` (
{columns}  PRIMARY KEY (`{_COLUMNS[table][0]}`,`{_COLUMNS[table][1]}`)
) ENGINE=InnoDB;
/*!40000 ALTER TABLE `{table}` DISABLE KEYS */;
"""
    closing = f"/*!40000 ALTER TABLE `{table}` ENABLE KEYS */;\n-- Dump completed\n"
    return b"".join([opening.encode(), *inserts, closing.encode()])
