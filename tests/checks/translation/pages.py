"""Pages in memory, and what the aligner finds in them."""

from dataclasses import replace

import pyarrow as pa

from polydrift.align.knowledge import Options
from polydrift.checks.registry import all_checkers
from polydrift.checks.translation import PageChecker
from polydrift.checks.translation.team import TeamHabits
from polydrift.ingest.structure import blocks_of
from polydrift.ingest.trees import TreeFile, tree_views
from polydrift.ingest.trees.formats import read_content
from polydrift.scoring.examination import examine, nothing_learned
from polydrift.text.documents import Documents


def site(pages):
    """`pages` has each document's Markdown by language."""
    return tree_views(
        [
            (TreeFile(f"{lang}/{doc_id}.md", doc_id, lang), "", read_content(text, ".md"))
            for doc_id, versions in pages.items()
            for lang, text in versions.items()
        ]
    )


def flat(**texts):
    return pa.table({"doc_id": ["a"] * len(texts), "lang": [*texts], "text": [*texts.values()]})


def found_in(views, learns=False, ignore=(), **options):
    """The first view is in the source language."""
    langs = list(dict.fromkeys(views["lang"].to_pylist()))
    documents = Documents.of(views, blocks_of, langs, langs[0])
    knowledge = nothing_learned(langs, Options(langs[0], ignore, **options))
    if learns:
        pairs = [pair for _, pair in documents.pairs()]
        tables = {
            lang: TeamHabits().learn(lang, [p for p in pairs if p.view.lang == lang], knowledge)
            for lang in langs
        }
        knowledge = replace(
            knowledge,
            learned=lambda checker, lang: tables[lang] if checker == TeamHabits.name else {},
        )
    return examine(
        documents, knowledge, [c for c in all_checkers() if isinstance(c, PageChecker)]
    ).differences


def differences(ignore=(), **versions):
    return found_in(site({"a": versions}), ignore=ignore)


def flagged(**versions):
    return [found for found in differences(**versions) if found.flagged]
