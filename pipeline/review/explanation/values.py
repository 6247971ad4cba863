"""What an explanation holds. `polydrift explain --json` prints these fields."""

from dataclasses import dataclass
from typing import Any

from polydrift.pipeline.tone.reading import DocumentTone


@dataclass(frozen=True)
class Passage:
    """Characters `start:end` of a view's text, which have no counterpart."""

    start: int
    end: int
    text: str
    heading: str | None
    # The passage's own words that show its subject, and the topic that they belong to.
    words: list[str]
    topic: int
    # How much better the view's own topics explain the passage than the others' do, in nats.
    evidence: float
    # Whether that is enough to say so in a sentence.
    is_clear: bool


@dataclass(frozen=True)
class Suggestion:
    """A document that fits a view better than its own does."""

    doc_id: str
    title: str


@dataclass(frozen=True)
class Version:
    lang: str
    title: str
    # The revision that was read, or the file of a documentation tree.
    url: str | None
    file: str | None
    n_characters: int
    divergence: float | None
    mismatch: float | None
    suggestion: Suggestion | None
    # The languages that lack `passages`. These and the anchors come strongest first.
    compared_with: list[str]
    passages: list[Passage]
    shared_anchors: list[str]
    unmatched_anchors: list[str]


@dataclass(frozen=True)
class TopicShares:
    """A topic's share of each version, and its first words in each language."""

    topic: int
    shares: dict[str, float]
    words: dict[str, list[str]]

    @property
    def gap(self) -> float:
        return max(self.shares.values()) - min(self.shares.values())


@dataclass(frozen=True)
class Explanation:
    doc_id: str
    title: str
    # The document's row of `scores/`.
    scores: dict[str, Any]
    # The findings in plain words, the weightiest first.
    sentences: list[str]
    versions: list[Version]
    # The document's main topics, those that differ most first.
    topics: list[TopicShares]
    tone: DocumentTone | None
