import numpy as np

from polydrift.pipeline.evaluation.neighbours import Neighbours


def test_the_closest_is_that_of_a_dense_cosine():
    counts = np.random.default_rng(0).poisson(3 / np.arange(1, 301) ** 0.6, (80, 300))
    texts = [" ".join(f"w{word}" for word in np.repeat(range(300), row)) for row in counts]
    idf = np.log(81 / np.maximum((counts > 0).sum(axis=0), 1))
    vectors = np.where(counts, 1 + np.log(np.maximum(counts, 1)), 0) * idf
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    closest = (vectors @ vectors.T - 2 * np.eye(80)).argmax(axis=1)
    index = Neighbours(texts)
    assert [index.of(text)[0] for text in range(80)] == closest.tolist()


def test_text_without_spaces_has_neighbours():
    index = Neighbours(["京都の寺院である", "東京の鉄道路線", "奈良の寺院のひとつ", ""])
    assert index.of(0)[0] == 2
    assert len(index.of(3)) == 0
