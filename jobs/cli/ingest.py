from typing import Any

from polydrift import jobs
from polydrift.jobs.cli.flags import JsonOption, OutOption, SourcesArgument, with_flags
from polydrift.jobs.cli.output import print_outcome
from polydrift.pipeline.settings.corpus import IngestSettings


@with_flags(IngestSettings)
def command(
    sources: SourcesArgument, out: OutOption, as_json: JsonOption = False, **settings: Any
) -> None:
    """Turn sources into views/, a table of clean, aligned text."""
    print_outcome(jobs.ingest(sources, out, **settings), as_json)
