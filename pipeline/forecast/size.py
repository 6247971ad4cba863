"""How large a corpus is, from its files' sizes and a sample of its text."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from polydrift.ingest.dumps.wikis import survey
from polydrift.ingest.pieces import Piece
from polydrift.pipeline.corpus.sources import Corpus
from polydrift.pipeline.corpus.tokens import tokenizer_specs
from polydrift.pipeline.execution.shuffle import key_hashes
from polydrift.pipeline.settings.model import RunSettings
from polydrift.pipeline.topics.vocabulary import FREQUENT_SHARE_OF_VIEWS, cut
from polydrift.text.tokenizers import TokenizerSpec, tokenizer

_MOST_PIECES, _READ_BYTES, _SAMPLE_BYTES = 8, 160 << 20, 2 << 20
# Dumps are not sampled. These are of Wikipedia: the share of the XML that is articles' prose, an
# article's prose, and the tokens that the vocabulary's cut leaves of it.
PROSE_SHARE_OF_XML, _ARTICLE_BYTES, _TOKENS_A_BYTE = 0.3, 3000, 0.06
# Of the words that only one sampled view has, about this share is rare in the whole corpus too.
_TRULY_RARE = 0.5
# In prose about half of the words are in one view only. Below this, a sample has seen nearly all.
_FEW_NEW_WORDS = 0.1


@dataclass(frozen=True)
class Size:
    """`aligned` is the share of the text, and of the views, in documents that have several."""

    text_bytes: float
    views: float
    tokens: float
    langs: int
    aligned: float = 1.0
    xml_bytes: float = 0

    @classmethod
    def of_dumps(cls, xml_bytes: float, langs: int) -> "Size":
        text = xml_bytes * PROSE_SHARE_OF_XML
        return cls(text, text / _ARTICLE_BYTES, text * _TOKENS_A_BYTE, langs, xml_bytes=xml_bytes)


def size_of(corpus: Corpus, settings: RunSettings) -> Size:
    tables = _size_of_pieces(corpus.pieces, settings)
    if not corpus.dump_files:
        return tables
    wikis = survey(corpus.dump_files, settings.langs, settings.wiki).wikis
    dumps = Size.of_dumps(sum(dump.xml_bytes for wiki in wikis for dump in wiki.dumps), len(wikis))
    return Size(
        tables.text_bytes + dumps.text_bytes,
        tables.views + dumps.views,
        tables.tokens + dumps.tokens,
        tables.langs + dumps.langs,
        xml_bytes=dumps.xml_bytes,
    )


@dataclass
class _Reading:
    """What some pieces hold."""

    stated_bytes: float = 0
    text_bytes: int = 0
    views: int = 0
    is_whole: bool = True
    sample: list[pa.Table] = field(default_factory=list)


def _size_of_pieces(pieces: Sequence[Piece], settings: RunSettings) -> Size:
    stated = sum(piece.text_bytes for piece in pieces)
    reading = _read(pieces, settings.langs)
    if not reading.views:
        return Size(0, 0, 0, 0)
    sample, scale = pa.concat_tables(reading.sample), stated / max(reading.stated_bytes, 1)
    if reading.is_whole:  # otherwise a view's partners may lie in what was not read
        ids, counts = pc.value_counts(sample["doc_id"]).flatten()
        aligned = sample.filter(pc.is_in(sample["doc_id"], ids.filter(pc.greater(counts, 1))))
    else:
        aligned = sample
    specs = tokenizer_specs(settings, sample["lang"].unique().to_pylist())
    tokens = sum(_kept_tokens(aligned, spec, stated <= _SAMPLE_BYTES) for spec in specs.values())
    text_bytes, sampled = reading.text_bytes * scale, max(_text_bytes(sample), 1)
    return Size(
        text_bytes,
        reading.views * scale,
        tokens * text_bytes / sampled,
        len(specs),
        _text_bytes(aligned) / sampled,
    )


def _read(pieces: Sequence[Piece], langs: list[str]) -> _Reading:
    """Read some pieces, evenly spread, and keep a share of their documents."""
    chosen = pieces[:: -(-len(pieces) // _MOST_PIECES) or 1]
    stated = sum(piece.text_bytes for piece in chosen)
    share = _SAMPLE_BYTES / max(min(stated, _READ_BYTES), 1)
    reading = _Reading(is_whole=len(chosen) == len(pieces) and stated <= _READ_BYTES)
    for piece in chosen:
        limit = _READ_BYTES * piece.text_bytes / stated if stated > _READ_BYTES else np.inf
        for views in _up_to(limit, piece, reading):
            own = views.filter(pc.field("lang").isin(langs)) if langs else views
            reading.text_bytes += _text_bytes(own)
            reading.views += len(own)
            reading.sample.append(own.filter(key_hashes(own["doc_id"]) < share * 2**32))
    return reading


def _up_to(limit: float, piece: Piece, reading: _Reading) -> Iterator[pa.Table]:
    """A piece that is read to its end shows how much of its stated size is text."""
    size = 0
    for views in (table for table in piece.read(Counter()) if "text" in table.column_names):
        yield views.select(["doc_id", "lang", "text"])
        if (size := size + _text_bytes(views)) > limit:
            reading.stated_bytes += size
            return
    reading.stated_bytes += piece.text_bytes


def _kept_tokens(views: pa.Table, spec: TokenizerSpec, is_corpus: bool) -> float:
    texts = views.filter(pc.field("lang") == spec.lang)["text"].to_pylist()
    bags = [Counter(words) for words in map(tokenizer(spec), texts)]
    holders = Counter(word for bag in bags for word in bag)
    spectrum = Counter(holders.values())
    # The cut spares the frequent words of a small or narrow corpus. A sample only looks small.
    most = max(FREQUENT_SHARE_OF_VIEWS * len(bags), 1)
    if is_corpus or spectrum[1] < _FEW_NEW_WORDS * len(holders):
        _, most = cut(spectrum, len(bags), len(holders))
    return sum(
        n * (1 - _TRULY_RARE if holders[word] == 1 else holders[word] <= most)
        for bag in bags
        for word, n in bag.items()
    )


def _text_bytes(views: pa.Table) -> int:
    return int(pc.sum(pc.binary_length(views["text"]), min_count=0).as_py())
