"""`pairs/`: the aligned sentences of translations and of independent articles."""

from collections import defaultdict

import numpy as np
import pyarrow as pa

from polydrift.align.blocks.team import TABLES, Team
from polydrift.align.equivalence import Segment, judge
from polydrift.align.knowledge import Knowledge, Options
from polydrift.align.sentence_pairs import Extent, sentence_pairs
from polydrift.checks.interface import Checker, Evidence
from polydrift.kernels.logistic import expit
from polydrift.text.documents import Documents, Pair

_SIDE = {"text": pa.string(), "start": pa.int64(), "end": pa.int64()}
PAIRS = pa.schema(
    dict.fromkeys(("doc_id", "lang", "reference_lang"), pa.string())
    | _SIDE
    | {f"reference_{name}": kind for name, kind in _SIDE.items()}
    | {"equivalence": pa.float64()}
)
# Less likely pairs are mostly wrong partners. A translation's only pair is kept whatever its odds.
_LEAST_LOG_ODDS = -2.5


class Pairs(Checker):
    name = "pairs"
    tables = {"pairs": PAIRS}  # noqa: RUF012

    def applies(self, options: Options) -> bool:
        return options.pairs

    def measure(self, documents: Documents, knowledge: Knowledge) -> Evidence:
        pairs = [pair for _, pair in documents.distinct_pairs()]
        proposed = [sentence_pairs(pair, knowledge) for pair in pairs]
        by_langs: defaultdict[tuple[str, str], list[Segment]] = defaultdict(list)
        for (view, reference, _), extents in zip(pairs, proposed, strict=True):
            facts = view.fold, Team(knowledge.learned(TABLES, view.lang)).proportion[0]
            by_langs[reference.lang, view.lang] += (
                Segment(reference.text[c:d], view.text[a:b], *facts) for a, b, c, d in extents
            )
        faults = {
            langs: iter(np.logaddexp.reduce(judge(segments, langs, knowledge).log_odds).tolist())
            for langs, segments in by_langs.items()
            if segments
        }
        rows = []
        for pair, extents in zip(pairs, proposed, strict=True):
            own = faults.get((pair.reference.lang, pair.view.lang), iter(()))
            rows += _rows(pair, {extent: prior - next(own) for extent, prior in extents.items()})
        return Evidence(tables={"pairs": pa.Table.from_pylist(rows, PAIRS)})


def _rows(pair: Pair, log_odds: dict[Extent, float]) -> list[dict[str, object]]:
    """Return the pairs in the view's order. Of those that share a sentence, the likeliest stays."""
    view, reference, _ = pair
    here, there = np.zeros(len(view.text), bool), np.zeros(len(reference.text), bool)
    kept, is_only_pair = [], pair.is_translation and len(log_odds) == 1
    for a, b, c, d in sorted(log_odds, key=log_odds.__getitem__, reverse=True):
        is_aligned = log_odds[a, b, c, d] > _LEAST_LOG_ODDS or is_only_pair
        if is_aligned and not (here[a:b].any() or there[c:d].any()):
            here[a:b] = there[c:d] = True
            kept.append((a, b, c, d))
    names = view.doc_id, view.lang, reference.lang
    cells = (
        (
            *names,
            view.text[a:b],
            a,
            b,
            reference.text[c:d],
            c,
            d,
            expit(log_odds[a, b, c, d]).round(4),
        )
        for a, b, c, d in sorted(kept)
    )
    return [dict(zip(PAIRS.names, row, strict=True)) for row in cells]
