"""Matching two texts sentence by sentence, and then word by word.

A text is cut into sentences of `stems`. The glossary and their spelling give `links` between the
stems of two texts. From these come the `similarity` of sentences and a `path` through them, which
together are a `match`. From the words' `claims` on each other, and from what is `usual` for them,
comes each word's `novelty`, which `passages` writes out.

By default a run reads only `excerpts`, for the `signal` that compares `names` and `stretches`.
The glossary itself is refined on matched sentences (`teaching`, `model_one`).
"""
