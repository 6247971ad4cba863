"""The gate, `run --history` and the lock on two sites whose real edits are replayed in git.

uv run python benchmarks/drift.py gate
"""

import random
import re
import shutil
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from tempfile import mkdtemp

import corpora
import pandas as pd
from gate_costs import clocked, commit_files, write_files
from markdown_table import markdown_table
from sklearn.metrics import roc_auc_score

from polydrift import jobs
from polydrift.ingest.trees.formats import read_content
from polydrift.text.blocks import ITEM, PARAGRAPH, Block

SITES = ("otel", "course")
TREE = {"pattern": "{lang}/{path}.md", "source_lang": "en"}


@dataclass(frozen=True)
class Replay:
    """A commit for each language, of its pages beside the sources then; and today's sources."""

    tree: Path
    commits: dict[str, str]
    # By file.
    pages: pd.DataFrame


@cache
def replay(site: str, work: Path) -> Replay:
    pages = pd.read_parquet(corpora.data_folder() / "drift" / f"{site}.parquet")
    pages.index = pages["lang"] + "/" + pages["path"] + ".md"
    tree, sources = work / f"{site}-git", dict(pages.query("lang == 'en'")["markdown"])
    commits = {}
    for lang, own in pages.query("lang != 'en'").groupby("lang"):
        then = {
            f"en/{p.path}.md": p.source_then for p in own.dropna(subset="source_then").itertuples()
        }
        commits[lang] = commit_files(tree, sources | then | dict(own["markdown"]))
    commit_files(tree, sources)
    return Replay(tree, commits, pages)


def gate_figures(site: str, work: Path) -> dict[str, str]:
    """How many pages of each label the gate names."""
    replayed, named = replay(site, work), set()
    for lang, commit in replayed.commits.items():
        check = jobs.check_tree(replayed.tree, since=commit, langs=lang, **TREE)
        named |= {difference.file for difference in check.differences if difference.flagged}
    return _shares(replayed.pages["label"], named)


def history_figures(site: str, work: Path) -> dict[str, str]:
    """After a last commit that reformats every translation, beside a run without --history."""
    replayed, tree = replay(site, work), work / f"{site}-reformatted"
    shutil.copytree(replayed.tree, tree)
    commit_files(tree, dict(replayed.pages.query("lang != 'en'")["markdown"].map(_reformatted)))
    flagged, out = {}, work / f"{site}-history"
    for history in False, True:
        settings = {"history": history, "sweeps": 20, "topics": 20, "overwrite": True}
        jobs.run(tree, out, workers=1, **settings, **TREE)
        flagged[history] = set(pd.read_parquet(out / "differences").query("flagged").difference_id)
    scores = pd.read_parquet(out / "view_scores").set_index("file").join(replayed.pages["label"])
    judged = scores.query("label in ('stale', 'current')")
    auc = roc_auc_score(judged["label"] == "stale", judged["priority"].fillna(0))
    kept = f"{len(flagged[False] & flagged[True])}/{len(flagged[False])}"
    named = _shares(scores["label"], set(scores.index[scores["flagged"]]))
    return {"AUC": f"{auc:.3f}", "a plain run's flags kept": kept} | named


def lock_figures(site: str, work: Path) -> dict[str, str]:
    """Each language is accepted beside the sources of its day, and checked with no git."""
    pages, named, size, n_files = replay(site, work).pages, set(), 0, 0
    for lang, own in pages.query("lang != 'en'").dropna(subset="source_then").groupby("lang"):
        tree = work / f"{site}-{lang}-lock"
        write_files(tree, _sources(own, "source_then") | dict(own["markdown"]))
        n_files += jobs.accept(tree, **TREE).translations
        size += (tree / "polydrift.lock").stat().st_size
        write_files(tree, {name: pages.at[name, "markdown"] for name in _sources(own, "markdown")})
        named |= {d.file for d in jobs.check_tree(tree, all=True, **TREE).differences}
    return _shares(pages["label"], named) | {"bytes a page": f"{size / n_files:.0f}"}


