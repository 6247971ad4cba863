"""Choosing a date, and for each wiki the files of pages and the table that aligns them."""

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from typing import NamedTuple

from polydrift.ingest.mirror.offers import EXPORT, Offer, Offers, Published
from polydrift.ingest.mirror.session import Session
from polydrift.storage.errors import InputError, ServiceError

# The jobs that meet each need, best first. Large wikis publish parts, and then join them.
_PAGES = ("articlesmultistreamdump", "articlesdump")
_JOINED = "recombine"
_TABLES = ("pagepropstable", "langlinkstable")


class Choice(NamedTuple):
    date: str
    files: list[Published]
    warnings: list[str]


class _Unfinished(Exception):
    pass


def database(code: str) -> str:
    """`zh-yue` is `zh_yuewiki`. A whole name, such as `dewikivoyage`, stays."""
    name = code.replace("-", "_")
    return name if re.search(r".wik(i|tionary)", name) else f"{name}wiki"


def find_dumps(
    session: Session,
    codes: Sequence[str],
    date: str | None,
    fetched_before: Callable[[str], Collection[str]] = lambda _: (),
) -> Choice:
    """The given date, or the newest that every wiki has finished, and its files.

    `fetched_before` gives the names of the files that are there already for a date.
    """
    wikis = [Offers(session, wiki) for wiki in sorted(set(map(database, codes)))]
    dates = {date} if date else set().union(*(wiki.require_dates() for wiki in wikis))
    passed_over = {}
    for candidate in sorted(dates, reverse=True):
        present = fetched_before(candidate)
        try:
            choices = [_choose(wiki, candidate, present) for wiki in wikis]
        except _Unfinished as reason:
            passed_over[candidate] = str(reason)
            continue
        files = [w.sized(f) for w, choice in zip(wikis, choices, strict=True) for f in choice.files]
        warnings = [f"Passed over {newer}: {why}." for newer, why in passed_over.items()]
        return Choice(candidate, files, warnings + [w for c in choices for w in c.warnings])
    for wiki in wikis:
        if date and date not in wiki.require_dates():
            known = ", ".join(sorted(wiki.dates)[-8:])
            raise InputError(f"{session.url(wiki.wiki)} has no dump of {date}. It has {known}.")
    raise ServiceError(
        f"{session.url('')} has no finished dump for {', '.join(wiki.wiki for wiki in wikis)}: "
        f"{passed_over[max(passed_over)]}. Try again later."
    )


def _choose(wiki: Offers, date: str, present: Collection[str]) -> Choice:
    """What an earlier fetch chose stays, or the run on it would find that its input has changed."""
    forms = [*(_parts_or_whole(wiki, job, date, present) for job in _PAGES), wiki.export(date)]
    if not (pages := _begun(forms, present) or next((f for f in forms if f.files), None)):
        if all(form.status == "missing" for form in forms):
            raise _Unfinished(f"{wiki.wiki} has no pages of that date")
        raise _Unfinished(f"{wiki.wiki} has not finished {date} ({_listed(forms)})")
    warnings = []
    better = forms[: forms.index(pages)]
    # A mirror that has only exports is no news.
    if any(not form.files for form in better) and wiki.dump_dates:
        warnings.append(f"Of {wiki.wiki}, taking {pages.job}: {_listed(better)}.")

    tables = [wiki.job(job, date) for job in _TABLES]
    # Language links give other ids than page_props does, so it is worth a wait.
    table = next((table for table in tables if table.files or table.is_under_way), tables[0])
    stand_ins = _other_tables(wiki, date) if pages.job == EXPORT else iter(())
    if _begun([pages], present) and not _begun(tables[:1], present):
        table = _begun(tables, present) or _begun(list(stand_ins), present) or table
    if not table.files and pages.job != EXPORT:
        raise _Unfinished(f"{wiki.wiki} has not finished {date} ({_listed(tables)})")
    if not table.files:
        table = next(_other_tables(wiki, date), table)
    if not table.files:
        warnings.append(f"{wiki.wiki} has no table that aligns its pages. Give `run` --links.")
    elif table != tables[0]:
        warnings.append(f"Of {wiki.wiki}, taking {table.job} of {table.date}: {tables[0]}.")
    return Choice(date, [*pages.files, *table.files], warnings)


def _parts_or_whole(wiki: Offers, job: str, date: str, present: Collection[str]) -> Offer:
    both = wiki.job(job, date), wiki.job(job + _JOINED, date)
    return _begun(both, present) or next((offer for offer in both if offer.files), both[0])


def _other_tables(wiki: Offers, date: str) -> Iterator[Offer]:
    """An export has none. A page keeps its id, so another date's lack only the newest pages."""
    earlier = sorted((other for other in wiki.dump_dates if other < date), reverse=True)
    later = sorted(other for other in wiki.dump_dates if other > date)
    offers = (wiki.job(job, other) for job in _TABLES for other in earlier + later)
    return (offer for offer in offers if offer.files)


def _begun(offers: Sequence[Offer], present: Collection[str]) -> Offer | None:
    return next((offer for offer in offers if any(f.name in present for f in offer.files)), None)


def _listed(offers: Sequence[Offer]) -> str:
    return ", ".join(str(offer) for offer in offers if not offer.files)
