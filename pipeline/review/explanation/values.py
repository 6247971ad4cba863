"""What an explanation holds. `polydrift explain --json` prints these fields."""

from dataclasses import dataclass
from typing import Any

from polydrift.pipeline.tone.reading import DocumentTone
from polydrift.scoring.differences import Difference


@dataclass(frozen=True)
class Passage:
    """Characters `start:end` of a view's text, which another lacks or gives otherwise."""

    start: int
    end: int
    text: str
    heading: str | None
    # Its first words that have no counterpart.
    words: list[str]
    # Its main topic. None if the model knows none of its words.
    topic: int | None
    # The log odds of its difference, and whether they are at least even.
    evidence: float
    is_clear: bool
    difference_id: str
    # Where all the words without a counterpart stand in the view's text.
    new_spans: list[tuple[int, int]]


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
    # The languages that `passages` differ from. These and the anchors come strongest first.
    compared_with: list[str]
    passages: list[Passage]
    shared_anchors: list[str]
    unmatched_anchors: list[str]
    # As in `view_scores/`.
    priority: float | None
    flagged: bool
    kind: str | None
    finding: str | None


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
    # The document's rows of `differences/`: the flagged ones first, then the surest.
    differences: list[Difference]
