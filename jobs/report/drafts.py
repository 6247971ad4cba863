"""One document, cut to its share of the page."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from polydrift.jobs.report.differences import LONGEST_QUOTE, SHORTEST_QUOTE, listed, marks_in
from polydrift.jobs.report.excerpts import Piece, excerpt
from polydrift.jobs.report.html import clipped, size_of
from polydrift.pipeline.review import stored
from polydrift.pipeline.review.explanation.values import Explanation, Version
from polydrift.pipeline.review.hashes import Hashes
from polydrift.pipeline.review.verdicts import version_fingerprint
from polydrift.pipeline.tone.reading import ViewTone
from polydrift.signals.differences import Difference

Json = dict[str, Any]

_HINTS = 3
# With less room than this for each, a few versions are worth more than all.
VERSION_BYTES = 2500
_LEAST_CHARACTERS = 100
_LONGEST_WORD = 40
_WEB_ADDRESS = re.compile(r"https?://\S{1,2000}", re.IGNORECASE)


@dataclass(frozen=True)
class Drafts:
    explanation: Explanation
    texts: dict[str, str]
    hashes: Hashes
    source_lang: str | None

    def fitted(self, share: int) -> Json | None:
        """As much of it as takes under `share` bytes."""
        return next((draft for draft in self._drafts(share) if size_of(draft) < share), None)

    def _drafts(self, share: int) -> Iterator[Json]:
        """In ever less detail. Flagged differences give way last, and the surest last of all."""
        explanation = self.explanation
        outlier = explanation.scores["outlier_lang"]
        flagged = [d for d in explanation.differences if d.flagged]
        needed = {lang for d in flagged for lang in (d.lang, d.reference_lang)}
        versions = sorted(
            explanation.versions,
            key=lambda v: (
                *(v.lang != self.source_lang, v.lang != outlier, not v.flagged),
                *(v.lang not in needed, v.title != explanation.title),
            ),
        )
        differences = stored.with_few_hints(explanation.differences, _HINTS)
        length = max(map(len, self.texts.values()))
        if sum(map(len, self.texts.values())) < share:
            yield self._detail(versions, differences, length)
        fewest = max([2, *(n + 1 for n, v in enumerate(versions) if v.lang in needed)])
        for n_versions in max(fewest, share // VERSION_BYTES), fewest:
            characters = max(min(length, share), _LEAST_CHARACTERS)
            while characters >= _LEAST_CHARACTERS:
                yield self._detail(versions[:n_versions], differences, characters)
                characters = characters * 4 // 5
            differences = flagged
        while fewest > 2 or flagged:
            fewest, flagged = max(2, fewest * 2 // 3), flagged[: len(flagged) * 2 // 3]
            yield self._detail(versions[:fewest], flagged, _LEAST_CHARACTERS)

    def _detail(
        self, versions: list[Version], differences: list[Difference], characters: int
    ) -> Json:
        explanation, tone = self.explanation, self.explanation.tone
        quoted = min(max(characters // 2, SHORTEST_QUOTE), LONGEST_QUOTE)
        is_cut = any(version.n_characters > characters for version in versions)
        unlisted = Counter(d.flagged for d in explanation.differences)
        unlisted.subtract(d.flagged for d in differences)
        return {
            "differences": [listed(difference, quoted) for difference in differences],
            "unlisted": {"flagged": unlisted[True], "others": unlisted[False]},
            "versions": [
                self._version(
                    v,
                    excerpt(self.texts[v.lang], marks_in(v.lang, differences, quoted), characters),
                )
                for v in versions
            ],
            "tone": tone and {name: value for name, value in vars(tone).items() if name != "views"},
            "shortened": is_cut or len(versions) < len(explanation.versions) or unlisted[True] > 0,
        }

    def _version(self, version: Version, text: list[Piece]) -> Json:
        explanation, lang, better = self.explanation, version.lang, version.suggestion
        tones = explanation.tone.views if explanation.tone else []
        return {
            "lang": lang,
            "title": clipped(version.title),
            "url": version.url if _WEB_ADDRESS.fullmatch(version.url or "") else None,
            "file": version.file and clipped(version.file),
            "n_characters": version.n_characters,
            "flagged": version.flagged,
            "kind": version.kind,
            "fingerprint": version_fingerprint(
                explanation.doc_id, lang, self.hashes, self.source_lang
            ),
            "suggestion": better
            and {"doc_id": clipped(better.doc_id), "title": clipped(better.title)},
            "topics": [
                [topic.topic, round(topic.shares[lang], 3), _words(topic.words[lang][:4])]
                for topic in explanation.topics
                if lang in topic.shares
            ],
            "shared": _words(version.shared_anchors[:8]),
            "unmatched": _words(version.unmatched_anchors[:8]),
            "tone": next((_tone(view) for view in tones if view.lang == lang), None),
            "text": text,
        }


def _tone(view: ViewTone) -> Json:
    words = [[word.word, word.weight > 0] for word in view.words[:6]]
    return {"standard": view.standard_tone, "reason": view.reason, "words": words}


def _words(words: list[str]) -> list[str]:
    return [clipped(word, _LONGEST_WORD) for word in words]
