"""What a site generator's own settings say about the site's languages."""

import posixpath
import re
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import yaml

from polydrift.storage.location import Location
from polydrift.storage.text_files import read_bytes
from polydrift.text.languages import language_code

_FILE = re.compile(
    r"""(?P<site>(?:.*/)??)(?:
        (?:config/_default/)?(?:hugo|_?config|mkdocs)\.(?:toml|ya?ml|json)
      | config/_default/(?P<languages>languages)\.(?:toml|ya?ml|json)
      | (?P<script>(?:docusaurus\.config|astro\.config|\.vitepress/config(?:/index)?)\.[cm]?[jt]s)
    )""",
    re.VERBOSE,
)
_LARGEST = 1 << 20
# Those of Hugo, Jekyll's polyglot, and MkDocs' i18n plugin before its version 1.
_MAIN_LANG_KEYS = "defaultcontentlanguage", "default_lang", "default_language"
_SCRIPT_COMMENT = re.compile(r"(?m)^\s*//.*")
_VALUE = r"""["']?\s*:\s*["'`]([\w-]+)["'`]"""
# In turn: Docusaurus' and Starlight's default, the root locale of Starlight and VitePress, and
# VitePress's language outside of any locale.
_SCRIPT_LANGS = (
    re.compile(rf"\bdefaultLocale(?![\"']?\s*:\s*.root\b){_VALUE}"),
    re.compile(rf"\broot[\"']?\s*:\s*\{{[^{{}}]*?\blang{_VALUE}"),
    re.compile(rf"\A(?:(?!\blocales\b).)*?\blang{_VALUE}", re.DOTALL),
)


class SiteSettings(NamedTuple):
    main_lang: str | None
    # Hugo's `contentDir` of each language that has one, relative to the tree.
    content_folders: dict[str, str]


def site_settings(root: Location, paths: Sequence[str]) -> SiteSettings:
    """Return what the settings among `paths` say. Those nearest the top come first."""
    main_lang, folders = None, dict[str, str]()
    for file in sorted(filter(None, map(_FILE.fullmatch, paths)), key=lambda f: len(f["site"])):
        text = read_bytes(root / file[0], _LARGEST).decode("utf-8-sig", "replace")
        if file["script"]:
            main_lang = main_lang or _script_lang(text)
            continue
        settings = _parsed(text, file[0])
        main_lang = main_lang or next(_main_langs(settings), None)
        languages = settings if file["languages"] else _table(settings.get("languages"))
        named = {code: _table(own).get("contentdir") for code, own in languages.items()}
        if not folders and any(named.values()):
            default = settings.get("contentdir", "content")
            folders = {
                language_code(code): posixpath.normpath(f"{file['site']}{folder or default}")
                for code, folder in named.items()
            }
    return SiteSettings(main_lang and language_code(main_lang), folders)


def _script_lang(script: str) -> str | None:
    """Settings in JavaScript are searched, and never run."""
    script = _SCRIPT_COMMENT.sub("", script)
    return next((found[1] for rule in _SCRIPT_LANGS if (found := rule.search(script))), None)


def _parsed(text: str, path: str) -> dict[str, Any]:
    """The base loader passes over MkDocs' Python tags, and leaves Norwegian's `no` a word."""
    with suppress(ValueError, RecursionError, yaml.YAMLError):
        is_toml = path.endswith(".toml")
        return _table(tomllib.loads(text) if is_toml else yaml.load(text, yaml.BaseLoader))
    return {}


def _table(value: Any) -> dict[str, Any]:
    """Hugo's keys have no case."""
    return {key.lower(): own for key, own in value.items()} if isinstance(value, dict) else {}


def _main_langs(settings: Mapping[str, Any]) -> Iterator[str]:
    plugins = settings.get("plugins")
    listed = plugins if isinstance(plugins, list) else [plugins]
    i18n = next((_table(own["i18n"]) for own in map(_table, listed) if "i18n" in own), {})
    found = [table.get(key) for table in (settings, i18n) for key in _MAIN_LANG_KEYS]
    locales = map(_table, i18n.get("languages") or ())
    found += [own.get("locale") for own in locales if str(own.get("default")).lower() == "true"]
    found += [_table(settings.get("theme")).get(key) for key in ("language", "locale")]
    return (lang for lang in found if lang and isinstance(lang, str))
