"""Front matter that a site generator would refuse."""

from polydrift.align.knowledge import Knowledge, Options
from polydrift.checks.interface import BREAKS, Check, Checker, Evidence, Finding
from polydrift.checks.translation import CHANGED
from polydrift.text.block_column import FRONT_MATTER_FAULT
from polydrift.text.documents import Documents, Place


class FrontMatter(Checker):
    name = "front_matter"
    checks = (Check("front_matter", *CHANGED, "The translation's front matter cannot be parsed."),)

    def applies(self, options: Options) -> bool:
        return options.source_lang is not None

    def measure(self, documents: Documents, knowledge: Knowledge) -> Evidence:
        findings = []
        for _, pair in documents.pairs():
            own, theirs = (
                view.column("front_matter_fault", FRONT_MATTER_FAULT) for view in pair[:2]
            )
            # If the source's is broken too, the site's generator forgives it.
            if own and not theirs:
                is_ignored = bool(pair.view.blocks) and all(b.ignored for b in pair.view.blocks)
                here = Place(own["text"], None, None, own["line"], own["line"], None, is_ignored)
                message = (
                    f"The front matter of the {pair.view.lang} version is broken: {own['cause']}. "
                    "Mend it. A value with a colon or a leading sign needs quotes."
                )
                findings.append(Finding.at(pair, self.name, message, here, Place(), {}, BREAKS))
        return Evidence(findings=findings)
