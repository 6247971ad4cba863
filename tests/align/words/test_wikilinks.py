"""Links to one document join words that have nothing else in common."""

from polydrift.align.bags import opening
from polydrift.align.glossary import empty_glossary
from polydrift.align.knowledge import Options
from polydrift.align.passages import close_match
from polydrift.align.words.excerpt_matches import Excerpts
from polydrift.align.words.glossary_training import Lesson, TitlePair, teach
from polydrift.align.words.match import Match
from polydrift.checks.article.gaps.passage_alignment import Passages
from polydrift.ingest.structure import blocks_of
from polydrift.ingest.wikitext_files import article_views
from polydrift.pipeline.corpus.link_join import with_listed_targets
from polydrift.scoring.examination import nothing_learned
from polydrift.search.anchor_words import AnchoredView, anchor_words
from polydrift.storage.location import Location
from polydrift.text.documents import FOLDS, Documents
from polydrift.text.stems import stemmed

ENGLISH = "A [[Apple|fruit]] grew.\n\n== Sea ==\nThe [[whale]] dove. Our [[moon]] set."
GREEK = "Η [[Σελήνη]] έδυσε.\n\n== Άλλα ==\nΈνα [[μήλο]] ωρίμασε. Ήρθε [[φάλαινα]]."
TITLES = "1,en,Apple 1,el,Μήλο 2,en,Whale 2,el,Φάλαινα 3,en,Moon 3,el,Σελήνη"
KNOWLEDGE = nothing_learned(["en", "el"], Options())


def views_of(tmp_path, titles=TITLES):
    folder = Location.of(tmp_path)
    files = [folder / "a.wiki", folder / "b.wiki"]
    for file, text in zip(files, (ENGLISH, GREEK), strict=True):
        file.write(text.encode())
    (folder / "links.csv").write("\n".join(["doc_id,lang,title", *titles.split()]).encode())
    views = article_views(files, ["a", "b"], ["en", "el"])
    return with_listed_targets(views, folder / "links.csv")


def pair_of(views):
    return Documents.of(views, blocks_of, ["en", "el"], None).pair(1)


def strong_links(match):
    def word(side, term):
        return side.text.stems[term]

    links = zip(match.links.sources, match.links.targets, match.links.strengths, strict=True)
    return {(word(match.own, a), word(match.other, b)) for a, b, own in links if own > 0.8}


def stems(*pairs):
    return {tuple(stemmed(word).stems[0] for word in pair.split()) for pair in pairs}


def test_labels_match_in_sentences_passages_and_excerpts(tmp_path):
    pair = view, other, _ = pair_of(views_of(tmp_path))
    expected = stems("μήλο fruit", "φάλαινα whale", "Σελήνη moon")
    whole = close_match(view, other, (stemmed(view.text), stemmed(other.text)), KNOWLEDGE)
    assert strong_links(whole) == expected
    assert {(0, 3), (2, 0), (3, 2)} <= set(zip(*whole.candidates[:2], strict=True))
    blocks = (Passages.of(own, empty_glossary()).side for own in (view, other))
    assert strong_links(Match(*blocks)) == expected
    twice = (Excerpts.of(pair[:2], [row, row], KNOWLEDGE).side for row in (0, 1))
    assert strong_links(Match(*twice)) == expected


def test_links_to_different_or_unknown_documents_join_nothing(tmp_path):
    view, other, _ = pair_of(views_of(tmp_path, "1,en,Apple 2,el,Μήλο"))
    texts = stemmed(view.text), stemmed(other.text)
    assert not strong_links(close_match(view, other, texts, KNOWLEDGE))


def test_a_title_teaches_every_fold_but_its_own():
    seed, lesson = empty_glossary(), Lesson("ένα", "two", 0)
    pairs = teach(seed, [lesson], seed.worths, [TitlePair("Σελήνη", "Moon (satellite)", 2)])
    assert set(zip(pairs.stem, pairs.translation, strict=True)) == stems("Σελήνη moon")
    assert pairs.fold.tolist() == [fold for fold in range(FOLDS) if fold != 2]


def test_a_label_is_a_shared_anchor_if_the_other_version_links_there_too():
    def anchored(text, linked):
        words = opening("", text, str.split)
        return AnchoredView(
            words._replace(name=[]), text, words.words, empty_glossary(), {}, linked
        )

    english = anchored("moon whale rose", {"moon": {1}, "whale": {2}})
    found = anchor_words(english, [anchored("σελήνη", {"σελήνη": {1}})])
    assert found == (["moon"], ["whale"])
