import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from polydrift.signals.anchors import rivals
from polydrift.signals.anchors.bags import bags, opening
from polydrift.signals.anchors.glossary import FOLDS, learn_word_pairs
from polydrift.signals.anchors.rows import heaviest, ranks, summed
from polydrift.signals.anchors.signatures import LENGTH
from polydrift.signals.anchors.slices import SLICES, passages
from polydrift.signals.anchors.spelling import anchors_of, regroup_digits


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
        return bags([opening("", text, str.split) for text in texts])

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


@pytest.mark.parametrize("seed", range(4))
def test_the_search_equals_a_scan_of_the_views_that_hold_a_key(seed, monkeypatch):
    monkeypatch.setattr(rivals, "HOLDERS", 3)
    monkeypatch.setattr(rivals, "_SEARCHES_AT_ONCE", 7)
    rng, n = np.random.default_rng(seed), 60
    dense = rng.integers(1, 4, (n, 40)) * (rng.random((n, 40)) < 0.1)
    signed = summed(*dense.nonzero(), dense[dense > 0], n)
    keys = heaviest(signed, 2)
    views = np.arange(n)
    documents, langs, sought = views // 3, views % 3, (views + 1) % 3
    found = rivals.find_rivals(signed, keys, documents, langs, views, sought)

    def holders(key, lang):
        holding = [v for v in views if langs[v] == lang and key in keys[[v]].indices]
        return sorted(holding, key=lambda v: -dense[v, key])[:3]

    expected = []
    for view in views:
        met = {v for key in keys[[view]].indices for v in holders(key, sought[view])}
        if met := sorted(v for v in met if documents[v] != documents[view]):
            best = max(met, key=lambda v, view=view: dense[v] @ dense[view])
            expected.append((view, best, dense[best] @ dense[view] / LENGTH**2))
    assert len(expected) > 20
    assert list(zip(*found, strict=True)) == expected


@given(st.text(alphabet="ab 語", max_size=60), st.integers(1, 400))
def test_passages_are_few_and_cover_a_short_text(unit, repeats):
    text = unit * repeats
    found = passages(text)
    assert len(found) in (SLICES, 2 * SLICES, 3 * SLICES)
    if len(text) < 1000:
        assert "".join(found) == text
