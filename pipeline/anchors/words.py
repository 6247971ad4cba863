"""The anchors of a few documents as words, for `explain` and the report."""

from functools import cache
from itertools import groupby

import pyarrow as pa

from polydrift.align.bags import opening
from polydrift.pipeline.anchors.model import AnchorModel
from polydrift.pipeline.runs.run import Run
from polydrift.search.anchor_words import AnchoredView, AnchorWords, anchor_words, best_translations
from polydrift.text.documents import fold_of
from polydrift.text.link_anchors import LinkAnchors, link_anchors_by_view
from polydrift.text.spelling import regroup_digits
from polydrift.text.tokenizers import splitter


class AnchorReader:
    """Loads each of a run's glossaries once, for any number of documents."""

    def __init__(self, run: Run) -> None:
        self._glossary = cache(AnchorModel.open(run.root / "model").glossary)
        self._pairs = cache(lambda lang, fold: best_translations(self._glossary(lang), fold))

    def read(self, views: pa.Table) -> list[AnchorWords]:
        """Return for each view the anchors of its opening that another view of its document has
        anywhere, and those that none has. A document's rows lie together."""
        found = []
        rows = views.select(["doc_id", "lang", "title", "text"]).to_pylist()
        linked_rows = zip(link_anchors_by_view(views), rows, strict=True)
        for _, document in groupby(linked_rows, lambda own: own[1]["doc_id"]):
            own = [self._view(links, **row) for links, row in document]
            found += [anchor_words(view, [o for o in own if o is not view]) for view in own]
        return found

    def _view(
        self, links: LinkAnchors, doc_id: str, lang: str, title: str, text: str
    ) -> AnchoredView:
        split = splitter(lang)
        linked: dict[str, set[int]] = {}
        for start, end, anchor in zip(*(column.tolist() for column in links), strict=True):
            for word in split(text[start:end]):
                linked.setdefault(word, set()).add(anchor)
        known = self._glossary(lang), self._pairs(lang, fold_of(doc_id)), linked
        return AnchoredView(opening(title, text, split), text, split(regroup_digits(text)), *known)
