"""Fit the weights of omitted, added and replaced words, with and without the encoder.

They are fitted on ParaCrawl's Finnish and Greek pairs, on some of otel's current pages, and on
faults planted in both. No label of a set that `sentences.py` measures reaches the fit.
"""

import argparse
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import drift_corpora
import numpy as np
import pandas as pd
from cached_encoder import LABSE, CachedEncoder
from fitting import log_odds, logistic, write_weights
from judged_pairs import SETS, VALID, knowledge_of, sampled

from polydrift.align.blocks.aligned import aligned_documents
from polydrift.align.blocks.team import TABLES, Team
from polydrift.align.embeddings.segment_similarity import encoded_features
from polydrift.align.equivalence import (
    ADDED,
    OMITTED,
    READ,
    REPLACED,
    Segment,
    cheap_features,
)
from polydrift.align.knowledge import Knowledge
from polydrift.checks.translation.sentences import units_of
from polydrift.kernels.logistic import BIAS
from polydrift.scoring.examination import nothing_learned
from polydrift.text.documents import fold_of

FITTED_ON = "paracrawl-fi", "paracrawl-el"
# The other languages of otel are left to measure false alarms.
OTEL_LANGS = "ja", "pt", "uk"
# With the sign that each must keep.
CHEAP = {
    OMITTED: {"shorter": 1, "left_over": 1, "lost": 1, "ends_otherwise": 1},
    ADDED: {"longer": 1, "left_over": -1, "gained": 1, "ends_otherwise": 1},
    REPLACED: dict.fromkeys(("shorter", "longer", "lost", "gained", "repetition"), 1)
    | {"source_shortfall": 1, "shortfall": 1, "ends_otherwise": 1, "size": -1},
}
_LOST, _GAINED = (
    [f"{side}_{n}" for n in ("pieces", "phrase", "in_all")] for side in ("lost", "gained")
)
ENCODED = {OMITTED: _LOST, ADDED: _GAINED, REPLACED: _LOST + _GAINED}
# The share of valid pairs that each check may flag.
FALSE_PAIRS = {OMITTED: 0.004, ADDED: 0.002, REPLACED: 0.008}
# The weight of the logarithm of a page's pairs. With a weaker one, more than a few of otel's
# current pages are flagged by these checks alone.
PAGE = {"page": -1.5}
_WORD = re.compile(r"[\u3000-\u9fff]{1,2}|\S+\s*")


def planted(sound: list[Segment], rng: np.random.Generator) -> Iterator[tuple[Segment, str]]:
    """Yield faults of a tenth to a half of a segment, or for a replacement up to the whole."""

    def cut(text: str, most: float) -> tuple[list[str], list[str], list[str]]:
        words = _WORD.findall(text)
        n = max(1, round(len(words) * rng.uniform(0.1, most)))
        start = rng.choice([0, len(words) - n, rng.integers(len(words) - n + 1)])
        return words[:start], words[start : start + n], words[start + n :]

    for own in sound:
        if min(len(_WORD.findall(text)) for text in own[:2]) < 5:
            continue
        for side, fault in ("translation", OMITTED), ("source", ADDED):
            before, _, after = cut(getattr(own, side), 0.5)
            yield own._replace(**{side: "".join(before + after).strip()}), fault
        before, lost, after = cut(own.translation, 1.0)
        others = " ".join(sound[n].translation for n in rng.integers(len(sound), size=12))
        words = _WORD.findall(others) if rng.random() < 0.75 else (before[-3:] + lost[:2]) * 50
        gained = words[: max(1, round(len(lost) * np.exp(rng.normal(0, 0.4))))]
        yield own._replace(translation="".join(before + gained + after).strip()), REPLACED


def cases(
    labelled: list[tuple[Segment, str]], langs: tuple[str, str], knowledge: Knowledge
) -> pd.DataFrame:
    """Return the features of each case twice: with the run's glossary, and with none."""
    segments, labels = map(list, zip(*labelled, strict=True))
    both = knowledge, nothing_learned(knowledge.langs, knowledge.options)
    tables = [pd.DataFrame(cheap_features(segments, langs, own)[0]) for own in both]
    texts = [segment[:2] for segment in segments]
    return pd.concat([own.assign(label=labels, texts=texts) for own in tables], ignore_index=True)


