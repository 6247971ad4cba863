"""The patterns that a tree's paths suggest.

A layout is a place in the paths where a language's code stands. It counts if the files that have
it pair up, with each other or with files elsewhere that have no code.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from polydrift.ingest.catalogues import BILINGUAL, BUNDLES, MULTILINGUAL
from polydrift.ingest.trees.formats import PAGES
from polydrift.ingest.trees.reading import CATALOGUES, ENDINGS, file_ending
from polydrift.text.languages import KNOWN_CODE, base_language, language_code

# Android writes a region as in pt-rBR, and a script as in b+sr+Latn.
_CODE = rf"(?P<lang>{KNOWN_CODE}(?:-r[A-Z]{{2}}|[-_@][A-Za-z]{{4,10}})?|b(?:\+\w++)++)"
# What gettext and Docusaurus put between a language's folder and its files.
_MIDDLE = r"(?P<middle>LC_MESSAGES/|docusaurus-plugin-content-[\w-]++/(?:current/|version-)?)?"
# A folder's name may go on after the code, as in de.lproj and de.react.dev.
_FOLDER = re.compile(rf"(?:(?<![^/])|(?<=\w[._-])){_CODE}(?P<tail>\.[\w.-]++)?/{_MIDDLE}")
_SUFFIX = re.compile(rf"(?P<path>.+?)(?P<sign>[._-]){_CODE}")
_NAME = re.compile(_CODE)
# Other people's files, and a generator's output.
_NOT_OWN = re.compile(r"(?<![^/])(?:site-packages|vendor|themes|_build|_site)/")
_MARKDOWN, _HTML = (".md", ".markdown", ".mdx"), (".html", ".htm")
# So many files of the same paths in another folder are no chance, however many have none.
_NO_CHANCE = 20
# Translations are kept in these too, whether polydrift reads them or not.
_FOR_MESSAGES = (
    ".strings",
    ".stringsdict",
    ".resx",
    ".resw",
    ".ftl",
    ".properties",
    ".srt",
    ".vtt",
)
_FOR_ANYTHING = (
    *(".adoc", ".asciidoc", ".astro", ".csv", ".dita", ".docx", ".ini", ".ipynb", ".js", ".json5"),
    *(".mdoc", ".mjs", ".org", ".php", ".qmd", ".rmd", ".tex", ".toml", ".ts"),
)
TRANSLATABLE = frozenset((*ENDINGS, *_FOR_MESSAGES, *_FOR_ANYTHING))
_NAMES_TRANSLATIONS = re.compile(r"(?i)i18n|l10n|locale|translation|\blang|\bvalues-")
# `io/` and `os/` beside each other may be chance, but not so many codes.
_MANY_LANGS = 3


class PlacedFile(NamedTuple):
    path: str
    doc_id: str
    # Empty if its path has no code.
    lang: str


class Layout(NamedTuple):
    # The second, if there is one, is for the files that have no code.
    patterns: list[str]
    # Of those with no code, only the ones that have a translation.
    files: list[PlacedFile]

    @property
    def sizes(self) -> Counter[str]:
        """How many files each language has."""
        return Counter(file.lang for file in self.files)

    @property
    def doc_ids(self) -> set[str]:
        return {file.doc_id for file in self.files}

    @property
    def is_readable(self) -> bool:
        """Of XML, only Android's resources are."""
        ending = file_ending(self.files[0].path)
        return ending in ENDINGS and (ending != ".xml" or "values-{lang}/" in self.patterns[0])

    def translated_files(self, source_lang: str, langs: Collection[str]) -> list[str]:
        """Return the paths of its sources and their translations, unless it may be chance.

        `langs` are those into which the tree is known to be translated.
        """
        first, own = self.files[0].path, {base_language(lang) for lang in self.sizes}
        if file_ending(first) in (*BILINGUAL, *MULTILINGUAL):
            return [file.path for file in self.files]
        source = base_language(source_lang)
        if not (
            source in own
            or len(own - {""}) >= _MANY_LANGS
            or not own.isdisjoint(map(base_language, langs))
            or file_ending(first) in _FOR_MESSAGES
            or _NAMES_TRANSLATIONS.search(self.patterns[0].replace("{lang}", ""))
        ):
            return []
        sources, translations = (
            {f.doc_id for f in self.files if (base_language(f.lang) in ("", source)) == is_source}
            for is_source in (True, False)
        )
        paired = sources & translations
        return [file.path for file in self.files if file.doc_id in paired]


class _Place(NamedTuple):
    """A pattern in three parts."""

    folder: str
    rest: str
    family: tuple[str, ...]


def layouts(paths: Sequence[str]) -> list[Layout]:
    """Return the layouts of some paths, the likeliest first. No translation is in two."""
    paths = [p for p in paths if file_ending(p) in TRANSLATABLE and not _NOT_OWN.search(p)]
    places = defaultdict[_Place, list[PlacedFile]](list)
    by_name = defaultdict[str, list[str]](list)
    multilingual = [path for path in paths if file_ending(path) in MULTILINGUAL]
    for path in (path for path in paths if path not in multilingual):
        by_name[_stem(path).rpartition("/")[2]].append(path)
        for place, file in _readings(path):
            places[place].append(file)
    found = [(_layout(place, files, by_name), files) for place, files in _joined(places).items()]
    ranked = sorted(((own, files) for own, files in found if own), key=lambda f: _rank(f[0]))
    kept, taken = [], set[str]()
    for layout, files in ranked:
        if taken.isdisjoint(file.path for file in files):
            taken.update(file.path for file in files)
            kept.append(layout)
    if multilingual:
        files = [PlacedFile(path, _stem(path), "") for path in multilingual]
        kept.append(Layout([f"{{path}}{file_ending(multilingual[0])}"], files))
    return kept


