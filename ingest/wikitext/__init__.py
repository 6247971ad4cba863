"""Wikitext to what a reader sees, in time linear in the page's size.

Each pass over an article is a scan in MediaWiki's own order, and none searches twice for a closer
that is missing. Only infoboxes and the pages of templates are parsed in full.
"""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import pyarrow as pa

from polydrift.ingest.wikitext import inline, layout, tables, tags
from polydrift.ingest.wikitext.expansion import Expansion
from polydrift.ingest.wikitext.infobox_tables import TABLE, field_names, label_value_rows
from polydrift.ingest.wikitext.infoboxes import without_unknown_values
from polydrift.ingest.wikitext.links import Links, title_of
from polydrift.ingest.wikitext.markers import HOLE, UNKNOWN, unmarked
from polydrift.ingest.wikitext.namespaces import canonical_namespaces
from polydrift.ingest.wikitext.outline import Outline, blocks_column, links_column
from polydrift.ingest.wikitext.template_pages import definition_of
from polydrift.ingest.wikitext.template_registry import Definitions, TemplateRegistry
from polydrift.text.block_column import stored_blocks
from polydrift.text.blocks import Block
from polydrift.text.fields import FIELDS, Field
from polydrift.text.wikilinks import Wikilink

__all__ = ["Article", "Cleaner", "Definitions", "definition_of", "without_notes"]

_MARKUP = re.compile(r"[{}\[\]<&\n_\x00-\x1f]|''|  |\A[*#]")
_PIPED = re.compile(r"[^\[\]|<\n.]++\|[^\[\]|<\n\d]++")
_FOOTNOTE_MARK = re.compile(r"<sup>\[?[a-z](?:, ?[a-z])*+\]?</sup>")
_LINE_BREAK = re.compile(r"</?br\b[^<>]*+>", re.I)
_UNKNOWN_IN_PROSE = "value in a sentence that a template looks up"
_UNKNOWN_IN_FIELD = "value in an infobox that a template looks up"


class Article(NamedTuple):
    # Paragraphs and headings, a blank line apart.
    text: str
    outline: Outline
    fields: list[Field]
    # Whether the page says that it lists the meanings of a name.
    is_disambiguation: bool

    @property
    def blocks(self) -> list[Block]:
        return stored_blocks(self.text, blocks_column([self.outline])[0])


def without_notes(wikitext: str) -> str:
    """Return a page without comments and references: a first pass that needs nothing else."""
    return tags.resolve_extensions("\n" + unmarked(wikitext))


class Cleaner:
    """Reads one wiki's pages. `namespaces` holds the names in <siteinfo>, and may be empty."""

    def __init__(
        self,
        lang: str,
        namespaces: Mapping[int, str],
        definitions: Definitions = lambda _: None,
        capitalizes: bool = True,
    ) -> None:
        # How often each template has shown nothing, in all the articles so far.
        self.dropped: Counter[str] = Counter()
        # How many values were left out because only the wiki could give them, by where they stood.
        self.left_out: Counter[str] = Counter()
        prefixes = canonical_namespaces(lang, namespaces)
        self._lang, self._capitalizes = lang, capitalizes
        self._links = Links(lang, prefixes)
        self._registry = TemplateRegistry(lang, prefixes, definitions)

    def prose(self, wikitext: str, title: str = "") -> str:
        """Return the plain text of a page."""
        return self.article(wikitext, title).text

    def article(self, wikitext: str, title: str = "") -> Article:
        """Return what a reader sees of a page. `title` fills {{PAGENAME}}."""
        return self.finish(without_notes(wikitext), title)

    def finish(self, text: str, title: str) -> Article:
        """Return the article, from what `without_notes` has left of its page."""
        if not text:
            return Article("", Outline(), [], False)
        expansion = Expansion(self._registry, self._lang, title, len(text), self.dropped)
        prose, outline = layout.lay_out(self._without_markup(expansion.of_page(text)))
        if expansion.n_unknown:
            self.left_out[_UNKNOWN_IN_PROSE] += expansion.n_unknown
        written = [*expansion.fields, *self._table_fields(text, expansion)]
        fields = [field for own in written if (field := self._field(own, expansion)).value]
        return Article(prose, outline, fields, expansion.is_disambiguation)

    def columns(self, articles: Sequence[Article]) -> dict[str, pa.Array]:
        """Return the columns of `views/` that these articles fill."""
        outlines = [article.outline for article in articles]
        return {
            "text": pa.array([article.text for article in articles], pa.string()),
            "blocks": blocks_column(outlines),
            "fields": pa.array([article.fields for article in articles], FIELDS),
            "links": links_column(outlines, self._capitalizes),
        }

    def _table_fields(self, page: str, expansion: Expansion) -> list[Field]:
        rows = label_value_rows(page)
        labels = [self._plain(expansion.of_value(label))[0] for label, _ in rows]
        named = zip(field_names(labels), rows, strict=True)
        return [Field(TABLE, name, value) for name, (_, value) in named if name]

    def _field(self, written: Field, expansion: Expansion) -> Field:
        template, name, text, _ = written
        if not _MARKUP.search(text):
            return written
        text = expansion.of_value(text) if "{{" in text else text
        if _PIPED.fullmatch(text):  # the box puts it in brackets
            text = f"[[{text}]]"
        text = _LINE_BREAK.sub("\n", _FOOTNOTE_MARK.sub("", text)) if "<" in text else text
        if UNKNOWN in text and (known := without_unknown_values(text)) != text:
            self.left_out[_UNKNOWN_IN_FIELD] += 1
            text = known
        value, outline = self._plain(text)
        titles = (title_of(target, self._capitalizes) for target in outline.targets)
        links = tuple(map(Wikilink, titles, outline.edges[::2], outline.edges[1::2]))
        return Field(template, name, value, links)

    def _plain(self, value: str) -> tuple[str, Outline]:
        text = self._without_markup("\n" + value.replace(UNKNOWN, HOLE))
        return layout.lay_out(text, paragraph_gap="\n")

    def _without_markup(self, text: str) -> str:
        text = tables.drop_tables(text)
        text = inline.drop_switches(text)
        text = inline.drop_emphasis(text)
        text = self._links.resolve(text)
        text = inline.choose_variants(text)
        return tags.resolve_html(text)
