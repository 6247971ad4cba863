"""A settings file for a tree, from its layout."""

import json
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from polydrift.ingest.catalogues import BILINGUAL, MULTILINGUAL
from polydrift.ingest.trees.files import derived_sources, paired, survey
from polydrift.ingest.trees.layouts import Layout, layouts
from polydrift.ingest.trees.listing import listing
from polydrift.ingest.trees.patterns import Patterns, is_tools_own
from polydrift.ingest.trees.reading import TreeFile, file_ending, languages_of
from polydrift.ingest.trees.site_settings import SiteSettings, site_settings
from polydrift.jobs.keywords import keywords
from polydrift.kernels.compiled import interpreted_if_small
from polydrift.pipeline.execution.progress import log
from polydrift.pipeline.settings.base import Url
from polydrift.pipeline.settings.pages import InitSettings
from polydrift.storage.errors import InputError
from polydrift.storage.location import Location
from polydrift.text.languages import base_language

_HUGO_PAGES = "{path}.{md,markdown,html}"


@dataclass(frozen=True)
class Setup:
    # The settings file that was written, and what it holds.
    file: str
    pattern: list[str]
    source_lang: str
    default_lang: str | None
    # The number of files in each language.
    langs: dict[str, int]
    # Patterns of other translations in the tree, which these settings do not read.
    other_patterns: list[str]
    # The folders of languages, where the site's own settings name them.
    root: dict[str, str]


@keywords(InitSettings)
@interpreted_if_small()
def init(tree: Url, settings: InitSettings) -> Setup:
    """Find where a tree keeps its languages, and write the settings that read it."""
    root = settings.locate(tree)
    if not root.is_folder():
        raise InputError(f"{root} is not a folder.")
    file = settings.locate(settings.out) if settings.out else root / "polydrift.toml"
    if file.exists() and not settings.overwrite:
        raise InputError(f"{file} exists. Name another with --out, or add --overwrite.")
    listed = [path for path, size in listing(root).items() if size is not None]
    site = site_settings(root, [path for path in listed if "node_modules/" not in path])
    paths = [path for path in listed if not is_tools_own(path)]
    every = layouts(paths)
    found = [own for own in every if own.is_readable and _is_translated(root, paths, own)]
    source_lang = settings.source_lang or site.main_lang
    roots = _needed_roots(root, site, found)
    if not (roots or found):
        raise _nothing_pairs(root, _left_out(every, source_lang or "en", []))
    source_lang = source_lang or ("en" if roots else _source_lang(root, found[0]))
    patterns = [_HUGO_PAGES] if roots else _patterns(found, source_lang)
    is_marked = all("{lang}" in own or own.endswith(MULTILINGUAL) for own in patterns)
    default_lang = None if roots or is_marked else source_lang
    files = survey(root, paths, Patterns(patterns, [], default_lang, roots), source_lang).files
    files += derived_sources(files, source_lang)
    langs = dict(sorted(Counter(own.lang for own in files).items()))
    if source_lang not in langs:
        raise InputError(
            f"--source-lang is {source_lang}, but the files are in {', '.join(langs)}."
        )
    others = _left_out(every, source_lang, files)
    if not (pairs := paired(files, source_lang)):
        raise _nothing_pairs(root, others)
    for pattern, reason in others.items():
        log.warning("%s looks like translations, and is left out: %s.", pattern, reason)
    if orphans := sorted({f.path for f in files if f.lang != source_lang} - pairs.keys()):
        log.warning("Translations with no source: %d, such as %s.", len(orphans), orphans[0])
    setup = Setup(str(file), patterns, source_lang, default_lang, langs, list(others), roots)
    file.write(_toml(setup).encode())
    return setup


def _needed_roots(root: Location, site: SiteSettings, found: Sequence[Layout]) -> dict[str, str]:
    """Hugo's content folders, unless they are named by their codes, which a pattern can say."""
    roots = {lang: own for lang, own in site.content_folders.items() if (root / own).is_folder()}
    seen = {lang for layout in found[:1] for lang in layout.sizes}
    return roots if len(set(roots.values())) == len(roots) > 1 and roots.keys() - seen else {}


def _left_out(
    every: Sequence[Layout], source_lang: str, files: Sequence[TreeFile]
) -> dict[str, str]:
    """The patterns of the translations that are not among `files`, each with the reason."""
    read, langs = {file.path for file in files}, {file.lang for file in files} - {source_lang}
    return {
        layout.patterns[0]: "it needs settings of its own"
        if layout.is_readable
        else f"polydrift reads no {file_ending(layout.files[0].path)} files"
        for layout in every
        if not read.issuperset(layout.translated_files(source_lang, langs))
    }


def _nothing_pairs(root: Location, left_out: dict[str, str]) -> InputError:
    return InputError(
        f"No files in {root} pair up by a language's code in their paths, as docs/en/a.md and "
        "docs/de/a.md do. Write a --pattern for its layout, or give each language a --root."
        + "".join(f"\n{own} is left out: {reason}." for own, reason in left_out.items())
    )


def _is_translated(root: Location, paths: Sequence[str], layout: Layout) -> bool:
    """By its content, since `user_id.md` beside `user.md` is not Indonesian."""
    if "" not in layout.sizes or "en" in layout.sizes:
        return True
    files = survey(root, paths, Patterns(layout.patterns, [], "en"), None).files
    return len({file.lang for file in files}) > 1


def _source_lang(root: Location, layout: Layout) -> str:
    if layout.patterns[0].endswith(MULTILINGUAL):
        return languages_of(root / layout.files[0].path)[0]
    if "" not in layout.sizes and not layout.patterns[0].endswith(BILINGUAL):
        langs = sorted(layout.sizes)
        return min(langs, key=lambda lang: (base_language(lang) != "en", -layout.sizes[lang]))
    if "" in layout.sizes and "en" in layout.sizes:
        raise InputError(
            f"English is a translation in {root}. Say with --source-lang which language "
            f"{layout.patterns[1]} is in."
        )
    return "en"


def _patterns(found: Sequence[Layout], source_lang: str) -> list[str]:
    """Those of the layouts that have the source. A name keeps like documents of two apart."""
    patterns: list[str] = []
    taken: set[str] = set()
    for layout in found:
        first, *unmarked = layout.patterns
        has_source = first.endswith((*BILINGUAL, *MULTILINGUAL)) or source_lang in layout.sizes
        if not (unmarked or has_source):
            continue
        # A pattern for all files with no code would take those of the others, and HTML is built.
        if patterns and ((unmarked and unmarked[0].startswith("{")) or first.endswith(".html")):
            continue
        name = re.sub(r"\{.*", "", layout.patterns[-1]).strip("/.-_") or str(len(patterns))
        prefix = "" if taken.isdisjoint(layout.doc_ids - {""}) else f"{{id:{name}}}"
        patterns += [prefix + pattern for pattern in layout.patterns]
        taken |= layout.doc_ids
    return patterns or found[0].patterns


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
    if setup.root:
        lines.append("# The folder of each language, below which the patterns apply.")
        for lang, folder in setup.root.items():
            lines.append(f"root.{json.dumps(lang)} = {json.dumps(folder, ensure_ascii=False)}")
    return "\n".join(lines) + "\n"
