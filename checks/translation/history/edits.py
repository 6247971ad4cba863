"""Each edit of the source that a translation has not followed, in words for its translator."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, groupby
from math import log

from polydrift.align.revisions import form
from polydrift.align.revisions.diff import Fate, part, revision
from polydrift.align.revisions.partners import Partner, Revised, may_translate, unfollowed
from polydrift.align.revisions.places import named, place_of, place_of_title
from polydrift.align.revisions.rewrite import Langs
from polydrift.align.revisions.tokens import TokenDiff
from polydrift.checks.interface import BREAKS, HINT, Finding
from polydrift.checks.translation.history.columns import (
    FEWEST_ROWS,
    ColumnEdit,
    column_edit,
    table_starts,
)
from polydrift.text.blocks import LINK, Block
from polydrift.text.documents import Pair, Place, View
from polydrift.text.ignore import matches_any
from polydrift.text.literals import Span
from polydrift.text.quoting import quoted

ADDED, REMOVED, CHANGED = "source_added", "source_removed", "source_changed"
RESPELT = "source_respelt"
# An edit is on record, so its page comes before those of which today's files alone raise doubts.
_LOG_ODDS = BREAKS


def edit_findings(
    pair: Pair, old_source: Sequence[Block], old_translation: Sequence[Block], rules: Sequence[str]
) -> Iterator[Finding]:
    """Yield the edits of the source's blocks. `rules` are those of --ignore."""
    source = Revised(old_source, pair.reference.blocks)
    translation = Revised(old_translation, pair.view.blocks)
    found = [
        own
        for own in unfollowed(source, revision(*source), translation, _langs(pair))
        # Rules are tried on each block, or a footer would hide the paragraph that came with it.
        if not any(
            block.ignored or matches_any(rules, form.text([block]))
            for block in part(source.new, own.step.new) or part(source.old, own.step.old)
        )
    ]
    columns = _by_column(source, found)
    for edit, rows in columns.items():
        yield _column_finding(pair, source, edit, rows)
    in_columns = {row.step for rows in columns.values() for row in rows}
    for run in _runs([own for own in found if own.step not in in_columns]):
        yield _finding(pair, source, run)


def title_findings(pair: Pair, old_source: str, old_translation: str) -> Iterator[Finding]:
    """Yield the edit of a title in the front matter. One that is a heading is a block."""
    view, source, _ = pair
    title = form.own_title(source.title, source.blocks)
    if title and form.wording(old_source) != form.wording(title) and old_translation == view.title:
        told = f"{quoted(old_source)} is now {quoted(title)}"
        message = f"The {source.lang} title changed: {told}. Update the translation."
        spans = tuple(new for _, new in TokenDiff(old_source, title, False).edits if new[1])
        places = place_of_title(view), place_of_title(source)._replace(spans=spans)
        yield Finding.at(pair, CHANGED, message, *places, {}, _LOG_ODDS, f"{old_source}\0{title}")


def _langs(pair: Pair) -> Langs:
    return Langs(pair.reference.lang, pair.view.lang)


def _by_column(source: Revised, found: Sequence[Partner]) -> dict[ColumnEdit, list[Partner]]:
    tables, rows = table_starts(source.new) if found else [], defaultdict(list)
    for own in found:
        if own.rewrite and own.blocks and not own.rewrite.is_spelling:
            old, new = part(source.old, own.step.old), part(source.new, own.step.new)
            if edit := column_edit(old, new, tables[own.step.new.start]):
                rows[edit].append(own)
    return {edit: own for edit, own in rows.items() if len(own) >= FEWEST_ROWS}


def _runs(found: Sequence[Partner]) -> Iterator[list[Partner]]:
    """Neighbours that were added, removed or moved together are one difference."""
    for (fate, _), alike in groupby(found, lambda p: (p.step.fate, bool(p.blocks))):
        run: list[Partner] = []
        for partner in alike:
            step = partner.step
            if run and (
                fate == Fate.CHANGED
                or (run[-1].step.old.stop, run[-1].step.new.stop)
                != (step.old.start, step.new.start)
            ):
                yield run
                run = []
            run.append(partner)
        yield run


