"""From what a user typed to a document."""

import pyarrow as pa
import pyarrow.compute as pc

from polydrift.pipeline.runs.run import Run
from polydrift.storage.errors import InputError

_NAMED = 5


def find_document(run: Run, name: str) -> str:
    """The id of the aligned document that has this id, or this title in any language.

    An exact title goes before one that differs in case, spaces or underscores.
    """
    if len(run.documents("views", [name], ["doc_id"])):
        return _only_aligned(run, name, {name: ""})
    wanted = _loose(pa.array([name]))[0].as_py()
    if not wanted:
        raise InputError("Name a document by its id or title. `polydrift top` lists both.")
    equal, similar = [], []
    for views in run.parts("views", ["doc_id", "lang", "title"]):
        titles = _loose(views["title"])
        matches = pc.or_(pc.equal(titles, wanted), pc.equal(_loose(views["doc_id"]), wanted))
        equal += views.filter(matches).to_pylist()
        similar += views.filter(pc.match_substring(titles, wanted))["title"][:_NAMED].to_pylist()
    if not equal:
        close = ", ".join(map(repr, sorted(set(similar), key=lambda t: (len(t), t))[:_NAMED]))
        advice = f"Titles that contain it: {close}." if close else "`polydrift top` lists both."
        raise InputError(f"No document in {run.root} has the id or title {name!r}. {advice}")
    exact = [row for row in equal if row["title"] == name]
    found = {row["doc_id"]: f" ({row['lang']}: {row['title']})" for row in exact or equal}
    return _only_aligned(run, name, found)


def _only_aligned(run: Run, name: str, found: dict[str, str]) -> str:
    aligned: list[str] = sorted(run.documents("scores", found, ["doc_id"])["doc_id"].to_pylist())
    if not aligned:
        raise InputError(f"{name!r} is in one language only, so there is nothing to compare.")
    if len(aligned) > 1:
        listed = ", ".join(doc_id + found[doc_id] for doc_id in aligned[:_NAMED])
        more = ", ..." if len(aligned) > _NAMED else ""
        raise InputError(
            f"{len(aligned):,} documents are called {name!r}: {listed}{more}. Give the id."
        )
    return aligned[0]


def _loose(names: pa.Array | pa.ChunkedArray) -> pa.Array | pa.ChunkedArray:
    spaced = pc.replace_substring(pc.utf8_normalize(names, "NFKD"), "_", " ")
    return pc.utf8_trim_whitespace(pc.utf8_lower(spaced))
