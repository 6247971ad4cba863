"""Going on with the work that an earlier format left unfinished."""

import json

from polydrift.pipeline.runs.manifest import Request
from polydrift.storage.location import Location

# Sampling is the long part of a run, and formats 1 and 2 keep it alike. All else is done again.
_STAGES = {"plan", "parts", "tokenize", "count-words", "vocabulary", "encode", "estimate"}
_FOLDERS = {"tokens", "encoded", "checkpoints", "estimates", "done", "out", "request.json"}
_TABLES = {"model", "topics"}
_MODEL_FILES = {"vocabulary.parquet", "model.json", "topic_word_counts.parquet"}

# Up to format 2, this was the schedule of a run that asked for none.
_PAPER_PLAN = {"sweeps": 1000, "burn_in": 256, "settled_rise": None}


def upgrade_request(stored: Request, new: Request) -> Request:
    """Return a stored request as this format would have recorded the command that made it."""
    if _had_default_sweeps(stored) and new.settings.get("sweeps") is None:
        return stored.model_copy(update={"settings": stored.settings | {"sweeps": None}})
    return stored


def _had_default_sweeps(stored: Request) -> bool:
    length = stored.settings.get("sweeps"), stored.settings.get("burn_in")
    return stored.format_version < 3 and length == (_PAPER_PLAN["sweeps"], None)


def upgrade_work(work: Location, begun: Request) -> None:
    """Reduce a work folder to what this format can use. It can be repeated after a crash."""
    done, out = work / "done", work / "out"
    if not ((work / "checkpoints").children() or (done / "estimate").children()):
        _keep_only(work, {"request.json"})
        return
    if _had_default_sweeps(begun) and not begun.settings.get("fast"):
        plan = _PAPER_PLAN | {"sync_every": begun.settings.get("sync_every")}
        (done / "plan" / "result").write(json.dumps(plan).encode())
    # Tokens and estimates are cut like the views, so the new views must be cut the same way.
    n_parts = sum(marker.name.isdigit() for marker in (done / "tokenize").children())
    (done / "parts" / "result").write(str(n_parts).encode())
    for folder, kept in (done, _STAGES), (work, _FOLDERS), (out, _TABLES):
        _keep_only(folder, kept)
    _keep_only(out / "model", _MODEL_FILES)


def _keep_only(folder: Location, names: set[str]) -> None:
    for child in folder.children():
        if child.name not in names:
            child.remove()
