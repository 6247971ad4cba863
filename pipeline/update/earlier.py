"""The run that `--update` names, and how much of it still holds."""

from dataclasses import dataclass, replace

from polydrift.pipeline.corpus.tokens import Specs
from polydrift.pipeline.runs.code import code_digest
from polydrift.pipeline.runs.dated import NoSuchRun, is_series, open_dated
from polydrift.pipeline.runs.inputs import InputChanged
from polydrift.pipeline.runs.manifest import Request, UpdateFacts, request_for
from polydrift.pipeline.runs.parted import Parted
from polydrift.pipeline.runs.run import Run, read_manifest, unfinished_requests
from polydrift.pipeline.runs.upgrade import upgrade_request
from polydrift.pipeline.settings.corpus import CorpusSettings
from polydrift.pipeline.settings.model import DatingSettings, ModelSettings, RunSettings
from polydrift.pipeline.settings.signals import SignalSettings
from polydrift.pipeline.topics.stored_model import StoredModel
from polydrift.storage.errors import InputError
from polydrift.storage.location import Location

# An update takes over the settings of the fit that it is not given, and these only all together.
_OF_FIT = ModelSettings.model_fields.keys() - SignalSettings.model_fields.keys()
_OF_LENGTH = {"sweeps", "burn_in", "fast"}
_OF_MODEL = _OF_FIT | {"encoder"}
# What these change shows in the views or in the tokenizers, which are compared themselves.
_OF_READING = {*CorpusSettings.model_fields, *DatingSettings.model_fields, "init_from", "update"}
# Any other may change what is found in a document, though it and the model stay the same.
_OF_CHECKS = RunSettings.model_fields.keys() - _OF_MODEL - _OF_READING


@dataclass(frozen=True)
class Earlier:
    """A finished run, beside the settings of its update."""

    run: Run
    settings: RunSettings

    @property
    def facts(self) -> UpdateFacts:
        return self.run.manifest.update or UpdateFacts()

    @property
    def views(self) -> Parted | None:
        """Its views, if today's code would read their sources the same way."""
        return self.table("views") if self.run.manifest.code == code_digest() else None

    def table(self, name: str) -> Parted:
        return Parted(self.run.root / name, len(self.run.files("views")))

    def confirm(self) -> None:
        """Refuse what was read of a run that has been replaced or removed meanwhile."""
        if read_manifest(self.run.root) != self.run.manifest:
            raise InputChanged(f"{self.run.root} changed while it was read. Run the command again.")

    def changes(self, names: set[str]) -> str | None:
        """Return in words how these settings have changed, if any has."""
        old, new = (
            Request(job="run", settings={n: own.settings.get(n) for n in sorted(names)}, inputs=[])
            for own in (self.run.manifest, request_for("run", self.settings))
        )
        return "; ".join(old.departures(new, {})) or None


def find_earlier(
    settings: RunSettings, out: Location | None = None
) -> tuple[RunSettings, Earlier | None]:
    """Return the settings with those that they take over, and the run to update.

    There is none at the start of a series, or of a run that updates itself, or if `out` is done.
    """
    if not settings.update:
        return settings, None
    named, done = settings.locate(settings.update), out and read_manifest(out)
    # A finished run is only compared with the request, so the one that it updated may be gone.
    if done and not settings.overwrite:
        return _with_fit_of(done, settings), None
    try:
        if named == out and not done:
            raise NoSuchRun(out)
        run = open_dated(replace(named, path=named.path.replace("{previous}", "{date}")), but=out)
    except NoSuchRun:
        # A run that updates itself has no manifest while its tables move into place.
        begun = next(iter(unfinished_requests(out).values()), None) if out else None
        return _with_fit_of(begun, settings) if begun else settings, None
    if run.manifest.job != "run":
        raise InputError(
            f"{run.root} was made by `polydrift {run.manifest.job}`. --update needs one that "
            "`polydrift run` made."
        )
    settings = _with_fit_of(run.manifest, settings)
    return settings, Earlier(run, settings)


def why_fit_anew(
    settings: RunSettings, earlier: Earlier | None, specs: Specs | None = None
) -> str | None:
    """Return why an update keeps no model. `specs` are the corpus's tokenizers, once known."""
    named = settings.locate(settings.update or "")
    if not earlier:
        return f"there is no earlier run in {named}"
    root = earlier.run.root
    if not earlier.views:
        return f"another version of polydrift or of its libraries wrote {root}"
    if changes := earlier.changes(_OF_MODEL):
        return changes
    # Nobody reads the summary of a scheduled job.
    if earlier.facts.fit_is_due and is_series(named):
        return f"{root} found that to be due"
    known = StoredModel.of(earlier.run).specs
    if specs is None or specs == known:
        return None
    if specs.keys() != known.keys():
        return f"the languages were {', '.join(sorted(known))}, now {', '.join(sorted(specs))}"
    retuned = [lang for lang in specs if specs[lang] != known[lang]]
    return f"the words of {', '.join(retuned)} are split, stemmed or left out differently"


def why_measure_all(earlier: Earlier) -> str | None:
    """Return why none of a run's results can be kept, though its model can."""
    return earlier.changes(_OF_CHECKS)


def _with_fit_of(stored: Request, settings: RunSettings) -> RunSettings:
    theirs = upgrade_request(stored, request_for("run", settings)).settings
    given = settings.model_fields_set
    names = _OF_FIT - given - (_OF_LENGTH if given & _OF_LENGTH else set())
    return settings.model_copy(update={name: theirs[name] for name in names & theirs.keys()})
