from typing import Annotated, Any

import typer

from polydrift import jobs
from polydrift.jobs.cli.flags import FullOption, JsonOption, with_flags
from polydrift.jobs.cli.output import print_json
from polydrift.pipeline.settings.pair import CompareSettings


@with_flags(CompareSettings)
def command(
    source: Annotated[
        str,
        typer.Argument(
            metavar="SOURCE_FILE",
            help="A page, catalogue or .wiki article. A .po, XLIFF or .xcstrings file may "
            "stand alone.",
        ),
    ],
    translation: Annotated[
        str | None,
        typer.Argument(
            metavar="[TRANSLATION_FILE]", help="Its translation, or another .wiki article."
        ),
    ] = None,
    as_json: JsonOption = False,
    full: FullOption = False,
    **settings: Any,
) -> None:
    """Show where a translation differs from its source. Status 3 if a difference is flagged."""
    from polydrift.text.language_identification import load_in_background

    load_in_background()
    from polydrift.ingest.catalogues import BILINGUAL, MULTILINGUAL
    from polydrift.jobs.cli.side_by_side import print_comparison

    if translation is None and not source.lower().endswith((*BILINGUAL, *MULTILINGUAL)):
        raise jobs.InputError(f"Name the translation too: {source} holds just one language.")
    comparison = jobs.compare(source, translation or source, **settings)
    if as_json:
        print_json(comparison)
    else:
        print_comparison(comparison, full)
    if comparison.flagged:
        raise typer.Exit(3)
