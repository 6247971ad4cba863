"""A diff across languages, of a source and its translation, or of two articles."""

import os
import posixpath
from dataclasses import dataclass, replace

import pyarrow as pa

from polydrift.align.knowledge import Knowledge
from polydrift.align.passages import new_passages, spans_within
from polydrift.ingest.catalogues import BILINGUAL
from polydrift.ingest.structure import blocks_of
from polydrift.ingest.trees import tree_views
from polydrift.ingest.trees.formats import Content
from polydrift.ingest.trees.lock import Locks
from polydrift.ingest.trees.reading import CATALOGUES, ENDINGS, Reader, TreeFile, is_mdx_site
from polydrift.ingest.wikitext_files import article_views, is_wikitext_file
from polydrift.jobs.keywords import keywords
from polydrift.kernels.compiled import interpreted_if_small
from polydrift.pipeline.encoder import with_encoder
from polydrift.pipeline.settings.base import Url
from polydrift.pipeline.settings.pair import CompareSettings
from polydrift.scoring.differences import Difference
from polydrift.scoring.examination import examine, nothing_learned
from polydrift.storage.errors import InputError
from polydrift.storage.location import Location, redact
from polydrift.text.documents import Documents, Pair, Spans


@dataclass(frozen=True)
class Comparison:
    # Whether any difference is flagged.
    flagged: bool
    # From 0 to 1, as in `view_scores/`.
    priority: float
    differences: list[Difference]
    # For a changed passage, by `difference_id` and language: the characters of its text that the
    # other side seems not to say.
    new_words: dict[str, dict[str, Spans]]


@keywords(CompareSettings)
def compare(source: Url, translation: Url, settings: CompareSettings) -> Comparison:
    """Return where a translation differs from its source. A bilingual catalogue may be both.

    Two files of wikitext are independent articles, and either may be the one to mend.
    """
    urls, langs = [source, translation], settings.langs
    names, places = [redact(os.fspath(url)) for url in urls], list(map(settings.locate, urls))
    source_lang = None if any(map(is_wikitext_file, places)) else langs[0]
    if source_lang:
        files = _files(names, places, settings)
        accepted = Locks(places[1].parent).accepted(places[1].name, langs[1])
        views = tree_views(files, {files[1][0]: accepted})
    else:
        views = _articles(names, places, settings)
    if settings.model:
        knowledge = _learned(settings.locate(settings.model), settings, source_lang)
    else:
        knowledge = nothing_learned(langs, settings.options(source_lang))
    documents = Documents.of(views, blocks_of, langs, source_lang)
    with interpreted_if_small(sum(len(view.text) for view in documents.views)):
        found = examine(documents, with_encoder(knowledge))
        new_words = _new_words(documents.pair(1), found.differences, knowledge)
    flagged = any(difference.flagged for difference in found.differences)
    judged = found.versions[1:] if source_lang else found.versions
    priority = max(version.priority or 0.0 for version in judged)
    return Comparison(flagged, priority, found.differences, new_words)


def _articles(names: list[str], places: list[Location], settings: CompareSettings) -> pa.Table:
    # Loading it would slow every comparison of pages.
    from polydrift.pipeline.corpus.link_join import with_listed_targets

    views = article_views(places, names, settings.langs)
    return with_listed_targets(views, settings.locate(settings.links)) if settings.links else views


def _new_words(
    pair: Pair, differences: list[Difference], knowledge: Knowledge
) -> dict[str, dict[str, Spans]]:
    changed = [d for d in differences if d.kind == "changed" and d.text and d.reference_text]
    if not (changed and pair.is_of_pages):
        return {}
    # The encoder marks the words of its own findings, and is not to read the whole page again.
    options = replace(knowledge.options, encoder=None)
    own, theirs = new_passages(pair, replace(knowledge, options=options))
    return {
        d.difference_id: {
            d.lang: _within(own, pair.view.text, d.text, d.start, d.end),
            d.reference_lang: _within(
                theirs, pair.reference.text, d.reference_text, d.reference_start, d.reference_end
            ),
        }
        for d in changed
    }


def _within(
    spans: Spans, text: str, quote: str | None, start: int | None, end: int | None
) -> Spans:
    """Code and link targets are quoted, but are no part of the text."""
    if start is None or end is None or text[start:end] != quote:
        return []
    return [(a - start, b - start) for a, b in spans_within(spans, start, end)]


def _files(
    names: list[str], places: list[Location], settings: CompareSettings
) -> list[tuple[TreeFile, str, Content]]:
    doc_id = posixpath.splitext(posixpath.basename(names[0]))[0]
    source, translation = (
        TreeFile(n, doc_id, lang) for n, lang in zip(names, settings.langs, strict=True)
    )
    source = source._replace(is_derived=places[0] == places[1] and source.ending in BILINGUAL)
    reader = Reader(source.lang, is_mdx_site(places[0].parent, [place.path for place in places]))
    found = []
    for file, place in zip((source, translation), places, strict=True):
        if file.ending not in ENDINGS:
            raise InputError(f"{place} ends in none of {', '.join(ENDINGS)}. Rename or convert it.")
        content = reader.read(place, file)
        if not (content.blocks or file is translation):
            raise InputError(f"{place} holds no text to compare.")
        found.append((file, file.path, content))
    if (source.ending in CATALOGUES) != (translation.ending in CATALOGUES):
        raise InputError(
            f"Of {names[0]} and {names[1]}, one is a page and one a catalogue. A .po or XLIFF "
            "file holds its own source: name it alone."
        )
    return found


def _learned(root: Location, settings: CompareSettings, source_lang: str | None) -> Knowledge:
    # Loading these would slow every comparison that has no model.
    from polydrift.pipeline.runs.dated import open_dated
    from polydrift.pipeline.runs.inheritance import with_rules_of

    run, langs = open_dated(root, needs="model"), settings.langs
    knowledge = run.knowledge(with_rules_of(run, settings).options(source_lang))
    if unknown := [lang for lang in langs if lang not in knowledge.langs]:
        raise InputError(
            f"The model in {run.root} knows {', '.join(knowledge.langs)}, but not "
            f"{', '.join(unknown)}. Leave --model out, or name a run that has it."
        )
    if (trained := run.manifest.fact("source_lang")) not in (None, langs[0]):
        raise InputError(
            f"The model in {run.root} knows translations from {trained}, and not from "
            f"{langs[0]}. The source's file and language come first."
        )
    return knowledge