def partial_update_figures(site: str, work: Path) -> dict[str, str]:
    """Each source has two edits, and its translation has followed one of them.

    The edits are planted backwards, in current pages whose blocks pair off one by one.
    """
    pages, rng = replay(site, work).pages, random.Random(0)
    then, now, open_lines = {}, {}, {}
    for n, page in enumerate(pages.query("label == 'current'").itertuples()):
        texts = pages.at[f"en/{page.path}.md", "markdown"], page.markdown
        source, translation = (read_content(text, ".md").blocks for text in texts)
        prose = [i for i, b in enumerate(source) if b.kind in (PARAGRAPH, ITEM) and b.text[40:]]
        if [b.kind for b in source] != [b.kind for b in translation] or len(prose) < 2:
            continue
        edits = {i: rng.choice(["added", "reworded"]) for i in rng.sample(prose, 2)}
        followed, left = edits
        files = f"en/{n}.md", f"{page.lang}/{n}.md"
        now.update(zip(files, texts, strict=True))
        then[files[0]] = _undone(texts[0], {source[i]: edit for i, edit in edits.items()})
        then[files[1]] = _undone(texts[1], {translation[followed]: edits[followed]})
        # The translation stays as it was where it has not followed.
        if edits[left] == "added":
            gone = {translation[left]: "added"}
            then[files[1]] = _undone(texts[1], gone | {translation[followed]: edits[followed]})
            now[files[1]] = _undone(texts[1], gone)
        open_lines[files[1]] = source[left].line, source[followed].line
    tree = work / f"{site}-partial"
    since = commit_files(tree, then)
    commit_files(tree, now)
    flagged = [d for d in jobs.check_tree(tree, since=since, **TREE).differences if d.flagged]
    named = Counter(
        which
        for file, lines in open_lines.items()
        for which, line in enumerate(lines)
        if any(
            d.file == file and (d.reference_line or 0) <= line <= (d.reference_last_line or 0)
            for d in flagged
        )
    )
    total = len(open_lines)
    return {
        "open edits named": f"{named[0]}/{total}",
        "followed edits named": f"{named[1]}/{total}",
    }


def timings(work: Path) -> dict[str, str]:
    """Of whole commands, the best of three after one that warms the caches."""
    replayed = replay("otel", work)
    stale = replayed.pages.query("label == 'stale' and lang == 'ja'").iloc[:10]
    tree = work / "timed"
    since = commit_files(tree, {**replayed.pages["markdown"], **_sources(stale, "source_then")})
    # Each translation of the first page is edited too, so that every signal is loaded.
    own = replayed.pages[replayed.pages["path"] == stale["path"].iloc[0]].query("lang != 'en'")
    commit_files(
        tree, {**replayed.pages["markdown"], **(own["markdown"] + "\n<!-- Reviewed. -->\n")}
    )
    pair = tree / next(iter(_sources(stale, "source_then"))), tree / stale.index[0]
    flags = "--since", since, "--pattern", TREE["pattern"], "--source-lang", "en"
    return {
        "compare": _shown(clocked("compare", *pair, "--langs", "en,ja")),
        "check --since, ten pages": _shown(clocked("check", tree, *flags)),
    }


def tables(work: Path) -> Iterator[str]:
    work = Path(mkdtemp(dir=work))  # A replay cannot be laid over an earlier one.
    for name, figures in (
        ("check --since", gate_figures),
        ("run --history", history_figures),
        ("A lock and no git", lock_figures),
        ("Half of the edits followed", partial_update_figures),
    ):
        rows = {site: figures(site, work) for site in SITES}
        body = ([site, *row.values()] for site, row in rows.items())
        yield markdown_table([name, *rows[SITES[0]]], body)
    yield markdown_table(["Command", "Time"], timings(work).items())


def _sources(pages: pd.DataFrame, column: str) -> dict[str, str]:
    return dict(zip("en/" + pages["path"] + ".md", pages[column], strict=True))


def _undone(markdown: str, edits: Mapping[Block, str]) -> str:
    lines: list[str | None] = [*markdown.split("\n")]
    for block, edit in edits.items():
        if edit == "added":
            lines[block.line - 1 : block.last_line] = [None] * (block.last_line - block.line + 1)
        else:
            lines[block.last_line - 1] += " Formerly otherwise."
    return "\n".join(line for line in lines if line is not None)


def _shares(labels: pd.Series, named: set[str]) -> dict[str, str]:
    counts = labels.index.to_series().isin(named).groupby(labels).agg(["sum", "size"])
    return {
        f"{label} pages named": "{sum}/{size}".format(**counts.loc[label])
        for label in ("stale", "minor", "current")
    }


def _reformatted(markdown: str) -> str:
    """Other bullets and emphasis, and wrapped lines joined, as a formatter would have them."""
    lines = markdown.split("\n")
    for block in reversed(read_content(markdown, ".md").blocks):
        own = lines[block.line - 1 : block.last_line]
        if block.kind in (PARAGRAPH, ITEM) and not block.key:
            own = [re.sub(r"(?<!\S)_(\w[^_`]*)_(?!\S)", r"*\1*", line) for line in own]
            is_plain = all(re.match(r"\s*[^\W\d]", line) for line in own[1:])
            if is_plain and own[1:] and not re.search(r"[<{]", "".join(own)):
                own = [" ".join([own[0], *map(str.strip, own[1:])])]
            own[0] = re.sub(r"^(\s*)- ", r"\1* ", own[0])
            lines[block.line - 1 : block.last_line] = own
    return "\n".join(lines) + "\n"


def _shown(seconds: tuple[float, float]) -> str:
    return "{:.1f} s, {:.1f} s of CPU".format(*seconds)
