"""The settings that a job takes over from the run whose model it uses."""

from typing import TypeVar

from polydrift.pipeline.execution.progress import log
from polydrift.pipeline.runs.run import Run
from polydrift.pipeline.settings.base import Settings, flag
from polydrift.pipeline.settings.signals import IgnoreSettings

S = TypeVar("S", bound=IgnoreSettings)


def with_rules_of(run: Run, settings: S) -> S:
    """Return the settings with the run's rules on what to pass over, where they give none."""
    names = IgnoreSettings.model_fields.keys() - Settings.model_fields.keys()
    rules = {name: own for name in sorted(names) if (own := run.manifest.settings.get(name))}
    theirs, inherited = IgnoreSettings.load(**rules), {}
    for name, rule in rules.items():
        if name not in settings.model_fields_set:
            log.info("Using the model's %s: %s", flag(name), rule)
            inherited[name] = getattr(theirs, name)
        elif getattr(settings, name) != getattr(theirs, name):
            log.warning("%s takes the place of the model's, which is %s.", flag(name), rule)
    return settings.model_copy(update=inherited)
