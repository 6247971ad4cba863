"""Each language's state, and how it has changed since an earlier run."""

from collections import Counter
from collections.abc import Sequence

from polydrift.jobs.report.records import Json
from polydrift.pipeline.review import stored
from polydrift.pipeline.review.changes import Change
from polydrift.pipeline.runs.run import Run


def languages(run: Run, old: Run | None, changed: Sequence[Change]) -> list[Json]:
    """Return the rows of `coverage/`, each with the row `before` and the versions that changed."""
    now, before = _coverage(run), _coverage(old) if old else {}
    edited = Counter((lang, is_news(own)) for own in changed for lang in changed_langs(own))
    with_gaps: Counter[str] = Counter()
    for part in run.parts("differences", ["doc_id", "lang"], stored.IS_GAP):
        with_gaps.update(part.group_by(["doc_id", "lang"]).aggregate([])["lang"].to_pylist())
    return [
        now[lang]
        | {"gaps": with_gaps[lang], "before": before.get(lang)}
        | {"worse": edited[lang, True], "better": edited[lang, False]}
        for lang in largest_langs(run)
    ]


def largest_langs(run: Run) -> list[str]:
    """Return the run's languages, those with most views first."""
    return [lang for lang, _ in Counter(run.manifest.fact("langs")).most_common()]


def is_news(change: Change) -> bool:
    """Return whether an edit has made a document worse."""
    return change.change in ("drifted", "worse")


def changed_langs(change: Change) -> set[str]:
    """Return the versions that got better or worse, which need not be those that were edited."""
    langs = {lang for difference in change.differences for lang in stored.langs_of(difference)}
    return langs or set([change.outlier_lang] if change.outlier_lang else change.changed_langs)


def _coverage(run: Run) -> dict[str, Json]:
    return {row["lang"]: row for row in run.read("coverage").to_pylist()}
