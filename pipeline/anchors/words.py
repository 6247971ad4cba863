"""The anchors of a few documents as words, for `explain` and the report."""

from functools import cache
from itertools import groupby

import pyarrow as pa

from polydrift.align.bags import opening
from polydrift.pipeline.anchors.model import AnchorModel, folds
from polydrift.pipeline.runs.run import Run
from polydrift.search.anchor_words import AnchoredView, AnchorWords, anchor_words, best_translations
from polydrift.text.link_anchors import LinkAnchors, link_anchors_by_view
from polydrift.text.spelling import regroup_digits
from polydrift.text.tokenizers import splitter


def view_anchors(run: Run, views: pa.Table) -> list[AnchorWords]:
    """For each row (`doc_id`, `lang`, `title`, `text`; a document's rows together): the anchors of
    its opening that another of the document's views has anywhere, and those that none has."""
    glossary = cache(AnchorModel.open(run.root / "model").glossary)
    pairs = cache(lambda lang, fold: best_translations(glossary(lang), fold))

    def read(links: LinkAnchors, doc_id: str, lang: str, title: str, text: str) -> AnchoredView:
        split = splitter(lang)
        linked: dict[str, set[int]] = {}
        for start, end, anchor in zip(*(column.tolist() for column in links), strict=True):
            for word in split(text[start:end]):
                linked.setdefault(word, set()).add(anchor)
        known = glossary(lang), pairs(lang, int(folds([doc_id])[0])), linked
        return AnchoredView(opening(title, text, split), text, split(regroup_digits(text)), *known)

    found = []
    rows = views.select(["doc_id", "lang", "title", "text"]).to_pylist()
    linked_rows = zip(link_anchors_by_view(views), rows, strict=True)
    for _, document in groupby(linked_rows, lambda own: own[1]["doc_id"]):
        anchored = [read(links, **row) for links, row in document]
        found += [anchor_words(view, [o for o in anchored if o is not view]) for view in anchored]
    return found
