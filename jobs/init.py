"""A settings file for a tree, from its layout."""

import json
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from polydrift.ingest.catalogues import BILINGUAL
from polydrift.ingest.trees.files import derived_sources, survey
from polydrift.ingest.trees.layouts import Layout, layouts
from polydrift.ingest.trees.listing import listing
from polydrift.ingest.trees.patterns import Patterns, is_tools_own
from polydrift.jobs.keywords import keywords
from polydrift.pipeline.settings.base import Url
from polydrift.pipeline.settings.pages import InitSettings
from polydrift.storage.errors import InputError
from polydrift.storage.location import Location
from polydrift.storage.text_files import read_bytes
from polydrift.text.languages import base_language, language_code

# The settings of Hugo, Docusaurus, Jekyll's polyglot and MkDocs' i18n name a site's main language.
_SITE_SETTINGS = re.compile(
    r"(?:config/_default/)?(?:hugo|_?config|docusaurus\.config|mkdocs)\.(?:toml|ya?ml|m?[jt]s)"
)
_MAIN_LANG = re.compile(
    rb"""(?im)^[^#/\n]*\bdefault_?(?:content)?(?:lang(?:uage)?|locale)\s*[:=]\s*["']?([\w-]+)"""
)
_SETTINGS_BYTES = 1 << 20


@dataclass(frozen=True)
class Setup:
    # The settings file that was written, and what it holds.
    file: str
    pattern: list[str]
    source_lang: str
    default_lang: str | None
    # The number of files in each language.
    langs: dict[str, int]
    # Patterns of other translations in the tree, which need settings of their own.
    other_patterns: list[str]


@keywords(InitSettings)
def init(tree: Url, settings: InitSettings) -> Setup:
    """Find where a tree keeps its languages, and write the settings that read it."""
    root = settings.locate(tree)
    if not root.is_folder():
        raise InputError(f"{root} is not a folder.")
    file = settings.locate(settings.out) if settings.out else root / "polydrift.toml"
    if file.exists() and not settings.overwrite:
        raise InputError(f"{file} exists. Name another with --out, or add --overwrite.")
    paths = [p for p, size in listing(root).items() if size is not None and not is_tools_own(p)]
    if not (found := [own for own in layouts(paths) if _is_translated(root, paths, own)]):
        raise InputError(
            f"No files in {root} pair up by a language's code in their paths, as docs/en/a.md and "
            "docs/de/a.md do. Write a --pattern for its layout."
        )
    source_lang = settings.source_lang or _source_lang(root, paths, found[0])
    chosen = _compatible(found, source_lang)
    patterns = [pattern for layout in chosen for pattern in layout.patterns]
    default_lang = source_lang if any("" in layout.sizes for layout in chosen) else None
    files = survey(root, paths, Patterns(patterns, [], default_lang), source_lang).files
    langs = Counter(own.lang for own in files + derived_sources(files, source_lang))
    if source_lang not in langs:
        raise InputError(
            f"--source-lang is {source_lang}, but the files are in {', '.join(langs)}."
        )
    others = [layout.patterns[0] for layout in found if layout not in chosen]
    setup = Setup(
        str(file), patterns, source_lang, default_lang, dict(sorted(langs.items())), others
    )
    file.write(_toml(setup).encode())
    return setup


def _is_translated(root: Location, paths: Sequence[str], layout: Layout) -> bool:
    """By its content, since `user_id.md` beside `user.md` is not Indonesian."""
    if "" not in layout.sizes or "en" in layout.sizes:
        return True
    files = survey(root, paths, Patterns(layout.patterns, [], "en"), None).files
    return len({file.lang for file in files}) > 1


def _source_lang(root: Location, paths: Sequence[str], layout: Layout) -> str:
    for path in filter(_SITE_SETTINGS.fullmatch, paths):
        if named := _MAIN_LANG.search(read_bytes(root / path, _SETTINGS_BYTES)):
            return language_code(named[1].decode())
    if "" not in layout.sizes and not layout.patterns[0].endswith(BILINGUAL):
        langs = sorted(layout.sizes)
        return min(langs, key=lambda lang: (base_language(lang) != "en", -layout.sizes[lang]))
    if "" in layout.sizes and "en" in layout.sizes:
        raise InputError(
            f"English is a translation in {root}. Say with --source-lang which language "
            f"{layout.patterns[1]} is in."
        )
    return "en"


def _compatible(found: Sequence[Layout], source_lang: str) -> list[Layout]:
    """Those that have the source, and whose documents' ids do not clash with a larger one's."""
    chosen, taken = [found[0]], set(found[0].doc_ids)
    for layout in found[1:]:
        first, *unmarked = layout.patterns
        has_source = unmarked or source_lang in layout.sizes or first.endswith(BILINGUAL)
        # A pattern for all files with no code would take those of the others, and HTML is built.
        is_apart = not (unmarked and unmarked[0].startswith("{")) and not first.endswith(".html")
        if has_source and is_apart and taken.isdisjoint(layout.doc_ids - {""}):
            chosen.append(layout)
            taken |= layout.doc_ids
    return chosen


def _toml(setup: Setup) -> str:
    patterns = "".join(f"    {json.dumps(p, ensure_ascii=False)},\n" for p in setup.pattern)
    lines = [
        "# Where the files lie below the tree's folder. A document's versions share {path}.",
        f"pattern = [\n{patterns}]",
        "# The language that the others are translated from.",
        f"source_lang = {json.dumps(setup.source_lang)}",
    ]
    if setup.default_lang:
        lines.append("# The language of the files whose paths name none.")
        lines.append(f"default_lang = {json.dumps(setup.default_lang)}")
    return "\n".join(lines) + "\n"
