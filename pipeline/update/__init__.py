"""`run --update`: scoring the touched documents with an earlier model, and keeping the rest."""

from collections import Counter
from dataclasses import replace

from polydrift.pipeline.anchors.model import AnchorModel
from polydrift.pipeline.corpus.views import Views
from polydrift.pipeline.detection import copy_files, options_of, refuse_unaligned, score_some
from polydrift.pipeline.execution.job import Job
from polydrift.pipeline.runs.manifest import UpdateFacts
from polydrift.pipeline.runs.parted import Parted
from polydrift.pipeline.topics.stored_model import StoredModel
from polydrift.pipeline.update.changes import Changes, find_touched
from polydrift.pipeline.update.earlier import Earlier, why_measure_all
from polydrift.pipeline.update.merging import Merge, merge_tables
from polydrift.storage.location import Location

# A fit is due once the changes to a language's aligned views add up to this share of them.
DUE_SHARE = 0.25
# A smaller language counts as having so many, or a few edits would make a fit due.
_FEWEST_VIEWS = 40
_SIGNATURES = "model/anchors/signatures"
# These describe the model. All others but `views/` and `coverage/` have rows for documents.
_OF_MODEL = ("model", "topics", "glossary")


def update(job: Job, views: Views, earlier: Earlier) -> UpdateFacts:
    """Write every table but `views/`. Return what the manifest is to say of the update."""
    run, settings, own = earlier.run, earlier.settings, job.within("touched")
    if why_all := why_measure_all(earlier):
        job.warn(f"Every document is measured again, since {why_all}.")
    touched, changes = find_touched(own, views, earlier.table("views"), bool(why_all))

    source, measured = run.root, {}
    files = [run.root / name for name in sorted(run.manifest.files())]
    if touched:
        model, options = StoredModel.of(run), options_of(settings, settings.source_lang)
        lasting = _of_model(files, run.root, "model")
        signed = score_some(own, touched, views, model, lasting, settings.seed, options)
        source, files = own.out, [file for file in own.out.files() if file.name[0] != "."]
        measured = {name: own.out / name for name in _tables(files, source)} | {_SIGNATURES: signed}
    copy_files(job, "keep model", _of_model(files, source, *_OF_MODEL), source, job.out)
    anchors = AnchorModel.open(run.root / "model")
    sizes = {"n_parts": views.n_parts, "n_views": sum(views.langs.values())}
    contents = anchors.contents.model_copy(update=sizes)
    replace(anchors, folder=job.out / "model" / "anchors", contents=contents).write_contents()

    tables = {
        name: Merge(
            None if why_all else earlier.table(name),
            Parted(measured[name], touched.n_parts) if touched else None,
        )
        for name in (*_tables(files, source), _SIGNATURES)
    }
    n_measured, n_kept = merge_tables(job, views, touched, tables, bool(settings.source_lang))
    if job.left_out["document with one view"] == n_measured + n_kept:
        refuse_unaligned(views)

    job.facts.update({name: run.manifest.fact(name) for name in ("source_lang", "shards", "trace")})
    job.facts["fit_warnings"] = run.manifest.fact("fit_warnings", [])
    for warning in job.facts["fit_warnings"]:
        job.warn(warning)
    moved = _moved(earlier.facts.moved, changes)
    if due := [lang for lang, share in moved.items() if share >= DUE_SHARE]:
        job.warn(
            f"A fresh fit is due: since the last, {DUE_SHARE:.0%} or more of the aligned versions "
            f"in {', '.join(due)} were edited, added or removed. Leave out --update to make one."
        )
    return UpdateFacts(
        model_of=earlier.facts.model_of or run.manifest.run_id,
        measured=n_measured,
        kept=n_kept,
        removed=sum(part.n_removed for part in changes),
        moved=moved,
        fit_is_due=bool(due),
    )


def _folder(file: Location, root: Location) -> str:
    return file.parent.path.removeprefix(root.path + "/")


def _of_model(files: list[Location], root: Location, *tables: str) -> list[Location]:
    """Return those of a run's files that are in these tables, but for the views' signatures."""
    folders = ((file, _folder(file, root)) for file in files)
    return [f for f, name in folders if name.partition("/")[0] in tables and name != _SIGNATURES]


def _tables(files: list[Location], root: Location) -> list[str]:
    """Return the tables of results among a run's files."""
    names = {_folder(file, root).partition("/")[0] for file in files}
    return sorted(names - {*_OF_MODEL, "views", "coverage"})


def _moved(before: dict[str, float], changes: list[Changes]) -> dict[str, float]:
    aligned: Counter[str] = Counter()
    edits: Counter[str] = Counter()
    for part in changes:
        aligned.update(part.aligned)
        edits.update(part.edits)
    return {
        lang: round(before.get(lang, 0) + edits[lang] / max(aligned[lang], _FEWEST_VIEWS), 6)
        for lang in sorted({*before, *aligned, *edits})
    }
