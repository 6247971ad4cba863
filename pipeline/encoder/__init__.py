"""Check the sentence encoder that `--encoder` names, and loading it once in each process.

A *pinned* encoder is `NAME@COMMIT` on the Hugging Face Hub, or `FOLDER@crc32:CHECKSUM`.
"""

import re
import sys
import threading
import zlib
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial
from importlib import import_module
from pathlib import Path
from typing import TypeVar

from polydrift.align.embeddings.encoder import Encoder
from polydrift.align.knowledge import Knowledge
from polydrift.pipeline.execution.job import Job
from polydrift.pipeline.settings.signals import SignalSettings
from polydrift.storage.errors import InputError, ServiceError, import_extra

S = TypeVar("S", bound=SignalSettings)

_CONFIG, _CHECKSUM = "config.json", "crc32:"
_HUB_NAME = re.compile(r"(\w[\w.-]*(?:/\w[\w.-]*)?)(?:@(.+))?")
# The files that decide a model's vectors.
_SUFFIXES = (".json", ".safetensors", ".model", ".txt")
_LOADING = threading.Lock()


def with_pinned_encoder(settings: S) -> S:
    """So a run's record says which model it was, and no run is resumed with another."""
    if not settings.encoder:
        return settings
    import_extra("huggingface_hub", "encoder", "--encoder")
    return settings.model_copy(update={"encoder": pin(str(settings.encoder))})


def with_encoder(knowledge: Knowledge) -> Knowledge:
    """Return the knowledge with the encoder that its options name, loaded when first asked for."""
    if not (name := knowledge.options.encoder):
        return knowledge
    return replace(knowledge, encoder=partial(loaded, _pinned(name)))


@cache
def _pinned(name: str) -> str:
    import_extra("huggingface_hub", "encoder", "--encoder")
    return pin(name)


def require_same_encoder(settings: SignalSettings, trained_with: str | None) -> None:
    """What a model has learned of one encoder's vectors does not hold for another's."""
    given = settings.encoder
    if given and trained_with and _version(str(given)) != _version(trained_with):
        raise InputError(
            f"--encoder is {given}, but the model was trained with {trained_with}. Name that one, "
            "leave --encoder out, or train again."
        )


def try_encoder(job: Job, settings: SignalSettings) -> None:
    """A model that a worker cannot load shows before the long work."""
    if settings.encoder:
        job.map("load encoder", _try, [settings.encoder])


def loaded(pinned: str) -> Encoder:
    with _LOADING:
        return _load(pinned)


def _try(pinned: str) -> None:
    loaded(pinned)


@cache
def _load(pinned: str) -> Encoder:
    _import_the_library_kernels()
    import_extra("torch", "encoder", "--encoder")
    import_extra("transformers", "encoder", "--encoder")
    from polydrift.pipeline.encoder.network import Network

    name, _, version = pinned.rpartition("@")
    if not version.startswith(_CHECKSUM):
        return Network(name, version)
    if _checksum(Path(name)) != version:
        raise InputError(
            f"--encoder: a worker finds other files in {name} than the job began with. "
            "Put the same model at that path on every worker."
        )
    return Network(name, None)


def _import_the_library_kernels() -> None:
    """`transformers` needs it, and in a checkout polydrift's own folder of that name hides it."""
    paths = sys.path.copy()
    sys.path[:] = [path for path in paths if not Path(path, "kernels", "sparse_rows.py").exists()]
    try:
        with suppress(ImportError):
            import_module("kernels")
    finally:
        sys.path[:] = paths


def _version(pinned: str) -> str:
    return pinned.rpartition("@")[2]


def pin(model: str) -> str:
    folder, _, checksum = model.partition(f"@{_CHECKSUM}")
    path = Path(folder).expanduser()
    if path.is_dir():
        if not (path / _CONFIG).is_file():
            raise InputError(
                f"--encoder: {folder} has no {_CONFIG}, so it holds no model. Name a folder that "
                "`hf download --local-dir` or `save_pretrained` wrote."
            )
        pinned = f"{path.resolve()}@{_checksum(path)}"
        if checksum and not pinned.endswith(_CHECKSUM + checksum):
            raise InputError(f"--encoder: the files in {folder} have {_version(pinned)} now.")
        return pinned
    if path.exists() or not (named := _HUB_NAME.fullmatch(model)):
        raise InputError(f"--encoder: {model} is neither a folder nor a name like OWNER/MODEL.")
    return f"{named[1]}@{_commit(named[1], named[2])}"


def _commit(name: str, revision: str | None) -> str:
    from huggingface_hub import errors, hf_hub_download

    try:
        # The cache keeps a file in a folder that is named after its commit.
        return Path(hf_hub_download(name, _CONFIG, revision=revision)).parent.name
    except (errors.HFValidationError, errors.HfHubHTTPError, errors.EntryNotFoundError) as error:
        answer = getattr(error, "response", None) or getattr(error.__cause__, "response", None)
        is_refused = answer is not None and answer.is_client_error and answer.status_code != 429
        if is_refused or isinstance(error, errors.HFValidationError):
            wanted = f"{name}@{revision}" if revision else name
            raise InputError(
                f"--encoder: {wanted} is no folder here, and no model that the Hugging Face Hub "
                "gives out. Check the name; a private model needs HF_TOKEN."
            ) from error
        raise ServiceError(
            f"--encoder: {name} is no folder here, and the Hugging Face Hub cannot be reached. "
            "Try again, or name a folder that holds the model."
        ) from error


def _checksum(folder: Path) -> str:
    checksum = 0
    for file in sorted(file for file in folder.glob("*") if file.suffix in _SUFFIXES):
        with file.open("rb") as stream:
            while block := stream.read(1 << 20):
                checksum = zlib.crc32(block, checksum)
    return f"{_CHECKSUM}{checksum:08x}"
