"""The words that are counted in each language: its lexicons' first, then the most widespread."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from polydrift.ingest.lexicons import Lexicon, read_lexicon
from polydrift.pipeline.corpus.tokens import WORDS, Tokens, count_words, tokenizer_specs
from polydrift.pipeline.execution.job import Job
from polydrift.pipeline.execution.shuffle import Bucket
from polydrift.pipeline.settings.tone import ToneSettings
from polydrift.storage.arrays import read_arrow, write_arrow
from polydrift.storage.errors import InputError
from polydrift.storage.location import Location

# τ weighs each word by its frequency, so rarer words than these would hardly move it.
_MAX_OTHER_WORDS = 20_000
_MAX_DOMAIN_WORDS = 5000
_DOMAIN_WORD_MIN_VIEWS = 5
_DOMAIN_WORD_MAX_SHARE = 0.2
_EXAMPLES = 5

Lexicons = dict[str, list[Lexicon]]


@dataclass(frozen=True)
class Columns:
    """Where the kinds of words lie among one language's columns."""

    n_lexicon_words: int
    domain_start: int
    n_domain_words: int


@dataclass(frozen=True)
class Language:
    """A language with a lexicon. Its folder holds its words, its counts and its model."""

    code: str
    folder: Location
    columns: Columns

    def words(self) -> pa.ChunkedArray:
        return read_arrow(self.folder / "words")["word"]

    def lexicon_words(self) -> pa.Array:
        return self.words()[: self.columns.n_lexicon_words].combine_chunks()

    def signs(self, lexicons: list[Lexicon]) -> np.ndarray:
        """Lexicons by lexicon words."""
        words = self.lexicon_words().to_pylist()
        return np.array([[each.signs.get(word, 0) for word in words] for each in lexicons], float)


def read_lexicons(settings: ToneSettings) -> Lexicons:
    lexicons: Lexicons = {}
    for lang, files in settings.lexicon_files():
        spec = tokenizer_specs(settings, [lang])[lang]
        lexicon = read_lexicon([settings.locate(file) for file in files], spec)
        lexicons.setdefault(lang, []).append(lexicon)
    return dict(sorted(lexicons.items()))


def choose_words(job: Job, tokens: Tokens, lexicons: Lexicons) -> list[Language]:
    """Fix each language's columns, and account for the lexicon entries that are not among them."""
    folders = {lang: job.work / "tone" / str(index) for index, lang in enumerate(lexicons)}
    requests = [
        (lang, sorted({word for each in own for word in each.signs}), tokens.langs[lang], folder)
        for (lang, own), folder in zip(lexicons.items(), folders.values(), strict=True)
    ]
    chosen = job.map("choose words", _choose, requests, tokens.word_buckets(job))
    languages = list(map(Language, folders, folders.values(), chosen))
    job.facts["lexicons"] = [
        _account(job, language, lexicon)
        for language in languages
        for lexicon in lexicons[language.code]
    ]
    return languages


def _account(job: Job, language: Language, lexicon: Lexicon) -> dict[str, object]:
    in_corpus = np.count_nonzero(language.signs([lexicon]))
    if not in_corpus:
        raise InputError(
            f"The lexicon {lexicon.name} shares no word with the views in {language.code}. "
            "Check that it is of their language."
        )
    for reason, entries in lexicon.unusable.items():
        job.left_out[f"lexicon_entry_{reason}"] += len(entries)
    if damaged := lexicon.unusable.get("not_utf8"):
        job.warn(
            f"Entries of {lexicon.name} that are not UTF-8 are left out: {len(damaged):,}, such "
            f"as {damaged[0][:40]!r}. Save it as UTF-8 to use them."
        )
    return {
        "lang": language.code,
        "name": lexicon.name,
        "words": len(lexicon.signs),
        "words_in_corpus": int(in_corpus),
        "unusable": {
            reason: {"entries": len(entries), "examples": [e[:80] for e in entries[:_EXAMPLES]]}
            for reason, entries in lexicon.unusable.items()
        },
    }


def _choose(request: tuple[str, list[str], int, Location], buckets: list[Bucket]) -> Columns:
    lang, lexicon_words, n_views, folder = request
    in_lexicon = pc.field("word").isin(lexicon_words)
    order = [("views", "descending"), ("word", "ascending")]
    listed = others = WORDS.empty_table()
    for bucket in buckets:
        words = count_words(bucket).filter(pc.field("lang") == lang)
        listed = pa.concat_tables([listed, words.filter(in_lexicon)])
        others = pa.concat_tables([others, words.filter(~in_lexicon)])
        others = others.take(pc.sort_indices(others, order)[:_MAX_OTHER_WORDS])
    write_arrow(folder / "words", pa.concat_tables([listed.sort_by("word"), others]))

    views = others["views"].to_numpy()
    too_common = int(np.sum(views >= _DOMAIN_WORD_MAX_SHARE * n_views))
    n_domain_words = int(np.sum(views[too_common:] >= _DOMAIN_WORD_MIN_VIEWS))
    return Columns(len(listed), len(listed) + too_common, min(n_domain_words, _MAX_DOMAIN_WORDS))
