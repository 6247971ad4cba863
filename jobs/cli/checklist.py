from __future__ import annotations

from collections.abc import Iterator
from dataclasses import astuple
from enum import StrEnum, auto
from typing import TYPE_CHECKING, Annotated, Any

import typer

from polydrift import jobs
from polydrift.jobs.cli.flags import FullOption, JsonOption, with_flags, with_tree_config
from polydrift.jobs.cli.markdown import escaped, tasks
from polydrift.jobs.cli.output import print_json
from polydrift.pipeline.settings.pages import ChecklistSettings

if TYPE_CHECKING:
    from polydrift.jobs.checklist import Checklist

# Hundreds of pages that could be translated would bury the few that are wrong.
_MOST_TO_TRANSLATE = 25


class _Format(StrEnum):
    MARKDOWN = auto()
    JSON = auto()


_Target = Annotated[
    str, typer.Argument(metavar="RUN|TREE", help="A run's directory, or a tree of translations.")
]
_FormatOption = Annotated[_Format, typer.Option("--format", help="How to print the result.")]


@with_flags(ChecklistSettings)
def command(
    target: _Target,
    as_json: JsonOption = False,
    full: FullOption = False,
    form: _FormatOption = _Format.MARKDOWN,
    **settings: Any,
) -> None:
    """Print each language's state, and a checklist of its work."""
    checklist = jobs.checklist(target, **with_tree_config(target, settings))
    if as_json or form == _Format.JSON:
        print_json(checklist)
    else:
        print("\n".join(_markdown(checklist, full)))


def _markdown(checklist: Checklist, is_full: bool) -> Iterator[str]:
    yield f"## Translations from {escaped(checklist.source_lang)}"
    for unit in "pages", "entries":
        states = {own.lang: getattr(own, unit) for own in checklist.languages}
        if any(state.total for state in states.values()):
            yield f"\n| Language | {unit.title()} | Current | To update | Not translated |"
            yield "|---|--:|--:|--:|--:|"
            for lang, state in states.items():
                yield f"| {escaped(lang)} | {' | '.join(f'{n:,}' for n in astuple(state))} |"
    for language in (own for own in checklist.languages if own.differences):
        yield f"\n### {escaped(language.lang)}\n"
        yield from tasks([d for d in language.differences if d.kind != "absent"], is_full)
        absent = [d.reference_file or d.doc_id for d in language.differences if d.kind == "absent"]
        yield from (f"- [ ] Translate **{escaped(own)}**." for own in absent[:_MOST_TO_TRANSLATE])
        if more := absent[_MOST_TO_TRANSLATE:]:
            yield f"- [ ] Translate {len(more):,} more files. `--json` lists them."