def _column_finding(
    pair: Pair, source: Revised, edit: ColumnEdit, rows: Sequence[Partner]
) -> Finding:
    assert rows[0].rewrite
    message = (
        f"The {pair.reference.lang} table {edit.told(source.new, len(rows))}. In the first, "
        f"{rows[0].rewrite.summary}. Update that column."
    )
    return _located(pair, source, rows, CHANGED, message)


def _finding(pair: Pair, source: Revised, run: Sequence[Partner]) -> Finding:
    first, page = run[0], f"The {pair.reference.lang} page"
    old, new = _blocks(source, run)
    what, is_hint = named(new or old), False
    if first.rewrite:
        if first.rewrite.is_spelling:
            check, advice, is_hint = RESPELT, "It looks like spelling alone.", True
        elif first.blocks:
            check, advice = CHANGED, "Update the translation."
        else:
            check, advice = ADDED, "The translation lacks it: add it here."
        told = first.rewrite.summary
        message = f"The {pair.reference.lang} {new[0].kind} changed: {told}. {advice}"
    elif first.step.fate == Fate.REMOVED:
        check, message = REMOVED, f"{page} no longer has {what}. Remove it here too."
    elif first.step.fate == Fate.MOVED_HERE:
        check, message = CHANGED, f"{page} has moved {what}. Move its translation here."
    else:
        # A source may be brought into line with what its translation had already.
        is_hint = all(
            own.blocks
            and may_translate(
                part(source.new, own.step.new), part(pair.view.blocks, own.blocks), _langs(pair)
            )
            for own in run
        )
        advice = "See whether this says the same." if first.blocks else "Translate it here."
        check, message = ADDED, f"{page} has gained {what}. {advice}"
    finding = _located(pair, source, run, check, message)
    return replace(finding, log_odds=HINT) if is_hint else finding


def _blocks(source: Revised, run: Sequence[Partner]) -> tuple[Sequence[Block], Sequence[Block]]:
    first, last = run[0].step, run[-1].step
    return source.old[first.old.start : last.old.stop], source.new[first.new.start : last.new.stop]


def _located(
    pair: Pair, source: Revised, run: Sequence[Partner], check: str, message: str
) -> Finding:
    old, new = _blocks(source, run)

    def lost(own: Partner) -> list[Span]:
        if own.rewrite and own.blocks:
            return own.rewrite.new_spans
        return [(0, len(form.text(part(source.new, own.step.new))))]

    def gained(own: Partner) -> list[Span]:
        blocks = part(pair.view.blocks, own.blocks)
        if own.rewrite:
            return own.rewrite.old_spans_in(blocks)
        return [(0, len(form.text(blocks)))] * (check == REMOVED)

    # Its size only orders the queue.
    log_odds = _LOG_ODDS + log(max(len(form.text(new or old).split()), 1)) / 2
    finding = Finding.at(
        pair,
        check,
        message,
        _marked(pair.view, run, lambda own: own.blocks, gained),
        _marked(pair.reference, run, lambda own: own.step.new, lost),
        log_odds=log_odds,
        identity="\0".join((form.text(old), form.text(new), *form.literals(new, LINK))),
    )
    is_rewording = any(own.rewrite and own.blocks and own.rewrite.has_other_words for own in run)
    return replace(finding, yields=not is_rewording)


def _marked(
    view: View,
    run: Sequence[Partner],
    blocks_of: Callable[[Partner], range],
    spans_of: Callable[[Partner], list[Span]],
) -> Place:
    """The place of a run's blocks in one version, with the spans of each."""
    blocks = range(blocks_of(run[0]).start, blocks_of(run[-1]).stop)
    sizes = (len(form.text([block])) + len("\n\n") for block in part(view.blocks, blocks))
    offsets = dict(zip(blocks, accumulate(sizes, initial=0), strict=False))
    spans = {
        (offsets[blocks_of(own).start] + start, offsets[blocks_of(own).start] + end)
        for own in run
        if blocks_of(own) and blocks_of(own).start in blocks
        for start, end in spans_of(own)
    }
    return place_of(view, blocks)._replace(spans=tuple(sorted(spans)))
