"""Pairing a text's braces with mwparserfromhell.

It is given a mask of the text, in which only what MediaWiki's preprocessor heeds is left: so a
stray quote or tag cannot make it lose a template. Its flat tokens take a tenth of the time of its
tree. They are not a promised interface, so pyproject.toml bounds its version.
"""

import re

from mwparserfromhell.parser import tokens
from mwparserfromhell.parser._tokenizer import CTokenizer

from polydrift.ingest.wikitext.braces import Marks, Pair, plain_marks

# The tokenizer reads on to the end from every opener that is not closed, and again for each one
# that lies inside such a try. So it gets only texts that pair off within this depth.
_DEEPEST = 24
_MASK = bytes(byte if byte in b"{}[]|=" else ord("a") for byte in range(256))
_LONE = re.compile(rb"\{(?<!\{\{)(?!\{)|\}(?<!\}\})(?!\})|\[(?<!\[\[)(?!\[)|\](?<!\]\])(?!\])")
_PAIR = re.compile(rb"\{\{\{[a|=]*+\}\}\}|\{\{[a|=]*+\}\}|\[\[[a|=]*+\]\]")
_PIPE = re.compile(r"\|")
_LINK_SIGNS = {tokens.WikilinkOpen: 2, tokens.WikilinkSeparator: 1, tokens.WikilinkClose: 2}
_OPENERS = {tokens.TemplateOpen: 2, tokens.ArgumentOpen: 3}
_CLOSERS = (tokens.TemplateClose, tokens.ArgumentClose)


def library_marks(text: str) -> Marks | None:
    # One byte stands for each character, so places in the mask are places in the text.
    rest = mask = _LONE.sub(b"a", text.encode("ascii", "replace").translate(_MASK))
    for _ in range(_DEEPEST):
        rest, count = _PAIR.subn(b"a", rest)
        if not count:
            break
    if b"{" in rest or b"[" in rest:
        return plain_marks(text)
    opened, at, links = [Pair(0, 0, 0, [])], 0, 0
    # At the start, an equals sign would open a heading.
    for token in CTokenizer().tokenize(re.sub("^=", "a", mask.decode()), 0, True):
        kind = type(token)
        if kind is tokens.Text and "{" in token["text"]:
            # It has refused a name that MediaWiki takes, as in {{#if:[[a]]|b}}.
            return plain_marks(text)
        if kind is tokens.Text or kind in _LINK_SIGNS:
            # MediaWiki ends a parameter's default at a further pipe, and the library does not.
            if kind is tokens.Text and opened[-1].width == 3 and not links:
                opened[-1].marks.extend(at + pipe.start() for pipe in _PIPE.finditer(token["text"]))
            links += (kind is tokens.WikilinkOpen) - (kind is tokens.WikilinkClose)
            at += _LINK_SIGNS.get(kind) or len(token["text"])
        elif kind in _OPENERS:
            opened.append(Pair(at, at, _OPENERS[kind], []))
            at += _OPENERS[kind]
        elif kind in _CLOSERS:
            pair = opened.pop()
            at += pair.width
            opened[-1].marks.append(pair._replace(end=at))
        else:
            opened[-1].marks.append(at)
            at += 1
    return opened[0].marks
