import zlib

import numpy as np
import pytest
from baselines import encoder, similarity
from hypothesis import given
from hypothesis import strategies as st

from polydrift.pipeline.evaluation.metrics import auc


def encode(texts):
    """A toy multilingual model, for which upper case is the other language."""
    vectors = np.zeros((len(texts), 256))
    for row, text in enumerate(texts):
        for word in text.lower().split():
            vectors[row, zlib.crc32(word.encode()) % 256] += 1
    return vectors


@given(st.lists(st.sampled_from(["a", "word ", ". ", "。", "\n", "語" * 150, " "]), max_size=200))
def test_chunks_hold_the_whole_text_and_are_short(parts):
    text = "".join(parts)
    chunks = encoder.chunks(text)
    assert "".join("".join(chunks).split()) == "".join(text.split())
    assert all(len(chunk) <= 401 for chunk in chunks)


def test_a_chunk_is_encoded_once_and_keeps_its_cost(tmp_path):
    asked = []

    def load():
        return lambda texts: asked.extend(texts) or encode(texts)

    first = encoder.embed(["one\ntwo", "two"], tmp_path, load)
    second = encoder.embed(["two\nthree"], tmp_path, load)
    assert asked == ["one", "two", "three"]
    assert list(second.index) == ["three", "two"]
    assert second.seconds["two"] == first.seconds["two"]
    assert second.vector["two"] == pytest.approx(encode(["two"])[0])


def test_signals_find_swaps_and_insertions():
    rng = np.random.default_rng(0)

    def text(subject, lines=6):
        words = rng.integers(20, size=(lines, 16))
        return "\n".join(" ".join(f"w{subject}x{word}" for word in line) for line in words)

    first, second = [text(i) for i in range(100)], [text(i).upper() for i in range(100)]
    second[:10] = second[9::-1]
    second[10:20] = [f"{second[i]}\n{text(i + 50, 3).upper()}" for i in range(10, 20)]
    chunks = [chunk for view in first + second for chunk in encoder.chunks(view)]
    vectors = dict(zip(chunks, encode(chunks), strict=True))
    signals = similarity.signals(*(similarity.embedded(t, vectors) for t in (first, second)))
    for name, scores in signals.items():
        assert auc(scores[:10], scores[20:]).value > 0.95, name
    scores = similarity.joined(signals, np.arange(100) < 20, np.arange(100))
    assert auc(scores[10:20], scores[20:]).value > 0.95
