import numpy as np
import pyarrow as pa

from polydrift.align.bags import bags
from polydrift.align.glossary import Glossary, learn_worths
from polydrift.kernels.sparse_rows import rows_of
from polydrift.search.opening_topics import learn_word_topics, opening_topics
from polydrift.search.signatures import fits
from polydrift.text.documents import FOLDS

WORDS = [["band", "album", "guitar", "tour"], ["pistol", "barrel", "bullet", "trigger"]]
N = 40
FOLD = np.arange(N) % FOLDS


def bags_of(titles, texts):
    return bags("en", pa.chunked_array([titles]), pa.chunked_array([texts]))


def read(titles, texts, folds):
    """The topics of some openings, from a corpus in which every other document is on music."""
    corpus = [f"x {n} y z " + " ".join(np.roll(WORDS[n % 2], n // 2)[:3]) for n in range(N)]
    for n in 0, 10, 20:
        corpus[n] += " cymbal"
    taught = bags_of([""] * N, corpus)
    worths = learn_worths(taught, taught)
    topics = rows_of(np.arange(N + 1), np.arange(N) % 2, np.ones(N))
    word_topics = learn_word_topics(taught, topics, FOLD, worths)
    return opening_topics(
        bags_of(titles, texts), np.array(folds), Glossary(worths, word_topics, False)
    )


def test_openings_agree_by_their_topics_and_not_by_their_name():
    texts = ["pistol band album", "pistol guitar tour", "pistol barrel bullet"]
    same, other = fits(read(["Pistol"] * 3, texts, [1] * 3), np.array([0, 0]), np.array([1, 2]))
    assert same > 0.99
    assert other == 0


def test_no_document_teaches_its_own_topics():
    topics = read(["Zildjian"] * 2, ["zildjian cymbal"] * 2, [0, 1])
    assert np.diff(topics.indptr).tolist() == [0, 1]
