"""Fit the weights of a word's novelty, on a third of the pages of two labelled sets.

uv run python benchmarks/fit_passages.py [--work DIR] [--workers N]

`passages.py` reports on the other two thirds.
"""

from dataclasses import replace

import numpy as np
import pandas as pd
from fitting import log_odds, logistic, write_weights
from labelled_words import SETS, SWISSGOV, XPARADE, at_tokens, f1, labelled_tokens
from options import command_line
from passages import documents_of, run_on

from polydrift.align.knowledge import Knowledge
from polydrift.align.passages import LEARNED, UNLEARNED, pair_features
from polydrift.kernels.logistic import BIAS
from polydrift.text.documents import Pair

VERSION = 2
# Each set counts as so many tokens against the ridge: neighbours are far from independent.
TOKENS, RIDGE = {SWISSGOV: 5000, XPARADE: 3000}, 20.0
LABELS = ["doc_id", "lang", "start", "label", "pair", "for_fitting", "set"]


def features(name: str, pairs: list[Pair], knowledge: Knowledge) -> pd.DataFrame:
    words = [
        pd.DataFrame({"doc_id": view.doc_id, "lang": view.lang, "start": starts, **own})
        for pair in pairs
        for view, (text, own) in zip(pair[:2], pair_features(pair, knowledge), strict=True)
        for starts in [np.append(0, text.starts[1:])]
    ]
    return at_tokens(labelled_tokens(name).query("for_fitting"), pd.concat(words))


def fit(tokens: pd.DataFrame) -> dict[str, float]:
    """To the graded labels. Then the bias moves, so that 0.5 is where X-PARADE's F1 is best.

    Each set has a bias of its own meanwhile, or the weights would be spent on telling them apart.
    """
    shares = tokens["set"].map(TOKENS) / tokens.groupby("set")["label"].transform("size")
    columns = tokens.drop(columns=LABELS).assign(set=tokens["set"] == SWISSGOV)
    # A worse match never makes a word less new, whatever a small sample suggests.
    signs = {name: -1 if name.endswith("similarity") else 1 for name in columns if name != "set"}
    weights = logistic(columns, tokens["label"], shares, signs=signs, ridge=RIDGE)
    del weights["set"]
    own = tokens[tokens["set"] == XPARADE]
    odds = log_odds(own, weights)
    weights[BIAS] += max(np.arange(-1, 1.5, 0.1), key=lambda n: f1(own["label"], odds + n >= 0))
    return weights


def main() -> None:
    arguments = command_line(__doc__, has_workers=True).parse_args()
    tokens: dict[str, list[pd.DataFrame]] = {LEARNED: [], UNLEARNED: []}
    for name in SETS:
        run = run_on(name, arguments.work, workers=arguments.workers)
        documents, knowledge = documents_of(run)
        pairs = [pair for _, pair in documents.distinct_pairs()]
        tokens[LEARNED].append(features(name, pairs, knowledge))
        glossary_only = replace(knowledge, learned=lambda signal, lang: {})
        tokens[UNLEARNED].append(features(name, pairs, glossary_only))
    weights = {kind: fit(pd.concat(own, ignore_index=True)) for kind, own in tokens.items()}
    write_weights("passages", VERSION, [f"a third of {name}" for name in SETS], weights)


if __name__ == "__main__":
    main()
