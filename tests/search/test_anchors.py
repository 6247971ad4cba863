import re
import zlib
from collections import Counter

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse

from polydrift.align import glossary
from polydrift.align.bags import _MENTIONS, MENTION, bags, opening
from polydrift.align.glossary import empty_glossary, learn_word_pairs, weigh
from polydrift.align.words.excerpts import Together, excerpt
from polydrift.kernels.guided import guided, ranges_of
from polydrift.kernels.sparse_rows import heaviest, products, ranks, rows_of, summed
from polydrift.search.slices import SLICES, slices
from polydrift.text.documents import FOLDS
from polydrift.text.link_anchors import NO_LINKS
from polydrift.text.speller import SOUND_LETTERS, spell
from polydrift.text.spelling import (
    HASH_BITS,
    LONGEST,
    NAME,
    SAME_LETTERS,
    SAME_SOUNDS,
    VOWELS,
    Form,
    in_latin,
    regroup_digits,
    whole_anchors,
)
from polydrift.text.tokenizers import splitter


def anchors_of(word):
    """The slow twin of `spell`."""

    def single(letters):
        return re.sub(rb"(.)(?=\1)", b"", letters)

    word = word[:LONGEST]
    latin = re.sub(b"(?<=[tsckg])h|[^a-z]", b"", in_latin(word).replace(b"ph", b"f"))
    letters = b"<%b>" % single(latin.replace(b"x", b"ks").translate(SAME_LETTERS))
    sound = single(latin.translate(SAME_SOUNDS, VOWELS))[:SOUND_LETTERS]
    keys = [(Form.LETTERS, letters[i : i + 4]) for i in range(len(letters) - 3)]
    keys += [(Form.SOUND, sound)] * (len(sound) > 2)
    hashed = (form << HASH_BITS | zlib.crc32(key) % 2**HASH_BITS for form, key in keys)
    return (*whole_anchors(word), *hashed)


@pytest.mark.parametrize(
    "written",
    [
        ["1984", "١٩٨٤", "१९८४", "１９８４", "1984年", "1984년"],
        ["1,234,567", "1.234.567", "1 234 567", "1\xa0234\xa0567", "12,34,567", "1'234'567"],
        ["3.5", "3,5", "٣٫٥"],
        ["24.02.1990", "1990 2 24"],
    ],
)
def test_a_number_has_the_same_anchors_however_it_is_written(written):
    found = [{a for word in regroup_digits(n).split() for a in anchors_of(word)} for n in written]
    assert found[0].isdisjoint(anchors_of("1985"))
    assert all(anchors == found[0] for anchors in found)


@pytest.mark.parametrize(
    ("word", "same", "other"),
    [
        ("tchaikovsky", "чайковский", "прокофьев"),
        ("concert", "konzert", "ausstellung"),
        ("philosophy", "filosofía", "geografía"),
        ("berlin", "برلين", "دمشق"),
        ("london", "런던", "서울"),
        ("karahashi", "からはし", "たちばな"),
        ("建築", "建築家", "國籍"),
    ],
)
def test_names_meet_across_spellings_and_scripts(word, same, other):
    assert set(anchors_of(word)) & set(anchors_of(same))
    assert not set(anchors_of(word)) & set(anchors_of(other))


def test_a_title_names_the_subject_only_if_the_text_bears_it_out():
    text = "a small village called oberau lies in hesse"
    assert opening("oberau", text, str.split).name == ["oberau"]
    assert opening("niederau", text, str.split).name == text.split()[:4]


def test_no_document_teaches_its_own_word_pairs():
    def side(common, taught_by_one_fold, filler):
        texts = [f"{filler}{chr(97 + i % 26)}{chr(97 + i // 26)}" for i in range(100)]
        for i in range(10):
            texts[i] += f" {common}"
            texts[10 + i * FOLDS] += f" {taught_by_one_fold}"
        return bags("en", pa.array([""] * len(texts)), pa.array(texts))

    german, english = side("burg", "tal", "x"), side("castle", "valley", "y")
    pairs = learn_word_pairs(german, english, np.arange(100) % FOLDS)

    def folds_that_know(word, translation):
        rows = (pairs.stem == anchors_of(word)[0]) & (
            pairs.translation == anchors_of(translation)[0]
        )
        return pairs.fold[rows].tolist()

    assert folds_that_know("burg", "castle") == [0, 1, 2, 3, 4]
    assert folds_that_know("tal", "valley") == [1, 2, 3, 4]
    assert folds_that_know("burg", "valley") == []


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 5))))
def test_ranks_count_the_heavier_and_the_equal_earlier(entries):
    expected = [
        sum(g == group and (w, -j) > (weight, -i) for j, (g, w) in enumerate(entries))
        for i, (group, weight) in enumerate(entries)
    ]
    assert ranks(*np.array(entries, int).reshape(-1, 2).T).tolist() == expected


def as_dicts(rows):
    ends = zip(rows.indptr, rows.indptr[1:], strict=False)
    return [dict(zip(rows.indices[a:b], rows.data[a:b], strict=True)) for a, b in ends]


