from polydrift import jobs
from polydrift.jobs.cli.flags import JsonOption
from polydrift.jobs.cli.output import print_json, print_table
from polydrift.jobs.cli.without_pandas import keep_arrow_from_importing_pandas


def command(as_json: JsonOption = False) -> None:
    """List every check, with what it finds. --disable takes these ids."""
    keep_arrow_from_importing_pandas()
    checks = jobs.checks()
    if as_json:
        print_json(checks)
    else:
        rows = ((check.id, check.family, check.kind, check.description) for check in checks)
        print_table(("check", "of", "kind", "finds"), rows)
