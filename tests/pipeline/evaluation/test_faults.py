import re
from collections import Counter
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pytest

from polydrift.ingest.structure import blocks_of
from polydrift.pipeline.evaluation.faults import FAULTS, UNTOUCHED, plant
from polydrift.text.block_column import block_column
from polydrift.text.blocks import CODE, HEADING, PARAGRAPH, Block, Literal, plain_blocks


def corpus(n=120, separator="\n\n"):
    """Documents 2i and 2i+1 are twins, and every word names its document or its pair."""
    rng = np.random.default_rng(0)
    rows = []
    for doc in range(n):
        for lang in ("de", "en", "fr")[: 2 + doc % 2]:
            sentence = f"A {lang}doc{doc} {lang}pair{doc // 2} and so on."
            paragraphs = [" ".join([sentence] * 3)] * rng.integers(10, 30)
            text = f"In {1700 + doc} and {ord(lang[0])}: {separator.join(paragraphs)}"
            title = f"{lang}doc{doc}"
            rows.append({"doc_id": str(doc), "lang": lang, "title": title, "text": text})
    return pa.Table.from_pylist(rows)


def manual():
    """As a tree gives it: headings with levels, and code that the text leaves out."""
    rows, blocks = [], []
    for row in corpus().to_pylist():
        text, own = "", []
        for n, words in enumerate(row["text"].split("\n\n")):
            name = f"{row['lang']}{row['doc_id']}-{n}"
            kind, words = (PARAGRAPH, f"{words} Run {name}.") if n % 4 else (HEADING, f"On {name}.")
            start = len(text) + 2 * bool(text)
            text = f"{text}\n\n{words}".lstrip()
            line, level = 10 * n + 1, 0 if n % 4 else 2 + n // 4 % 2
            literals = (Literal(CODE, name),)
            own.append(Block(kind, words, start, len(text), line, line, level, None, literals))
            if n % 4 == 3:
                own.append(Block(CODE, name, len(text), len(text), line + 2, line + 5))
        file = f"{row['lang']}/{row['doc_id']}.md"
        rows.append(row | {"text": text, "file": file, "owner": f"of {file}"})
        blocks.append(own)
    views = pa.Table.from_pylist(rows)
    return views.append_column("blocks", block_column(views["text"].to_pylist(), blocks))


def blocks(view):
    return blocks_of(pa.Table.from_pylist([view], MANUAL.schema), 0)


MANUAL = manual()


def by_view(table):
    return {(row["doc_id"], row["lang"]): row for row in table.to_pylist()}


def planted(fault, views=None):
    """Each label of the fault with its view before and after."""
    views = corpus() if views is None else views
    after, labels = plant(views, {fault: 0.2})
    before, after = by_view(views), by_view(after)
    found = [row for row in labels.to_pylist() if row["fault"] == fault]
    assert len(found) == 24
    return [(r, before[r["doc_id"], r["lang"]], after[r["doc_id"], r["lang"]]) for r in found]


def test_exactly_the_labelled_views_change():
    views, labels = plant(corpus(), dict.fromkeys(FAULTS, 0.05))
    assert Counter(labels["fault"].to_pylist()) == {**dict.fromkeys(FAULTS, 6), UNTOUCHED: 60}
    before = by_view(corpus())
    changed = {key for key, row in by_view(views).items() if row != before[key]}
    assert changed == {(r["doc_id"], r["lang"]) for r in labels.to_pylist() if r["lang"]}
    assert set(views["doc_id"].to_pylist()) == set(labels["doc_id"].to_pylist())


def test_the_seed_alone_decides():
    views, shares = corpus(), dict.fromkeys(FAULTS, 0.1)
    backwards = views.take(np.arange(len(views))[::-1])
    assert plant(views, shares, 1) == plant(backwards, shares, 1) != plant(views, shares, 2)


@pytest.mark.parametrize("fault", ["swap", "near_swap"])
def test_a_swapped_view_is_its_partners_with_the_title(fault):
    views = by_view(corpus())
    for label, _, after in planted(fault):
        partner = views[label["partner_doc_id"], label["lang"]]
        assert after == partner | {"doc_id": label["doc_id"]} != partner


def test_a_namesake_is_another_text_under_the_same_name():
    for _, before, after in planted("namesake", MANUAL):
        assert after["title"] == before["title"]
        assert after["text"] != before["text"]
        assert set(re.findall(r"\w+doc\d+", after["text"])) == {before["title"]}
        prose = [block for block in blocks(after) if block.kind != CODE]
        assert all(block.text == after["text"][block.start : block.end] for block in prose)


def test_a_near_swap_takes_the_twin():
    labels = plant(corpus(), {"near_swap": 0.2}, langs=["en"]).labels.to_pylist()
    pairs = [(int(r["doc_id"]), int(r["partner_doc_id"])) for r in labels if r["lang"]]
    assert [a ^ b for a, b in pairs] == [1] * 24


def test_an_absent_partner_leaves_no_trace():
    views, labels = plant(corpus(), {"near_swap_absent": 0.2}, langs=["en"])
    assert set(labels["lang"].to_pylist()) == {"en", None}
    assert len(set(views["doc_id"].to_pylist())) == 96
    assert len(set(views["text"].to_pylist())) == len(views)


