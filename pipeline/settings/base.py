"""How settings are spelled, read from a file and checked."""

import difflib
import os
import pkgutil
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from importlib import import_module
from typing import Annotated, Any, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from polydrift.storage.errors import InputError
from polydrift.text.languages import language_code

Url = str | os.PathLike[str]
Sources = Url | Sequence[Url]


def _as_list(value: Any) -> Any:
    return [value] if isinstance(value, str | os.PathLike) else value


def _split_commas(value: Any) -> list[str]:
    parts = (part.strip() for item in _as_list(value) for part in str(item).split(","))
    return [part for part in parts if part]


def _as_mapping(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {key: os.fspath(v) if isinstance(v, os.PathLike) else v for key, v in value.items()}
    pairs = [str(item).partition("=") for item in _as_list(value)]
    if not all(key and equals for key, equals, _ in pairs):
        raise ValueError("write it as NAME=VALUE")
    return {key.strip(): item.strip() for key, _, item in pairs}


def _as_comma_mapping(value: Any) -> Any:
    return _as_mapping(value if isinstance(value, Mapping) else _split_commas(value))


def _as_langs(value: Any) -> list[str]:
    return sorted({language_code(code) for code in _split_commas(value)})


def _by_lang(value: Any) -> Any:
    return {language_code(code): item for code, item in _as_comma_mapping(value).items()}


Path = Annotated[Url, BeforeValidator(lambda value: os.fspath(value) if value else value)]
Lang = Annotated[str, BeforeValidator(lambda value: language_code(str(value)))]
Langs = Annotated[list[str], BeforeValidator(_as_langs)]
Repeated = Annotated[list[str], BeforeValidator(_as_list)]
Pairs = Annotated[dict[str, Any], BeforeValidator(_as_mapping)]
CommaPairs = Annotated[dict[str, str], BeforeValidator(_as_comma_mapping)]
ByLang = Annotated[dict[str, str], BeforeValidator(_by_lang)]


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


class Settings(BaseModel):
    """A group of settings. Those marked `exclude` change no result and are never recorded.

    A field's `title` is the placeholder that `--help` shows for its value.
    """

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    config: Path | None = Field(
        default=None,
        exclude=True,
        title="FILE",
        description="A TOML file of settings. Flags override it.",
    )

    @classmethod
    def load(cls, **given: Any) -> Self:
        """Check the given settings, laid over those of the `config` file."""
        stored = {}
        if given.get("config"):
            # One file may serve several commands.
            unused = (_all_names() - set(cls.model_fields)) | cls.ruled_out_by(given)
            stored = {k: v for k, v in _read_config(given["config"]).items() if k not in unused}
        try:
            return cls(**stored | given)
        except ValidationError as error:
            raise InputError(" ".join(map(cls._describe, error.errors()[:2]))) from None

    @classmethod
    def recorded_defaults(cls) -> dict[str, Any]:
        """What a manifest would say of each setting that was not given."""
        return {
            name: field.default
            for name, field in cls.model_fields.items()
            if not (field.exclude or field.is_required())
        }

    @classmethod
    def ruled_out_by(cls, given: Mapping[str, Any]) -> set[str]:
        """The file's settings that cannot go with the given ones, and so yield to them."""
        return set()

    @classmethod
    def _describe(cls, error: Any) -> str:
        name = str(error["loc"][0]) if error["loc"] else ""
        if error["type"] == "extra_forbidden":
            close = difflib.get_close_matches(name, cls.model_fields, n=1)
            return f"There is no setting '{name}'." + "".join(f" Try '{c}'." for c in close)
        if error["type"] == "missing":
            return f"{flag(name)} is required."
        reason = error["msg"].removeprefix("Value error, ").replace("Input should", "it should")
        return f"{flag(name)}: {reason[0].lower()}{reason[1:]}." if name else f"{reason}."


def _all_names() -> set[str]:
    for module in pkgutil.iter_modules([os.path.dirname(__file__)]):
        import_module(f"{__package__}.{module.name}")
    return {name for group in _groups(Settings) for name in group.model_fields}


def _groups(group: type[Settings]) -> Iterator[type[Settings]]:
    for subgroup in group.__subclasses__():
        yield subgroup
        yield from _groups(subgroup)


def _read_config(url: Url) -> dict[str, Any]:
    from polydrift.storage.location import Location

    file = Location.of(url)
    try:
        table = tomllib.loads(file.read().decode("utf-8-sig"))
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot read the settings in {file}: {error}") from error
    return {name.lower().replace("-", "_"): value for name, value in table.items()}
