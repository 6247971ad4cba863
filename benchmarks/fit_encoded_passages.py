"""Fit the weights of a word's novelty with a sentence encoder, as `fit_passages.py` does without.

uv run --extra encoder python benchmarks/fit_encoded_passages.py --work DIR --cache VECTORS
"""

import argparse
from pathlib import Path

import pandas as pd
from cached_encoder import MODEL, CachedEncoder
from fit_passages import features, fit
from fitting import write_weights
from labelled_words import SETS, labelled_tokens
from passages import documents_of, run_on

from polydrift.align.passages import ENCODED

VERSION = 2


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--work", type=Path, required=True, help="the runs of passages.py")
    parser.add_argument("--cache", type=Path, required=True, help="a folder for what was encoded")
    arguments = parser.parse_args()
    encoder, tokens = CachedEncoder(MODEL, arguments.cache), []
    for name in SETS:
        documents, knowledge = documents_of(run_on(name, arguments.work))
        wanted = set(labelled_tokens(name).query("for_fitting")["doc_id"])
        pairs = [pair for _, pair in documents.distinct_pairs() if pair.view.doc_id in wanted]
        tokens.append(features(name, pairs, encoder.added_to(knowledge)))
    fitted_on = [MODEL, *(f"a third of {name}" for name in SETS)]
    weights = fit(pd.concat(tokens, ignore_index=True))
    write_weights("encoded_passages", VERSION, fitted_on, {ENCODED: weights})


if __name__ == "__main__":
    main()
