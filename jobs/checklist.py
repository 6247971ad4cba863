"""How far each language is, and what is left to do in it."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

from polydrift.jobs.keywords import keywords
from polydrift.kernels.compiled import interpreted_if_small
from polydrift.pipeline.gate.stored_tree import run_batches, run_langs
from polydrift.pipeline.gate.whole_tree import Batch, WholeTree
from polydrift.pipeline.review.stored import PAGE_KINDS
from polydrift.pipeline.runs.dated import open_dated
from polydrift.pipeline.settings.base import Url
from polydrift.pipeline.settings.pages import ChecklistSettings, TranslationSettings
from polydrift.scoring.differences import Difference
from polydrift.storage.errors import InputError
from polydrift.text.documents import View


@dataclass
class State:
    """Of the source's pages, or of its catalogues' entries. The last three add up to the first."""

    total: int = 0
    current: int = 0
    to_update: int = 0
    untranslated: int = 0

    def add(self, total: int, to_update: int, untranslated: int) -> None:
        self.total += total
        self.to_update += to_update
        self.untranslated += untranslated
        self.current += total - to_update - untranslated


@dataclass
class Language:
    lang: str
    pages: State = field(default_factory=State)
    entries: State = field(default_factory=State)
    # Those that are flagged, and the files that are absent or orphans.
    differences: list[Difference] = field(default_factory=list)


@dataclass(frozen=True)
class Checklist:
    source_lang: str
    languages: list[Language]


@keywords(ChecklistSettings)
@interpreted_if_small()
def checklist(target: Url, settings: ChecklistSettings) -> Checklist:
    """Return each language's state and its work, from a run or from a tree as it stands."""
    root = settings.locate(target)
    batches: Iterable[Batch]
    if settings.pattern and not (root / "_manifest.json").exists():
        given = settings.model_fields_set & TranslationSettings.model_fields.keys() - {"config"}
        tree = WholeTree(root, TranslationSettings.load(**{n: getattr(settings, n) for n in given}))
        langs, batches = tree.langs, tree.batches()
    else:
        run = open_dated(root, needs="views")
        langs, batches = run_langs(run), run_batches(run)
    if unknown := set(settings.langs) - set(langs):
        raise InputError(f"--langs names {min(unknown)}, but {root} has {', '.join(langs)}.")
    languages = {n: Language(n) for n in langs[1:] if n in settings.langs or not settings.langs}
    for batch in batches:
        _add(batch, languages)
    for language in languages.values():
        language.differences.sort(key=lambda d: (d.doc_id, d.line or 0))
    return Checklist(langs[0], list(languages.values()))


def _add(batch: Batch, languages: dict[str, Language]) -> None:
    faults: dict[tuple[str, str], list[Difference]] = {}
    for d in batch.differences:
        if d.lang in languages and (d.flagged or d.kind in PAGE_KINDS):
            languages[d.lang].differences.append(d)
            faults.setdefault((d.doc_id, d.lang), []).append(d)
    views = {(view.doc_id, view.lang): view for view in batch.documents.views}
    for source in (view for view in views.values() if view.lang == batch.langs[0]):
        for lang, language in languages.items():
            view, own = views.get((source.doc_id, lang)), faults.get((source.doc_id, lang), [])
            if source.is_catalogue:
                language.entries.add(*_entry_counts(source, view, own))
            else:
                language.pages.add(1, bool(view and own), view is None)


def _entry_counts(
    source: View, view: View | None, faults: list[Difference]
) -> tuple[int, int, int]:
    """All entries, those to update, and those that are not translated."""
    is_alone = (
        view and view.other_blocks("source_blocks") and not source.other_blocks("source_blocks")
    )
    total = len(view.blocks) if view and is_alone else sum(bool(b.text) for b in source.blocks)
    if view is None:
        return total, 0, total
    entries = {(d.reference_line, d.section): d.kind for d in faults if d.reference_text}
    lacking = Counter(kind in ("missing", "untranslated") for kind in entries.values())
    return total, lacking[False], lacking[True]