def _rank(layout: Layout) -> tuple[bool, int, list[str]]:
    """Beside other files, HTML is what they were built into, and Docusaurus' JSON has no source."""
    is_sourceless = layout.patterns[0].endswith(BUNDLES) and not layout.sizes.keys() & {"", "en"}
    is_last = is_sourceless or layout.patterns[0].endswith(_HTML) or not layout.is_readable
    return is_last, -layout.sizes.total(), layout.patterns


def _stem(path: str) -> str:
    return path[: -len(file_ending(path))]


def _readings(path: str) -> Iterator[tuple[_Place, PlacedFile]]:
    stem, ending = _stem(path), file_ending(path)
    family = _MARKDOWN if ending in _MARKDOWN else (ending,)
    for code in _FOLDER.finditer(stem):
        rest = f"{{lang}}{code['tail'] or ''}/{code['middle'] or ''}{{path}}"
        place = _Place(stem[: code.start()], rest, family)
        yield place, PlacedFile(path, stem[code.end() :], language_code(code["lang"]))
    folder, name = stem[: stem.rfind("/") + 1], stem.rpartition("/")[2]
    if _NAME.fullmatch(name):
        yield _Place(folder, "{lang}", family), PlacedFile(path, "", language_code(name))
    elif suffix := _SUFFIX.fullmatch(name):
        # Such pages lie at any depth, so their place is the top folder.
        top = folder[: folder.find("/") + 1] if ending in PAGES else folder
        place = _Place(top, f"{{path}}{suffix['sign']}{{lang}}", family)
        yield (
            place,
            PlacedFile(path, folder[len(top) :] + suffix["path"], language_code(suffix["lang"])),
        )


def _joined(places: dict[_Place, list[PlacedFile]]) -> dict[_Place, list[PlacedFile]]:
    """Many applications, each with its own `locale/`, are one layout."""
    alike = defaultdict[_Place, list[_Place]](list)
    for place in places:
        above, _, last = place.folder.removesuffix("/").rpartition("/")
        is_shared = above and place.family[0] in CATALOGUES and place.folder.endswith("/")
        alike[place._replace(folder=f"{{path}}/{last}/") if is_shared else place].append(place)
    return {
        shared if own[1:] else own[0]: [
            file._replace(doc_id=place.folder + file.doc_id) if own[1:] else file
            for place in own
            for file in places[place]
        ]
        for shared, own in alike.items()
    }


def _layout(place: _Place, files: list[PlacedFile], by_name: dict[str, list[str]]) -> Layout | None:
    holders, sizes = Counter(file.doc_id for file in files), Counter(file.lang for file in files)
    patterns = [f"{place.folder}{place.rest}{_endings(place, files)}"]
    unmarked = _homes(place, files, by_name)
    homes = Counter({home: len(own) for home, own in unmarked.items()})

    def fit(home: str) -> tuple[bool, int, bool, bool, int]:
        is_named = f"-{home.removesuffix('/').rpartition('/')[2]}/" in place.rest
        # Each module of an app has a `values/` of its own beside its `values-de/`.
        is_beside = f"{home[:-1]}-" == place.folder
        return is_beside, homes[home], is_named, place.folder.startswith(home), -len(home)

    home = max(homes, key=fit, default=None)
    is_needed = "en" not in sizes or len(sizes) == 1 or home == place.folder
    if home is not None and is_needed and homes[home] >= min(len(holders) / 2, _NO_CHANCE):
        patterns.append(f"{home}{{path}}{_endings(place, files)}")
        files = files + unmarked[home]
    elif not (place.family[0] in BILINGUAL or max(holders.values()) > 1):
        return None
    return Layout(patterns, files)


def _homes(
    place: _Place, files: list[PlacedFile], by_name: dict[str, list[str]]
) -> dict[str, list[PlacedFile]]:
    """The other folders in which files of the same paths lie, each with those files."""
    homes = defaultdict[str, list[PlacedFile]](list)
    if "{path}" not in place.rest or "{path}" in place.folder or place.family == (".po",):
        return homes
    own = {file.path for file in files}
    # Docusaurus keeps each released version of the sources apart from the current one.
    is_versioned = place.rest.endswith("/version-{path}")
    for doc_id in sorted({file.doc_id for file in files}):
        end = f"/version-{doc_id}" if is_versioned else f"/{doc_id}"
        for path in by_name.get(doc_id.rpartition("/")[2], ()):
            if (
                path not in own
                and file_ending(path) in place.family
                and f"/{_stem(path)}".endswith(end)
                and ("versioned_docs/" in path) == is_versioned
                and "docusaurus-plugin-content-" not in path
            ):
                homes[_stem(path).removesuffix(doc_id)].append(PlacedFile(path, doc_id, ""))
    return homes


def _endings(place: _Place, files: list[PlacedFile]) -> str:
    """A site that has .md may gain .mdx, and the reverse."""
    endings = {file_ending(file.path) for file in files} | set(place.family) - {".markdown"}
    names = ",".join(sorted(ending[1:] for ending in endings))
    return f".{{{names}}}" if "," in names else f".{names}"
