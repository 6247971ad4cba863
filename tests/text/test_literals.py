import pytest
from hypothesis import given
from hypothesis import strategies as st

from polydrift.text.links import is_same_page, unmatched_links
from polydrift.text.literals import unmatched_numbers


@pytest.mark.parametrize(
    ("source", "translation", "lang"),
    [
        ("/en/docs/a.html", "/ja/docs/a/", "ja"),
        ("/docs/a", "/jp/docs/a#b", "ja"),
        ("/widgets/picker", "/widgets/picker-cn", "zh"),
        ("a.md", "a.zh-Hans.md", "zh-cn"),
        ("https://a.org/b?hl=en", "https://a.org/b?hl=pt-BR", "pt"),
        ("https://en.wikipedia.org/wiki/Key", "https://de.wikipedia.org/wiki/Schlüssel", "de"),
    ],
)
def test_a_link_may_name_the_translations_language(source, translation, lang):
    assert unmatched_links([source], [translation], ("en", lang)) == ([], [])


@pytest.mark.parametrize(
    ("one", "other"),
    [("library/io.html", "library/os.html"), ("/ja/docs/a", "/ko/docs/a"), ("/a/id", "/a/it")],
)
def test_a_name_that_is_another_languages_code_is_a_name(one, other):
    assert unmatched_links([one], [other], ("en", "de")) == ([one], [other])
    assert not is_same_page(one, other)


@given(st.lists(st.integers(13, 999), min_size=1, max_size=8), st.randoms(use_true_random=False))
def test_figures_may_move_but_none_may_change(figures, rng):
    def unmatched(others):
        texts = ("; x ".join(map(str, own)) for own in (figures, others))
        return [[v.amounts[0] for v in own] for own in unmatched_numbers(*texts, "en", "de")]

    moved = rng.sample(figures, len(figures))
    assert unmatched(moved) == [[], []]
    lost, gained = unmatched([5000, *moved[1:]])
    assert (set(lost), gained) == ({moved[0]}, [5000])
