"""Whole pages that a translation lacks, and those whose source is gone."""

from collections.abc import Iterator
from math import inf

from polydrift.align.knowledge import Knowledge, Options
from polydrift.checks.interface import Check, Checker, Evidence, Finding
from polydrift.text.documents import Documents, Place


class Presence(Checker):
    name = "presence"
    checks = (
        Check("absent", "absent", None, "A page of the source has no translation."),
        Check("orphan", "orphan", None, "A translation has no source."),
    )
    reads = ("suggested_doc_id",)
    needs_corpus = True

    def applies(self, options: Options) -> bool:
        return options.source_lang is not None

    def measure(self, documents: Documents, knowledge: Knowledge) -> Evidence:
        findings: list[Finding] = []
        for rows in documents.rows():
            has_source = documents.is_source[rows].any()
            findings += (_absent if has_source else _orphans)(documents, rows, knowledge)
        return Evidence(findings=findings)


def _absent(documents: Documents, rows: range, knowledge: Knowledge) -> Iterator[Finding]:
    source = documents.views[rows[documents.is_source[rows].argmax()]]
    present = {documents.views[row].lang for row in rows}
    whole = Place(source.title or None, 0, len(source.text))
    for lang in knowledge.langs:
        if lang not in present:
            message = f"This page has no {lang} version. Translate it from {source.lang}."
            names = source.doc_id, lang, source.lang
            yield Finding("absent", *names, message, Place(), whole, {}, inf, source.doc_id)


def _orphans(documents: Documents, rows: range, knowledge: Knowledge) -> Iterator[Finding]:
    source_lang = knowledge.options.source_lang or ""
    for row in rows:
        view, partner = documents.views[row], documents.measured["suggested_doc_id"][row]
        message = f"This page has no {source_lang} source. " + (
            f"It reads like a translation of {partner}: if so, give it that name."
            if partner
            else "Remove it if its source was removed."
        )
        whole, names = Place(view.title or None, 0, len(view.text)), (view.doc_id, view.lang)
        yield Finding(
            "orphan", *names, source_lang, message, whole, Place(partner), {}, inf, view.doc_id
        )
