"""Each part's views as count matrices, one for each language with a lexicon."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pyarrow.compute as pc
from numpy.typing import NDArray
from scipy.sparse import csr_array

from polydrift.lexicon.rules import burst_sums
from polydrift.lexicon.sums import Bags, Floats, Sums
from polydrift.pipeline.corpus.tokens import PartTokens, Tokens, TokensFile
from polydrift.pipeline.corpus.views import Views
from polydrift.pipeline.execution.job import Job
from polydrift.pipeline.execution.shuffle import key_hashes
from polydrift.pipeline.tone.groups import Groups
from polydrift.pipeline.tone.words import Language
from polydrift.storage.arrays import read_arrays, write_arrays
from polydrift.storage.location import Location


class _Stored(NamedTuple):
    counts: NDArray[np.int32]
    words: NDArray[np.int32]
    view_starts: NDArray[np.int32]
    shape: NDArray[np.int64]
    lengths: Floats
    keys: NDArray[np.uint32]
    groups: NDArray[np.int32]

    def matrix(self) -> csr_array:
        return csr_array((self.counts, self.words, self.view_starts), shape=tuple(self.shape))


@dataclass(frozen=True)
class CountsFile:
    """One language's views in one part, in the order of `views/`."""

    language: Language
    part: int

    @property
    def file(self) -> Location:
        return self.language.folder / f"{self.part}.counts"

    def bags(self) -> Bags:
        stored, columns = read_arrays(self.file, _Stored), self.language.columns
        matrix = stored.matrix()
        domain = slice(columns.domain_start, columns.domain_start + columns.n_domain_words)
        return Bags(
            matrix[:, : columns.n_lexicon_words].astype(float),
            matrix[:, domain].sign().astype(float),
            stored.lengths,
            stored.keys,
            stored.groups,
        )

    def burst_sums(self) -> Sums:
        stored = read_arrays(self.file, _Stored)
        return burst_sums(stored.matrix().astype(float), stored.lengths)


@dataclass(frozen=True)
class Counts:
    """The parts that hold a language, and the number of counts stored in them."""

    language: Language
    files: list[CountsFile]
    size: int


def write_counts(
    job: Job, views: Views, tokens: Tokens, languages: list[Language], groups: Groups
) -> list[Counts]:
    parts = [(views.part(file.index), file) for file in tokens.parts()]
    sizes = job.map("count words", _count_part, parts, languages, groups)
    return [
        Counts(
            language,
            [CountsFile(language, part) for part, own in enumerate(sizes) if language.code in own],
            sum(own.get(language.code, 0) for own in sizes),
        )
        for language in languages
    ]


def _count_part(
    files: tuple[Location, TokensFile], languages: list[Language], groups: Groups
) -> dict[str, int]:
    views_file, tokens_file = files
    part = tokens_file.read()
    view_groups = groups.of(views_file, len(part.views))
    keys = key_hashes(part.views["doc_id"])
    sizes = {}
    for language in languages:
        rows = np.asarray(pc.equal(part.views["lang"], language.code), bool)
        if rows.any():
            matrix = _matrix(part, rows, language)
            stored = _Stored(
                matrix.data,
                matrix.indices,
                matrix.indptr,
                np.array(matrix.shape),
                np.diff(part.view_starts)[rows].astype(float),
                keys[rows],
                view_groups[rows],
            )
            write_arrays(CountsFile(language, tokens_file.index).file, stored)
            sizes[language.code] = int(matrix.nnz)
    return sizes


def _matrix(part: PartTokens, rows: NDArray[np.bool_], language: Language) -> csr_array:
    words = language.words().combine_chunks()
    lengths = np.diff(part.view_starts)
    # Words that are not counted go to one more column, which is then cut off.
    columns = np.asarray(pc.index_in(part.words["word"], words).fill_null(len(words)), np.int32)
    tokens = columns[part.tokens[np.repeat(rows, lengths)]]
    starts = np.cumsum(np.append(0, lengths[rows]), dtype=np.int32)
    matrix = csr_array(
        (np.ones(len(tokens), np.int32), tokens, starts), shape=(len(starts) - 1, len(words) + 1)
    )
    matrix.sum_duplicates()
    return matrix[:, :-1]
