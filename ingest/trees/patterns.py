"""From a file's path to its document and language."""

import copy
import posixpath
import re
import unicodedata
from collections.abc import Collection, Iterator, Mapping, Sequence

from polydrift.ingest.catalogues import MULTILINGUAL
from polydrift.storage.errors import InputError
from polydrift.text.languages import KNOWN_CODE, LIKELY_CODE, language_code

_PART = re.compile(r"(\{[^{}]*\}|\*\*/|\*+|\?)")
_WILDCARDS = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}
_LANG = r"\{lang(?::[^{}]+)?\}"
_ID = re.compile(r"\{id:([^{}]+)\}")
# `{lang}` with what sets it off: a whole folder, a suffix, or a prefix.
_MARKER = re.compile(rf"(?<![^/]){_LANG}/|[._-]{_LANG}|{_LANG}[._-]?")
# In how-to-de.md the language is de, and not Tongan as spoken in Germany.
_NO_ENGLISH_WORD = r"(?!(?:an|as|be|is|it|my|no|or|so|to)-(?!is|it|no))"
# What may be a language's code, whether any list has it or not: ast, ca-valencia, b+sr+Latn.
_LIKE_A_CODE = r"(?:b\+)?[a-z]{2,3}(?:[-_@+][a-z0-9]{2,10}){,3}"
# The id of a document whose pattern is no more than `{lang}.json`.
_ONLY_DOCUMENT = "messages"
# ISO 639's code for a text in several.
_SEVERAL_LANGUAGES = "mul"
_HIDDEN = re.compile(r"(?<![^/])(?:\.[^/]+|node_modules)(?![^/])")


class Patterns:
    """The rules by which a tree's paths name documents and languages.

    `roots` gives languages folders of their own, below which the patterns with no `{lang}` apply.
    """

    def __init__(
        self,
        patterns: Sequence[str],
        exclude: Sequence[str],
        default_lang: str | None,
        roots: Mapping[str, str] | None = None,
    ) -> None:
        self.written = patterns
        # The language of each root, by the start of its files' paths.
        self.roots = {_prefix(folder): lang for lang, folder in (roots or {}).items()}
        if len(self.roots) < len(roots or {}):
            raise InputError("--root gives two languages the same folder.")
        patterns = [_tidy(pattern).lstrip("/") for pattern in patterns]
        multilingual = [own for own in patterns if own.lower().endswith(MULTILINGUAL)]
        self._multilingual = [(_compile(own, KNOWN_CODE), _name(own)) for own in multilingual]
        marked = [pattern for pattern in patterns if re.search(_LANG, pattern)]
        unmarked = [pattern for pattern in patterns if pattern not in (*marked, *multilingual)]
        if unmarked and not (default_lang or roots):
            raise InputError(
                f"The pattern {unmarked[0]} has no {{lang}}. Add it, or say with --default-lang "
                "or --root which language these files are in."
            )
        if roots and not unmarked:
            raise InputError("--root needs a pattern with no {lang}, such as '{path}.md'.")
        if default_lang and not unmarked:
            unmarked = [_MARKER.sub("", pattern) for pattern in marked]
        self._marked, self.default_lang = marked, default_lang
        # Beside unmarked files, docs/ui/ and node.js.md are far more likely pages than languages.
        code = KNOWN_CODE if default_lang else LIKELY_CODE
        self._with_lang = [_compile(pattern, code) for pattern in marked]
        self._with_any = [_compile(p, own) for p in marked for own in (LIKELY_CODE, _LIKE_A_CODE)]
        self._without_lang = [_compile(pattern, code) for pattern in unmarked]
        # A pattern with no {path} gives one document, and a template belongs to the first such.
        self._ids = [_name(pattern) for pattern in marked]
        first_id = next(filter(None, self._ids), _ONLY_DOCUMENT)
        self._unmarked_ids = [_id_prefix(pattern) or first_id for pattern in unmarked]
        self._exclude = [_exclusion(_tidy(glob)) for glob in exclude]
        self._named = {name for pattern in patterns for name in _HIDDEN.findall(pattern)}

    def knowing(self, names: Collection[str]) -> "Patterns":
        """The same, with `{lang}` standing for just these names."""
        known = copy.copy(self)
        either = "|".join(map(re.escape, sorted(names, key=len, reverse=True))) or "(?!)"
        known._with_lang = [_compile(pattern, either) for pattern in self._marked]
        return known

    def is_hidden(self, path: str) -> bool:
        """Tools' own files, such as .git/, are no part of the tree unless a pattern names them."""
        return not self._named.issuperset(_HIDDEN.findall(path.removeprefix(self._root_of(path))))

    def is_excluded(self, path: str) -> bool:
        return any(glob.fullmatch(_composed(path)) for glob in self._exclude)

    def match(self, path: str) -> tuple[str, str] | None:
        """Return the document and language that the first fitting pattern gives, or None."""
        for doc_id, name in _matches(self._with_lang, self._ids, path):
            return doc_id, language_code(name)
        for pattern, only_id in self._multilingual:
            for doc_id, _ in _matches([pattern], [only_id], path):
                return doc_id, _SEVERAL_LANGUAGES
        return self.match_unmarked(path)

    def match_unmarked(self, path: str) -> tuple[str, str] | None:
        """Like `match`, for the patterns that have no `{lang}`."""
        root = self._root_of(path)
        if not (lang := self.roots.get(root, self.default_lang)):
            return None
        found = _matches(self._without_lang, self._unmarked_ids, path.removeprefix(root))
        return next(((doc_id, lang) for doc_id, _ in found), None)

    def candidates(self, path: str) -> list[tuple[str, str]]:
        """Return each document and language name that a path may have, whatever the name."""
        return list(_matches(self._with_any, [own for own in self._ids for _ in range(2)], path))

    def _root_of(self, path: str) -> str:
        return max(filter(path.startswith, self.roots), key=len, default="")


