"""Whole pages that a translation lacks, and those whose source is gone."""

from collections.abc import Iterator
from math import inf

from polydrift.signals.documents import Documents, Place
from polydrift.signals.signal import Clue, Evidence, Finding, Knowledge, Options, Signal

_CERTAIN = {"certain": inf}


class Presence(Signal):
    name = "presence"
    findings = (
        Finding("absent", "absent", None, counted_by="certain"),
        Finding("orphan", "orphan", None, counted_by="certain"),
    )
    needs_corpus = True

    def applies(self, options: Options) -> bool:
        return options.source_lang is not None

    def measure(self, documents: Documents, knowledge: Knowledge) -> Evidence:
        clues: list[Clue] = []
        for rows in documents.rows():
            has_source = documents.is_source[rows].any()
            clues += (_absent if has_source else _orphans)(documents, rows, knowledge)
        return Evidence(clues=clues)


def _absent(documents: Documents, rows: range, knowledge: Knowledge) -> Iterator[Clue]:
    source = documents.views[rows[documents.is_source[rows].argmax()]]
    present = {documents.views[row].lang for row in rows}
    whole = Place(source.title or None, 0, len(source.text))
    for lang in knowledge.langs:
        if lang not in present:
            message = f"This page has no {lang} version. Translate it from {source.lang}."
            names = source.doc_id, lang, source.lang
            yield Clue("absent", *names, message, Place(), whole, _CERTAIN, source.doc_id)


def _orphans(documents: Documents, rows: range, knowledge: Knowledge) -> Iterator[Clue]:
    source_lang = knowledge.options.source_lang or ""
    for row in rows:
        view, partner = documents.views[row], documents.measured["suggested_doc_id"][row]
        message = f"This page has no {source_lang} source. " + (
            f"It reads like a translation of {partner}: if so, give it that name."
            if partner
            else "Remove it if its source was removed."
        )
        whole, names = Place(view.title or None, 0, len(view.text)), (view.doc_id, view.lang)
        yield Clue(
            "orphan", *names, source_lang, message, whole, Place(partner), _CERTAIN, view.doc_id
        )
