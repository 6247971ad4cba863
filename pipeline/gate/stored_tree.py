"""The documents of a run on translations, with the differences that it stored."""

from collections.abc import Collection, Iterator
from functools import partial

from polydrift.pipeline.gate.whole_tree import Batch
from polydrift.pipeline.review import stored
from polydrift.pipeline.runs.run import Run
from polydrift.scoring.differences import Difference
from polydrift.storage.errors import InputError
from polydrift.text.documents import Documents


def run_langs(run: Run) -> list[str]:
    """Return a run's languages, the source's first."""
    if not (source_lang := run.manifest.fact("source_lang")):
        raise InputError(f"{run.root} has no translations: it was run without --source-lang.")
    return [source_lang, *sorted(set(run.manifest.fact("langs")) - {source_lang})]


def run_batches(run: Run, doc_ids: Collection[str] | None = None) -> Iterator[Batch]:
    """Yield these documents of a run, or all."""
    langs = run_langs(run)
    for views in run.parts("views") if doc_ids is None else [run.documents("views", doc_ids)]:
        yield Batch(views, langs, partial(_differences, run))


def _differences(run: Run, documents: Documents) -> list[Difference]:
    found = stored.differences(run, {view.doc_id for view in documents.views})
    return [difference for own in found.values() for difference in own]
