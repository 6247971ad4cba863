"""Files that look like sources or translations, and that a gate could not check."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from polydrift.ingest.trees.layouts import TRANSLATABLE, layouts
from polydrift.ingest.trees.patterns import Patterns
from polydrift.ingest.trees.reading import TreeFile, file_ending


@dataclass(frozen=True)
class Unchecked:
    file: str
    reason: str


def lookalikes(
    suspects: Collection[str],
    paths: Collection[str],
    views: Sequence[TreeFile],
    rules: Patterns,
    source_lang: str,
) -> list[Unchecked]:
    """Return the `suspects` that are no views, though they pair up with other `paths`."""

    def is_candidate(path: str) -> bool:
        is_left_out = rules.is_hidden(path) or rules.is_excluded(path)
        return file_ending(path) in TRANSLATABLE and not is_left_out

    suspects = set(filter(is_candidate, set(suspects) - {view.path for view in views}))
    if not suspects:
        return []
    langs, found = {view.lang for view in views} - {source_lang}, {}
    for layout in layouts(sorted(filter(is_candidate, {*paths, *suspects}))):
        for path in suspects.intersection(layout.translated_files(source_lang, langs)):
            found[path] = (
                f"no pattern takes it. Add --pattern '{layout.patterns[0]}', or --exclude it"
                if layout.is_readable
                else f"polydrift reads no {file_ending(path)} files. Check it by hand, and "
                "--exclude it"
            )
    return [Unchecked(*own) for own in sorted(found.items())]
