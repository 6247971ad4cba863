"""Fit how well a translation fits a source string: its own, against that of the next entry.

Only two of Django's catalogues are used, so that `catalogues.py` can measure on the rest.
"""

import tempfile
from pathlib import Path

import catalogue_corpora
import pandas as pd
from fitting import logistic, write_weights

from polydrift.align.entries.likeness import likeness
from polydrift.align.entries.pairing import Catalogues
from polydrift.align.knowledge import Options
from polydrift.ingest.structure import blocks_of
from polydrift.ingest.trees import tree_views
from polydrift.ingest.trees.reading import Reader, TreeFile
from polydrift.scoring.examination import nothing_learned
from polydrift.storage.location import Location
from polydrift.text.documents import Documents


def paired(catalogue: catalogue_corpora.Catalogue) -> Catalogues:
    langs = ["en", catalogue.lang]
    with tempfile.TemporaryDirectory() as folder:
        catalogue.write(file := Path(folder, "a.po"))
        sides = [TreeFile(file.name, "a", lang, lang == "en") for lang in langs]
        views = tree_views([(own, "", Reader("en").read(Location.of(file), own)) for own in sides])
    pair = Documents.of(views, blocks_of, langs, "en").pair(1)
    return Catalogues(pair, nothing_learned(langs, Options("en")))


if __name__ == "__main__":
    sides = {True: [], False: []}
    for catalogue in map(paired, catalogue_corpora.django(fitted=True)):
        if len(catalogue.finished) > 2:
            features = likeness(catalogue)
            for is_own, row in (True, 1), (False, 2):
                own = {name: rows[row, :-1] for name, rows in features.items()}
                sides[is_own].append(pd.DataFrame(own))
    rows = pd.concat({label: pd.concat(own) for label, own in sides.items()})
    weights = logistic(rows, rows.index.get_level_values(0))
    write_weights("catalogues", 1, ["django"], {"shifted_entry": weights})
