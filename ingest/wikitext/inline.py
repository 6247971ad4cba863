"""Markup within a line: emphasis, behaviour switches and language variants."""

import re

from polydrift.ingest.wikitext.brackets import contains
from polydrift.ingest.wikitext.markers import JOINT

_QUOTES = re.compile(r"(''+)")
_SWITCH = re.compile(r"__([^\W_]++(?:_[^\W_]++){0,7}+)__(?!</(?:code|tt)>)")
_WIDE_SWITCH = re.compile(r"＿＿[^\W_]{1,30}+＿＿")
_ANY_CASE_SWITCHES = {"toc", "notoc", "forcetoc", "noeditsection", "nogallery", "notc", "nocc"}

_CONVERSION = re.compile(r"-\{((?:[^{}]|\{(?<!-\{)|\}(?!-))*+)\}-")
_FLAGS = re.compile(r"\s*+([A-Za-z; -]*+)\|")
_VARIANT = re.compile(r"(?:^|;|=>)\s*+((?:zh|sr|sh|kk|ku|uz|tg|gan|wuu|crh)(?:-[A-Za-z]++)?)\s*+:")
_PREFERRED_VARIANTS = ("zh-hans", "zh-cn", "zh", "zh-sg", "sr-ec")
_CONVERSION_DEPTH = 3


def drop_emphasis(text: str) -> str:
    """Remove bold and italics, and keep the apostrophes that MediaWiki would show."""
    parts: list[str] = []
    position = 0
    while (bold := text.find("'''", position)) >= 0:
        start = text.rfind("\n", position, bold) + 1
        end = text.find("\n", bold)
        end = len(text) if end < 0 else end
        parts += (text[position:start].replace("''", ""), _without_quote_runs(text[start:end]))
        position = end
    parts.append(text[position:].replace("''", ""))
    return "".join(parts)


def _without_quote_runs(line: str) -> str:
    """The rules of MediaWiki's Parser::doQuotes."""
    pieces = _QUOTES.split(line)
    words, runs = pieces[::2], [len(run) for run in pieces[1::2]]
    for i, run in enumerate(runs):
        if run == 4 or run > 5:
            runs[i] = 3 if run == 4 else 5
            words[i] += "'" * (run - runs[i])
    both = runs.count(5)
    if (runs.count(2) + both) % 2 and (runs.count(3) + both) % 2 and 3 in runs:
        # One bold mark is an apostrophe and an italic mark: by preference after a one-letter
        # word, then after a longer word, then after a space.
        bolds = (i for i, run in enumerate(runs) if run == 3)
        words[min(bolds, key=lambda i: (words[i][-1:] == " ", words[i][-2:-1] != " "))] += "'"
    return "".join(words)


def drop_switches(text: str) -> str:
    """Remove __NOTOC__ and its kin, whose local names are in capitals or a script without case."""

    def shown(switch: re.Match[str]) -> str:
        name = switch[1]
        capitals = name == name.upper() and not name.isdigit()
        return JOINT if capitals or name.lower() in _ANY_CASE_SWITCHES else switch[0]

    text = _SWITCH.sub(shown, text) if contains(text, "__") else text
    return _WIDE_SWITCH.sub("", text) if "＿" in text else text


def choose_variants(text: str) -> str:
    """Resolve the language converter's -{...}-, to simplified Chinese where there is a choice."""
    for _ in range(_CONVERSION_DEPTH):
        if "{" in text:
            text = _CONVERSION.sub(lambda conversion: _variant(conversion[1]), text)
    return text


def _variant(rule: str) -> str:
    if flags := _FLAGS.match(rule):
        rule = rule[flags.end() :]
        if "R" in flags[1]:
            return rule
        if {"H", "T", "-"} & {flag.strip() for flag in flags[1].split(";")}:
            return ""
    _, *pieces = _VARIANT.split(rule)
    if not pieces:
        return rule
    variants = dict(zip(pieces[::2], pieces[1::2], strict=True))
    code = next((code for code in _PREFERRED_VARIANTS if code in variants), pieces[0])
    return variants[code].partition(";")[0].strip()
