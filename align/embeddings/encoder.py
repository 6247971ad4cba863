"""What the checkers ask of a sentence encoder. `pipeline.encoder` loads one."""

from collections.abc import Hashable, Sequence
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from polydrift.kernels.arrays import Ints

# A row for each piece or text.
Vectors = NDArray[np.float32]


class Pieces(NamedTuple):
    """A text in the encoder's own units, which are words and parts of words."""

    ids: Ints
    # In characters.
    starts: Ints
    ends: Ints


class Encoder(Hashable, Protocol):
    @property
    def table(self) -> Vectors:
        """The vector of each piece out of context, by its id."""

    def pieces(self, text: str) -> Pieces: ...

    def in_context(self, sentences: Sequence[Ints]) -> Vectors:
        """The network's vector for each piece of some sentences, in their order.

        The last digits depend on which sentences are read together, so they are those of one view.
        """

    def for_matching(self, texts: Sequence[Ints]) -> list[Vectors]:
        """Return each text's vectors from the layer at which translations' pieces match best.

        They do not depend on which texts are read together.
        """


def unit(vectors: Vectors) -> Vectors:
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return np.asarray(vectors / np.maximum(lengths, np.float32(1e-9)))
