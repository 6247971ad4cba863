"""How much verdicts improve the order, on two real sites.

uv run python benchmarks/verdicts.py [SITE...] [--work DIR]

Verdicts are simulated from the labels of half of a site's pages, and pass through a file as a
reviewer's would. The order is scored on the other half.
"""

import logging
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from drift_corpora import SITES, VERSION, Labelled, overlaps, site
from markdown_table import markdown_table
from options import command_line

from polydrift.pipeline.execution.progress import log
from polydrift.pipeline.review.order import Order
from polydrift.pipeline.review.refitting.trial import Trial
from polydrift.pipeline.review.verdicts import Verdicts
from polydrift.pipeline.runs.run import Run
from polydrift.storage.location import Location
from polydrift.text.documents import Place

HALVINGS = 5
FEW = 50

# From a half's versions and its flagged differences, to the rows that get a verdict.
Reviewer = Callable[[pd.DataFrame, pd.DataFrame], pd.DataFrame]
REVIEWERS: dict[str, Reviewer] = {
    "Every version": lambda versions, _: versions,
    "Flagged versions": lambda versions, _: versions[versions["priority"] >= 0.5],
    f"{FEW} flagged versions": lambda versions, _: versions[versions["priority"] >= 0.5][:FEW],
    "Flagged differences": lambda _, differences: differences,
}


def is_real(difference: pd.Series) -> bool:
    """It lies on an edit of the source. What was removed from there has no line to lie on."""
    if difference.kind == "extra":
        return any(edit["what"].endswith("removed") for edit in difference.edits)
    place = Place(line=difference.reference_line, last_line=difference.reference_last_line)
    return any(overlaps(place, edit) for edit in difference.edits)


def trials(corpus: Labelled, work: Path) -> Iterator[dict]:
    run, file = Run.open(Location.of(corpus.run)), work / "verdicts.csv"
    versions = corpus.labels.assign(priority=corpus.priorities()).dropna(subset="priority")
    versions = versions.query("label in ('stale', 'current')").reset_index()
    versions["is_real"] = versions["label"] == "stale"
    differences = pd.read_parquet(corpus.run / "differences").query("flagged")
    differences = differences.fillna({"reference_line": 0, "reference_last_line": 0})
    differences = differences.merge(versions[[*VERSION, "edits"]])
    differences["is_real"] = differences.apply(is_real, axis=1)
    pages = versions["doc_id"].drop_duplicates().sort_values()
    for seed in range(HALVINGS):
        first = pages.sample(frac=0.5, random_state=seed)
        for half in first, pages.drop(first.index):
            shuffled = versions.sample(frac=1, random_state=seed)
            judged = [own[own["doc_id"].isin(half)] for own in (shuffled, differences)]
            rest = versions[~versions["doc_id"].isin(half)]
            for name, reviewer in REVIEWERS.items():
                rows = reviewer(*judged)
                rows = rows.assign(verdict=np.where(rows["is_real"], "real", "false alarm"))
                rows.filter([*VERSION, "difference_id", "verdict"]).to_csv(file, index=False)
                order = Order.by(run, Verdicts(run, [Location.of(file)]))
                facts = {"reviewer": name, "verdicts": len(rows), "used": order.refit is not None}
                yield facts | scored(order, rest)._asdict()


def scored(order: Order, versions: pd.DataFrame) -> Trial:
    refitted, before = order.of_versions(set(versions["doc_id"])), versions["priority"].to_numpy()
    keys = versions[VERSION].itertuples(index=False, name=None)
    after = np.array([refitted[key] for key in keys]) if refitted else before
    is_stale = versions["is_real"].to_numpy(float)
    return Trial.of(is_stale, before, after, versions["doc_id"].factorize()[0])


def table(name: str, work: Path) -> str:
    found = pd.DataFrame(trials(site(name, work), work)).eval("change = after - before")
    rows = [
        [
            reviewer,
            f"{own['verdicts'].mean():.0f}",
            f"{own['used'].sum()} of {len(own)}",
            f"{own['before'].mean():.3f}",
            f"{own['after'].mean():.3f}",
            "{change:+.3f} ± {error:.3f}".format(**own.loc[own["change"].idxmin()]),
            str((own["change"] < -own["error"]).sum()),
        ]
        for reviewer, own in found.groupby("reviewer", sort=False)
    ]
    header = ["Verdicts", "Reordered", "Before", "After", "Worst change", "Worse past its error"]
    return markdown_table([f"Judged in {name}", *header], rows)


if __name__ == "__main__":
    command = command_line(__doc__)
    command.add_argument("sites", nargs="*", metavar="SITE", help=f"of {', '.join(SITES)}")
    arguments = command.parse_args()
    # These verdicts have no fingerprints, and need none.
    log.setLevel(logging.ERROR)
    for own in arguments.sites or SITES:
        print(table(own, arguments.work), end="\n\n", flush=True)
