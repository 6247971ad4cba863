from typing import Annotated, Any

import typer

from polydrift import jobs
from polydrift.jobs.cli.flags import JsonOption, RunArgument, with_flags
from polydrift.jobs.cli.output import print_json, print_line
from polydrift.pipeline.settings.reading import ReportSettings

_Out = Annotated[
    str, typer.Option(metavar="URL", help="An .html file, or a folder for a site of the whole run.")
]


@with_flags(ReportSettings)
def command(
    run: RunArgument, out: _Out = "report.html", as_json: JsonOption = False, **settings: Any
) -> None:
    """Write a page in which to review the worst documents, or a site that holds them all."""
    report = jobs.report(run, out, **settings)
    if as_json:
        print_json(report)
        return
    print_line(f"Wrote {report.out} ({report.size / 1e6:.1f} MB). Open it in a browser.")
    print_line(f"  Documents: {report.documents:,}")
    if report.left_out:
        print_line(f"  Left out: {report.left_out:,}. With a folder as --out, it holds them all.")
