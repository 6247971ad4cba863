from typing import TYPE_CHECKING, Annotated, Any

import typer

from polydrift import jobs
from polydrift.jobs.cli.flags import OUT_HELP, JsonOption, SourcesArgument, with_flags
from polydrift.jobs.cli.output import print_json, print_line, print_outcome
from polydrift.pipeline.execution.progress import duration
from polydrift.pipeline.settings.model import RunSettings

if TYPE_CHECKING:
    from polydrift.pipeline.forecast import Forecast

_DRY_RUN_HELP = "Print the expected memory, storage and time, and write nothing. Needs no --out."


@with_flags(RunSettings)
def command(
    sources: SourcesArgument,
    out: Annotated[str | None, typer.Option(metavar="URL", help=OUT_HELP)] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help=_DRY_RUN_HELP)] = False,
    as_json: JsonOption = False,
    **settings: Any,
) -> None:
    """Read sources, fit the model and score every document. Run it again to resume."""
    if dry_run:
        (print_json if as_json else _print_forecast)(jobs.dry_run(sources, **settings))
    elif out is None:
        raise jobs.InputError("--out is required: name the directory to write.")
    else:
        print_outcome(jobs.run(sources, out, **settings), as_json)


def _print_forecast(forecast: "Forecast") -> None:
    from rich.filesize import decimal

    print_line(f"Expected from about {decimal(forecast.text_bytes)} of text:")
    print_line(f"  Tokens:  {forecast.tokens:,}")
    print_line(f"  Shards:  {forecast.shards:,}")
    print_line(f"  Memory:  {decimal(forecast.worker_memory_bytes)} for each worker")
    print_line(f"           {decimal(forecast.client_memory_bytes)} for this command")
    scratch, requests = decimal(forecast.scratch_bytes), int(float(f"{forecast.requests:.2g}"))
    print_line(f"  Storage: {scratch} at most in --out, and {requests:,} requests to a bucket")
    traffic = decimal(forecast.round_traffic_bytes)
    print_line(f"  Traffic: {traffic} for each round, in {forecast.rounds:,} rounds")
    workers = "1 worker" if forecast.workers == 1 else f"{forecast.workers:,} workers"
    print_line(f"  Time:    {duration(forecast.seconds)} on {workers}")
    for stage, seconds in forecast.stage_seconds.items():
        print_line(f"    {stage:<9}{duration(seconds):>8}")
