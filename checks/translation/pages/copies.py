"""Prose that stands in the translation as it does in the source."""

import math
import re
from collections.abc import Iterator
from itertools import groupby

from polydrift.align.blocks.pairing import Bead, spanning
from polydrift.checks.translation.pages.hints import Aligned, Hint
from polydrift.text.blocks import HEADING, ITEM, ROW
from polydrift.text.common_words import same_language
from polydrift.text.quoting import quoted

# Names, titles and identifiers rightly stay as they are, so only lower-case words count.
_WORD = re.compile(r"(?<![\w./@:=-])[^\W\d_]+(?![\w/@=(-]|\.\w)")
_SENTENCE_END = re.compile(r"[.!?:。！？؟।]\W*$")
_FEWEST_WORDS = 4
# In letters, for scripts with no spaces.
_WORD_LENGTH = 6


def copies(aligned: Aligned) -> Iterator[Hint]:
    if same_language(aligned.lang, aligned.source_lang):
        return
    source, translation = aligned.source, aligned.translation

    def state(bead: Bead) -> tuple[bool, bool]:
        is_copy = source.text(bead.source) == translation.text(bead.translation)
        return is_copy, any(o.blocks[n].ignored for o, own in aligned.sides(bead) for n in own)

    for (is_copy, _), group in groupby(aligned.path, state):
        run = [(bead, _words(aligned, bead)) for bead in group] if is_copy else []
        prose = [n for n, (_, words) in enumerate(run) if words >= _FEWEST_WORDS]
        if not prose:
            continue
        whole = spanning([run[prose[0]][0], run[prose[-1]][0]])
        blocks = [source.blocks[run[n][0].source.start] for n in prose]
        words = sum(run[n][1] for n in prose)
        features = {
            "size": math.log(words / _FEWEST_WORDS),
            "share": sum(source.length(run[n][0].source) for n in prose) / source.prose_length,
            "is_sentence": float(any(_SENTENCE_END.search(block.text) for block in blocks)),
            "is_listed": float(all(block.kind in (HEADING, ITEM, ROW) for block in blocks)),
        }
        more = f" and {len(prose) - 1} more after it are" if prose[1:] else " is"
        message = f"{quoted(blocks[0].text)}{more} still in {aligned.source_lang}. Translate it."
        yield Hint("copied", whole, message, features)


def _words(aligned: Aligned, bead: Bead) -> float:
    if not all(bead) or aligned.source.is_code[bead.source.start]:
        return 0
    text = aligned.source.text(bead.source)
    for n in bead.source:
        for literal in aligned.source.blocks[n].literals:
            text = text.replace(literal.text, " ")
    words = [word for word in _WORD.findall(text) if word == word.lower()]
    return sum(1 if word.islower() else max(1, 2 * len(word) / _WORD_LENGTH) for word in words)
