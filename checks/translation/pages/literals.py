"""Inline code and links that one of two paired blocks has, and the other has not."""

import re
import unicodedata
from collections.abc import Iterator, Sequence

from polydrift.align.blocks.pairing import Bead
from polydrift.checks.translation.pages.hints import Aligned, Hint
from polydrift.text.blocks import CODE, LINK
from polydrift.text.links import ADDRESS, Target

_IMAGE = re.compile(r"\.(?:png|jpe?g|gif|svg|webp|avif)$", re.I)
_FORM = re.compile(r"[\s\"'`“”‘’]+|\(\)|[.,:;]$")
# A link into a repository is often pinned to a commit on one side only, or by a shorter id.
_REVISION = re.compile(r"(?:(?<=/blob)|(?<=/tree))/(?:[0-9a-f]{7,40}|main|master|HEAD)(?=/)")
_PLAIN_WORDS = re.compile(r"(?:[^\W\d_]|[ {}<>])+")


def literals(aligned: Aligned) -> Iterator[Hint]:
    for bead in aligned.prose_pairs:
        ours = aligned.source.literals(bead.source)
        theirs = aligned.translation.literals(bead.translation)
        for kind, check in ((CODE, _inline_code), (LINK, _links)) if ours != theirs else ():
            texts = [[text for k, text in own if k == kind] for own in (ours, theirs)]
            if set(texts[0]) != set(texts[1]):
                yield from check(aligned, bead, *texts)


def _inline_code(
    aligned: Aligned, bead: Bead, ours: Sequence[str], theirs: Sequence[str]
) -> Iterator[Hint]:
    lost = _code_not_in(ours, theirs, aligned.translation.text(bead.translation))
    gained = _code_not_in(theirs, ours, aligned.source.text(bead.source))
    if not lost and not gained:
        return
    source, translation = aligned.source.whole_text, aligned.translation.whole_text
    features = {
        "is_replaced": float(bool(lost and gained)),
        "is_only_gained": float(not lost),
        # The other page has it nowhere, as when something is new or was renamed.
        "is_new": float(any(code not in translation for code in lost)),
        "is_gone": float(any(code not in source for code in gained)),
        "is_translated": float(any(map(aligned.has_own_words, gained))),
        "is_plain": float(all(map(_PLAIN_WORDS.fullmatch, [*lost, *gained]))),
    }
    features["is_inflected"] = float(set(map(_uninflected, lost)) == set(map(_uninflected, gained)))
    message = changed(aligned, [f"`{c}`" for c in lost], [f"`{c}`" for c in gained])
    yield Hint("inline_code", bead, message, features, repr((lost, gained)))


def _code_not_in(codes: Sequence[str], others: Sequence[str], text: str) -> list[str]:
    """Code that has only lost its backticks is still there."""
    bare, text = set(map(_bare, others)), text.casefold()
    return [
        code
        for code in dict.fromkeys(codes)
        if _bare(code) not in bare and not _stands_in(code, text, others)
    ]


def _bare(code: str) -> str:
    return _FORM.sub("", unicodedata.normalize("NFKC", code))


def _uninflected(code: str) -> str:
    """English prose puts a name in the plural, or capitalises it, and a translation undoes that."""
    return code.casefold().removesuffix("s") if code.isalpha() else code


def _stands_in(code: str, text: str, codes: Sequence[str]) -> bool:
    """As a whole, so `5m` is not in "15m", nor `--all` in "--all-users"."""
    code = unicodedata.normalize("NFKC", code).removesuffix("()")
    if any(code != other and code.casefold() == other.casefold() for other in codes):
        return False
    code, start = code.casefold(), -1
    while (start := text.find(code, start + 1)) >= 0:
        around = text[max(start - 1, 0) : start] + text[start + len(code) :][:1]
        if not any(c in "_-" or (c.isascii() and c.isalnum()) for c in around):
            return True
    return False


def _links(
    aligned: Aligned, bead: Bead, ours: Sequence[str], theirs: Sequence[str]
) -> Iterator[Hint]:
    source = aligned.source.text(bead.source)
    translation = aligned.translation.text(bead.translation)
    # Most sites make a link of an address that stands by itself.
    lost = _links_not_in(ours, [*theirs, *ADDRESS.findall(translation)])
    gained = _links_not_in(theirs, [*ours, *ADDRESS.findall(source)])
    lost += [link for link in ours if f"] ({link})" in translation and link not in lost]
    if not lost and not gained:
        return
    features = {
        "is_replaced": float(bool(lost and gained)),
        "is_only_gained": float(not lost),
        "is_new": float(any(Target.of(k).name not in aligned.translation.link_names for k in lost)),
        "is_image": float(all(_IMAGE.search(Target.of(link).name) for link in [*lost, *gained])),
        "is_other_site": float(
            bool(lost and gained) and Target.of(lost[0]).host != Target.of(gained[0]).host
        ),
        # Its target shows as text, so the markup around it is broken.
        "is_broken": float(any(f"({link})" in translation for link in lost)),
    }
    shown = ([f"a link to {own[0]}", *own[1:]] if own else [] for own in (lost, gained))
    hint = Hint("link", bead, changed(aligned, *shown), features, repr((lost, gained)))
    if features["is_broken"]:
        hint.message = f"The link to {lost[0]} is broken, and shows as text. Mend its markup."
    if lost:
        hint.source_place = aligned.source.place(bead.source, " ".join(lost))
    if gained:
        hint.place = aligned.translation.place(bead.translation, " ".join(gained))
    yield hint


def _links_not_in(links: Sequence[str], others: Sequence[str]) -> list[str]:
    targets = [Target.of(_REVISION.sub("", other)) for other in others]
    return [
        link
        for link in dict.fromkeys(links)
        if (target := Target.of(_REVISION.sub("", link))).name
        and not any(map(target.leads_to, targets))
    ]


def changed(aligned: Aligned, lost: Sequence[str], gained: Sequence[str]) -> str:
    """The message for what only the source's block has, and what only the translation's."""
    version, source = f"The {aligned.lang} version", f"the {aligned.source_lang} source"
    if lost and gained:
        return f"{version} has {_listed(gained)} where {source} has {_listed(lost)}."
    if lost:
        return f"{version} lacks {_listed(lost)}, which {source} has here."
    return f"{version} has {_listed(gained)}, which {source} does not have here."


def _listed(items: Sequence[str], most: int = 3) -> str:
    return ", ".join(items[:most]) + (f" and {len(items) - most} more" if items[most:] else "")
