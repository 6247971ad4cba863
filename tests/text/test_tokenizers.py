from concurrent.futures import ThreadPoolExecutor

import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from icu4py.breakers import WordBreaker

from polydrift.ingest.stop_words import read_stop_words
from polydrift.storage.errors import InputError
from polydrift.storage.location import Location
from polydrift.text import tokenizers
from polydrift.text.tokenizers import TokenizerSpec, token_ids, tokenizer
from tests import needs


@pytest.mark.parametrize(
    ("lang", "text", "words"),
    [
        ("simple", "John’s 1,234.5 km — don't! Acme™ a\0b", "john 1,234.5 km don't acme a b"),
        (
            "de",
            "STRASSE Straße Sil\xadbe Gro\u0308ße ﬁx İzmir",
            "strasse strasse silbe grösse fix izmir",
        ),
        ("fr", "L’orme qu'il a\u202f: snake_case", "l orme qu il a snake case"),
        ("tr", "IŞIK İstanbul'da", "ışık istanbul da"),
        ("hi", "हिन्दी भाषा। क्\u200dष", "हिन्दी भाषा क्ष"),
        ("ar", "كتـــاب\u200f، جَمِيل", "كتاب جَمِيل"),
        ("he", 'צה"ל', 'צה"ל'),
        ("th", "ภาษาไทยทำงาน\u200bดี", "ภาษา ไทย ทำงาน ดี"),
        ("zh-yue", "香港大學。ＡＢＣ１２", "香港 大學 abc12"),
        ("ja", "ｶﾞｲﾄﾞは1958年", "ガイド は 1958 年"),
        ("en", "… 👩‍💻 _ \ud800", ""),
    ],
)
def test_words(lang, text, words):
    assert tokenizer(TokenizerSpec(lang))(text) == words.split()


@given(
    st.text(
        st.characters(max_codepoint=127) | st.sampled_from("aI1.,' éßİ’яאकिก東あ\u0301\xad\xa0")
    ),
    st.sampled_from(["en", "tr", "de"]),
)
def test_short_cuts_equal_breaking_the_whole_text(text, lang):
    segments = WordBreaker(tokenizers._tidy(text), "")
    slow = [word for segment in segments for word in tokenizers._fold(segment, lang)]
    assert tokenizer(TokenizerSpec(lang))(text) == slow
    ids, words = token_ids(TokenizerSpec(lang), pa.chunked_array([["a", text, ""], [text]])[1:])
    assert [words.take(row.values).to_pylist() for row in ids] == [slow, [], slow]


@pytest.mark.parametrize(
    ("module", "spec", "text", "words"),
    [
        (
            "fugashi",
            TokenizerSpec("ja", "unidic"),
            "東京タワー\0は1,958年",
            "東京 タワー は 1,958 年",
        ),
        (
            "mecab_ko",
            TokenizerSpec("ko", "mecab-ko"),
            "서울은 Big-3 도시를",
            "서울 은 big 3 도시 를",
        ),
    ],
)
def test_dictionaries(module, spec, text, words):
    needs.module(module)
    assert tokenizer(spec)(text) == words.split()
    run = text[:2] * 30_000
    assert "".join(tokenizer(spec)(run)) == run


def test_stop_words_go_before_stemming(tmp_path):
    needs.module("Stemmer")
    file = Location.of(tmp_path / "stop.txt")
    file.write("\ufeffDON’T | running\r\n# runs\r\nthe, being\r\n".encode())
    spec = TokenizerSpec("simple", stem=True, stop_words=read_stop_words(file))
    assert tokenizer(spec)("Don't be the being running runs") == ["be", "run", "run"]


def test_threads_share_a_bounded_memo(monkeypatch):
    monkeypatch.setattr(tokenizers._Memo, "CAPACITY", 50)
    words = [f"w{number}" for number in range(2000)]
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(tokenizer(TokenizerSpec("en")), [" ".join(words)] * 4))
    assert results == [words] * 4
    assert sum(map(len, tokenizers._Memo._all)) < 100


def test_errors(tmp_path):
    needs.module("Stemmer")
    with pytest.raises(InputError, match="no stemmer for 'ja'"):
        tokenizer(TokenizerSpec("ja", stem=True))
    with pytest.raises(InputError, match="icu, unidic, mecab-ko"):
        tokenizer(TokenizerSpec("ja", "sudachi"))
    with pytest.raises(InputError, match=r"Cannot read .*absent"):
        read_stop_words(Location.of(tmp_path / "absent"))


def test_a_full_stop_without_a_space_still_ends_a_sentence():
    words = tokenizer(TokenizerSpec("es"))("brillante.Quizás example.org Ph.D 1.5")
    assert words == ["brillante", "quizás", "example.org", "ph.d", "1.5"]
