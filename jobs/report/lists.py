"""The lists of versions that a reviewer works through, each with its weightiest first."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from heapq import heappush, heappushpop, nlargest
from itertools import chain
from typing import NamedTuple

from polydrift.jobs.report.records import Json, json_array, to_json

NAMES = ("flagged", "gaps", "absent", "orphans", "unflagged")
_BY_KIND = {"gap": "gaps", "absent": "absent", "orphan": "orphans"}
# What the list, its search and the checklist need of a version and of a difference.
_OF_A_VERSION = ("lang", "title", "file", "url", "kind", "change", "fingerprint", "is_absent")
_OF_A_DIFFERENCE = ("difference_id", "recurrence_id", "kind", "flagged", "message", "size")
# An entry has its document's titles in so many of the largest languages.
_TITLES = 12


class Listing(NamedTuple):
    """A version's place in one list."""

    name: str
    weight: float
    version: Json
    # Those that the list is about.
    differences: list[Json]


def listings(document: Json) -> Iterator[Listing]:
    """Yield the places of a document's versions in the lists."""
    for version in document["versions"]:
        owned: defaultdict[str, list[Json]] = defaultdict(list)
        for d in version["differences"]:
            owned[_BY_KIND.get(d["kind"], "flagged" if d["flagged"] else "unflagged")].append(d)
        for name in version["lists"]:
            own = owned[name]
            if name in _BY_KIND.values():
                weight = sum(d["size"] * d["confidence"] for d in own)
            else:
                weight = version.get("refitted", version.get("priority", 0)) + ("change" in version)
            if own or name == "unflagged":
                yield Listing(name, weight, version, own)


def entry_of(document: Json, listing: Listing) -> Json:
    """Return all that a list shows of a version, so that its document need not be loaded."""
    titled = [own for own in document["versions"] if "is_absent" not in own][:_TITLES]
    version = {name: listing.version[name] for name in _OF_A_VERSION if name in listing.version}
    return version | {
        "doc_id": document["doc_id"],
        "titles": {own["lang"]: own["title"] for own in titled},
        "document_fingerprints": document["fingerprints"] if listing.name == "flagged" else [],
        "own": [
            {name: d[name] for name in _OF_A_DIFFERENCE if name in d}
            | {name: d["sides"][1].get(name) for name in ("file", "line")}
            for d in listing.differences
        ],
    }


class Lists:
    """Keeps the `longest` weightiest entries of each list in each language."""

    def __init__(self, longest: int) -> None:
        self._longest, self._added = longest, 0
        self._heaps: dict[str, defaultdict[str, list[tuple[float, int, bytes]]]] = {
            name: defaultdict(list) for name in NAMES
        }
        self._totals: Counter[tuple[str, str]] = Counter()
        self._kinds: dict[str, set[str]] = {name: set() for name in NAMES}

    def add(self, document: Json) -> None:
        for listing in listings(document):
            name, lang = listing.name, listing.version["lang"]
            heap = self._heaps[name][lang]
            self._totals[name, lang] += 1
            self._kinds[name].update(d["kind"] for d in listing.differences)
            self._added += 1
            is_full = len(heap) >= self._longest
            if not is_full or listing.weight > heap[0][0]:
                item = listing.weight, -self._added, to_json(entry_of(document, listing))
                (heappushpop if is_full else heappush)(heap, item)

    def extend(self, later: "Lists") -> None:
        """Take in the lists of later documents."""
        self._totals += later._totals
        for name, heaps in later._heaps.items():
            self._kinds[name] |= later._kinds[name]
            for lang, items in heaps.items():
                shifted = ((weight, n - self._added, entry) for weight, n, entry in items)
                both = sorted(chain(self._heaps[name][lang], shifted))
                self._heaps[name][lang] = both[-self._longest :]
        self._added += later._added

    def write(self, write: Callable[[str, bytes], None]) -> Json:
        """Write the chunks. Return each list's kinds, and its length and chunk in each language."""
        contents = {}
        for name, heaps in self._heaps.items():
            totals = {lang: self._totals[name, lang] for lang in heaps}
            is_cut = sum(totals.values()) > self._longest
            chunks = {lang: f"lists/{name}-{n}" for n, lang in enumerate(heaps) if is_cut}
            everything = list(chain(*heaps.values()))
            for chunk, items in (
                (f"lists/{name}", everything),
                *((chunks[k], heaps[k]) for k in chunks),
            ):
                write(chunk, json_array(entry for *_, entry in nlargest(self._longest, items)))
            contents[name] = {
                "kinds": sorted(self._kinds[name]),
                "totals": totals,
                "chunks": chunks,
            }
        return contents
