"""How much each view dwells on each anchor."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from polydrift.kernels.arrays import Ints, starts_of
from polydrift.kernels.sparse_rows import Rows, rows_of, spread, summed
from polydrift.text.link_anchors import link_anchors
from polydrift.text.speller import Spellings, spell
from polydrift.text.spelling import HASH_BITS, NAME, regroup_digits
from polydrift.text.tokenizers import split_all

# A text says what it is about at its start. Reading no further bounds the work, and makes a long
# version comparable with a short one.
OPENING_WORDS = 400
_OPENING_CHARACTERS = 3000
# What a mention counts, by its place: nine times as much at the start as far from it.
MENTION = 4
_MENTIONS = MENTION + 8 * MENTION * 15 // (15 + np.arange(OPENING_WORDS))
_FIRST_WORDS = 4
# A text bears out a word of its title if one of its own begins with so many of the same letters.
_BORNE_OUT = 5
# Only where this matches can `regroup_digits` change a text, and Arrow finds it far sooner.
_PARTED_DIGITS = r"\pN[\pZ.]\pN"

# Those of `views/` that `view_bags` needs, with the view's id.
COLUMNS = ("doc_id", "lang", "title", "text", "links")

Words = Sequence[str]
Split = Callable[[str], Words]


class Opening(NamedTuple):
    words: Words
    name: Words  # those that name the subject


def opening(title: str, text: str, split: Split) -> Opening:
    """The name is the title's words that the text bears out, or else the text's first words.

    A title alone proves nothing, since a table may give all views of a document the same one.
    """
    words = split(regroup_digits(text[:_OPENING_CHARACTERS]))[:OPENING_WORDS]
    stems = {word[:_BORNE_OUT] for word in words}
    name = [word for word in split(title)[:OPENING_WORDS] if word[:_BORNE_OUT] in stems]
    return Opening(words, name or words[:_FIRST_WORDS])


def bags(lang: str, titles: pa.ChunkedArray, texts: pa.ChunkedArray) -> Rows:
    """Of the `opening` of each of some views in one language."""
    openings = pc.utf8_slice_codeunits(texts, 0, _OPENING_CHARACTERS)
    heads, n = openings.to_pylist(), len(texts)
    for row in np.flatnonzero(pc.match_substring_regex(openings, _PARTED_DIGITS)).tolist():
        heads[row] = regroup_digits(heads[row])
    starts, tokens, words = split_all(lang, heads + titles.to_pylist())
    owners, read = spread(starts[:-1], np.minimum(starts[1:], starts[:-1] + OPENING_WORDS))
    tokens, places, is_title = tokens[read], read - starts[owners], owners >= n
    rows, is_text = owners - n * is_title, ~is_title

    stems = pc.utf8_slice_codeunits(words, 0, _BORNE_OUT).dictionary_encode().indices.to_numpy()
    keys = rows << 32 | stems[tokens]
    in_texts = np.append(np.sort(keys[is_text]), -1)
    is_name = is_title.copy()
    is_name[is_title] = in_texts[in_texts[:-1].searchsorted(keys[is_title])] == keys[is_title]
    is_nameless = np.bincount(rows[is_name], minlength=n) == 0
    names = np.flatnonzero(is_name | (is_text & is_nameless[rows] & (places < _FIRST_WORDS)))
    names = names[np.argsort(rows[names], kind="stable")]

    spellings, bounds = spell(words), np.arange(n + 1)
    body = count_anchors(
        rows[is_text].searchsorted(bounds), tokens[is_text], _MENTIONS[places[is_text]], spellings
    )
    mentions = np.full(len(names), 4 * MENTION)
    name = count_anchors(rows[names].searchsorted(bounds), tokens[names], mentions, spellings)
    return body + rows_of(name.indptr, name.indices + (NAME << HASH_BITS), name.data)


def view_bags(lang: str, views: pa.Table) -> Rows:
    """Return the anchors of some views in one language: those of their words and their links."""
    return bags(lang, views["title"], views["text"]) + _link_bags(views)


def _link_bags(views: pa.Table) -> Rows:
    """Return the documents to which each view's opening links. An early link counts for more."""
    rows, links = link_anchors(views)
    early = np.flatnonzero(links.starts < _OPENING_CHARACTERS)
    places = links.starts[early].clip(0) * OPENING_WORDS // _OPENING_CHARACTERS
    starts = rows[early].searchsorted(np.arange(len(views) + 1))
    return summed(starts, links.anchors[early], _MENTIONS[places])


def count_anchors(starts: Ints, tokens: Ints, mentions: Ints, spellings: Spellings) -> Rows:
    """A row for each stretch of tokens, with what each of them counts."""
    first, last = spellings.starts[tokens], spellings.starts[tokens + 1]
    owners, entries = spread(first, last)
    return summed(starts_of(last - first)[starts], spellings.anchors[entries], mentions[owners])
