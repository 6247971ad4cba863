"""Sentence pairs that people judged, each as a document of a source and its translation."""

from pathlib import Path
from typing import Any, NamedTuple

import corpora
import pandas as pd

from polydrift import jobs
from polydrift.align.knowledge import Knowledge, Options
from polydrift.pipeline.runs.dated import open_dated
from polydrift.storage.location import Location

VALID = "valid"


class Set(NamedTuple):
    file: str
    source_lang: str
    lang: str
    # So many pairs of each label are read by an encoder.
    sample: dict[str, int]

    def views(self) -> pd.DataFrame:
        views = pd.read_parquet(corpora.data_folder() / "segments" / f"{self.file}.parquet")
        doc_ids = views["doc_id"][views["lang"].isin({self.source_lang, self.lang} - {"en"})]
        return views[views["doc_id"].isin(doc_ids)]

    def pairs(self) -> pd.DataFrame:
        """Return `source`, `translation`, `label` and `bicleaner`, by `doc_id`."""
        by_lang = dict(list(self.views().set_index("doc_id").groupby("lang")))
        pairs = by_lang[self.lang].reindex(columns=["text", "label", "bicleaner"])
        pairs = pairs.rename(columns={"text": "translation"})
        return pairs.assign(source=by_lang[self.source_lang]["text"])


SETS = {
    "machine": Set(
        "hallucinations", "de", "en", {VALID: 400, "omission": 92, "hallucination": 179}
    ),
    "refresd": Set("refresd", "en", "fr", {VALID: 160, "differs": 160}),
    "paracrawl-de": Set("paracrawl", "en", "de", {VALID: 300, "misaligned": 300}),
    "paracrawl-fi": Set("paracrawl", "en", "fi", {VALID: 200, "misaligned": 200}),
    "paracrawl-el": Set("paracrawl", "en", "el", {VALID: 200, "misaligned": 200}),
}


def sampled(name: str) -> pd.DataFrame:
    """Return the pairs of a set that an encoder reads."""
    pairs, sizes = SETS[name].pairs(), SETS[name].sample.items()
    return pd.concat(pairs[pairs["label"] == label].sample(n, random_state=0) for label, n in sizes)


def run_of(name: str, work: Path, **settings: Any) -> Path:
    """Return the run on a whole set, which sees no label."""
    if not (work / name / "_manifest.json").exists():
        work.mkdir(parents=True, exist_ok=True)
        SETS[name].views()[["doc_id", "lang", "text"]].to_parquet(work / f"{name}.parquet")
        source_lang = SETS[name].source_lang
        jobs.run(
            work / f"{name}.parquet", work / name, source_lang=source_lang, workers=1, **settings
        )
    return work / name


def knowledge_of(name: str, work: Path) -> Knowledge:
    return open_dated(Location.of(run_of(name, work))).knowledge(Options(SETS[name].source_lang))
