"""Links and images that one of two paired blocks has, and the other has not."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from urllib.parse import unquote

from polydrift.align.blocks.aligned import Aligned
from polydrift.align.blocks.pairing import Bead
from polydrift.align.blocks.vocabulary import words_in
from polydrift.align.knowledge import Knowledge
from polydrift.checks.interface import Check, Finding
from polydrift.checks.translation import CHANGED, PageChecker, change
from polydrift.text.blocks import LINK
from polydrift.text.documents import Place
from polydrift.text.languages import names_language
from polydrift.text.links import ADDRESS, Target, unmatched_links
from polydrift.text.literals import joined

_IMAGE = re.compile(r"\.(?:png|jpe?g|gif|svg|webp|avif)(?:$|[?#])|/(?:img|images?)/[^/]+$", re.I)


class Links(PageChecker):
    name = "links"
    checks = (Check("link", *CHANGED, "A link or image leads elsewhere, is gone, or is broken."),)

    def compare(self, aligned: Aligned, knowledge: Knowledge) -> Iterator[Finding]:
        for bead, ours, theirs in aligned.differing_literals(LINK):
            yield from _findings(aligned, bead, ours, theirs, knowledge.options.link_rewrites)


def _findings(
    aligned: Aligned, bead: Bead, ours: list[str], theirs: list[str], rewrites: Sequence[str]
) -> Iterator[Finding]:
    source, translation = (own.text(blocks) for own, blocks in aligned.sides(bead))
    if broken := [
        link
        for link in ours
        if link not in theirs and f"({link})" in translation and "]" in translation
    ]:
        finding = _finding(aligned, bead, broken, [], is_rule=True)
        message = f"The link to {broken[0]} is broken, and shows as text. Mend its markup."
        yield replace(finding, message=message)
        return
    # Most sites make a link of an address that stands by itself.
    both = ours + ADDRESS.findall(source), theirs + ADDRESS.findall(translation)
    lost, gained = unmatched_links(*both, (aligned.source_lang, aligned.lang), rewrites)
    lost, gained = [link for link in lost if link in ours], [k for k in gained if k in theirs]
    if lost and gained and all(_is_localised(aligned, link, lost) for link in gained):
        if len(lost) == len(gained):
            return
        lost, gained = lost, []
    if lost or gained:
        # Screenshots are rightly taken anew in each language.
        is_image = (
            not source
            or all(map(_IMAGE.search, lost or gained))
            or all(map(_IMAGE.search, gained or lost))
        )
        is_rule = bool(lost and gained) and aligned.is_sure(bead) and not is_image
        yield _finding(aligned, bead, lost, gained, is_rule, is_image)


def _is_localised(aligned: Aligned, link: str, originals: Sequence[str]) -> bool:
    """Return whether a link leads to a page in the translation's language."""
    target = Target.of(link)
    if target.host and all(target.host != Target.of(other).host for other in originals):
        # A site in the reader's language stands in for the source's.
        marks = target.edition.strip("."), target.host.rpartition(".")[2], *target.path[:1]
        if (
            any(names_language(mark, aligned.lang) for mark in marks)
            or not "".join(target.path).isascii()
        ):
            return True
    words = words_in(" ".join(target.path))
    return aligned.team.translates_addresses and aligned.has_own_words(words)


def _finding(
    aligned: Aligned,
    bead: Bead,
    lost: list[str],
    gained: list[str],
    is_rule: bool,
    is_image: bool = False,
) -> Finding:
    places: list[Place] = []
    for (skeleton, blocks), links in zip(aligned.sides(bead), (lost, gained), strict=True):
        # A translator is to find the target in the file, so it is quoted with its escapes.
        written = {unquote(k.target): k.target for n in blocks for k in skeleton.blocks[n].links}
        text, spans = joined([written.get(link, link) for link in links])
        places.append(skeleton.place(blocks, text or None)._replace(spans=spans))
    doubts = None if is_rule else {"is_image": is_image}
    finding = change(aligned, "link", places, doubts, "a link to {}", repr((lost, gained)))
    # All links to a site that has moved are one flood, however their paths have changed.
    hosts = [sorted({Target.of(link).host for link in own}) for own in (lost, gained)]
    has_moved = all(hosts) and hosts[0] != hosts[1]
    return replace(finding, pattern=repr(hosts)) if has_moved else finding
