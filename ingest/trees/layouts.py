"""The patterns that a tree's paths suggest.

A layout is a place in the paths where a language's code stands. It counts if the files that have
it pair up, with each other or with files elsewhere that have no code.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from polydrift.ingest.catalogues import BILINGUAL, BUNDLES
from polydrift.ingest.trees.reading import CATALOGUES, ENDINGS, file_ending
from polydrift.text.languages import KNOWN_CODE, language_code

_CODE = rf"(?P<lang>{KNOWN_CODE}(?:[-_@][A-Za-z]{{4,10}})?)"
# What gettext and Docusaurus put between a language's folder and its files.
_MIDDLE = r"(?P<middle>LC_MESSAGES/|docusaurus-plugin-content-[\w-]++/(?:current/)?)?"
_FOLDER = re.compile(rf"(?:(?<![^/])|(?<=\w[._-])){_CODE}/{_MIDDLE}")
_SUFFIX = re.compile(rf"(?P<path>.+?)(?P<sign>[._-]){_CODE}")
_NAME = re.compile(_CODE)
# Other people's files, and a generator's output.
_NOT_OWN = re.compile(r"(?<![^/])(?:site-packages|vendor|themes|_build|_site|versioned_docs)/")
_MARKDOWN, _HTML = (".md", ".markdown", ".mdx"), (".html", ".htm")
# So many files of the same paths in another folder are no chance, however many have none.
_NO_CHANCE = 20


class Layout(NamedTuple):
    # The second, if there is one, is for the files that have no code.
    patterns: list[str]
    # How many files each language has. "" stands for those with no code.
    sizes: Counter[str]
    doc_ids: set[str]


class _Place(NamedTuple):
    """A pattern in three parts."""

    folder: str
    rest: str
    family: tuple[str, ...]


class _File(NamedTuple):
    path: str
    doc_id: str
    lang: str


def layouts(paths: Sequence[str]) -> list[Layout]:
    """The likeliest first. No file is in two of them."""
    paths = [p for p in paths if file_ending(p) in ENDINGS and not _NOT_OWN.search(p)]
    places = defaultdict[_Place, list[_File]](list)
    by_name = defaultdict[str, list[str]](list)
    for path in paths:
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
    return kept


def _rank(layout: Layout) -> tuple[bool, int, list[str]]:
    """Beside other files, HTML is what they were built into, and Docusaurus' JSON has no source."""
    is_sourceless = layout.patterns[0].endswith(BUNDLES) and not layout.sizes.keys() & {"", "en"}
    is_last = is_sourceless or layout.patterns[0].endswith(_HTML)
    return is_last, -layout.sizes.total(), layout.patterns


def _stem(path: str) -> str:
    return path[: -len(file_ending(path))]


def _readings(path: str) -> Iterator[tuple[_Place, _File]]:
    stem, ending = _stem(path), file_ending(path)
    family = _MARKDOWN if ending in _MARKDOWN else (ending,)
    for code in _FOLDER.finditer(stem):
        place = _Place(stem[: code.start()], f"{{lang}}/{code['middle'] or ''}{{path}}", family)
        yield place, _File(path, stem[code.end() :], language_code(code["lang"]))
    folder, name = stem[: stem.rfind("/") + 1], stem.rpartition("/")[2]
    if _NAME.fullmatch(name):
        yield _Place(folder, "{lang}", family), _File(path, "", language_code(name))
    elif suffix := _SUFFIX.fullmatch(name):
        # Such pages lie at any depth, so their place is the top folder.
        top = folder if ending in CATALOGUES else folder[: folder.find("/") + 1]
        place = _Place(top, f"{{path}}{suffix['sign']}{{lang}}", family)
        yield place, _File(path, folder[len(top) :] + suffix["path"], language_code(suffix["lang"]))


def _joined(places: dict[_Place, list[_File]]) -> dict[_Place, list[_File]]:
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


def _layout(place: _Place, files: list[_File], by_name: dict[str, list[str]]) -> Layout | None:
    holders, sizes = Counter(file.doc_id for file in files), Counter(file.lang for file in files)
    patterns = [f"{place.folder}{place.rest}{_endings(place, files)}"]
    homes = _homes(place, files, by_name)
    home = max(homes, key=lambda h: (homes[h], place.folder.startswith(h), -len(h)), default=None)
    is_needed = "en" not in sizes or len(sizes) == 1 or home == place.folder
    if home is not None and is_needed and homes[home] >= min(len(holders) / 2, _NO_CHANCE):
        patterns.append(f"{home}{{path}}{_endings(place, files)}")
        sizes[""] = homes[home]
    elif not (place.family[0] in BILINGUAL or max(holders.values()) > 1):
        return None
    return Layout(patterns, sizes, set(holders))


def _homes(place: _Place, files: list[_File], by_name: dict[str, list[str]]) -> Counter[str]:
    """The other folders in which files of the same paths lie, and how many."""
    if "{path}" not in place.rest or "{path}" in place.folder or place.family == (".po",):
        return Counter()
    own = {file.path for file in files}
    return Counter(
        _stem(path).removesuffix(doc_id)
        for doc_id in {file.doc_id for file in files}
        for path in by_name.get(doc_id.rpartition("/")[2], ())
        if path not in own and file_ending(path) in place.family
        if f"/{_stem(path)}".endswith(f"/{doc_id}")
    )


def _endings(place: _Place, files: list[_File]) -> str:
    """A site that has .md may gain .mdx, and the reverse."""
    endings = {file_ending(file.path) for file in files} | set(place.family) - {".markdown"}
    names = ",".join(sorted(ending[1:] for ending in endings))
    return f".{{{names}}}" if "," in names else f".{names}"
