"""Which of the names that stand in a language's place are languages.

`ts` may be Tsonga or TypeScript, and no list has every `ast` and `de-informal`. A language's
files have counterparts in the others, and are not written in the site's main language.
"""

import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping
from functools import cached_property

from polydrift.ingest.trees.patterns import Patterns
from polydrift.ingest.trees.reading import CATALOGUES, TreeFile
from polydrift.storage.errors import InputError
from polydrift.text.languages import (
    KNOWN_CODE,
    LIKELY_CODE,
    base_language,
    language_code,
    same_language,
)
from polydrift.text.words import WORD

# These make up a quarter or more of English prose, and a few hundredths of Dutch or Polish.
_ENGLISH = (
    "the and of to is for with this that you are it be from your can on or by not how use a in"
)
_COMMON_WORDS, _LEAST_SHARE = len(_ENGLISH.split()), 0.15
# One translated page settles it, so mostly just one is read.
_SAMPLED_FILES, _FEWEST_WORDS, _WORDS_OF_A_TEXT = 20, 3, 20
# A page that shares so many of its words with its counterpart is a copy, yet to be translated.
_COPIED = 0.6
# Any folder may have one of these.
_FRONT_PAGE = re.compile(r"_?index|readme|overview|intro(?:duction)?", re.I)
# ISO 639 keeps these for private use. MediaWiki's qqq holds notes for translators.
_PRIVATE = re.compile("q[a-t][a-z]")

# Files by their documents.
_Files = Mapping[str, TreeFile]


def language_names(
    paths: Iterable[str], rules: Patterns, main_lang: str | None, prose: Callable[[TreeFile], str]
) -> set[str]:
    """As they are spelled in the paths. `prose` reads a file."""
    named = defaultdict[str, dict[str, TreeFile]](dict)
    unmarked: dict[str, TreeFile] = {}
    for path in paths:
        for doc_id, name in rules.candidates(path):
            named[name][doc_id] = TreeFile(path, doc_id, language_code(name))
        if view := rules.match_unmarked(path):
            unmarked[view[0]] = TreeFile(path, *view)
    if not named:
        return set()
    by_size = sorted(named, key=lambda name: (base_language(name) != "en", -len(named[name]), name))
    main_lang = rules.default_lang or main_lang or language_code(by_size[0])
    own = [name for name in named if language_code(name) == main_lang]
    counterparts = unmarked | {doc_id: f for name in own for doc_id, f in named[name].items()}
    site = _Site(counterparts, main_lang, prose)
    contested = {file.path for file in unmarked.values()}
    # Bilingual files have none in the main language, and are each other's counterparts.
    holders = Counter(doc_id for files in named.values() for doc_id in files)
    found = set(own)
    for name, files in named.items():
        first = next(iter(files.values()))
        if name in found or _PRIVATE.fullmatch(name):
            continue
        if first.ending in CATALOGUES:
            is_shared = any(doc_id in counterparts or holders[doc_id] > 1 for doc_id in files)
            is_language = is_shared or (first.path not in contested and _is_known(name))
        elif first.path in contested:
            is_language = site.is_language(name, files)
        else:
            is_language = site.is_language_or_nothing(name, files)
        found.update([name] * is_language)
    return found


def _is_known(name: str) -> bool:
    return re.fullmatch(KNOWN_CODE, base_language(name)) is not None


class _Site:
    def __init__(self, pages: _Files, lang: str, prose: Callable[[TreeFile], str]) -> None:
        self._pages, self._lang, self._prose = pages, lang, prose

    def is_language(self, name: str, files: _Files) -> bool:
        """If it is none, the files are pages of the main language."""
        if not self._is_mirror(files):
            is_code = re.fullmatch(KNOWN_CODE, name) is not None
            return is_code and bool(self._is_foreign(files, _WORDS_OF_A_TEXT))
        if same_language(name, self._lang):
            return True
        is_foreign = self._is_foreign(files, _FEWEST_WORDS)
        if is_foreign or not _is_known(name):
            return bool(is_foreign)
        if is_foreign is None or self._has_copy(files):
            return True
        # As in `user_id.md` beside `user.md`.
        is_word = not any(re.search(rf"[./]{name}[./]", f"/{f.path}", re.I) for f in files.values())
        if is_word or all(map(_is_front_page, files.keys() & self._pages.keys())):
            return False
        # Its commonest words do not tell Spanish from Catalan.
        if base_language(self._lang) != "en":
            return True
        raise InputError(
            f"Cannot tell whether {name} is a language in {next(iter(files.values())).path}: its "
            f"pages have counterparts in {self._lang}, but read like other {self._lang} pages.\n"
            "List the languages in --pattern, as in {lang:de,fr}."
        )

    def is_language_or_nothing(self, name: str, files: _Files) -> bool:
        """If it is none, the files fit no pattern."""
        is_mirror = self._is_mirror(files)
        if not (re.fullmatch(LIKELY_CODE, name) or (is_mirror and _is_known(name))):
            return is_mirror and bool(self._is_foreign(files, _FEWEST_WORDS))
        if not self._pages or (is_mirror and not all(map(_is_front_page, files))):
            return True
        is_main = same_language(name, self._lang) or base_language(self._lang) != "en"
        return (
            is_main or self._is_foreign(files, _FEWEST_WORDS) is not False or self._has_copy(files)
        )

    def _is_mirror(self, files: _Files) -> bool:
        telling = [doc_id for doc_id in files if not _is_front_page(doc_id)] or list(files)
        return 2 * sum(doc_id in self._pages for doc_id in telling) >= len(telling)

    def _is_foreign(self, files: _Files, fewest_words: int) -> bool | None:
        """None if there are too few words to tell."""
        pooled: list[str] = []
        for file in _sample(files):
            pooled += (words := self._words(file))
            if len(words) >= _WORDS_OF_A_TEXT and self._reads_foreign(words):
                return True
        return self._reads_foreign(pooled) if len(pooled) >= fewest_words else None

    def _reads_foreign(self, words: list[str]) -> bool:
        return sum(word in self._common_words for word in words) < _LEAST_SHARE * len(words)

    def _has_copy(self, files: _Files) -> bool:
        for file in _sample({d: file for d, file in files.items() if d in self._pages}):
            ours, theirs = (set(self._words(own)) for own in (file, self._pages[file.doc_id]))
            if len(ours & theirs) >= _COPIED * len(ours | theirs):
                return True
        return False

    @cached_property
    def _common_words(self) -> set[str]:
        if base_language(self._lang) == "en":
            return set(_ENGLISH.split())
        # The pages at the top, since those below may be the ones in question.
        top = sorted(self._pages.values(), key=lambda file: file.path.count("/"))
        top = [file for file in top if file.path.count("/") == top[0].path.count("/")]
        counts = Counter(word for file in top[:_SAMPLED_FILES] for word in self._words(file))
        return {word for word, _ in counts.most_common(_COMMON_WORDS)}

    def _words(self, file: TreeFile) -> list[str]:
        return WORD.findall(self._prose(file).casefold())


def _is_front_page(doc_id: str) -> bool:
    return "/" not in doc_id and _FRONT_PAGE.fullmatch(posixpath.splitext(doc_id)[0]) is not None


def _sample(files: _Files) -> list[TreeFile]:
    return list(files.values())[:: 1 + len(files) // _SAMPLED_FILES]
