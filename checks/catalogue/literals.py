"""The references, code, addresses, tags, numbers and abbreviations that a translation keeps."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from polydrift.align.entries.pairing import Catalogues, EntryPair
from polydrift.align.entries.parsing import SPHINX_SPAN
from polydrift.checks.entry_faults import CHANGED, Fault, written
from polydrift.checks.interface import HINT, LIKELY, Check
from polydrift.text.links import ADDRESS, unmatched_links
from polydrift.text.literals import unmatched_numbers
from polydrift.text.quoting import contrasted
from polydrift.text.values.numbers import FIGURE

CHECKS = (
    Check("entry_markup", *CHANGED, "A tag, reference, address or piece of code is lost."),
    Check("entry_number", *CHANGED, "An entry has another number than its source."),
    Check("entry_term", *CHANGED, "One abbreviation stands for another, such as PNG for SVG."),
)
# The text of these is shown as it is, and so is translated.
_PROSE_ROLES = re.compile(
    "abbr|dfn|emphasis|file|guilabel|index|kbd|math|menuselection|samp|strong|su[bp]|t|term|title.*"
)
_MOST_REPLACED = 2
_TITLED = re.compile(r"<([^<>]++)>\Z")
_OPENING_TAG = re.compile(r"<([\w-]++)[\s>]")
_CLOSING_TAG = re.compile(r"</([\w-]++)\s*+>")
# Many languages stress their words otherwise.
_EMPHASIS = frozenset({"b", "em", "i", "p", "q", "small", "span", "strong", "u"})
# No language has a name of its own for these formats and protocols.
_TERM = re.compile(
    r"(?<![A-Za-z\d_])(?:AAC|AVI|BMP|CSS|CSV|DOCX?|EPUB|FLAC|GIF|HTML|HTTPS?|IMAP|JPE?G|JSON|MP[34]"
    r"|ODT|OGG|PDF|PNG|POP3|PPTX?|RAR|RSS|RTF|S?FTP|SMTP|SQL|SSH|SVG|TCP|TIFF|TSV|TXT|UDP|WAV|WEBP"
    r"|WebP|XLSX?|XML|YAML|ZIP)(?![A-Z\d_])"
)


class _Lost(NamedTuple):
    span: tuple[int, int]
    # Whether the built page is the worse for it, and not just worded otherwise.
    is_fault: bool


def faults(catalogues: Catalogues) -> Iterator[Fault]:
    """Return those of each entry's last form. The others may leave out a number."""
    for entry in catalogues.finished:
        source, form = entry.sources[-1], entry.forms[-1]
        if source.text == form.text:
            continue
        if lost := list(_lost_markup(source.text, form.text, catalogues)):
            spans = [own.span for own in lost]
            told = contrasted(written(source, spans), [], "its source")
            odds = LIKELY if any(own.is_fault for own in lost) else HINT
            yield Fault(entry, "entry_markup", odds, told, lost=spans)
        texts = entry.parsed.source_prose[-1], entry.parsed.prose[-1]
        # An entry of one word or number is a setting, such as the first day of the week.
        if " " in source.text and FIGURE.search(texts[0]):
            values = unmatched_numbers(*texts, catalogues.source_lang, catalogues.lang)
            numbers = ([(own.start, own.end) for own in side] for side in values)
            yield from _replaced(entry, "entry_number", *numbers)
        if terms := _terms_only_in(*texts):
            yield from _replaced(entry, "entry_term", terms, _terms_only_in(*texts[::-1]))


def _replaced(
    entry: EntryPair, check: str, lost: list[tuple[int, int]], gained: list[tuple[int, int]]
) -> Iterator[Fault]:
    if lost and gained:
        texts = written(entry.sources[-1], lost), written(entry.forms[-1], gained)
        # Where many differ, they are mostly an example that was made anew, such as a date.
        odds = LIKELY if max(len(lost), len(gained)) <= _MOST_REPLACED else HINT
        yield Fault(entry, check, odds, contrasted(*texts, "its source"), lost=lost, gained=gained)


def _terms_only_in(text: str, other: str) -> list[tuple[int, int]]:
    if text[1:].islower():
        return []
    terms = [(term.span(), term[0].upper().replace("JPEG", "JPG")) for term in _TERM.finditer(text)]
    other = other.upper().replace("JPEG", "JPG") if terms else other
    lacking = {term for term in {term for _, term in terms} if term not in other}
    return [span for span, term in terms if term in lacking]


def _lost_markup(source: str, translation: str, catalogues: Catalogues) -> Iterator[_Lost]:
    if "`" in source:
        yield from _lost_of_sphinx(source, translation)
    if "/" not in source:
        return
    theirs = {address[0]: address.span() for address in ADDRESS.finditer(source)}
    ours, langs = ADDRESS.findall(translation), (catalogues.source_lang, catalogues.lang)
    rewrites = catalogues.knowledge.options.link_rewrites
    for address in unmatched_links(list(theirs), ours, langs, rewrites)[0] if theirs else ():
        # Another address in its place is mostly the same page in the reader's language.
        yield _Lost(theirs[address], is_fault=not ours)
    opened = set(_OPENING_TAG.findall(translation))
    kept = set(_CLOSING_TAG.findall(translation.lower()))
    for tag in _CLOSING_TAG.finditer(source):
        if tag[1].lower() not in kept:
            yield _Lost(tag.span(), is_fault=tag[1] in opened or tag[1].lower() not in _EMPHASIS)


def _lost_of_sphinx(source: str, translation: str) -> Iterator[_Lost]:
    targets = {_target(span) for span in SPHINX_SPAN.finditer(translation) if span["body"]}
    whole, plain = _squeezed(translation), _squeezed(SPHINX_SPAN.sub(" ", translation))
    for span in SPHINX_SPAN.finditer(source):
        if span["code"]:
            if _squeezed(span["code"]) not in whole:
                yield _Lost(span.span(), is_fault=not span["code"].replace(" ", "").isalpha())
        elif not (_PROSE_ROLES.fullmatch(span["role"] or span["myst"]) or _target(span) in targets):
            # One that stands as plain text has only lost its link.
            yield _Lost(span.span(), _target(span) not in plain)


def _target(span: re.Match[str]) -> str:
    """Return what a reference leads to. It may be given a title of its own."""
    titled = _TITLED.search(span["body"])
    return _squeezed(titled[1] if titled else span["body"]).lstrip("~!.").removesuffix("()")


def _squeezed(text: str) -> str:
    return "".join(text.split()).casefold()
