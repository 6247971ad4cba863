"""The small records that alignment shuffles. Text stays where parsing put it."""

from typing import NamedTuple

# A document has one slot for each wiki, numbered from 0, and these two for its names.
WIKIDATA, LISTED = -2, -1

# How far a tie is trusted. Language links in both directions add up.
BY_WIKIDATA, BY_LIST, BY_LANGLINK = 64, 16, 2


class Listing(NamedTuple):
    """A page of any kind. `fault` says why it is no article, and is empty for an article."""

    page_id: int
    wiki: int
    title: str
    redirect: str | None
    fault: str
    looks_ambiguous: bool
    time: int
    revision_id: int
    # Its place among all pages that were read, which is known only after parsing.
    row: int = 0


class Property(NamedTuple):
    """A page's Wikidata id or, where `item` is None, its mark as a disambiguation page."""

    page_id: int
    wiki: int
    item: str | None


class Entry(NamedTuple):
    """A page's title from the table `page` or, from the table `redirect`, its target's."""

    page_id: int
    wiki: int
    title: str
    is_target: bool


class Langlink(NamedTuple):
    page_id: int
    wiki: int
    target_wiki: int
    title: str


class Title(NamedTuple):
    """What a title stands for: an article, or the title to which it redirects."""

    title: str
    wiki: int
    redirect: str | None
    name: str
    row: int
    has_item: bool


class Reference(NamedTuple):
    """A mention of a title, by an article or (with a row of -1) by a document of --links."""

    title: str
    wiki: int
    name: str
    slot: int
    row: int
    has_item: bool
    is_direct: bool


class Tie(NamedTuple):
    """A claim that the source, an article or a document's id, goes with the target, an article."""

    source: str
    source_slot: int
    source_row: int
    target: str
    target_slot: int
    target_row: int
    strength: int


class Placement(NamedTuple):
    """An article's document. A later placement of the same row overrides an earlier one."""

    row: int
    doc_id: str
