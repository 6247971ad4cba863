"""Going on with the work that an earlier format left unfinished."""

from polydrift.storage.location import Location

# Sampling is the long part of a run, and formats 1 and 2 keep it alike. All else is done again.
_STAGES = {"parts", "tokenize", "count-words", "vocabulary", "encode", "estimate"}
_FOLDERS = {"tokens", "encoded", "checkpoints", "estimates", "done", "out", "request.json"}
_TABLES = {"model", "topics"}
_MODEL_FILES = {"vocabulary.parquet", "model.json", "topic_word_counts.parquet"}


def upgrade_work(work: Location) -> None:
    """Reduce a work folder to what this format can use. It can be repeated after a crash."""
    done, out = work / "done", work / "out"
    if not ((work / "checkpoints").children() or (done / "estimate").children()):
        _keep_only(work, {"request.json"})
        return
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
