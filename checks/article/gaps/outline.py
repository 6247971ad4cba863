"""One view as a list of sections."""

from dataclasses import dataclass
from functools import cached_property

from polydrift.align.glossary import Glossary
from polydrift.checks.article.gaps.headings import Headings
from polydrift.checks.article.gaps.passage_alignment import Passages
from polydrift.checks.article.gaps.sections import SHORTEST, Section, sections_of
from polydrift.text.documents import View


@dataclass(frozen=True, eq=False)
class Outline:
    """A view, with what is known of its language."""

    view: View
    headings: Headings
    glossary: Glossary

    @cached_property
    def sections(self) -> list[Section]:
        blocks = self.view.blocks
        is_marked = any(block.level for block in blocks)
        return sections_of(blocks) if is_marked or self.headings.are_kept else []

    @cached_property
    def offered(self) -> list[Section]:
        """The sections that another version could be said to lack."""
        offered, appendix = [], None
        for section in self.sections:
            if appendix and section.is_in(appendix):
                continue
            if section.is_appendix or section.name in self.headings.appendices:
                appendix = section
            elif section.size >= SHORTEST:
                offered.append(section)
        return offered

    @cached_property
    def passages(self) -> Passages:
        return Passages.of(self.view, self.glossary)
