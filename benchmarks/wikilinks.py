"""What wikilinks add where the words say little, on a generated wiki run with and without them.

Its languages share no spelling, and it has no figures. A sentence is some common words and some of
its topic's, which the two versions choose on their own, and the titles of two other articles. Each
is linked with a chance of 0.8, a fifth of the time through a redirect. Without links, the same
titles stand there as plain words. This shows the mechanism, and not what real wikis gain.
"""

import argparse
import random
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow.parquet as pq
from markdown_table import markdown_table

from polydrift import jobs
from polydrift.align.knowledge import Options
from polydrift.align.passages import close_match
from polydrift.ingest.structure import blocks_of
from polydrift.pipeline.evaluation.metrics import auc
from polydrift.pipeline.runs.dated import open_dated
from polydrift.storage.location import Location
from polydrift.text.documents import Documents
from polydrift.text.stems import stemmed

# The codes that ISO 639 keeps for private use.
FIRST, SECOND = "qaa", "qab"
LETTERS = {FIRST: ("bdfgklmnprstvz", "aeiou"), SECOND: ("бвгдзклмнпрстф", "аеиоу")}
TOPICS, TOPIC_WORDS, SECTIONS, SENTENCES = 10, 60, 4, 4
COMMON_WORDS = 12
LINKED, REDIRECTED, SWAPPED, SHORTENED = 0.8, 0.2, 0.05, 0.3


@dataclass
class Wiki:
    rows: list[dict[str, str]] = field(default_factory=list)
    titles: dict[str, list[str]] = field(default_factory=dict)
    # The documents whose second version is another's of that topic, and the headings that it lacks.
    swapped: set[str] = field(default_factory=set)
    # Those of them whose right partner is in the corpus.
    exchanged: set[str] = field(default_factory=set)
    gaps: set[tuple[str, str]] = field(default_factory=set)


def generate(documents: int, has_links: bool, seed: int = 0) -> Wiki:
    """Articles mention 30 times as many subjects as there are documents, most of them once."""
    draw, wiki, subjects = random.Random(seed), Wiki(), 30 * documents

    def word(lang: str) -> str:
        return "".join(draw.choice(letters) for letters in LETTERS[lang] * 4)

    wiki.titles = {lang: [word(lang).title() for _ in range(subjects)] for lang in LETTERS}
    words = {lang: [word(lang) for _ in range(TOPICS * TOPIC_WORDS)] for lang in LETTERS}
    common = {lang: [word(lang)[:4] for _ in range(COMMON_WORDS)] for lang in LETTERS}

    def mention(lang: str, subject: int) -> str:
        title, is_linked = wiki.titles[lang][subject], draw.random() < LINKED
        target = f"{title} 2" if draw.random() < REDIRECTED else title
        return f"[[{target}|{title}]]" if is_linked and has_links else title

    def sentence(lang: str, topic: int, mentioned: list[int]) -> str:
        own = draw.choices(words[lang][topic::TOPICS], k=5) + draw.choices(common[lang], k=5)
        own += [mention(lang, subject) for subject in mentioned]
        return " ".join([own[0].title(), *draw.sample(own[1:], len(own) - 1)]) + "."

    def plan() -> list[list[list[int]]]:
        return [
            [draw.sample(range(subjects), 2) for _ in range(SENTENCES)] for _ in range(SECTIONS)
        ]

    for n in range(documents):
        doc_id, sections = f"Q{n}", plan()
        is_swapped = draw.random() < SWAPPED
        lacks = (
            draw.randrange(1, SECTIONS) if not is_swapped and draw.random() < SHORTENED else None
        )
        wiki.swapped |= {doc_id} if is_swapped else set()
        for lang in LETTERS:
            parts = []
            for number, section in enumerate(plan() if is_swapped and lang == SECOND else sections):
                heading = word(lang).title()
                if number == lacks and lang == FIRST:
                    wiki.gaps.add((doc_id, heading))
                if number != lacks or lang == FIRST:
                    parts += [f"== {heading} =="] * (number > 0)
                    parts.append(" ".join(sentence(lang, n % TOPICS, own) for own in section))
            row = {"doc_id": doc_id, "lang": lang, "title": wiki.titles[lang][n]}
            wiki.rows.append(row | {"wikitext": "\n\n".join(parts)})
    sound = sorted(
        {f"Q{n}" for n in range(documents)} - wiki.swapped - {own for own, _ in wiki.gaps}
    )
    for n in (int(doc_id[1:]) for doc_id in draw.sample(sound, round(SWAPPED * documents))):
        pair = {f"Q{n}", f"Q{n + TOPICS}"}
        if pair <= set(sound) - wiki.swapped:
            first, second = wiki.rows[2 * n + 1], wiki.rows[2 * (n + TOPICS) + 1]
            first["wikitext"], second["wikitext"] = second["wikitext"], first["wikitext"]
            wiki.swapped |= pair
            wiki.exchanged |= pair
    for lang, titles in wiki.titles.items():
        wiki.rows += [
            {
                "doc_id": "",
                "lang": lang,
                "title": f"{title} 2",
                "wikitext": f"#REDIRECT [[{title}]]",
            }
            for title in titles
        ]
    return wiki


