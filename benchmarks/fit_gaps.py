"""Fit signals/weights/gaps.json, on pairs of sections of which one is at times taken out.

No Japanese-English pair is among them: `gaps.py` measures on those.
"""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from fitting import log_odds, logistic, write_weights
from gap_corpora import bench, countries, documents_of, manuals
from markdown_table import markdown_table, share_of

from polydrift.align.knowledge import Options
from polydrift.checks.article.gaps.headings import Headings
from polydrift.checks.article.gaps.outline import Outline
from polydrift.checks.article.gaps.section_features import FEATURES, Comparison
from polydrift.pipeline.scoring.learned import Learned
from polydrift.storage.location import Location
from polydrift.text.blocks import HEADING, Block, section_ranges
from polydrift.text.documents import FOLDS, View, fold_of, views_in

# Japanese headings of articles on countries, and Korean ones that mean the same. Model-labelled.
THEMES = {
    "国名": ["국명.", "어원."],
    "歴史": ["역사."],
    "政治": ["정치.", "정부."],
    "軍事": ["군사.", "국방."],
    "国際関係": ["대외 관계.", "외교."],
    "地方行政区分": ["행정 구역."],
    "地理": ["지리.", "자연 환경."],
    "経済": ["경제."],
    "交通": ["교통."],
    "国民": ["주민.", "인구.", "인구와 주민.", "사회."],
    "言語": ["언어."],
    "宗教": ["종교."],
    "教育": ["교육."],
    "文化": ["문화."],
    "スポーツ": ["스포츠."],
}
# The shares of its sections that a version loses, and of its other headings. It is tried with each.
REMOVED, UNHEADED = (0.15, 0.6), (0.25, 1.0)
# A gap that is missed counts this much against one that is wrongly named.
COST_OF_A_MISS = 0.5

# A section's blocks in a reference, and in a version.
Twins = tuple[range, range]


def twins_of(reference: View, version: View) -> list[Twins]:
    if "ko" in (reference.lang, version.lang):
        own, theirs = themes_of(reference.blocks), themes_of(version.blocks)
        return [(own[theme], theirs[theme]) for theme in own if theme in theirs]
    own, theirs = section_ranges(reference.blocks), section_ranges(version.blocks)
    return list(zip(own, theirs, strict=True)) if len(own) == len(theirs) else []


def themes_of(blocks: Sequence[Block]) -> dict[str, range]:
    """The Korean text has no levels, so there a theme runs on to the next."""
    themes = {name: theme for theme, names in THEMES.items() for name in (theme, *names)}
    ranges = [own for own in section_ranges(blocks) if blocks[own.start].text in themes]
    ends = [*(own.start for own in ranges[1:]), len(blocks)]
    return {
        themes[blocks[own.start].text]: own if blocks[own.start].level else range(own.start, end)
        for own, end in zip(ranges, ends, strict=False)
    }


def with_blocks(view: View, blocks: list[Block]) -> View:
    columns = {"doc_id": [view.doc_id], "lang": [view.lang], "text": [view.text]}
    return views_in(pa.table(columns), lambda *_: blocks)[0]


def examples(
    reference: Outline, version: Outline, twins: list[Twins], rng: np.random.Generator
) -> Iterator[dict[str, object]]:
    for removed in REMOVED:
        for unheaded in UNHEADED:
            gone = {n for _, theirs in twins if rng.random() < removed for n in theirs}
            blocks = [
                block
                for n, block in enumerate(version.view.blocks)
                if n not in gone and not (block.kind == HEADING and rng.random() < unheaded)
            ]
            cut = Outline(with_blocks(version.view, blocks), version.headings, version.glossary)
            lost = {own: len(gone.intersection(theirs)) / len(theirs) for own, theirs in twins}
            found = {s.blocks: features for s, features in Comparison(reference, cut).doubtful()}
            for own in (section.blocks for section in reference.offered):
                if lost.get(own) in (0, 1):
                    label = {"is_gap": lost[own] == 1, "has_headings": unheaded < 1}
                    yield found.get(own, {}) | label | {"doc_id": version.view.doc_id}


def examples_in(run: Path, rng: np.random.Generator) -> pd.DataFrame:
    knowledge = Learned(Location.of(run / "model")).knowledge(Options())
    documents = documents_of(pq.read_table(run / "views"))
    headings = {lang: Headings.read(knowledge.learned("gaps", lang)) for lang in knowledge.langs}
    rows = []
    for views in documents.values():
        outlines = [
            Outline(views[lang], headings[lang], knowledge.glossary(lang))
            for lang in knowledge.langs
            if lang in views
        ]
        for other in outlines[1:]:
            for reference, version in (outlines[0], other), (other, outlines[0]):
                if twins := twins_of(reference.view, version.view):
                    rows += examples(reference, version, twins, rng)
    return pd.DataFrame(rows).assign(corpus=run.name)


def fit(rows: pd.DataFrame) -> dict[str, float]:
    """Each corpus counts the same. A section for which a heading vouches has no features."""
    rows = rows.dropna()
    shares = len(rows) / rows.groupby("corpus").is_gap.transform("size") / rows.corpus.nunique()
    shares *= np.where(rows.is_gap, COST_OF_A_MISS, 1)
    return logistic(rows[list(FEATURES)], rows.is_gap, shares, signs=FEATURES)


def held_out(rows: pd.DataFrame) -> str:
    folds, is_named = rows.doc_id.map(fold_of), pd.Series(False, rows.index)
    for fold in range(FOLDS):
        own = rows[folds == fold].dropna()
        is_named[own.index] = log_odds(own, fit(rows[folds != fold])) >= 0
    return markdown_table(
        ["Corpus", "The version has headings", "Removed and named", "Present and named"],
        [
            [corpus, "yes" if has_headings else "no"]
            + [share_of(is_named[own.index[own.is_gap == is_gap]]) for is_gap in (True, False)]
            for (corpus, has_headings), own in rows.groupby(["corpus", "has_headings"])
        ],
    )


def main() -> None:
    with bench(__doc__) as own:
        runs = [own.run("manuals", manuals()), own.run("countries-ja-ko", countries("ko"))]
    rng = np.random.default_rng(0)
    rows = pd.concat([examples_in(run, rng) for run in runs], ignore_index=True)
    print(held_out(rows))
    fitted_on = ["course and otel, current pages but ja", "fulltext ko with jawiki-country"]
    write_weights("gaps", 1, fitted_on, {"gap": fit(rows)})


if __name__ == "__main__":
    main()
