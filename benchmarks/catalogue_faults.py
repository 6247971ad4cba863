"""Faults to plant in catalogues. Each function returns a damaged copy, and where the damage is."""

import random
import re
from collections.abc import Sequence

from catalogue_corpora import Catalogue, Message

_DIRECTIVE = re.compile(r"%(?:\(\w+\))?[-#'\d.*$]*(?:<\w+>|[hljzL]*[a-zA-Z])|\$?\{[^{}]*\}|\$\w+")
_MARKUP = re.compile(rf"{_DIRECTIVE.pattern}|<[^<>]*>")


def damaged_format(text: str, rng: random.Random) -> str:
    """Return a text with one of the slips that translators make. Some of them do no harm."""
    marks = list(_DIRECTIVE.finditer(text))
    if not marks:
        return text + " %s"
    mark, other = rng.choice(marks), rng.choice(marks)
    own, cut = mark[0], rng.randrange(len(mark[0]))
    if mark.start() < other.start() and rng.random() < 0.5:
        between = text[mark.end() : other.start()]
        return text[: mark.start()] + other[0] + between + own + text[other.end() :]
    slips = [
        "",
        f"{own} {own}",
        f"{own} 20 % ",
        f"{own} 100%",
        f"{own}\n",
        own[:cut] + own[cut + 1 :],
        own[:cut] + rng.choice(" x1$.{}()l%I*") + own[cut:],
        own[:-1] + rng.choice("sdufxcrSD"),
        own.replace("%", "％").replace("{", "｛").replace("$", "＄"),
        own.upper(),
        own.replace("%", "%1$"),
        own[::-1],
    ]
    return text[: mark.start()] + rng.choice(slips) + text[mark.end() :]


def with_format_faults(catalogue: Catalogue, rng: random.Random) -> tuple[Catalogue, set[int]]:
    """Damage one form of each format string. msgfmt names only one entry with too few forms."""
    messages, planted, is_short = list(catalogue.messages), set(), rng.random() < 0.5
    for n, message in enumerate(messages):
        forms = list(message.forms)
        if is_short and forms[1:]:
            forms, is_short = forms[:-1], False
        elif message.syntaxes:
            form = rng.randrange(len(forms))
            forms[form] = damaged_format(forms[form], rng) or "?"
        if forms != list(message.forms):
            messages[n] = message._replace(forms=forms)
            planted.add(n)
    return catalogue._replace(messages=messages), planted


def with_shift(catalogue: Catalogue, rows: int, rng: random.Random) -> tuple[Catalogue, set[int]]:
    """Give a run of entries the translations of the entries above them, or below."""
    messages = list(catalogue.messages)
    first, step = rng.randrange(1, len(messages) - rows), rng.choice([-1, 1])
    for n in range(first, first + rows):
        text = catalogue.messages[n + step].forms[-1]
        messages[n] = messages[n]._replace(forms=[text] * len(messages[n].forms))
    return catalogue._replace(messages=messages), set(range(first, first + rows))


def with_foreign_entries(
    catalogue: Catalogue, others: Sequence[Catalogue], rng: random.Random
) -> tuple[Catalogue, set[int]]:
    """Replace up to three entries by other languages' translations of five words or more."""
    messages, planted = list(catalogue.messages), set()
    rows = {message.context or message.sources[0]: n for n, message in enumerate(messages)}
    for other in rng.sample(others, min(3, len(others))):
        long = [m for m in other.messages if _is_long(m) and (m.context or m.sources[0]) in rows]
        if long:
            message = rng.choice(long)
            n = rows[message.context or message.sources[0]]
            messages[n] = messages[n]._replace(forms=[message.forms[-1]] * len(messages[n].forms))
            planted.add(n)
    return catalogue._replace(messages=messages), planted


def _is_long(message: Message) -> bool:
    words = [
        word for word in _MARKUP.sub(" ", message.forms[-1]).split() if re.search(r"[^\W\d]", word)
    ]
    return len(words) >= 5 and message.forms[-1] != message.sources[-1]


def icu_messages(n_messages: int, rng: random.Random) -> list[tuple[str, str]]:
    """Return sound English messages with their French translations."""

    def part(depth: int) -> tuple[str, str]:
        name, kind = rng.choice("abcdef") + str(depth), rng.randrange(6 if depth < 2 else 3)
        if kind < 3:
            mark = [f"{{p{name}}}", f"{{n{name}, number}}", f"{{n{name}, number, percent}}"][kind]
            return f"the {mark}", rng.choice(["le {}", "l''{}", "c'est {}", "'{{' {} '}}'"]).format(
                mark
            )
        inner = part(depth + 1)
        if kind == 3:
            return tuple(f"{{s{name}, select, male {{x {t}}} other {{y {t}}}}}" for t in inner)
        return tuple(
            f"{{n{name}, plural, =0 {{no}} one {{# x {t}}} other {{# y {t}}}}}" for t in inner
        )

    pairs = ([part(0) for _ in range(rng.randint(1, 2))] for _ in range(n_messages))
    return [(" & ".join(p[0] for p in own), " & ".join(p[1] for p in own)) for own in pairs]


def damaged_icu(text: str, rng: random.Random) -> str:
    """Return a message with a sign lost or added, or a keyword or a name translated."""
    token = rng.choice(list(re.finditer(r"[{},#']|plural|select|other|number|\b[pns]\w\d", text)))
    slip = rng.choice(["", token[0] * 2, f"'{token[0]}", "autre" if token[0][1:] else "("])
    return text[: token.start()] + slip + text[token.end() :]