def is_tools_own(path: str) -> bool:
    return _HIDDEN.search(path) is not None


def _matches(
    patterns: Sequence[re.Pattern[str]], ids: Sequence[str], path: str
) -> Iterator[tuple[str, str]]:
    for pattern, only_id in zip(patterns, ids, strict=True):
        if match := pattern.fullmatch(_composed(path)):
            parts = match.groupdict()
            name = parts.pop("lang", "")
            is_prefixed = parts.pop("id", None) is not None
            yield "/".join([only_id] * is_prefixed + [*parts.values()]) or only_id, name.lower()


def _prefix(folder: str) -> str:
    return f"{posixpath.normpath(_tidy(folder))}/".removeprefix("./")


def _id_prefix(pattern: str) -> str:
    return "/".join(_ID.findall(pattern))


def _name(pattern: str) -> str:
    """`web/locales/{lang}.json` gives the document `web/locales`."""
    stem = _MARKER.sub("", re.sub(r"\.[^./]*$", "", pattern))
    return _id_prefix(pattern) or ("" if "{path}" in pattern else stem.strip("/") or _ONLY_DOCUMENT)


def _composed(path: str) -> str:
    """macOS writes the accents in file names apart from their letters."""
    return unicodedata.normalize("NFC", path)


def _tidy(pattern: str) -> str:
    return _composed(pattern).strip().replace("\\", "/").removeprefix("./")


def _compile(pattern: str, code: str) -> re.Pattern[str]:
    if "{path}" not in pattern and re.search(r"[*?]", pattern):
        raise InputError(
            f"The pattern {pattern} has no {{path}}, the part that a document's files share. "
            "An example: docs/{lang}/{path}.md"
        )
    regex = "(?P<id>)" if _id_prefix(pattern) else ""
    for index, part in enumerate(_PART.split(_ID.sub("", pattern))):
        if part == "{path}":
            regex += f"(?P<path{index}>.+?)"
        elif not re.fullmatch(_LANG, part):
            regex += _glob(part, pattern)
        elif "(?P<lang>" in regex:
            regex += "(?P=lang)"
        elif part == "{lang}":
            regex += f"{_NO_ENGLISH_WORD * regex.endswith('-')}(?P<lang>{code})"
        else:
            regex += f"(?P<lang>{_either(part.removeprefix('{lang:'))})"
    # A lazy {path} would stop at the first dot of v1.2.md, were the ending a plain wildcard.
    return re.compile(re.sub(r"\\\.\[\^/\]\*$", r"\\.[^/.]*", regex), re.IGNORECASE)


def _exclusion(glob: str) -> re.Pattern[str]:
    """A glob fits files and folders at any depth, or only at the top if it starts with a slash."""
    regex = "".join(_glob(part, glob) for part in _PART.split(glob.strip("/")))
    return re.compile(f"{'' if glob.startswith('/') else '(?:.*/)?'}{regex}(?:/.*)?")


def _glob(part: str, whole: str) -> str:
    if part.startswith("{") and "," in part:
        return f"(?:{_either(part)})"
    if "{" in part or "}" in part:
        raise InputError(
            f"Cannot read {part} in {whole}. Braces hold a choice such as {{md,mdx}} or, in "
            "--pattern, {lang}, {path} or {id:NAME}."
        )
    return _WILDCARDS.get(part, re.escape(part))


def _either(choices: str) -> str:
    return "|".join(re.escape(choice.strip()) for choice in choices.strip("{}").split(","))
