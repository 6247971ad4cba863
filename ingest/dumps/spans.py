"""Cutting a dump into spans of stored bytes, whose pages workers read on their own."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, islice, pairwise

from polydrift.ingest.dumps.pages import Page, Site, read_pages, read_site
from polydrift.ingest.dumps.streams import Packed
from polydrift.storage.errors import InputError
from polydrift.storage.location import Location

# The XML in one span. Spans shrink toward the end of a job, so that workers finish together.
LARGEST_SPAN, SMALLEST_SPAN = 32 << 20, 4 << 20
_LONGEST_HEADER = 1 << 20
# Text cannot hold this, since XML escapes its "<". Some libraries write a namespace prefix.
_PAGE_TAG = re.compile(rb"<(\w{1,16}:|)page[\s>]")
_LONGEST_TAG = _LONGEST_OFFSET = 24
_ALLOW = ", or pass --allow-truncated to keep its whole pages"


@dataclass(frozen=True)
class Dump:
    """A file of pages. `header` is the XML before them, or empty if it cannot be read in parts."""

    packed: Packed
    site: Site
    header: bytes

    @classmethod
    def of(cls, file: Location) -> "Dump":
        packed = Packed.of(file)
        with packed.explained():
            head = b""
            with suppress(EOFError):  # a cut after the header is for the last span to report
                for chunk in packed.chunks():
                    head += chunk
                    if _PAGE_TAG.search(head) or len(head) > _LONGEST_HEADER:
                        break
            # The page tag is sought as ASCII, so UTF-16 is read from end to end.
            tag = _PAGE_TAG.search(head)
            is_xml = b"<" in head[:64] or not head
            site = read_site([head[: tag.end() + 1024] if tag else head]) if is_xml else None
        if site is None:
            raise InputError(f"{file} is not a MediaWiki dump: it does not open with <mediawiki>.")
        return cls(packed, site, head[: tag.start()] if tag and packed.is_seekable else b"")

    @property
    def xml_bytes(self) -> int:
        return self.packed.size * self.packed.expansion


@dataclass(frozen=True)
class Span:
    """The pages that begin in a range of stored bytes. With an index they also end there."""

    dump: Dump
    start: int
    end: int
    is_indexed: bool = False

    @property
    def is_last(self) -> bool:
        return self.end == self.dump.packed.size

    @property
    def xml_bytes(self) -> int:
        return (self.end - self.start) * self.dump.packed.expansion

    def pages(self, allow_truncated: bool = False) -> Iterator[Page | None]:
        """Its pages, and then None if the file is cut off here and that is allowed."""
        with self.dump.packed.explained(_ALLOW):
            try:
                yield from read_pages(self._document(), self.dump.site)
            except EOFError:
                if not allow_truncated:
                    raise
                yield None

    def _document(self) -> Iterator[bytes]:
        """Its pages as an XML document, which is whole unless the file is cut off in them."""
        packed, header = self.dump.packed, self.dump.header
        root = re.search(rb"<([\w:]*mediawiki)", header)
        closing = b"</%s>" % root[1] if root else b""
        body: Iterable[bytes] = packed.chunks(self.start, self.end)
        if not self.is_last:
            rest = [closing] if self.is_indexed else _until_page(packed.chunks(self.end), closing)
            body = chain(body, rest)
        if self.start:
            yield header
        yield from _from_page(body, closing) if self.start and not self.is_indexed else body


def _split_at_page(chunks: Iterable[bytes]) -> Iterator[tuple[bytes, bytes]]:
    """Yield (bytes before the first page tag, b"") and at last (..., the chunk from the tag on)."""
    held = b""
    try:
        for chunk in chunks:
            text = held + chunk
            if tag := _PAGE_TAG.search(text):
                held = b""
                yield text[: tag.start()], text[tag.start() :]
                return
            held = text[-_LONGEST_TAG:]
            yield text[:-_LONGEST_TAG], b""
    except EOFError:
        yield held, b""
        raise
    yield held, b""


def _until_page(chunks: Iterable[bytes], closing: bytes) -> Iterator[bytes]:
    for before, after in _split_at_page(chunks):
        yield before + closing if after else before


def _from_page(chunks: Iterable[bytes], closing: bytes) -> Iterator[bytes]:
    chunks = iter(chunks)
    try:
        first = next((after for _, after in _split_at_page(chunks) if after), None)
    except EOFError:
        first = None  # the span in which the last page begins tells of the cut
    yield first or closing
    yield from chunks if first else ()


def plan_cuts(dumps: Sequence[Dump]) -> list[list[int]]:
    """For each dump, the stored bytes at which a new span should begin."""
    left = sum(dump.xml_bytes for dump in dumps)
    plans = []
    for dump in dumps:
        cuts = [0]
        while dump.header:
            step = min(
                max((left - cuts[-1] * dump.packed.expansion) // 6, SMALLEST_SPAN), LARGEST_SPAN
            )
            step //= dump.packed.expansion
            if cuts[-1] + step + step // 2 > dump.packed.size:
                break
            cuts.append(cuts[-1] + step)
        left -= dump.xml_bytes
        plans.append(cuts[1:])
    return plans


def indexed_cuts(dump: Dump, cuts: Sequence[int], index: Location) -> list[int]:
    """Move each cut to the start of the next stream that a multistream index lists."""
    packed = Packed.of(index)
    with packed.explained(", or remove it: the dump can be read without"):
        n_pages = _pages_by_stream(packed)
        # What lies past the end of a cut-off dump is for its last span to report.
        streams = sorted(offset for offset in n_pages if offset + 10 <= dump.packed.size)
        later = {bisect_left(streams, cut) for cut in cuts}
        moved = [streams[number] for number in sorted(later) if number < len(streams)]
        for offset in moved + streams[-1:]:
            if not re.fullmatch(rb"BZh\d1AY&SY", dump.packed.file.read(offset, offset + 10)):
                raise InputError(
                    f"{index} is not the index of {dump.packed.file}: no stream begins at byte "
                    f"{offset:,}. Download both again, or remove the index."
                )
        last = max(n_pages, default=0)
        if last < dump.packed.size:
            rest = Span(dump, last, dump.packed.size).pages(allow_truncated=True)
            if page := next(islice(rest, n_pages[last], None), None):
                raise EOFError(f"before the page {page.title!r}")
    return moved


def _pages_by_stream(index: Packed) -> Counter[int]:
    offsets: Counter[bytes] = Counter()
    held = b""
    for chunk in index.chunks():
        lines, _, held = (held + chunk).rpartition(b"\n")
        held = held[:_LONGEST_OFFSET]  # the rest of a line is of no use, however long
        offsets.update(re.findall(rb"(?m)^(\d+):", lines))
    offsets.update(re.findall(rb"^(\d+):", held))
    return Counter({int(offset): count for offset, count in offsets.items()})


def spans_of(dump: Dump, cuts: Sequence[int], is_indexed: bool = False) -> list[Span]:
    bounds = pairwise([0, *cuts, dump.packed.size])
    return [Span(dump, start, end, is_indexed) for start, end in bounds]