def run(wiki: Wiki, folder: Path, workers: int = 1) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    pd.DataFrame(wiki.rows).to_parquet(folder / "wiki.parquet")
    listed = [(f"Q{n}", lang, t) for lang, own in wiki.titles.items() for n, t in enumerate(own)]
    pd.DataFrame(listed, columns=["doc_id", "lang", "title"]).to_parquet(folder / "links.parquet")
    settings = {"topics": TOPICS, "sweeps": 60, "workers": workers, "overwrite": True}
    jobs.run(folder / "wiki.parquet", folder / "run", links=folder / "links.parquet", **settings)
    return folder / "run"


def figures(wiki: Wiki, root: Path) -> dict[str, float]:
    scores = pd.read_parquet(root / "scores")
    is_swapped = scores.doc_id.isin(wiki.swapped).to_numpy()
    is_exchanged = scores.doc_id.isin(wiki.exchanged).to_numpy()
    differences = pd.read_parquet(root / "differences")
    listed = differences[(differences.check == "gap") & ~differences.doc_id.isin(wiki.swapped)]
    gaps = {(row.doc_id, row.reference_text.partition("\n")[0]) for row in listed.itertuples()}
    return {
        "Swaps within a topic: AUC of `mismatch`": auc(
            scores.mismatch[is_swapped], scores.mismatch[~is_swapped]
        ).value,
        "Flagged, if the right partner is in the corpus": scores.flagged[is_exchanged].mean(),
        "Flagged, if it is not": scores.flagged[is_swapped & ~is_exchanged].mean(),
        "Other documents flagged": scores.flagged[~is_swapped].mean(),
        "Missing sections listed": len(gaps & wiki.gaps) / len(wiki.gaps),
        "Listed gaps that are right": len(gaps & wiki.gaps) / len(gaps) if gaps else np.nan,
        **_matching(wiki, root),
    }


def _matching(wiki: Wiki, root: Path) -> dict[str, float]:
    knowledge = open_dated(Location.of(root), needs="model").knowledge(Options())
    views = pq.read_table(root / "views")
    uneven = wiki.swapped | {doc_id for doc_id, _ in wiki.gaps}
    right = []
    for _, (view, other, _) in Documents.of(
        views, blocks_of, knowledge.langs, None
    ).distinct_pairs():
        if view.doc_id not in uneven:
            texts = stemmed(view.text), stemmed(other.text)
            found = close_match(view, other, texts, knowledge).candidates
            best = (
                pd.DataFrame(found._asdict()).sort_values("similarity").groupby("own").other.last()
            )
            right.append((best == best.index).sum() / (SECTIONS * SENTENCES))
    pairs = knowledge.glossary(SECOND).word_pairs
    learned = set(zip(pairs.stem.tolist(), pairs.translation.tolist(), strict=True))
    stems = [stemmed(" ".join(wiki.titles[lang])) for lang in (SECOND, FIRST)]
    titles = zip(*(own.stems[own.terms].tolist() for own in stems), strict=True)
    return {
        "Sentences whose best match is their partner": float(np.mean(right)),
        "Titles whose translation the glossary has": float(np.mean([t in learned for t in titles])),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--documents", type=int, default=600)
    parser.add_argument("--workers", type=int, default=1)
    arguments, found = parser.parse_args(), []
    for has_links in False, True:
        wiki = generate(arguments.documents, has_links)
        with tempfile.TemporaryDirectory() as folder:
            found.append(figures(wiki, run(wiki, Path(folder), arguments.workers)))
    rows = [[name, *(f"{own[name]:.3f}" for own in found)] for name in found[0]]
    print(markdown_table(["", "Without links", "With links"], rows))


if __name__ == "__main__":
    main()
