"""Matching two texts sentence by sentence, and then word by word.

A text is cut into sentences of `stems`. The glossary and their spelling give `links` between the
stems of two texts. From these come the `similarity` of sentences and a `path` through them, which
together are a `match`; and from a match, each word's `novelty`.

The glossary itself is refined on matched sentences (`teaching`, `model_one`).
"""
