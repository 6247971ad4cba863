"""`priority` against the ratio of lengths and multilingual sentence embeddings, on planted faults.

    uv run --extra encoder --with sentence-transformers python benchmarks/embeddings.py --cache DIR

Embedding is slow, so faults are planted and measured in a sample of each corpus. polydrift also
reads some untouched documents beside it, as it has no other source of knowledge.
"""

import argparse
import time
import zlib
from collections import Counter
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import corpora
import numpy as np
import pandas as pd
import pyarrow as pa
from baselines import encoder, similarity
from distributed import Client
from markdown_table import markdown_table
from threadpoolctl import threadpool_limits

from polydrift import jobs
from polydrift.pipeline.evaluation.faults import PASSAGE_FAULTS, UNTOUCHED, plant
from polydrift.pipeline.evaluation.metrics import Estimate, auc
from polydrift.text.tokenizers import TokenizerSpec, token_ids

PRIORITY, WITH_ENCODER = "`priority`", "With `--encoder`"
EMBEDDINGS, LENGTHS = "Embeddings", "Ratio of lengths"
OMISSIONS = "removal", "shortening"  # drift in a translation, and nowhere else


class Setting(NamedTuple):
    langs: tuple[str, str]
    sample: int  # documents
    share: float  # of the sample, for each kind of fault
    source_lang: str | None = None

    def drift(self) -> list[str]:
        return [fault for fault in PASSAGE_FAULTS if self.source_lang or fault not in OMISSIONS]


SETTINGS = {
    "fulltext": Setting(("en", "vi"), 300, 0.08),
    "leads": Setting(("en", "de"), 1500, 0.04),
    "kyoto": Setting(("ja", "en"), 300, 0.08, source_lang="ja"),
}