def crawled(name: str, work: Path, rng: np.random.Generator) -> pd.DataFrame:
    own, knowledge = SETS[name], knowledge_of(name, work)
    proportion = Team(knowledge.learned(TABLES, own.lang)).proportion[0]
    pairs = own.pairs().query("label in ('valid', 'misaligned')")
    segments = pd.Series(
        {
            p.Index: Segment(p.source, p.translation, fold_of(p.Index), proportion)
            for p in pairs.itertuples()
        }
    )
    labels = pairs["label"].replace("misaligned", REPLACED)
    # The encoder reads a sample, and what is planted in some of that.
    is_read = pairs.index.isin(sampled(name).index)
    tables = []
    for rows, has_encoder in (is_read, True), (~is_read, False):
        sound = list(segments[rows & (labels == VALID)])
        faults = planted(sound[:120] if has_encoder else sound, rng)
        labelled = [*zip(segments[rows], labels[rows], strict=True), *faults]
        tables.append(cases(labelled, ("en", own.lang), knowledge).assign(is_read=has_encoder))
    return pd.concat(tables, ignore_index=True)


def paged(work: Path, rng: np.random.Generator) -> pd.DataFrame:
    """Return cases from otel's current pages."""
    otel = drift_corpora.site("otel", work)
    documents, labels = otel.documents(), otel.labels["label"]
    is_wanted = [
        view.lang in OTEL_LANGS and labels.get((view.doc_id, view.lang)) == "current"
        for view in documents.views
    ]
    documents = replace(documents, references=np.where(is_wanted, documents.references, -1))
    pages = [page for own in aligned_documents(documents, otel.knowledge) for page in own]
    fitted = []
    for lang in OTEL_LANGS:
        units = [unit for page in pages if page.lang == lang for unit in units_of(page)]
        sound = [(unit.segment, VALID) for unit in units]
        some = [sound[n] for n in rng.permutation(len(sound))[:700]]
        faults = planted([segment for segment, _ in some], rng)
        fitted.append(cases([*some, *faults], ("en", lang), otel.knowledge).assign(is_read=False))
    return pd.concat(fitted, ignore_index=True)


def fitted(table: pd.DataFrame, fault: str, signs: dict[str, int]) -> dict[str, float]:
    """Return weights that flag one share of valid crawled pairs, with a glossary and without."""
    own = table[table["label"].isin([VALID, fault])]
    is_fault = (own["label"] == fault).to_numpy()
    shares = np.where(is_fault, (~is_fault).sum() / is_fault.sum(), 1)
    weights = logistic(own[[*signs, "is_unlearned"]], is_fault, shares, signs=signs, ridge=20)
    valid = own[~is_fault & (own["page"] == 0)]
    cut_offs = (
        log_odds(valid, weights).groupby(valid["is_unlearned"]).quantile(1 - FALSE_PAIRS[fault])
    )
    weights[BIAS] -= cut_offs[0]
    weights["is_unlearned"] -= cut_offs[1] - cut_offs[0]
    return weights


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--work", type=Path, required=True, help="A folder that keeps the runs.")
    parser.add_argument("--cache", type=Path, required=True, help="One that keeps the vectors.")
    arguments, rng = parser.parse_args(), np.random.default_rng(0)
    tables = [crawled(name, arguments.work, rng) for name in FITTED_ON]
    of_pages = paged(arguments.work, rng)
    table = pd.concat([*tables, of_pages], ignore_index=True)
    weights = {fault: fitted(table, fault, signs) for fault, signs in CHEAP.items()}

    read = table[table["is_read"]]
    read = read.assign(
        **encoded_features(list(read["texts"]), CachedEncoder(LABSE, arguments.cache))[0]
    )
    for fault, own in weights.items():
        more = fitted(read, fault, CHEAP[fault] | dict.fromkeys(ENCODED[fault], 1))
        more[BIAS] -= own[BIAS]
        own |= PAGE | {READ + name: weight for name, weight in (more | PAGE).items()}
    write_weights("sentences", 1, [*FITTED_ON, "otel"], weights)


if __name__ == "__main__":
    main()
