"""Every checker. They run in the order that their `reads` require, whatever their order here."""

from functools import cache

from polydrift.align.knowledge import Options
from polydrift.checks.article.disambiguation import Disambiguation
from polydrift.checks.article.embedded_texts import EmbeddedTexts
from polydrift.checks.article.glossary import WordTranslations
from polydrift.checks.article.length import Length
from polydrift.checks.article.pairs import Pairs
from polydrift.checks.article.passages import Passages
from polydrift.checks.article.subject import Subject
from polydrift.checks.article.untranslated import Untranslated
from polydrift.checks.catalogue import Entries
from polydrift.checks.interface import Check, Checker
from polydrift.checks.translation.alignments import Alignments
from polydrift.checks.translation.blocks import Blocks
from polydrift.checks.translation.code_blocks import CodeBlocks
from polydrift.checks.translation.copies import Copies
from polydrift.checks.translation.front_matter import FrontMatter
from polydrift.checks.translation.history import History
from polydrift.checks.translation.inline_code import InlineCode
from polydrift.checks.translation.lapses import Lapses
from polydrift.checks.translation.links import Links
from polydrift.checks.translation.numbers import Numbers
from polydrift.checks.translation.presence import Presence
from polydrift.checks.translation.sentences import Sentences
from polydrift.checks.translation.team import TeamHabits
from polydrift.checks.translation.wording import Wording

_OF_TRANSLATIONS: list[Checker] = [
    Blocks(),
    Wording(),
    Sentences(),
    Numbers(),
    InlineCode(),
    CodeBlocks(),
    Links(),
    Copies(),
    TeamHabits(),
    FrontMatter(),
    History(),
    Lapses(),
    Presence(),
    Alignments(),
    Entries(),
]
_OF_VIEWS: list[Checker] = [
    Disambiguation(),
    EmbeddedTexts(),
    Length(),
    Pairs(),
    Passages(),
    Subject(),
    Untranslated(),
    WordTranslations(),
]


@cache
def all_checkers() -> list[Checker]:
    """Return every checker. Translations need none of those that are imported here."""
    from polydrift.checks.article.conflicts import Conflicts
    from polydrift.checks.article.dates import Dates
    from polydrift.checks.article.digression import Digression
    from polydrift.checks.article.embedded_openings import EmbeddedOpenings
    from polydrift.checks.article.gaps import Gaps

    others = *_OF_VIEWS, Conflicts(), Dates(), Digression(), EmbeddedOpenings(), Gaps()
    return [*_OF_TRANSLATIONS, *sorted(others, key=lambda checker: checker.__module__)]


def all_checks() -> dict[str, Check]:
    """Return every check by its id."""
    return {check.id: check for checker in all_checkers() for check in checker.checks}


def checkers_for(options: Options, has_corpus: bool = True) -> list[Checker]:
    """Return the checkers that run under these settings."""
    checkers = [*_OF_TRANSLATIONS, *_OF_VIEWS] if options.source_lang else all_checkers()
    return [c for c in checkers if c.applies(options) and (has_corpus or not c.needs_corpus)]