@pytest.mark.parametrize("separator", ["\n\n", "\n", " "])
def test_an_insertion_is_foreign_and_leaves_no_seam(separator):
    places = set()
    for label, before, after in planted("insertion", corpus(separator=separator)):
        text, start, end = after["text"], label["start"], label["end"]
        assert f"doc{label['doc_id']} " not in text[start:end]
        assert (text[:start] + text[end:]).split() == before["text"].split()
        assert (end - start) / len(before["text"]) == pytest.approx(0.5, abs=0.1)
        assert text[:start].endswith("." + separator)
        assert ("\n\n" in text, "\n" in text) == ("\n\n" in separator, "\n" in separator)
        places.add(end == len(text))
    assert places == {True, False}


@pytest.mark.parametrize(("fault", "kept"), [("removal", 2 / 3), ("shortening", 1 / 5)])
def test_cuts_keep_their_share_and_whole_sentences(fault, kept):
    for _, before, after in planted(fault):
        assert len(after["text"]) / len(before["text"]) == pytest.approx(kept, abs=0.06)
        assert after["text"].endswith("on.")


def test_a_corpus_with_nothing_to_change_comes_back_as_it_was():
    views = pa.table(
        {"doc_id": ["a", "a", "b"], "lang": ["de", "en", "en"], "title": [""] * 3, "text": [""] * 3}
    )
    after, labels = plant(views, dict.fromkeys(FAULTS, 1.0))
    assert after == views
    assert labels["fault"].to_pylist() == [UNTOUCHED]


def test_a_swapped_view_takes_all_its_columns_into_the_other_file():
    views = by_view(MANUAL)
    for label, before, after in planted("swap", MANUAL):
        partner = views[label["partner_doc_id"], label["lang"]]
        assert after == partner | {"doc_id": label["doc_id"], "file": before["file"]}


def test_only_a_figure_that_another_version_gives_is_changed():
    for label, before, after in planted("changed_figure"):
        start, end = label["start"], label["end"]
        old, new = before["text"][start:end], after["text"][start:end]
        assert int(old) == 1700 + int(label["doc_id"])
        assert 1 <= abs(int(new) - int(old)) <= 30
        assert after["text"] == before["text"].replace(old, new)


def test_a_changed_figure_changes_in_a_block_that_has_words_of_its_own():
    texts = ["In **1850**."] * 2
    own = block_column(texts, [[Block(PARAGRAPH, "In 1850.", 0, 12)]] * 2)
    views = pa.table({"doc_id": ["a", "a"], "lang": ["de", "en"], "text": texts, "blocks": own})
    after = plant(views, {"changed_figure": 1}, langs=["de"]).views
    assert blocks_of(after, 0)[0].text == after["text"][0].as_py().replace("*", "") != "In 1850."


def test_a_changed_figure_keeps_its_script_and_grouping():
    texts = ["It has 12,500 of 300 and 300.", "لديها ١٢,٥٠٠ من ٣٠٠"]
    views = pa.table({"doc_id": ["a", "a"], "lang": ["en", "ar"], "text": texts})
    changed, _ = plant(views, {"changed_figure": 1}, langs=["ar"]).views["text"].to_pylist()
    assert re.fullmatch("لديها [٢-٩]٢,٥٠٠ من ٣٠٠", changed)


@pytest.mark.parametrize("fault", ["insertion", "removal", "shortening", "section_removal"])
def test_an_edited_view_has_blocks_that_fit_its_text(fault):
    for _, before, after in planted(fault, MANUAL):
        text, own = after["text"], blocks(after)
        assert text != before["text"]
        assert (after["file"], after["owner"]) == (before["file"], before["owner"])
        prose = [block for block in own if block.kind != CODE]
        assert [text[b.start : b.end] for b in prose] == [b.text for b in prose]
        assert "\n\n".join(block.text for block in prose) == text
        assert all(a.end <= b.start and a.last_line < b.line for a, b in pairwise(own))
        for block in prose:
            names = re.findall(r"\w+-\d+", block.text)
            assert [literal.text for literal in block.literals] == names
            assert block.kind == HEADING or not block.text.startswith("On ")
        # Every fourth paragraph has code, which stays or goes with its last words.
        names = re.findall(r"Run (\w+-(\d+))\.", text)
        expected = [name for name, n in names if int(n) % 4 == 3]
        assert [block.text for block in own if block.kind == CODE] == expected


def test_blocks_that_were_guessed_from_plain_text_are_guessed_again():
    views = corpus(separator=" ")
    texts = views["text"].to_pylist()
    views = views.append_column("blocks", block_column(texts, map(plain_blocks, texts)))
    after = plant(views, dict.fromkeys(FAULTS, 0.1)).views
    for row, text in enumerate(after["text"].to_pylist()):
        assert blocks_of(after, row) == plain_blocks(text)


def test_a_removed_section_takes_its_subsections_and_nothing_else():
    n_headings = set()
    for label, before, after in planted("section_removal", MANUAL):
        gone = [b for b in blocks(before) if label["start"] <= b.start < label["end"]]
        gone += [b for b in blocks(before) if b.start == label["end"] == len(before["text"])]
        left = [b for b in blocks(before) if b not in gone]
        assert [b.text for b in blocks(after)] == [b.text for b in left]
        levels = [b.level for b in gone if b.kind == HEADING]
        assert gone[0].kind == HEADING
        assert levels in ([2], [3], [2, 3])
        assert [b.level for b in left if b.start >= label["end"]][:1] in ([], [2])
        n_headings.add(len(levels))
    assert n_headings == {1, 2}
