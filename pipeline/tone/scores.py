"""Each view's tone and the words behind it, and each word's learned weight."""

import math
from collections import Counter
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.special import expit

from polydrift.kernels.arrays import starts_of
from polydrift.lexicon.model import Model
from polydrift.lexicon.sums import Bags
from polydrift.pipeline.corpus.tokens import Tokens, TokensFile
from polydrift.pipeline.execution.job import Job
from polydrift.pipeline.tone.counts import CountsFile
from polydrift.pipeline.tone.fitting import read_model
from polydrift.pipeline.tone.gaps import Moments, write_gaps
from polydrift.pipeline.tone.tables import TONE, TONE_WORDS, WORD, conform
from polydrift.pipeline.tone.words import Language
from polydrift.storage.arrays import write_arrow
from polydrift.storage.location import Location
from polydrift.storage.parquet import part_file, write_parquet

_WORDS_A_VIEW = 10


@dataclass(frozen=True)
class _Tally:
    moments: dict[str, Moments]
    reasons: dict[str, int]


@dataclass(frozen=True)
class _Fit:
    components: int
    tau: float | None
    weighted_words: int


def write_scores(job: Job, tokens: Tokens, languages: list[Language]) -> None:
    fits = job.map("weigh words", _write_words, list(enumerate(languages)), job.out / "tone_words")
    fitted = dict(zip(languages, fits, strict=True))
    job.facts["fits"] = {language.code: vars(fit) for language, fit in fitted.items()}
    for language, fit in fitted.items():
        if not fit.weighted_words:
            job.warn(
                f"No weight could be learned in {language.code}, where positive and negative words "
                "do not avoid each other, or one side is absent. Add text, or use --method count."
            )

    drafts = [job.work / "tone" / f"{index}.scores" for index in range(tokens.n_parts)]
    parts = list(zip(tokens.parts(), drafts, strict=True))
    tallies = job.map("score tone", _score_part, parts, {each.code: each for each in languages})
    moments: dict[str, Moments] = {}
    for tally in tallies:
        job.left_out.update(tally.reasons)
        for lang, own in tally.moments.items():
            moments[lang] = moments.get(lang, Moments()) + own
    write_gaps(job, drafts, moments)


def _weighted_words(model: Model) -> int:
    return int(np.any([each.gamma.any(axis=1) for each in model.classifiers], axis=0).sum())


def _write_words(numbered: tuple[int, Language], folder: Location) -> _Fit:
    index, language = numbered
    model, words = read_model(language), language.lexicon_words()
    tables = []
    for lexicon, (signs, _, gammas, _) in enumerate(model.classifiers):
        own = signs != 0
        for component, gamma in enumerate(gammas[own].T):
            labels = [pa.repeat(label, len(gamma)) for label in (language.code, lexicon, component)]
            weights = signs[own] * np.log((1 + gamma) / (1 - gamma))
            columns = [*labels, words.filter(own), signs[own], gamma, weights]
            tables.append(pa.table(columns, schema=TONE_WORDS))
    write_parquet(part_file(folder, index), pa.concat_tables(tables))
    tau = float(model.classifiers[0].tau)
    return _Fit(
        model.domains.weights.shape[1], tau if math.isfinite(tau) else None, _weighted_words(model)
    )


def _score_part(files: tuple[TokensFile, Location], languages: dict[str, Language]) -> _Tally:
    source, draft = files
    part = source.read()
    views = part.views.append_column("n_tokens", [np.diff(part.view_starts)])
    tables, order, moments = [TONE.empty_table()], [np.empty(0, int)], {}
    for lang in views["lang"].unique().to_pylist():
        rows = np.flatnonzero(np.asarray(pc.equal(views["lang"], lang)))
        if lang not in languages:
            columns = {"reason": pa.repeat("no_lexicon", len(rows))}
        elif not _weighted_words(model := read_model(languages[lang])):
            columns = {"reason": pa.repeat("no_weights_learned", len(rows))}
        else:
            bags = CountsFile(languages[lang], source.index).bags()
            columns = _scores(bags, model, languages[lang].lexicon_words())
            moments[lang] = Moments.of(columns["tone"].drop_null().to_numpy())
        columns |= {name: views[name].take(rows) for name in views.column_names}
        tables.append(conform(columns, len(rows), TONE))
        order.append(rows)
    scores = pa.concat_tables(tables).take(np.argsort(np.concatenate(order)))
    write_arrow(draft, scores)
    return _Tally(moments, dict(Counter(scores["reason"].drop_null().to_pylist())))


def _scores(bags: Bags, model: Model, words: pa.Array) -> dict[str, pa.Array]:
    log_odds, hits = model.log_odds(bags), bags.counts.sum(axis=1)
    silent = hits == 0
    return {
        "tone": pa.array(log_odds / np.maximum(bags.lengths, 1), mask=silent),
        "label": pa.array((log_odds > 0).astype(np.int32), mask=silent),
        "probability": pa.array(expit(log_odds), mask=silent),
        "component": pa.array(model.domains.responsibilities(bags).argmax(axis=1), mask=silent),
        "n_lexicon_tokens": pa.array(hits),
        "words": _strongest_words(bags, model, words),
        "reason": pa.array(np.full(len(hits), "no_lexicon_word"), mask=~silent),
    }


def _strongest_words(bags: Bags, model: Model, words: pa.Array) -> pa.Array:
    counts, weights = bags.counts, model.evidence(bags)
    views = np.repeat(np.arange(counts.shape[0]), np.diff(counts.indptr))
    order = np.lexsort((-np.abs(weights), views))
    ranks = np.arange(len(order)) - counts.indptr[views]
    kept = order[(ranks < _WORDS_A_VIEW) & (weights[order] != 0)]
    entries = pa.StructArray.from_arrays(
        [words.take(counts.indices[kept]), counts.data[kept].astype(np.int64), weights[kept]],
        fields=list(WORD),
    )
    starts = starts_of(np.bincount(views[kept], minlength=counts.shape[0]))
    return pa.ListArray.from_arrays(starts, entries)
