"""A whole `polydrift run` on two workers, beside MALLET's import and training."""

import argparse
import json
import pickle
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import corpora
import numpy as np
import peers
import pyarrow.parquet as pq
from bags import Bags, hold_out, tokenize
from commands import polydrift
from markdown_table import markdown_table
from perplexity import perplexity

from polydrift import sampler
from polydrift.pipeline.settings.model import RunSettings
from polydrift.pipeline.topics.plans import plan_of
from polydrift.sampler import local
from polydrift.sampler.head_start import SAMPLE_TOKENS, head_start

CORPORA = {"simple-vi": ("fulltext", ["simple", "vi"]), "kyoto": ("kyoto", ["en", "ja"])}
DEFAULTS, PAPER_SWEEPS = RunSettings(), 1000
MODES = {"default": [], "fast": ["--fast"], "paper": [f"--sweeps={PAPER_SWEEPS}"]}


def mallet(train: Bags, home: Path, kept: Path) -> tuple[float, peers.Sample]:
    """Its whole time and its sample, which are kept for the next call."""
    if not kept.exists():
        began = time.perf_counter()
        sample = peers.mallet(train, DEFAULTS.topics, PAPER_SWEEPS, home)
        kept.write_bytes(pickle.dumps((time.perf_counter() - began, sample)))
    return pickle.loads(kept.read_bytes())


def sample_of(train: Bags, settings: RunSettings) -> np.ndarray:
    """`run` holds nothing out, so its perplexity comes from the same rounds on MALLET's tokens."""
    n_tokens, n_shards = train.n_tokens, sampler.default_shards(train.n_tokens)
    model = sampler.empty_model(train.lang_starts, settings.topics)
    plan = plan_of(settings, settings.topics, n_shards, n_tokens, len(train.documents))
    if plan.has_head_start:
        model = head_start(train.shards(-(-n_tokens // SAMPLE_TOKENS))[0], model, settings.seed)
    states, _, _ = local.fit(train.shards(n_shards), model, plan)
    return np.concatenate([state.assignments for state in states])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--mallet", type=Path, required=True, help="where MALLET 2.0.8 is")
    parser.add_argument("--corpus", choices=CORPORA, default="simple-vi")
    parser.add_argument("--modes", choices=MODES, nargs="*", default=list(MODES))
    parser.add_argument("--work", type=Path, help="keep MALLET's result here, and reuse it")
    options = parser.parse_args()
    corpus, langs = CORPORA[options.corpus]
    views = corpora.aligned(corpus, langs)
    # MALLET is handed tokens, and only those that are not held out. Both favour it.
    train, test = hold_out(tokenize(views, langs))

    with TemporaryDirectory() as name:
        (work := options.work or Path(name)).mkdir(exist_ok=True)
        theirs, sample = mallet(train, options.mallet, work / f"mallet-{options.corpus}.pickle")
        results = [("MALLET", theirs, sample.seconds, sample.sweeps, sample.assignments)]
        pq.write_table(views, source := Path(name, "views.parquet"))
        for mode in options.modes:
            flags, out = [*MODES[mode], "--workers", 2, "--quiet"], Path(name, mode)
            pq.write_table(views[:400], few := Path(name, "few.parquet"))
            polydrift("run", few, "--out", out.with_suffix(".few"), *flags)  # which compiles
            seconds = polydrift("run", source, "--out", out, *flags).seconds
            manifest = json.loads((out / "_manifest.json").read_text())
            training = manifest["timings"]["sample"], manifest["trace"][-1]["sweep"]
            sweeps = PAPER_SWEEPS if mode == "paper" else None
            drawn = sample_of(train, RunSettings(fast=mode == "fast", sweeps=sweeps))
            label = " ".join(["polydrift run", *MODES[mode]])
            results.append((f"`{label}`", seconds, *training, drawn))

    rows = [
        [label, sweeps, f"{whole:.1f}", f"{theirs / whole:.2f}×", f"{part:.1f}", f"{fit:.0f}"]
        for label, whole, part, sweeps, drawn in results
        for fit in [perplexity(train, test, drawn, DEFAULTS.topics)]
    ]
    print(f"{train.n_tokens:,} tokens.\n")
    header = ["", "Sweeps", "Seconds", "Speed", "Of them training", "Held-out perplexity"]
    print(markdown_table(header, rows))


if __name__ == "__main__":
    main()
