import pytest

from polydrift.ingest import lexicons
from polydrift.ingest.lexicons import read_lexicon
from polydrift.storage.errors import InputError
from polydrift.storage.location import Location
from polydrift.text.tokenizers import TokenizerSpec

SIGNS = {"good": 1, "fine": 1, "naïve": -1}


@pytest.fixture
def read(tmp_path):
    def read(*contents, **spec):
        files = [Location.of(tmp_path / f"{index}.txt") for index in range(len(contents))]
        for file, content in zip(files, contents, strict=True):
            file.write(content if isinstance(content, bytes) else content.encode())
        return read_lexicon(files, TokenizerSpec("en", **spec))

    return read


@pytest.mark.parametrize(
    "positive",
    [
        "good\nfine\n",
        "\ufeffGood\r\n\r\n  FINE\xa0\r\n",
        "good\rfine",
        ";;;\n; a comment\n# another\ngood # and one more\nfine",
        '"good",,\n"fine",,\n,,\n',
        "good, fine",
        "0,good,0.5\n1,fine,2\n",
    ],
)
def test_lists_as_people_save_them(read, positive):
    lexicon = read(positive, "Nai\u0308ve")
    assert (lexicon.signs, lexicon.unusable) == (SIGNS, {})


@pytest.mark.parametrize(
    "scored",
    [
        "good\t2\nfine\t+.5\nnaïve\t-1e-1\n",
        "good\t1.9\t0.9\t[2, -1]\r\nfine\t0.8\t0.6\t[1, 1]\r\nnaïve\t-1.1\t0.5\t[-1, 2]",
        "My lexicon\n\nWord;Score\nGood;0,5\nfine;1\nnaïve;−0,25\n;\n",
        ',word,uses,score\n0,"good",9,"0,5"\n1,fine,3,1\n2,naïve,1,-1\n',
        "# scores\ngood   2\nfine 1\nnaïve -1\n",
        "2\tgood\n1\tfine\n-1\tnaïve\n",
        "word,sentiment\ngood,positive\nfine,Positive\nnaïve,negative\n",
    ],
)
def test_scores_as_people_save_them(read, scored):
    lexicon = read(scored)
    assert (lexicon.signs, lexicon.unusable) == (SIGNS, {})


def test_each_unusable_entry_is_kept_under_its_reason(read):
    rows = "good\t1\nGood\t2\nbad\t-1\nwell-made\t1\nnot nice\t-1\nnot\t-1\na+\t1\n;)\t1\n"
    rows += "envious\t1\nenvious\t-1\ntable\t0\nchair\tn/a\n"
    lexicon = read(rows.encode() + b"na\xefve\t-1\n", stop_words=("not",))
    assert lexicon.signs == {"good": 1, "bad": -1}
    assert lexicon.unusable == {
        "neutral": ["table"],
        "no_score": ["chair"],
        "not_utf8": ["na\ufffdve"],
        "on_both_sides": ["envious", "envious"],
        "phrase": ["well-made", "not nice"],
        "repeated": ["Good"],
        "stop_word": ["not"],
        "symbols": ["a+", ";)"],
    }


def test_entries_are_stemmed_like_the_text(read):
    assert read("loved\nloving", "failures", stem=True).signs == {"love": 1, "failur": -1}


@pytest.mark.parametrize(
    ("contents", "message"),
    [
        (("good", "; nothing\n\n"), r"1\.txt is empty"),
        (("good", "good\nvery bad"), "no usable positive word .*on_both_sides 2, phrase 1"),
        (("good\nbad",), "a word and a score on each line"),
        (("good\t9\nbad\t1",), "both above and below 0"),
        (("good".encode("utf-16"), "bad"), "not UTF-8"),
        # Which message depends on the limit of a cell, which `csv` keeps for the whole process.
        (("x" * 200_000,), "no table of words and scores|a word and a score on each line"),
    ],
)
def test_refusals_name_the_cause(read, contents, message):
    with pytest.raises(InputError, match=message):
        read(*contents)


def test_a_file_over_the_limit_is_refused(read, monkeypatch):
    monkeypatch.setattr(lexicons, "MAX_BYTES", 5)
    with pytest.raises(InputError, match="over the limit"):
        read("good\nfine", "bad")


@pytest.mark.parametrize(
    ("pattern", "positive", "negative", "n_entries"),
    [
        ("liu/*-words.txt", "superb", "naïve", 6789),
        ("isol/*.csv", "cariño", "añicos", 8135),
        ("afinn/AFINN*", "superb", "naïve", 3382),
        ("vader/vader*", "superb", "awful", 7520),
    ],
)
def test_every_entry_of_a_real_lexicon_is_accounted_for(
    data, pattern, positive, negative, n_entries
):
    files = sorted((data / "sentiment/lexicons").glob(pattern), reverse=True)
    lexicon = read_lexicon(list(map(Location.of, files)), TokenizerSpec("en"))
    assert (lexicon.signs[positive], lexicon.signs[negative]) == (1, -1)
    assert len(lexicon.signs) + sum(map(len, lexicon.unusable.values())) == n_entries
    assert not {"a", "d", "o", "i"} & lexicon.signs.keys()
