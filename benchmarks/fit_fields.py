"""Fit the weights that pair infobox fields, on the rows that InfoSync's annotators aligned.

uv run python benchmarks/fit_fields.py

The features are learned from the boxes alone. Only these last weights see the labels.
"""

from collections.abc import Mapping

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from corpora import data_folder
from fitting import logistic, write_weights

from polydrift.align.fields.learning import learn_fields
from polydrift.align.fields.pairing import WEIGHTS, candidates_in, features
from polydrift.checks.article.conflicts.infoboxes import read_boxes
from polydrift.ingest.structure import blocks_of
from polydrift.text.documents import views_in
from polydrift.text.fields import as_fields

VERSION, RIDGE, REFERENCE = 1, 2.0, "en"
KEY = ["doc_id", "lang", "field", "reference_field"]


def labelled_pairs() -> pd.DataFrame:
    return pd.read_parquet(data_folder() / "facts" / "infobox-pairs.parquet")


def infoboxes() -> pa.Table:
    table = pq.read_table(data_folder() / "facts" / "infoboxes.parquet")
    fields = as_fields(table["fields"].combine_chunks())
    return table.drop_columns("fields").append_column("fields", fields)


def examples() -> pd.DataFrame:
    """Return the candidate pairs of the boxes that have labels, with their features."""
    views, boxes = views_in(infoboxes(), blocks_of), {}
    for lang in {view.lang for view in views}:
        own = [view for view in views if view.lang == lang]
        boxes[lang] = dict(
            zip((view.doc_id for view in own), read_boxes(own, lang)[0], strict=True)
        )
    frames = []
    for lang, labels in labelled_pairs().groupby("lang"):
        facing = {
            d: (box, boxes[REFERENCE][d]) for d, box in boxes[lang].items() if d in boxes[REFERENCE]
        }
        model = learn_fields(list(facing.values()))
        doc_ids = labels["doc_id"].unique()
        candidates = candidates_in([facing[doc_id] for doc_id in doc_ids], model)
        own, other = ([f.field.name for d in doc_ids for f in facing[d][side]] for side in (0, 1))
        names = pd.DataFrame(
            (doc_ids[candidates.own.box[i]], lang, own[i], other[j])
            for i, j in zip(candidates.i, candidates.j, strict=True)
        )
        index = pd.MultiIndex.from_frame(names, names=KEY)
        frames.append(pd.DataFrame(features(candidates, model), index))
    return pd.concat(frames)


def fit(rows: pd.DataFrame) -> Mapping[str, float]:
    """Return the weights. Candidates that nothing speaks for are left out."""
    rows = rows[rows["rough_score"] > 0]
    return logistic(rows, rows.index.isin(pd.MultiIndex.from_frame(labelled_pairs())), ridge=RIDGE)


if __name__ == "__main__":
    write_weights("fields", VERSION, ["InfoSync, seven languages"], {WEIGHTS: fit(examples())})
