"""The product's sentence encoder, with a folder that keeps whatever its network has read."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path

import numpy as np

from polydrift.align.embeddings.encoder import Encoder, Pieces
from polydrift.align.knowledge import Knowledge
from polydrift.pipeline.encoder import loaded, pin

MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
LABSE = "sentence-transformers/LaBSE"


class CachedEncoder:
    def __init__(self, model: str, cache: Path) -> None:
        self.pinned = pin(model)
        self.folder = cache / hashlib.sha256(self.pinned.encode()).hexdigest()[:16]
        self.folder.mkdir(parents=True, exist_ok=True)

    @cached_property
    def _encoder(self) -> Encoder:
        return loaded(self.pinned)

    @property
    def table(self) -> np.ndarray:
        return self._encoder.table

    def pieces(self, text: str) -> Pieces:
        return self._encoder.pieces(text)

    def in_context(self, sentences: Sequence[np.ndarray]) -> np.ndarray:
        if not (file := self.file_of(sentences)).exists():
            np.save(file, self._encoder.in_context(sentences))
        return np.load(file)

    def for_matching(self, texts: Sequence[np.ndarray]) -> list[np.ndarray]:
        files = [self.file_of([ids]).with_suffix(".matching.npy") for ids in texts]
        unread = {file: ids for file, ids in zip(files, texts, strict=True) if not file.exists()}
        for file, vectors in zip(
            unread, self._encoder.for_matching([*unread.values()]), strict=True
        ):
            np.save(file, vectors)
        return [np.load(file) for file in files]

    def added_to(self, knowledge: Knowledge) -> Knowledge:
        options = replace(knowledge.options, encoder=self.pinned)
        return replace(knowledge, options=options, encoder=lambda: self)

    def file_of(self, sentences: Sequence[np.ndarray]) -> Path:
        key = repr([ids.tolist() for ids in sentences]).encode()
        return self.folder / f"{hashlib.sha256(key).hexdigest()}.npy"
