"""`model/` and `topics/`: a trained topic model as Parquet and JSON."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from pydantic import BaseModel

from polydrift import sampler
from polydrift.pipeline.corpus.tokens import WORDS
from polydrift.pipeline.runs import tables
from polydrift.pipeline.runs.run import Run
from polydrift.pipeline.topics.vocabulary import VOCABULARY_FILE, Vocabulary, word_ids
from polydrift.storage.location import Location
from polydrift.storage.parquet import part_file, read_parquet, write_parquet
from polydrift.text.tokenizers import TokenizerSpec

_PARAMETERS_FILE = "model.json"
_COUNTS_FILE = "topic_word_counts.parquet"
_TOP_WORDS = 30


class _Parameters(BaseModel):
    vocabulary_sizes: dict[str, int]
    tokenizers: dict[str, TokenizerSpec]
    alpha: list[float]
    beta: dict[str, float]


@dataclass(frozen=True)
class StoredModel:
    """A model's small facts. Its vocabulary and counts are read where they are needed."""

    folder: Location
    parameters: _Parameters

    @classmethod
    def of(cls, run: Run) -> "StoredModel":
        run.files("topics")
        folder = run.root / "model"
        return cls(folder, _Parameters.model_validate_json((folder / _PARAMETERS_FILE).read()))

    @property
    def vocabulary(self) -> Vocabulary:
        return Vocabulary(self.folder / VOCABULARY_FILE, self.parameters.vocabulary_sizes)

    @property
    def specs(self) -> dict[str, TokenizerSpec]:
        return self.parameters.tokenizers

    @property
    def n_topics(self) -> int:
        """It is 0 if the run's corpus was too small or too bare for topics."""
        return len(self.parameters.alpha) if any(self.parameters.vocabulary_sizes.values()) else 0

    def read(self, vocabulary: Vocabulary | None = None) -> sampler.Model:
        """The model, or what it knows of the words of another vocabulary."""
        table = read_parquet(self.folder / _COUNTS_FILE)
        words, topics, counts = (column.to_numpy() for column in table.columns)
        if vocabulary is None:
            vocabulary = self.vocabulary
        else:
            words = word_ids(self.vocabulary.read(), vocabulary.read())[words]
        fresh = sampler.empty_model(vocabulary.lang_starts, self.n_topics)
        beta = list(map(self.parameters.beta.get, vocabulary.langs, fresh.beta))
        known = words >= 0
        return sampler.model_from_counts(
            vocabulary.lang_starts,
            words[known],
            topics[known],
            counts[known],
            np.array(self.parameters.alpha),
            np.array(beta),
        )


def write_model(
    model: sampler.Model, vocabulary: Vocabulary, specs: dict[str, TokenizerSpec], out: Location
) -> None:
    """Write `topics/`, and what `model/` holds of the topic model beside its vocabulary."""
    parameters = _Parameters(
        vocabulary_sizes=vocabulary.sizes,
        tokenizers=specs,
        alpha=model.alpha.tolist(),
        beta=dict(zip(vocabulary.langs, model.beta.tolist(), strict=True)),
    )
    (out / "model" / _PARAMETERS_FILE).write(parameters.model_dump_json(indent=1).encode())
    # The wide copy of the counts has no name, so that it is freed before the top words are sorted.
    write_parquet(
        out / "model" / _COUNTS_FILE,
        pa.table(list(sampler.topic_word_counts(model)), schema=_COUNTS),
    )

    top = sampler.top_words(model, _TOP_WORDS)
    words = vocabulary.read().take(top.word)
    columns = [top.topic, words["lang"], top.rank + 1, words["word"], top.probability]
    topics = pa.table(columns, schema=tables.TOPICS)
    order = [(name, "ascending") for name in ("topic", "lang", "rank")]
    write_parquet(part_file(out / "topics", 0), topics.sort_by(order))


def write_no_topics(specs: dict[str, TokenizerSpec], out: Location) -> None:
    """Write an empty `topics/`, and a model that knows no word."""
    sizes = dict.fromkeys(specs, 0)
    parameters = _Parameters(vocabulary_sizes=sizes, tokenizers=specs, alpha=[], beta={})
    (out / "model" / _PARAMETERS_FILE).write(parameters.model_dump_json(indent=1).encode())
    write_parquet(out / "model" / VOCABULARY_FILE, WORDS.empty_table())
    write_parquet(part_file(out / "topics", 0), tables.TOPICS.empty_table())


_COUNTS = pa.schema({"word_id": pa.int32(), "topic": pa.int32(), "count": pa.int64()})
