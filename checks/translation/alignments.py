"""`alignments/`: which blocks of each translation the checks held against which of its source."""

from polydrift.align.blocks.aligned import aligned_documents
from polydrift.align.blocks.side_by_side import ALIGNMENTS, alignment_table
from polydrift.align.knowledge import Knowledge, Options
from polydrift.checks.interface import Checker, Evidence
from polydrift.text.documents import Documents


class Alignments(Checker):
    name = "alignments"
    tables = {"alignments": ALIGNMENTS}  # noqa: RUF012
    needs_corpus = True

    def applies(self, options: Options) -> bool:
        return options.source_lang is not None

    def measure(self, documents: Documents, knowledge: Knowledge) -> Evidence:
        pages = (page for own in documents.shared(aligned_documents, knowledge) for page in own)
        # Text with no markup is aligned by its sentences, which `views/` does not hold.
        by_blocks = [page for page in pages if not page.source.is_in_sentences]
        return Evidence(tables={"alignments": alignment_table(by_blocks)})