def draw(corpus: str, longest: int, background: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The sample and the background, by a hash of the id: a larger sample holds a smaller one."""
    setting = SETTINGS[corpus]
    views = corpora.aligned(corpus, setting.langs).to_pandas()
    usable = views.text.str.strip().str.len().between(1, longest).groupby(views.doc_id).all()
    ids = sorted(usable.index[usable], key=lambda doc_id: zlib.crc32(doc_id.encode()))
    sample, rest = ids[: setting.sample], ids[setting.sample :][:background]
    return views[views.doc_id.isin(sample)], views[views.doc_id.isin(rest)]


def planted(sample: pd.DataFrame, setting: Setting, seed: int) -> tuple[pd.DataFrame, pd.Series]:
    changed = set(setting.langs) - {setting.source_lang}
    shares = dict.fromkeys(PASSAGE_FAULTS, setting.share)
    views, labels = plant(pa.Table.from_pandas(sample), shares, seed, changed)
    return views.to_pandas(), labels.to_pandas().set_index("doc_id").fault


def priority(views: pd.DataFrame, client: Client, **settings) -> tuple[pd.Series, float]:
    """Each document's priority, and the CPU time of the whole run."""
    with TemporaryDirectory() as folder:
        views.to_parquet(f"{folder}/views.parquet", index=False)
        began = time.process_time()
        jobs.run(f"{folder}/views.parquet", f"{folder}/run", client=client, **settings)
        seconds = time.process_time() - began
        return pd.read_parquet(f"{folder}/run/scores").set_index("doc_id").priority, seconds


def embedding_signals(texts: pd.DataFrame, embed: Callable) -> tuple[pd.DataFrame, float]:
    """`texts` has a column for each language. The CPU time is what it would be with no cache."""
    chunks = embed(texts.to_numpy().ravel())
    began, vectors = time.process_time(), chunks.vector.to_dict()
    signals = similarity.signals(*(similarity.embedded(texts[lang], vectors) for lang in texts))
    return signals.set_axis(texts.index), chunks.seconds.sum() + time.process_time() - began


def length_ratio(texts: pd.DataFrame) -> pd.Series:
    """How far the logarithm of the ratio lies from its median, either way."""
    first, second = (texts[lang].str.len() for lang in texts)
    ratio = np.log(first / second)
    return (ratio - ratio.median()).abs()


def count_tokens(views: pd.DataFrame) -> int:
    return sum(
        len(token_ids(TokenizerSpec(lang), pa.chunked_array([list(texts)]))[0].flatten())
        for lang, texts in views.groupby("lang").text
    )


def compare(
    corpus: str, options: argparse.Namespace, client: Client, embed: Callable | None
) -> str:
    setting, seconds, tokens, plantings = SETTINGS[corpus], Counter(), Counter(), []
    sample, background = draw(corpus, options.longest, options.background)
    for seed in range(options.plantings):
        views, faults = planted(sample, setting, seed)
        texts = views.pivot(index="doc_id", columns="lang", values="text")[list(setting.langs)]
        everything, signals = pd.concat([views, background]), texts[[]]
        settings = {"sweeps": options.sweeps, "seed": seed, "source_lang": setting.source_lang}
        columns = {LENGTHS: length_ratio(texts)}
        for method, model in (PRIORITY, None), (WITH_ENCODER, encoder.MODEL):
            columns[method], run_seconds = priority(everything, client, encoder=model, **settings)
            seconds[method] += run_seconds
            tokens[method] += count_tokens(everything)
        if embed:
            signals, embedding_seconds = embedding_signals(texts, embed)
            seconds[EMBEDDINGS] += embedding_seconds
            tokens[EMBEDDINGS] += count_tokens(views)
        plantings.append(signals.assign(**columns, fault=faults, seed=seed))
    scores, names = pd.concat(plantings), list(signals)
    if embed:
        drifted = scores.fault.isin(setting.drift())
        scores[EMBEDDINGS] = similarity.joined(scores[names], drifted, scores.index)
    methods = [*seconds, LENGTHS]
    costs = [f"{seconds[m] / tokens[m] * 1e6:.0f} ({seconds[m]:.0f} in all)" for m in seconds]
    rows = [fault_row(scores, f, methods, names, f in setting.drift()) for f in PASSAGE_FAULTS]
    return markdown_table(
        ["-".join([corpus, *setting.langs]), *methods, "Best single embedding signal"],
        [*rows, ["CPU seconds a million tokens", *costs, "", ""]],
    )


def mean_auc(scores: pd.DataFrame, fault: str, column: str) -> Estimate:
    """Over the plantings, taken as independent."""
    values, errors = np.transpose(
        [
            auc(one[column][one.fault == fault], one[column][one.fault == UNTOUCHED])
            for _, one in scores.groupby("seed")
        ]
    )
    return Estimate(values.mean(), np.linalg.norm(errors) / len(errors))


def fault_row(
    scores: pd.DataFrame, fault: str, methods: list[str], signals: list[str], is_drift: bool
) -> list[str]:
    cells = ["{:.3f} ± {:.3f}".format(*mean_auc(scores, fault, method)) for method in methods]
    if not (is_drift and signals):
        return [f"`{fault}`" if is_drift else f"`{fault}` (no drift)", *cells, ""]
    value, best = max((mean_auc(scores, fault, name).value, name) for name in signals)
    return [f"`{fault}`", *cells, f"{value:.3f} ({best})"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    add = parser.add_argument
    add("--cache", type=Path, help="a folder for the chunks' vectors; without it, none are made")
    add("--corpora", nargs="+", choices=SETTINGS, default=list(SETTINGS))
    add("--plantings", type=int, default=2)
    add("--longest", type=int, default=20_000, help="characters in a view")
    add("--background", type=int, default=500, help="documents that only polydrift reads")
    add("--sweeps", type=int, default=1000)
    add("--bfloat16", action="store_true", help="faster on a CPU that has it, slower elsewhere")
    options = parser.parse_args()
    model = cache(partial(encoder.load_model, options.bfloat16))
    embed = partial(encoder.embed, cache=options.cache, load=model) if options.cache else None
    # The worker is a thread of this process, so that one clock counts all the work.
    in_process = Client(processes=False, n_workers=1, threads_per_worker=1, dashboard_address=None)
    with in_process as client, threadpool_limits(1):
        for corpus in options.corpora:
            print(compare(corpus, options, client, embed), end="\n\n", flush=True)


if __name__ == "__main__":
    main()
