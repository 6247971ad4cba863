"""Each language's state, and how it has changed since an earlier run."""

from collections import Counter
from collections.abc import Sequence

from polydrift.jobs.report.html import Json
from polydrift.jobs.report.overview import largest_langs
from polydrift.pipeline.review.changes import Change
from polydrift.pipeline.runs.run import Run


def languages(
    run: Run, with_gaps: Counter[str], old: Run | None, changed: Sequence[Change]
) -> list[Json]:
    """Rows of `coverage/`, each with the row `before`, and the versions that edits have changed."""
    now, before = _coverage(run), _coverage(old) if old else {}
    edited = Counter(
        (lang, change.change in ("drifted", "worse"))
        for change in changed
        for lang in changed_langs(change)
    )
    return [
        now[lang]
        | {"gaps": with_gaps[lang], "before": before.get(lang)}
        | {"worse": edited[lang, True], "better": edited[lang, False]}
        for lang in largest_langs(run)
    ]


def changed_langs(change: Change) -> set[str]:
    """The versions that got better or worse, which need not be those that were edited."""
    langs = {difference.lang for difference in change.differences}
    return langs or set([change.outlier_lang] if change.outlier_lang else change.changed_langs)


def _coverage(run: Run) -> dict[str, Json]:
    return {row["lang"]: row for row in run.read("coverage").to_pylist()}
