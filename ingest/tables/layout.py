"""What each column of a table means, told from its header."""

from __future__ import annotations

import re
import unicodedata
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

from polydrift.ingest.tables.limits import check_columns
from polydrift.storage.errors import InputError
from polydrift.text.languages import KNOWN_CODE, LIKELY_CODE, language_code

ROLES = ("doc_id", "lang", "title", "text")
WIKITEXT = "wikitext"
_RESERVED = (*ROLES, "origin")
# Recomputed for every view; pandas' row numbers.
_DROPPED = ("text_hash", "__index_level_0__")


@lru_cache(maxsize=4096)
def column_name(header: str) -> str:
    """The one spelling of a header: " Doc ID" is "doc_id"."""
    words = unicodedata.normalize("NFC", header.replace("\ufeff", "")).lower().split()
    return "_".join(words).replace("-", "_")


@dataclass(frozen=True)
class Layout:
    """Positions of columns. A wide table has `languages` in place of `lang` and the content."""

    roles: dict[str, int]
    languages: dict[str, int]
    extras: dict[str, int]
    # Whether the column in the role of `text` holds wikitext.
    is_wikitext: bool


@dataclass(frozen=True)
class Wanted:
    """The headers to look for. `content` is the role that makes a row worth keeping."""

    roles: dict[str, str]
    languages: dict[str, str]
    content: str
    is_wikitext: bool = False

    @classmethod
    def of(cls, columns: Mapping[str, str], content: str) -> Wanted:
        roles, languages = {}, {}
        for key, header in columns.items():
            if column_name(key) in ROLES:
                roles[column_name(key)] = column_name(header)
            elif column_name(key) == WIKITEXT:
                roles["text"] = column_name(header)
            elif re.fullmatch(r"simple|[a-z]{2,3}(-[a-z\d]+)*", language_code(key)):
                languages[language_code(key)] = column_name(header)
            else:
                raise InputError(
                    f"--columns {key}={header}: left of '=' stands {', '.join(ROLES)}, {WIKITEXT} "
                    "or a language code, and right of it the table's header, as in text=body."
                )
        return cls(roles, languages, content, WIKITEXT in map(column_name, columns))

    def missing(self, header: Sequence[str]) -> list[str]:
        """The columns that this header lacks; none if a table can be read under it."""
        names = [column_name(cell) for cell in header]
        roles, languages = self._match(names)
        needed = ("doc_id",) if languages else ("doc_id", "lang", self.content)
        named = [*self.roles.values(), *self.languages.values()]
        return [name for name in named if name not in names] + [
            role for role in needed if role not in roles and role not in self.roles
        ]

    def layout(self, header: Sequence[str], place: str) -> Layout:
        check_columns(place, sum(map(bool, header)))
        if self.missing(header):
            raise self.refusal(header, place)
        names = [column_name(cell) for cell in header]
        for name, count in Counter(filter(None, names)).items():
            if count > 1:
                raise InputError(f"{place}: {count} columns are named '{name}'. Rename the others.")
        roles, languages = self._match(names)
        used = {*roles.values(), *languages.values()}
        extras = {}
        for index, name in enumerate(names):
            if index not in used and name not in _DROPPED:
                while name in _RESERVED or (name != names[index] and name in names):
                    name = f"source_{name}"
                extras[name] = index
        is_implied = (
            "text" in roles and "text" not in self.roles and names[roles["text"]] == WIKITEXT
        )
        return Layout(roles, languages, extras, self.is_wikitext or is_implied)

    def refusal(self, header: Sequence[str], place: str) -> InputError:
        missing = self.missing(header)
        found = ", ".join(repr(cell.strip()[:30]) for cell in header[:20] if cell.strip())
        example = ",".join(f"{role}=HEADER" for role in missing if role in ROLES)
        if self.content != "text":
            advice = "A table of links has the columns doc_id, lang and title."
        elif not example:
            advice = "Check the spelling in --columns."
        else:
            advice = f"Name the columns with --columns {example}"
            wide = "lang" in missing and "text" in missing
            advice += ", or with a column for each language: en=HEADER,de=HEADER." if wide else "."
        return InputError(
            f"{place}: no column {', '.join(map(repr, missing))} among {found or 'none'}.\n{advice}"
        )

    def _match(self, names: list[str]) -> tuple[dict[str, int], dict[str, int]]:
        taken = {*self.roles.values(), *self.languages.values()}
        headers = {role: role for role in ROLES if role not in taken} | self.roles
        if "text" not in (*names, *self.roles) and WIKITEXT not in taken:
            headers["text"] = WIKITEXT
        roles = {role: names.index(name) for role, name in headers.items() if name in names}
        languages = {
            lang: names.index(name) for lang, name in self.languages.items() if name in names
        }
        if not self.languages and ("lang" in roles or self.content in roles):
            return roles, {}
        if len(self.languages) < 2:
            likely = {
                language_code(name): index
                for index, name in enumerate(names)
                if name not in taken and re.fullmatch(LIKELY_CODE, name)
            }
            known = {lang: i for lang, i in likely.items() if re.fullmatch(KNOWN_CODE, names[i])}
            # Beside two known codes, `by` and `qa` are far more likely other columns.
            languages = (known if len(known | languages) > 1 else likely) | languages
        if not self.languages and list(languages) == ["id"]:
            return roles, {}
        return {
            role: roles[role] for role in roles if role not in ("lang", self.content)
        }, languages
