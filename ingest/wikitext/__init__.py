"""Wikitext to what a reader sees, in time linear in the page's size.

Each pass over an article is a scan in MediaWiki's own order, and none searches twice for a closer
that is missing. Only infoboxes and the pages of templates are parsed in full.
"""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import accumulate
from typing import NamedTuple

import pyarrow as pa

from polydrift.ingest.wikitext import inline, layout, tables, tags
from polydrift.ingest.wikitext.expansion import Expansion
from polydrift.ingest.wikitext.infobox_tables import TABLE, field_names, label_value_rows
from polydrift.ingest.wikitext.infoboxes import without_unknown_values
from polydrift.ingest.wikitext.links import Links, without_targets
from polydrift.ingest.wikitext.markers import HOLE, UNKNOWN, unmarked
from polydrift.ingest.wikitext.namespaces import canonical_namespaces
from polydrift.ingest.wikitext.outline import Outline, blocks_column
from polydrift.ingest.wikitext.template_pages import definition_of
from polydrift.ingest.wikitext.template_registry import Definitions, TemplateRegistry
from polydrift.ingest.wikitext.unmarking import Unmarked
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
    blocks: list[Block]
    fields: list[Field]
    links: list[Wikilink]
    # Whether the page says that it lists the meanings of a name.
    is_disambiguation: bool


class Draft(NamedTuple):
    """An article whose text and values still hold the markers of their links."""

    text: str
    outline: Outline
    fields: list[Field]
    is_disambiguation: bool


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
        # The titles of the template pages that were looked up, whether or not they exist.
        self.consulted = self._registry.consulted

    def prose(self, wikitext: str, title: str = "") -> str:
        """Return the plain text of a page."""
        return without_targets(self.draft(without_notes(wikitext), title).text)

    def article(self, wikitext: str, title: str = "") -> Article:
        """Return what a reader sees of a page. `title` fills {{PAGENAME}}."""
        draft = self.draft(without_notes(wikitext), title)
        cells = {name: column[0] for name, column in self.columns([draft]).items()}
        text, links = cells["text"].as_py(), [Wikilink(**own) for own in cells["links"].as_py()]
        fields = [
            Field(**own | {"links": tuple(Wikilink(**link) for link in own["links"])})
            for own in cells["fields"].as_py()
        ]
        blocks = stored_blocks(text, cells["blocks"])
        return Article(text, blocks, fields, links, draft.is_disambiguation)

    def draft(self, text: str, title: str) -> Draft:
        """Return a draft for `columns`, from what `without_notes` has left of a page."""
        if not text:
            return Draft("", Outline(), [], False)
        expansion = Expansion(self._registry, self._lang, title, len(text), self.dropped)
        prose, outline = layout.lay_out(self._without_markup(expansion.of_page(text)))
        if expansion.n_unknown:
            self.left_out[_UNKNOWN_IN_PROSE] += expansion.n_unknown
        written = [*expansion.fields, *self._table_fields(text, expansion)]
        fields = [field for own in written if (field := self._field(own, expansion)).value]
        return Draft(prose, outline, fields, expansion.is_disambiguation)

    def columns(self, drafts: Sequence[Draft]) -> dict[str, pa.Array]:
        """Return the columns of `views/` that these articles fill."""
        texts = Unmarked([draft.text for draft in drafts])
        fields = [field for draft in drafts for field in draft.fields]
        values = Unmarked([field.value for field in fields])
        members = [
            pa.array([field.template for field in fields], pa.string()),
            pa.array([field.name for field in fields], pa.string()),
            values.texts,
            values.links(self._capitalizes),
        ]
        firsts = pa.array(accumulate((len(own.fields) for own in drafts), initial=0), pa.int32())
        structs = pa.StructArray.from_arrays(members, fields=list(FIELDS.value_type))
        return {
            "text": texts.texts,
            "blocks": blocks_column([draft.outline for draft in drafts], texts),
            "fields": pa.ListArray.from_arrays(firsts, structs),
            "links": texts.links(self._capitalizes),
        }

    def _table_fields(self, page: str, expansion: Expansion) -> list[Field]:
        rows = label_value_rows(page)
        labels = [without_targets(self._plain(expansion.of_value(label))) for label, _ in rows]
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
        return Field(template, name, self._plain(text))

    def _plain(self, value: str) -> str:
        text = self._without_markup("\n" + value.replace(UNKNOWN, HOLE))
        return layout.lay_out(text, paragraph_gap="\n")[0]

    def _without_markup(self, text: str) -> str:
        text = tables.drop_tables(text)
        text = inline.drop_switches(text)
        text = inline.drop_emphasis(text)
        text = self._links.resolve(text)
        text = inline.choose_variants(text)
        return tags.resolve_html(text)
