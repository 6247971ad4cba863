"""What a run keeps in `model/` for the checkers: their tables, their norms, and the weights."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, partial

from pydantic import TypeAdapter

from polydrift.align.knowledge import Knowledge, Options, Tables
from polydrift.pipeline.anchors.model import AnchorModel
from polydrift.pipeline.encoder import loaded
from polydrift.scoring.examination import nothing_learned
from polydrift.scoring.features import Norms
from polydrift.scoring.weights import Fitted, Weights, by_check, shipped_weights
from polydrift.storage.location import Location
from polydrift.storage.parquet import part_file, read_parquet, write_parquet

_NORMS = TypeAdapter(Norms)
_WEIGHTS = TypeAdapter(dict[str, Fitted])
_NAME = TypeAdapter(str)
_CONTENTS = TypeAdapter(dict[str, list[str]])


@dataclass(frozen=True)
class Learned:
    """A run's `model/`."""

    folder: Location

    def knowledge(self, options: Options) -> Knowledge:
        """Each language's part of it is read when it is first asked for."""
        known, contents = self.glossaries(options), cache(self._contents)

        @cache
        def tables(checker: str, lang: str) -> Tables:
            names, langs = contents(checker).get(lang, []), known.langs
            return {n: read_parquet(self._table(checker, n, langs.index(lang))) for n in names}

        return replace(known, learned=tables, weights=by_check(self.weights()))

    def glossaries(self, options: Options) -> Knowledge:
        """Return its languages and glossaries, with no checker's tables and the shipped weights."""
        anchors, encoder = AnchorModel.open(self.folder), partial(loaded, options.encoder or "")
        known = nothing_learned(anchors.contents.langs, options)
        return replace(known, glossary=cache(anchors.glossary), encoder=encoder)

    def has_tables(self, checker: str) -> bool:
        return self._file(checker, "tables.json").exists()

    def write_tables(self, checker: str, lang_number: int, tables: Tables) -> None:
        for name, table in tables.items():
            write_parquet(self._table(checker, name, lang_number), table)

    def write_contents(self, checker: str, names: dict[str, list[str]]) -> None:
        """The names of each language's tables."""
        self._file(checker, "tables.json").write(_CONTENTS.dump_json(names, indent=1))

    def has_norms(self, checker: str) -> bool:
        return self._file(checker, "norms.json").exists()

    def norms(self, checkers: Iterable[str]) -> Norms:
        """Return the norms of these checkers' measures."""
        norms: Norms = {}
        for checker in checkers:
            stored = _NORMS.validate_json(self._file(checker, "norms.json").read())
            for lang, references in stored.items():
                for reference, own in references.items():
                    norms.setdefault(lang, {}).setdefault(reference, {}).update(own)
        return norms

    def write_norms(self, checker: str, norms: Norms) -> None:
        self._file(checker, "norms.json").write(_NORMS.dump_json(norms))

    def weights(self) -> Weights:
        """The model's own, and this release's for the checkers that came after it."""
        weights = dict(shipped_weights())
        with suppress(FileNotFoundError):
            weights |= _WEIGHTS.validate_json((self.folder / "weights.json").read())
        return weights

    def write_weights(self, weights: Weights) -> None:
        (self.folder / "weights.json").write(_WEIGHTS.dump_json(dict(weights), indent=1))

    def encoder(self) -> str | None:
        """The pinned encoder with which tables and norms were learned, if any."""
        with suppress(FileNotFoundError):
            return _NAME.validate_json((self.folder / "encoder.json").read())
        return None

    def write_encoder(self, pinned: str) -> None:
        (self.folder / "encoder.json").write(_NAME.dump_json(pinned))

    def _contents(self, checker: str) -> dict[str, list[str]]:
        with suppress(FileNotFoundError):
            return _CONTENTS.validate_json(self._file(checker, "tables.json").read())
        return {}

    def _file(self, checker: str, name: str) -> Location:
        return self.folder / "signals" / checker / name

    def _table(self, checker: str, name: str, lang_number: int) -> Location:
        return part_file(self._file(checker, name), lang_number)
