"""Prose that stands in the translation as it does in the source."""

import math
import re
from collections.abc import Iterator
from itertools import groupby

from polydrift.align.blocks.aligned import Aligned
from polydrift.align.blocks.pairing import Bead, spanning
from polydrift.align.knowledge import Knowledge
from polydrift.checks.interface import HINT, LIKELY, Check, Finding
from polydrift.checks.translation import PageChecker
from polydrift.text.blocks import PARAGRAPH, QUOTATION
from polydrift.text.languages import same_language
from polydrift.text.quoting import quoted
from polydrift.text.sentences import is_finished
from polydrift.text.words import WORD

# A file's name, an address, a setting or a call.
_IDENTIFIER = re.compile(r"(?<![\w./@:=-])[\w./@:=-]*?\w(?:[/@=(_-]|[.:]\w)[\w./@:=-]*")
# In words: the least that is prose at all, and the least that is surely meant to be read.
_FEWEST_WORDS, _SURE_WORDS = 4, 8
# In letters, for scripts with no spaces.
_WORD_LENGTH = 3


class Copies(PageChecker):
    name = "copies"
    checks = (Check("copied", "untranslated", "untranslated", "Prose stands as in the source."),)

    def compare(self, aligned: Aligned, knowledge: Knowledge) -> Iterator[Finding]:
        if same_language(aligned.lang, aligned.source_lang):
            return
        source, translation = aligned.source, aligned.translation

        def state(bead: Bead) -> tuple[bool, bool]:
            is_copy = source.text(bead.source) == translation.text(bead.translation)
            return is_copy, any(o.blocks[n].ignored for o, own in aligned.sides(bead) for n in own)

        for (is_copy, _), group in groupby(aligned.path, state):
            run = {bead: _words(aligned, bead) for bead in group} if is_copy else {}
            if prose := {bead: words for bead, words in run.items() if words >= _FEWEST_WORDS}:
                yield _finding(aligned, prose)


def _finding(aligned: Aligned, prose: dict[Bead, float]) -> Finding:
    """Names, titles, tables and quotations rightly stay as they are, so those are only listed."""
    blocks = [aligned.source.blocks[bead.source.start] for bead in prose]
    own = {bead: block for bead, block in zip(prose, blocks, strict=True) if block.key != QUOTATION}
    read = sum(prose[bead] for bead, b in own.items() if is_finished(b.text) or b.kind == PARAGRAPH)
    share = sum(aligned.source.length(bead.source) for bead in own) / aligned.source.prose_length
    is_sure = read >= _SURE_WORDS or share > 0.5
    more = f" and {len(prose) - 1} more after it are" if blocks[1:] else " is"
    message = f"{quoted(blocks[0].text)}{more} still in {aligned.source_lang}. Translate it."
    there, here = aligned.places(spanning(list(prose)))
    log_odds = LIKELY * math.log1p(read / _SURE_WORDS + share) / 2 if is_sure else HINT
    return Finding.at(aligned.pair, "copied", message, here, there, log_odds=log_odds)


def _words(aligned: Aligned, bead: Bead) -> float:
    """Return the number of plain words in lower case: names and identifiers do not count."""
    if not all(bead) or aligned.source.is_code[bead.source.start]:
        return 0
    text = aligned.source.text(bead.source)
    for _, literal in aligned.source.all_literals(bead.source):
        text = text.replace(literal, " ")
    words = [word for word in WORD.findall(_IDENTIFIER.sub(" ", text)) if word == word.lower()]
    return sum(1 if word.islower() or word[1:] else 1 / _WORD_LENGTH for word in words)