@settings(deadline=None)
@given(
    st.lists(
        st.text("aeghkpstxczjwbl'éжщ京한1٣", min_size=1, max_size=45)
        | st.text("0079", min_size=1, max_size=45)
    )
)
def test_words_are_spelled_together_as_one_by_one(words):
    starts, anchors = spell(pa.array(words, pa.string()))
    found = [anchors[starts[n] : starts[n + 1]].tolist() for n in range(len(words))]
    assert found == [list(anchors_of(word)) for word in words]


PHRASES = st.lists(st.sampled_from(["Oberau ", "oberammer, ", "x ", "1\xa0234 ", "3.4.1990", "京"]))


@settings(deadline=None)
@given(st.lists(st.tuples(PHRASES, PHRASES, st.sampled_from([1, 200])), min_size=1, max_size=4))
def test_a_bag_counts_the_anchors_of_the_opening(views):
    titles, texts = zip(*(("".join(a), "".join(b) * n) for a, b, n in views), strict=True)
    expected = [Counter() for _ in views]
    for bag, title, text in zip(expected, titles, texts, strict=True):
        words, name = opening(title, text, splitter("en"))
        for word, mention in zip(words, _MENTIONS, strict=False):
            bag.update(anchors_of(word) * mention)
        for word in name:
            bag.update([anchor + (NAME << HASH_BITS) for anchor in anchors_of(word)] * 4 * MENTION)
    assert as_dicts(bags("en", pa.array(titles), pa.array(texts))) == expected


@pytest.mark.parametrize("seed", range(3))
def test_the_kernels_of_rows_equal_plain_loops(seed):
    rng = np.random.default_rng(seed)
    starts = np.cumsum([0, *rng.integers(0, 25, 600)])
    # They collide in any hash table, and fall into two groups.
    anchors, weights = rng.integers(0, 32, starts[-1]) << 26, rng.integers(0, 4, starts[-1])
    expected = [{} for _ in starts[1:]]
    for at, row in enumerate(np.repeat(np.arange(600), np.diff(starts))):
        expected[row][anchors[at]] = expected[row].get(anchors[at], 0) + weights[at]
    expected = [dict(sorted(row.items())) for row in expected]
    rows = summed(starts, anchors, weights)
    assert [list(row.items()) for row in as_dicts(rows)] == [list(e.items()) for e in expected]

    def kept(row, group, n):
        return sorted((a for a in row if a >> 30 == group), key=lambda a: -row[a])[:n]

    found = as_dicts(heaviest(rows, np.array([3, 5]), 30))
    assert [set(row) for row in found] == [{*kept(e, 0, 3), *kept(e, 1, 5)} for e in expected]
    left = rng.integers(0, 600, 200).repeat(rng.integers(1, 6, 200))
    right = np.where(rng.random(len(left)) < 0.2, left, rng.integers(0, 600, len(left)))
    assert products(rows, left, rows, right).tolist() == [
        sum(weight * expected[b].get(anchor, 0) for anchor, weight in expected[a].items())
        for a, b in zip(left, right, strict=True)
    ]
    known = np.sort(np.append(anchors[:20], -1)).astype(np.int32)
    for wanted in anchors, anchors[:2] + 1, anchors % 3, anchors[:0]:
        found = ranges_of(guided(known), wanted)
        assert np.array_equal(found, [known.searchsorted(wanted, end) for end in ("left", "right")])


def test_slices_share_out_each_text_but_its_title():
    texts = ["", "aa bb cc dd ee ff gg hh ii jj kk ll", "aa " * 3000 + "zz " * 3000]
    read = Together.of([excerpt("Title", text) for text in texts], [NO_LINKS] * 3, [0] * 3)
    found = [set(row) for row in as_dicts(slices(read.words, read.folds, empty_glossary()).own)]
    assert found[:SLICES] == [set()] * SLICES
    words = [anchors_of(word)[0] for word in texts[1].split()]
    assert found[SLICES : 2 * SLICES] == [set(words[n : n + 2]) for n in range(0, 12, 2)]
    assert (found[-SLICES], found[-1]) == ({anchors_of("aa")[0]}, {anchors_of("zz")[0]})


def test_a_bag_is_weighed_by_its_anchors_or_as_rare():
    rows = rows_of(np.array([0, 3]), np.array([5, 6, NAME << HASH_BITS | 5]), np.array([4, 8, 12]))
    weighed = weigh(rows, guided(np.array([-1, 5, 9])), np.array([700, 200, 300]))
    assert weighed.data.tolist() == [
        int(v * np.log(n) + 1) for v, n in [(200, 2), (700, 3), (200, 4)]
    ]


def test_meetings_are_counted_as_by_a_product_of_matrices(monkeypatch):
    monkeypatch.setattr(glossary, "_WORDS_AT_ONCE", 7)
    rng, folds = np.random.default_rng(0), np.arange(300) % FOLDS
    left, right = (rng.random((2, 300, 20)) < np.linspace(0.01, 0.3, 20)).astype(int)
    here, there = left.sum(axis=0), right.sum(axis=0)
    counts = [left[folds != fold].T @ right[folds != fold] for fold in range(FOLDS)]
    pairs = np.argwhere(
        left.T @ right - 1 > glossary.MIN_ASSOCIATION * np.outer(here, there) ** 0.5
    )
    found = glossary._meetings(sparse.csr_array(left), sparse.csr_array(right), folds, here, there)
    assert 0 < len(found) < 400
    assert found.tolist() == [[a, b, *(own[a, b] for own in counts)] for a, b in pairs]
