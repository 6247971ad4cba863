"""Wikitext to the prose that a reader sees, in time linear in the page's size.

Each pass is a scan in MediaWiki's own order. None builds a tree, and none searches twice for a
closer that is missing.
"""

from collections.abc import Mapping
from typing import NamedTuple

from polydrift.ingest.wikitext import blocks, inline, tables, tags
from polydrift.ingest.wikitext.links import Links
from polydrift.ingest.wikitext.marks import unmarked
from polydrift.ingest.wikitext.namespaces import canonical_namespaces
from polydrift.ingest.wikitext.templates import Templates
from polydrift.text.blocks import Block

__all__ = ["Article", "Cleaner"]


class Article(NamedTuple):
    # Paragraphs and headings, a blank line apart.
    text: str
    blocks: list[Block]


class Cleaner:
    """Reads one wiki's pages. `namespaces` holds the names in <siteinfo>, and may be empty."""

    def __init__(self, lang: str, namespaces: Mapping[int, str]) -> None:
        prefixes = canonical_namespaces(lang, namespaces)
        self._links = Links(lang, prefixes)
        self._templates = Templates(lang, prefixes)

    def prose(self, wikitext: str, title: str = "") -> str:
        return self.article(wikitext, title).text

    def article(self, wikitext: str, title: str = "") -> Article:
        """`title` fills {{PAGENAME}}."""
        text = tags.resolve_extensions("\n" + unmarked(wikitext))
        text = self._templates.expand(text, title)
        text = tables.drop_tables(text)
        text = inline.drop_switches(text)
        text = inline.drop_emphasis(text)
        text = self._links.resolve(text)
        text = inline.choose_variants(text)
        text = tags.resolve_html(text)
        return Article(*blocks.lay_out(text))

    def is_disambiguation(self, wikitext: str) -> bool:
        """Whether the page says that it lists the meanings of a name."""
        # Few pages pass the first test, so few pay for having their comments removed.
        return self._templates.mark_disambiguation(wikitext) and (
            self._templates.mark_disambiguation(tags.resolve_extensions(wikitext))
        )
