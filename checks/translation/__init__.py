"""Checks of a translated page against its source, and what those that read its blocks share."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from math import log

from rapidfuzz.distance import Postfix, Prefix

from polydrift.align.blocks.aligned import Aligned, aligned_documents
from polydrift.align.knowledge import Knowledge, Options
from polydrift.checks.interface import LIKELY, Checker, Evidence, Finding
from polydrift.text.documents import Documents, Place
from polydrift.text.quoting import contrasted
from polydrift.text.words import TOKEN

# The `kind` of a difference, and that of the version that it flags.
MISSING, EXTRA = ("missing", "missing_content"), ("extra", "extra_content")
CHANGED = "changed", "changed_content"
# More languages that do not have a difference say no more against it.
_MOST_WITNESSES = 3
# What a witness adds to the log odds of a rule, which orders the queue.
_WITNESSED = log(3)


class PageChecker(Checker):
    """A checker of each translation that is aligned with its source.

    An edit of the source shows in all the translations that it left stale. So a document's other
    languages are witnesses: every estimate gets the features `is_confirmed` and `dissent`.
    """

    def applies(self, options: Options) -> bool:
        return options.source_lang is not None

    def compare(self, aligned: Aligned, knowledge: Knowledge) -> Iterable[Finding]:
        """Return what differs between one translation and its source."""
        raise NotImplementedError

    def measure(self, documents: Documents, knowledge: Knowledge) -> Evidence:
        findings: list[Finding] = []
        for pages in documents.shared(aligned_documents, knowledge):
            findings += _witnessed([list(self.compare(page, knowledge)) for page in pages])
        return Evidence(findings=findings)


def change(
    aligned: Aligned,
    check: str,
    places: Sequence[Place],
    doubts: Mapping[str, float] | None,
    form: str = "{}",
    identity: str | None = None,
) -> Finding:
    """Return a finding of what the spans of the source's place and the translation's hold.

    With no `doubts` it is a rule's. Else those are its features. The message shows each span in
    the given `form`.
    """
    there, here = places
    lost, gained = there.marked, here.marked
    told = contrasted(
        map(form.format, lost), map(form.format, gained), f"the {aligned.source_lang} source"
    )
    message = f"The {aligned.lang} version {told}"
    if doubts is None:
        finding = Finding.at(aligned.pair, check, message, here, there, {}, LIKELY, identity)
    else:
        features = {"is_replaced": bool(lost and gained), "is_only_gained": not lost, **doubts}
        finding = Finding.at(aligned.pair, check, message, here, there, features, None, identity)
    return replace(finding, pattern=_pattern(" ".join(lost), " ".join(gained)))


def _pattern(lost: str, gained: str) -> str:
    """Return what is left of both without their common start and end, such as two hosts' names."""
    old, new = TOKEN.findall(lost), TOKEN.findall(gained)
    start = Prefix.similarity(old, new)
    end = Postfix.similarity(old[start:], new[start:])
    # One word and its sign on either side say what was replaced: "config" and "content.config".
    start, end = (max(n - 2, 0) if len(old) == start + end else n for n in (start, end))
    return repr((old[start : len(old) - end], new[start : len(new) - end]))


def _witnessed(by_translation: Sequence[Sequence[Finding]]) -> Iterator[Finding]:
    witnesses = Counter(m for own in by_translation for m in {m for f in own for m in _marks(f)})
    dissent = min(len(by_translation) - 1, _MOST_WITNESSES) / _MOST_WITNESSES
    for finding in (finding for own in by_translation for finding in own):
        is_confirmed = any(witnesses[mark] > 1 for mark in _marks(finding))
        if finding.log_odds is None:
            more = {"is_confirmed": is_confirmed, "dissent": dissent * (not is_confirmed)}
            yield replace(finding, features={**finding.features, **more})
        else:
            is_raised = is_confirmed and finding.log_odds >= 0
            yield replace(finding, log_odds=finding.log_odds + _WITNESSED * is_raised)


def _marks(finding: Finding) -> list[tuple[str, str | None, int]]:
    """Return what it has in common with the same finding in another language."""
    place = finding.reference_place
    lines = range(place.line, (place.last_line or place.line) + 1) if place.line else None
    return [(finding.check, finding.pattern, n) for n in lines or [place.start or 0]]
