"""Resolved wikilinks in signatures, in the glossary and in planted faults."""

import numpy as np
import pyarrow as pa
import pytest

from polydrift.align.bags import bags, view_bags
from polydrift.align.glossary import empty_glossary
from polydrift.ingest.wikitext import Cleaner, without_notes
from polydrift.pipeline.anchors.wikilinks import early_links, title_pairs
from polydrift.pipeline.evaluation.faults import plant
from polydrift.search.signatures import fits, signatures
from polydrift.text.documents import fold_of
from polydrift.text.wikilinks import WIKILINKS


def views_of(*wikitexts, lang="en"):
    """A link leads to the document that the digits of its title name."""
    cleaner = Cleaner(lang, {})
    columns = cleaner.columns(
        [cleaner.draft(without_notes(wikitext), "") for wikitext in wikitexts]
    )
    links = columns["links"].to_pylist()
    for link in (link for own in links for link in own):
        link["doc_id"] = "".join(filter(str.isdigit, link["title"])) or None
    names = [f"d{n}" for n in range(len(links))]
    own = {"doc_id": names, "lang": [lang] * len(links), "title": [""] * len(links)}
    return pa.table(own | columns | {"links": pa.array(links, WIKILINKS)})


def fits_with_first(found):
    rows = np.arange(found.shape[0])
    return fits(signatures(found, rows * 0, empty_glossary()), rows * 0, rows)


def test_links_to_the_same_documents_make_views_fit():
    pages = "[[1|oak]] [[2|elm]]", "[[1|дуб]] [[2|вяз]]", "[[3|дуб]] [[4|вяз]]", "[[a|дуб]] вяз"
    itself, same, other, unresolved = fits_with_first(view_bags("en", views_of(*pages)))
    assert other == unresolved == 0
    assert 0.1 < same < 0.2 < itself <= 1


def test_a_view_without_resolved_links_keeps_its_fit():
    views = views_of("An [[oak]] of 1820.", "An oak in 1820.")
    plain = fits_with_first(bags("en", views["title"], views["text"]))
    assert fits_with_first(view_bags("en", views)).tolist() == plain.tolist()


def test_a_document_is_known_by_its_commonest_title_in_each_language():
    def sample(*wikitexts):
        views = views_of(*wikitexts)
        rows = np.arange(len(views))
        return pa.chunked_array([early_links(views, rows, np.full(len(rows), 30))])

    own = sample("[[Mond 1]] [[Luna 1]] [[Erde 2]]", "[[Mond 1]]", "x" * 30 + " [[Spät 3]]")
    other = sample("[[Moon 1]] [[Late 3]] [[:fr:Terre 2|a]]")
    assert title_pairs(own, other) == [("Mond 1", "Moon 1", fold_of("1"))]


@pytest.mark.parametrize("fault", ["insertion", "removal", "shortening"])
def test_links_move_with_the_text_that_a_fault_edits(fault):
    def page(n):
        return "\n\n".join(f"Part {k} tells of [[T{n}0{k}]] and its tale." for k in range(15))

    views = pa.concat_tables(views_of(*map(page, range(4)), lang=lang) for lang in ("de", "en"))
    planted = plant(views, {fault: 1.0})
    assert set(planted.labels["fault"].to_pylist()) == {fault}
    for view in planted.views.to_pylist():
        text, links = view["text"], view["links"]
        assert [text[own["start"] : own["end"]] for own in links] == [own["title"] for own in links]
        assert len(links) == text.count(" T")
