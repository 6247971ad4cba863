"""What is known beyond the documents at hand: the settings, and what a run has learned."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import pyarrow as pa

from polydrift.align.embeddings.encoder import Encoder
from polydrift.align.glossary import Glossary
from polydrift.kernels.logistic import Coefficients

Tables = Mapping[str, pa.Table]


@dataclass(frozen=True)
class Options:
    """The settings that checks heed."""

    source_lang: str | None = None
    # Regular expressions. A difference whose text holds a match is passed over.
    ignore: tuple[str, ...] = ()
    # Whether translations come with the revision of the source that they were made from.
    history: bool = False
    # Whether every word is judged, for `passages/`.
    passages: bool = False
    # Whether aligned sentences are written to `pairs/`.
    pairs: bool = False
    # The name and version of the sentence encoder, if there is one.
    encoder: str | None = None
    # The checks that are off, each as CHECK or CHECK:LANG.
    disable: tuple[str, ...] = ()
    # The parts of addresses that translations rightly replace, each as OLD=NEW.
    link_rewrites: tuple[str, ...] = ()
    # Whether articles that are linked to nothing are offered a document to join.
    suggest_links: bool = False

    def is_disabled(self, check: str, lang: str) -> bool:
        return check in self.disable or f"{check}:{lang}" in self.disable


def _no_encoder() -> Encoder:
    raise LookupError("No sentence encoder was given.")


@dataclass(frozen=True)
class Knowledge:
    """For one pair alone, the glossaries and the learned tables are empty."""

    options: Options
    # The source language first, then by their numbers of aligned views.
    langs: Sequence[str]
    glossary: Callable[[str], Glossary]
    # What a checker's `learn` returned, by the checker's name and the language.
    learned: Callable[[str, str], Tables]
    # The model's weights, by the id of a check or the name of another estimate.
    weights: Mapping[str, Coefficients]
    # The one that the options name. The first call loads it.
    encoder: Callable[[], Encoder] = _no_encoder
