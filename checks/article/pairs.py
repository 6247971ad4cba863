"""`pairs/`: the aligned sentences of translations and of independent articles."""

from collections import defaultdict

import pyarrow as pa
from scipy.special import expit, logsumexp

from polydrift.align.blocks.team import TABLES, Team
from polydrift.align.equivalence import Segment, judge
from polydrift.align.knowledge import Knowledge, Options
from polydrift.align.sentence_pairs import sentence_pairs
from polydrift.checks.interface import Checker, Evidence
from polydrift.text.documents import Documents

_SIDE = {"text": pa.string(), "start": pa.int64(), "end": pa.int64()}
PAIRS = pa.schema(
    dict.fromkeys(("doc_id", "lang", "reference_lang"), pa.string())
    | _SIDE
    | {f"reference_{name}": kind for name, kind in _SIDE.items()}
    | {"equivalence": pa.float64()}
)
# A finding must be sure, and a pair for a corpus need only be doubtful to be left out. Sentences
# of independent articles are less often equivalent still. Both add to the log odds of a fault.
_OF_TRANSLATIONS, _OF_ARTICLES = 1.0, 3.0


class Pairs(Checker):
    name = "pairs"
    tables = {"pairs": PAIRS}  # noqa: RUF012

    def applies(self, options: Options) -> bool:
        return options.pairs

    def measure(self, documents: Documents, knowledge: Knowledge) -> Evidence:
        rows: list[dict[str, object]] = []
        by_langs: defaultdict[tuple[str, str], dict[int, Segment]] = defaultdict(dict)
        for _, pair in documents.distinct_pairs():
            view, reference, _ = pair
            proportion = Team(knowledge.learned(TABLES, view.lang)).proportion[0]
            for here, there in sentence_pairs(pair, knowledge):
                text, source = view.text[slice(*here)], reference.text[slice(*there)]
                segment = Segment(source, text, view.fold, proportion)
                by_langs[reference.lang, view.lang][len(rows)] = segment
                cells = view.doc_id, view.lang, reference.lang, text, *here, source, *there
                rows.append(dict(zip(PAIRS.names, cells, strict=False)))
        prior = _OF_TRANSLATIONS if knowledge.options.source_lang else _OF_ARTICLES
        for langs, segments in by_langs.items():
            log_odds = logsumexp(judge([*segments.values()], langs, knowledge).log_odds, axis=0)
            for row, equivalence in zip(segments, expit(-log_odds - prior).round(4), strict=True):
                rows[row]["equivalence"] = equivalence
        return Evidence(tables={"pairs": pa.Table.from_pylist(rows, PAIRS)})
