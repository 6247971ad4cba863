"""What is learned from a team's pages, and from a page's other languages."""

import numpy as np

from tests.checks.translation.pages import differences, found_in, site
from tests.checks.translation.test_findings import GERMAN, SOURCE, edited


def confidence(found, doc_id="a"):
    return max((d.confidence for d in found if d.doc_id == doc_id and d.lang == "de"), default=0)


def test_other_translations_are_witnesses():
    source, mended = (edited(text, "--bits`", "--size`") for text in (SOURCE, GERMAN))
    alone = confidence(differences(en=source, de=GERMAN))
    assert confidence(differences(en=source, de=GERMAN, nl=GERMAN)) > alone
    # What a rule has found, no other language can speak against.
    assert confidence(differences(en=source, de=GERMAN, nl=mended)) == alone


def test_a_link_that_a_team_always_replaces_is_its_habit():
    own = edited(GERMAN, "/docs/keys/", "/hilfe/schluessel/")
    pages = {f"p{n}": {"en": SOURCE, "de": own} for n in range(12)}
    found = found_in(site(pages))
    assert [d.flagged for d in found] == [True] * 12
    assert len({d.recurrence_id for d in found}) == 1
    assert not any(d.flagged for d in found_in(site(pages), learns=True))


def test_a_paragraph_that_every_page_lacks_is_no_habit():
    source = (
        f"{SOURCE}\nThis version is no longer supported, so please upgrade as soon as you can.\n"
    )
    pages = {f"p{n}": {"en": source, "de": GERMAN} for n in range(12)}
    assert [d.flagged for d in found_in(site(pages), learns=True)] == [True] * 12


def test_a_paragraph_of_the_same_length_that_says_something_else():
    rng = np.random.default_rng(0)
    words = ["".join(letters) for letters in rng.choice(list("bdfgklmnprstaeiou"), (300, 7))]

    def page(paragraphs, ending):
        lines = (" ".join(word + ending for word in own) + "." for own in paragraphs)
        return "\n\n".join(["## 1", *lines])

    texts = {f"p{n}": rng.choice(words, (12, 30)) for n in range(15)}
    pages = {key: {"en": page(own, ""), "de": page(own, "n")} for key, own in texts.items()}
    texts["p0"][5] = rng.choice(words, 30)
    pages["p0"]["en"] = page(texts["p0"], "")
    [found] = found_in(site(pages), learns=True)
    assert (found.doc_id, found.check, found.line, found.flagged) == ("p0", "wording", 13, True)
