"""How often a removed section is named as a gap, and how often one that is present.

All of it is Japanese and English, a pair that `fit_gaps.py` does not see.
"""

from collections.abc import Iterator
from pathlib import Path

import corpora
import pandas as pd
import pyarrow.parquet as pq
from gap_corpora import Bench, bench, countries, documents_of
from markdown_table import markdown_table, share_of

from polydrift.checks.article.gaps.sections import SHORTEST, sections_of
from polydrift.pipeline.evaluation.faults import plant
from polydrift.text.documents import View

DOCUMENTS, SEED = 2000, 1
# A full article has this many characters in English.
FULL = 3000
# Every long English article on a country treats of its history, politics, geography and economy.
# No opening paragraph of so few characters does.
THEMES, LONG, STUB = ("歴史", "政治", "地理", "経済"), 25_000, 700

Figure = tuple[str, str]


def gaps_of(run: Path) -> pd.DataFrame:
    return pd.read_parquet(run / "differences").query("check == 'gap'")


def is_named(gaps: pd.DataFrame, reference: View, blocks: range) -> bool:
    """Whether the gaps span most of these blocks of a reference."""
    own = gaps[(gaps.doc_id == reference.doc_id) & (gaps.reference_lang == reference.lang)]
    start, end = reference.blocks[blocks.start].start, reference.blocks[blocks.stop - 1].end
    inside = own.reference_end.clip(start, end) - own.reference_start.clip(start, end)
    return bool(inside.sum() > (end - start) / 2)


def translations(bench: Bench) -> Iterator[Figure]:
    """Kyoto's two versions have the same lines, so each section's place in the other is known."""
    views = corpora.aligned("kyoto", ["ja", "en"], DOCUMENTS, SEED)
    documents = documents_of(views)
    planted = plant(views, {"section_removal": 0.25}, SEED)
    run, after = bench.run("kyoto", planted.views), documents_of(planted.views)
    gaps, flagged = gaps_of(run), pd.read_parquet(run / "scores").set_index("doc_id").flagged
    rows, others = [], []
    for label in planted.labels.to_pandas().query("fault == 'section_removal'").itertuples():
        version = documents[label.doc_id][label.lang]
        reference = documents[label.doc_id]["ja" if label.lang == "en" else "en"]
        gone = [n for n, b in enumerate(version.blocks) if label.start <= b.start < label.end]
        if len(version.blocks) != len(reference.blocks):
            continue
        is_full = len(documents[label.doc_id]["en"].text) >= FULL
        is_found = is_named(gaps, reference, range(gone[0], gone[-1] + 1))
        rows.append((is_full, is_found, label.doc_id))
        others += [
            is_named(gaps, view, section.blocks)
            for view in after[label.doc_id].values()
            for section in sections_of(view.blocks)
            if section.size >= SHORTEST
            and (view.lang == label.lang or not set(gone).intersection(section.blocks))
        ]
    removed = pd.DataFrame(rows, columns=["is_full", "is_named", "doc_id"])
    yield "Removed from a full article, and named", share_of(removed.is_named[removed.is_full])
    yield "Removed from a shorter one, and named", share_of(removed.is_named[~removed.is_full])
    yield "Present in those articles, and named", share_of(others)
    untouched = planted.labels.to_pandas().query("fault == 'untouched'").doc_id
    yield "Untouched documents with a gap", share_of(untouched.isin(gaps.doc_id))
    yield "Gaps that are flagged", share_of(gaps.flagged)
    before = pd.read_parquet(bench.run("kyoto-whole", views) / "scores").set_index("doc_id").flagged
    full = removed.doc_id[removed.is_full]
    yield "Those full articles flagged for anything, after", share_of(flagged[full].fillna(False))
    yield "The same before the removal", share_of(before[full].fillna(False))


def independent(bench: Bench) -> Iterator[Figure]:
    """The English texts have lost their headings, so content alone decides."""
    for lang, name, fits in (
        ("en", "Countries: present in a long English article, and named", lambda n: n >= LONG),
        ("simple", "Countries: absent from a Simple English stub, and named", lambda n: n <= STUB),
    ):
        run = bench.run(f"countries-ja-{lang}", countries(lang))
        gaps = gaps_of(run)
        named = [
            is_named(gaps, views["ja"], section.blocks)
            for views in documents_of(pq.read_table(run / "views")).values()
            if fits(len(views[lang].text))
            for section in sections_of(views["ja"].blocks)
            if section.name in THEMES and section.size >= SHORTEST
        ]
        yield name, share_of(named)


def main() -> None:
    with bench(__doc__) as own:
        print(markdown_table(["Sections", "Share"], [*translations(own), *independent(own)]))


if __name__ == "__main__":
    main()
