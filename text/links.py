"""When two link targets are the same: in two revisions of a page, or in two languages."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import unquote

from polydrift.text.languages import KNOWN_CODE, names_language

# An address in running text.
ADDRESS = re.compile(r"https?://[!#-'*-;=?-Z^-~]*[A-Za-z0-9/]")
_PARTS = re.compile(r"(?:(?:[a-z][a-z0-9+.-]*:)?//([^/?#]*))?([^?#]*)(?:\?([^#]*))?")
_HOST_PREFIX = re.compile(rf"^(?:(?:www|m|{KNOWN_CODE})\.(?=.*\.))+")
_PAGE_ENDING = re.compile(r"\.(?:mdx?|html?)$")
# Where an address may name its language: as a whole folder or the value of a setting, at the end
# of a page's name, or before a label of Sphinx's, whose labels are one namespace.
_LANGUAGE_MARKS = [
    re.compile(mark.format(code))
    for mark in (r"^(?:\w+=)?({})$", r"[._-]({})(?=(?:\.\w+)?$)", r"^({})_(?=[\w-]+$)")
    for code in (r"[a-z]{2,3}(?:[-_][a-z0-9]{2,4}){1,2}", "[a-z]{2,3}")
]
# A link into a repository is often pinned to a commit on one side only, or by a shorter id.
_REVISION = re.compile(r"(?:(?<=/blob)|(?<=/tree))/(?:[0-9a-f]{7,40}|main|master|HEAD)(?=/)")
_NO_NAME = frozenset({"", ".", "..", "index", "_index"})


class Target(NamedTuple):
    """The page that a link leads to, apart from how the link is spelled."""

    host: str
    path: tuple[str, ...]
    query: frozenset[str]
    # The language that the host names, as in de.wikipedia.org.
    edition: str

    @staticmethod
    @lru_cache(maxsize=10_000)
    def of(link: str, langs: tuple[str, ...] = ()) -> "Target":
        """Return the target, without the parts that only name one of these languages."""
        parts = _PARTS.match(unquote(link).strip().casefold())
        assert parts is not None
        host, path, query = parts.groups("")
        names = (_unmarked(name, langs) for name in _PAGE_ENDING.sub("", path).split("/"))
        # A form's fields may be filled in with words, which a translation has in its language.
        kept = (own for own in query.split("&") if not (langs and re.search("[ +]", own)))
        settings = frozenset(_unmarked(setting, langs) for setting in kept) - {""}
        bare = _HOST_PREFIX.sub("", host)
        edition = host.removesuffix(bare).removeprefix("www.")
        return Target(bare, tuple(n for n in names if n not in _NO_NAME), settings, edition)

    @property
    def name(self) -> str:
        """What is left of it wherever the page lies. Empty for a link within the page."""
        return self.path[-1] if self.path else self.host

    def leads_to(self, other: "Target") -> bool:
        """Return whether both may be one page, in two languages or by a relative link."""
        if not (self.query <= other.query or other.query <= self.query):
            return False
        if self.host and other.host:
            return self.host == other.host and (
                self.path == other.path or self.edition != other.edition
            )
        depth = min(len(self.path), len(other.path))
        return self.path[-depth:] == other.path[-depth:]


def is_same_page(one: str, other: str) -> bool:
    """Return whether two links in one language lead to one page. Fragments are not compared."""
    a, b = Target.of(one), Target.of(other)
    return a.query == b.query and a.edition == b.edition and a.leads_to(b)


def unmatched_links(
    source: Sequence[str],
    translation: Sequence[str],
    langs: tuple[str, ...],
    rewrites: Sequence[str] = (),
) -> tuple[list[str], list[str]]:
    """Return the links that only the source has, and those that only its translation has.

    A translation may lead to the same page in one of `langs`, and may use the rewrites, each of
    which is written OLD=NEW. Links within the page are left out, since headings are translated.
    """

    def targets(link: str, rules: Sequence[str]) -> list[Target]:
        forms = [link, *(link.replace(*split_rewrite(rule)) for rule in rules)]
        return [Target.of(_REVISION.sub("", form), langs) for form in forms]

    if set(source) == set(translation):
        return [], []
    ours = {link: targets(link, rewrites) for link in source}
    theirs = {link: targets(link, ()) for link in translation}
    lost, gained = _without_partner(ours, theirs), _without_partner(theirs, ours)
    if len(source) == len(translation) and bool(lost) != bool(gained):
        # One of two links to the same page has been replaced.
        both = [ours[link][0] for link in source], [theirs[link][0] for link in translation]
        names = [Counter(target.name for target in own) for own in both]
        lost_names, gained_names = set(names[0] - names[1]) - {""}, set(names[1] - names[0]) - {""}
        lost = lost or [k for k in ours if ours[k][0].name in lost_names]
        gained = gained or [k for k in theirs if theirs[k][0].name in gained_names]
    return lost, gained


def split_rewrite(rule: str) -> tuple[str, str]:
    """Return both sides of OLD=NEW. Where an address has an equals sign, " => " parts them."""
    old, _, new = rule.partition("=>" if "=>" in rule else "=")
    return old.strip(), new.strip()


def _without_partner(own: dict[str, list[Target]], others: dict[str, list[Target]]) -> list[str]:
    partners = {target for targets in others.values() for target in targets}
    return [
        link
        for link, targets in own.items()
        if any(target.name for target in targets)
        and partners.isdisjoint(targets)
        and not any(target.leads_to(partner) for target in targets for partner in partners)
    ]


@lru_cache(maxsize=10_000)
def _unmarked(name: str, langs: tuple[str, ...]) -> str:
    def removed(mark: re.Match[str]) -> str:
        return "" if any(names_language(mark[1], lang) for lang in langs) else mark[0]

    for pattern in _LANGUAGE_MARKS if langs else ():
        name = pattern.sub(removed, name)
    return name
