import posixpath
import shlex
from typing import Annotated, Any

import typer

from polydrift import jobs
from polydrift.jobs.cli.flags import JsonOption, with_flags
from polydrift.jobs.cli.output import print_json, print_line
from polydrift.pipeline.settings.pages import InitSettings


@with_flags(InitSettings)
def command(
    tree: Annotated[
        str, typer.Argument(metavar="TREE", help="The folder of a site, or of its catalogues.")
    ],
    as_json: JsonOption = False,
    **settings: Any,
) -> None:
    """Recognise a tree's layout, and write a settings file for it."""
    from polydrift.storage.location import redact

    setup = jobs.init(tree, **settings)
    if as_json:
        print_json(setup)
        return
    file = settings.get("out") or posixpath.join(tree, posixpath.basename(setup.file))
    print_line(f"Wrote {redact(file)}.")
    print_line(f"  Patterns: {', '.join(setup.pattern)}")
    if setup.root:
        print_line(f"  Roots:    {', '.join(f'{lang} {own}' for lang, own in setup.root.items())}")
    print_line(f"  Files:    {', '.join(f'{lang} {n:,}' for lang, n in setup.langs.items())}")
    print_line(f"  Source:   {setup.source_lang}. If it is another, give --source-lang.")
    if setup.other_patterns:
        print_line(f"  Left out: {', '.join(setup.other_patterns)}")
    print_line(
        f"Next: polydrift run {redact(shlex.join([tree, '--config', file]))} --out runs/main"
    )
