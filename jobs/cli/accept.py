from typing import Annotated, Any

import typer

from polydrift import jobs
from polydrift.jobs.cli.flags import JsonOption, with_flags, with_tree_config
from polydrift.jobs.cli.output import print_json, print_line
from polydrift.pipeline.settings.pages import AcceptSettings


@with_flags(AcceptSettings)
def command(
    tree: Annotated[str, typer.Argument(metavar="TREE", help="The folder of the translations.")],
    files: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[FILE...]",
            help="Translations, sources or folders, relative to TREE. FILE:LINE accepts just the "
            "difference there. Default: all, unless --reviewed is given.",
        ),
    ] = None,
    as_json: JsonOption = False,
    **settings: Any,
) -> None:
    """Record in polydrift.lock that translations are right for their source as it now stands."""
    done = jobs.accept(tree, files=[*(files or ())], **with_tree_config(tree, settings))
    if as_json:
        print_json(done)
        return
    print_line(
        f"Accepted translations: {done.translations:,}. Accepted differences: {done.differences:,}."
    )
    rule = ", and .gitattributes, which now says how to merge it" * done.added_merge_rule
    print_line(f"Commit {done.lock}{rule}.")
