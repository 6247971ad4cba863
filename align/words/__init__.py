"""Matching two texts sentence by sentence, and then word by word.

The glossary and their spelling give `links` between the stems of two texts. From these come the
`sentence_similarity` and a `sentence_path`, which together are a `match`. `competitive_linking`
within partner sentences, held against `match_priors`, gives each word's `novelty`.

The glossary itself is refined on matched sentences (`glossary_training`, `ibm_model1`).
"""
