"""Each entry of a translated catalogue beside its source's, paired by their keys."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from polydrift.align.entries.forms import Form, block_forms, keyed_forms
from polydrift.align.entries.parsing import Parsed, parsed
from polydrift.align.entries.plural_keys import convention
from polydrift.align.knowledge import Knowledge
from polydrift.text.blocks import FUZZY, Block
from polydrift.text.documents import Pair, View
from polydrift.text.entries import stem
from polydrift.text.scripts import HAN, HANGUL, KANA

# A file's own ratio of lengths counts for half once it has so many characters.
_PRIOR_CHARACTERS = 1000
# So many letters more than one a character of these scripts stands for.
_DENSE = (
    (re.compile(f"[{HAN}]"), 2.0),
    (re.compile(f"[{HANGUL}]"), 1.0),
    (re.compile(f"[{KANA}]"), 0.3),
)
_ANY_DENSE = re.compile(f"[{HAN}{HANGUL}{KANA}]")


@dataclass
class EntryPair:
    """One message, with all its plural forms."""

    # The form for most numbers comes last. Either side is empty where its file lacks the entry.
    sources: Sequence[Form]
    forms: Sequence[Form]
    # Of a bilingual file, the source string that stands beside the translation.
    string: Block | None = None
    # Of plural forms under keys of their own, how those keys are written.
    convention: str | None = None
    # Whether the source's own file lacks it, so that `sources` are those of `string`.
    is_extra: bool = False
    # Of an entry that the translation lacks, the one that it belongs after.
    after: Block | None = None

    @property
    def is_finished(self) -> bool:
        """Whether a program shows this translation, and there is a source to hold it against."""
        last = self.forms[-1].block if self.forms else None
        has_source = bool(self.sources and self.sources[-1].text)
        return has_source and last is not None and bool(last.text) and last.kind != FUZZY

    @cached_property
    def parsed(self) -> Parsed:
        return parsed(self.sources, self.forms)

    @cached_property
    def source_prose(self) -> str:
        """The words that a reader sees of the source's last form."""
        return " ".join(self.parsed.source_prose[-1].split())

    @cached_property
    def prose(self) -> str:
        """The same of the translation's."""
        return " ".join(self.parsed.prose[-1].split())

    @cached_property
    def lengths(self) -> tuple[float, float]:
        """The lengths of the source's prose and of the translation's, in letters."""
        return _length(self.source_prose), _length(self.prose)


class Catalogues:
    """A translated catalogue beside its source."""

    def __init__(self, pair: Pair, knowledge: Knowledge, siblings: Sequence[View] = ()) -> None:
        self.knowledge, self.siblings = knowledge, siblings
        self.pair, self.lang, self.source_lang = pair, pair.view.lang, pair.reference.lang
        self._strings = pair.view.other_blocks("source_blocks")
        their_strings = pair.reference.other_blocks("source_blocks")
        # With no template, a bilingual file is held against its own source strings.
        self.is_alone = self._strings is not None and their_strings is None
        self.source_blocks, self.template = by_key(pair.reference.blocks), by_key(their_strings)
        # In the translation's order, and then those that it lacks.
        self.entries = list(self._bundled() if self._strings is None else self._bilingual())
        self.entries += () if self.is_alone else list(self._absent())
        self.finished = [entry for entry in self.entries if entry.is_finished]

    @cached_property
    def expansion(self) -> float:
        """How many times longer the translation is than its source."""
        source, own = (sum(entry.lengths[side] for entry in self.finished) for side in (0, 1))
        return (own + _PRIOR_CHARACTERS) / (source + _PRIOR_CHARACTERS)

    def _bilingual(self) -> Iterator[EntryPair]:
        for block, string in zip(self.pair.view.blocks, self._strings or (), strict=True):
            source = string if self.is_alone else self.source_blocks.get(block.key or "")
            sources = block_forms(source or string)
            forms = block_forms(block, is_plural=len(sources) > 1)
            yield EntryPair(sources, forms, string, is_extra=source is None)

    def _bundled(self) -> Iterator[EntryPair]:
        plurals = self._plurals
        for block in self.pair.view.blocks:
            if plural := plurals.get(block.key or ""):
                is_first = bool(plural.forms) and block is plural.forms[0].block
                yield from [plural] * is_first
            else:
                source = self.source_blocks.get(block.key or "")
                sources = block_forms(source) if source else []
                yield EntryPair(sources, block_forms(block), is_extra=source is None)

    @cached_property
    def _plurals(self) -> dict[str, EntryPair]:
        """The entries whose plural forms have keys of their own, by each of those keys."""
        if self._strings is not None:
            return {}
        theirs, ours = self.source_blocks, by_key(self.pair.view.blocks)
        stems: dict[str, set[str]] = {}
        for key in theirs.keys() | ours.keys():
            if (own := stem(key)) != key:
                stems.setdefault(own, {own}).add(key)
        found: dict[str, EntryPair] = {}
        for name, keys in stems.items():
            source, translation = (
                {key.removeprefix(name): blocks[key] for key in keys if key in blocks}
                for blocks in (theirs, ours)
            )
            if source and (written := convention(source, translation, self.source_lang)):
                sources = keyed_forms(name, source, written, self.source_lang)
                forms = keyed_forms(name, translation, written, self.lang)
                entry = EntryPair(sources, forms, convention=written)
                found |= {form.block.key or "": entry for form in (*sources, *forms)}
        return found

    def _absent(self) -> Iterator[EntryPair]:
        own, after = by_key(self.pair.view.blocks), None
        for key, source in self.source_blocks.items():
            plural = self._plurals.get(key)
            if key in own or (plural and plural.forms):
                after = plural.forms[-1].block if plural else own[key]
            elif not plural or source is plural.sources[0].block:
                sources = plural.sources if plural else block_forms(source)
                yield EntryPair(sources, [], after=after)


def by_key(blocks: Sequence[Block] | None) -> dict[str, Block]:
    return {block.key or "": block for block in blocks or ()}


def _length(text: str) -> float:
    if text.isascii() or not _ANY_DENSE.search(text):
        return len(text)
    return len(text) + sum(more * len(script.findall(text)) for script, more in _DENSE)
