"""Which wiki each file belongs to."""

import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

from polydrift.ingest.dumps.files import DumpFile, matches, select
from polydrift.ingest.dumps.spans import Dump
from polydrift.ingest.dumps.streams import Packed
from polydrift.storage.errors import InputError
from polydrift.storage.location import Location

_PROJECTS = "wik(?:ipedia|tionary|ibooks|inews|iquote|isource|iversity|ivoyage)"
_DBNAME = re.compile(rf"(simple|[a-z]{{2,3}}(?:_[a-z]+)*)(?:wiki|{_PROJECTS})")
_HOST = re.compile(rf"https?://([a-z-]+)\.{_PROJECTS}\.org")
# Language links may use a language's standard code where its wiki keeps an older one.
_WIKI_CODES = {
    "be-tarask": "be-x-old",
    "cbk": "cbk-zam",
    "egl": "eml",
    "en-simple": "simple",
    "gsw": "als",
    "lzh": "zh-classical",
    "nan": "zh-min-nan",
    "nb": "no",
    "nrf": "nrm",
    "rup": "roa-rup",
    "sgs": "bat-smg",
    "vro": "fiu-vro",
    "yue": "zh-yue",
}


@dataclass
class Wiki:
    """The files of one wiki. Its code is the `lang` of its views."""

    code: str
    dumps: list[Dump] = field(default_factory=list)
    indexes: dict[Location, Location] = field(default_factory=dict)
    tables: dict[str, Packed] = field(default_factory=dict)


@dataclass
class Survey:
    """The wikis to read, the codes of all that are there, and what the user should be told."""

    wikis: list[Wiki] = field(default_factory=list)
    codes: list[str] = field(default_factory=list)
    left_out: Counter[str] = field(default_factory=Counter)
    warnings: list[str] = field(default_factory=list)


def wiki_code(lang: str) -> str:
    """The code of the wiki that a link's language stands for."""
    return _WIKI_CODES.get(lang, lang)


def url_prefix(dump: Dump, code: str) -> str | None:
    """What goes before a title to make its address, if the dump tells."""
    base, dbname = dump.site.base, f"{code}wiki".replace("-", "_")
    if not base:
        is_wikipedia = dbname == (dump.site.dbname or dump.packed.file.name.partition("-")[0])
        return f"https://{code}.wikipedia.org/wiki/" if is_wikipedia else None
    host = _HOST.match(base)
    if host and wiki_code(host[1]) != wiki_code(code) and _DBNAME.fullmatch(dbname):
        base = f"https://{code}{base[host.end(1) :]}"  # the user has corrected the header
    # The base is the main page's address, and that page's title may hold a slash.
    prefix = re.match(r".*?(/wiki/(?!index\.php)|[?&]title=|index\.php/)|.*/", base)
    return prefix[0] if prefix else None


def survey(files: Sequence[Location], langs: Collection[str], given: Mapping[str, str]) -> Survey:
    """Read the dumps' headers, and give each wiki in `langs` (or each of all) its files.

    `given` maps globs of file names to wiki codes.
    """
    selection = select(files, given)
    if not selection.pages:
        raise InputError(
            f"There is no dump of pages among the sources, only files such as {files[0]}. "
            "Add a pages-articles file."
        )
    for glob in given:
        if not any(matches(file, glob) for file in [*files, *(t.file for t in selection.tables)]):
            raise InputError(f"--wiki '{glob}=...' matches the name of no dump file.")
    found = Survey()
    dumps = {named: Dump.of(named.file) for named in selection.pages}
    codes = _codes(dumps, found.warnings)
    found.codes = sorted(set(codes.values()))
    wikis = {code: Wiki(code) for code in found.codes if code in langs or not langs}
    found.wikis = list(wikis.values())
    for named, dump in dumps.items():
        if wiki := wikis.get(codes[named]):
            wiki.dumps.append(dump)
            if named in selection.indexes and dump.packed.compression == "bz2" and dump.header:
                wiki.indexes[named.file] = selection.indexes[named].file
    for table in selection.tables:
        owners = _owners(table, dumps, codes)
        if len(owners) != 1:
            found.left_out["SQL file of an unknown wiki"] += 1
            found.warnings.append(
                f"{table.file} is not used: its name fits {len(owners) or 'none'} of the wikis. "
                f"Give its wiki with --wiki '{table.file.name}=CODE'."
            )
        elif wiki := wikis.get(owners.pop()):
            wiki.tables[table.kind] = Packed.of(table.file)
    found.left_out += {
        "dump file of an older date": len(selection.older),
        "dump file that repeats another": len(selection.repeated),
        "dump file in another language": sum(code not in wikis for code in codes.values()),
    }
    return found


def _owners(
    table: DumpFile, dumps: Mapping[DumpFile, Dump], codes: Mapping[DumpFile, str]
) -> set[str]:
    namesakes = [named for named in dumps if named.is_named_like(table)]
    candidates = (
        [named for named in dumps if codes[named] == table.code]
        or [named for named in namesakes if named.date == table.date]
        or namesakes
        or [named for named, dump in dumps.items() if dump.site.dbname == table.wiki]
    )
    return {codes[named] for named in candidates}


def _codes(dumps: Mapping[DumpFile, Dump], warnings: list[str]) -> dict[DumpFile, str]:
    codes = {named: named.code or _own_code(named, dump, warnings) for named, dump in dumps.items()}
    dbnames = {
        named: dump.site.dbname.lower().replace("_", "-")
        for named, dump in dumps.items()
        if dump.site.dbname and not named.code
    }
    # Page ids hold within one wiki. Beside elwiki, which is "el", elwikivoyage keeps its name.
    wikis = Counter(code for code, _ in {(codes[n], dbname) for n, dbname in dbnames.items()})
    return codes | {
        named: dbname
        for named, dbname in dbnames.items()
        if wikis[codes[named]] > 1 and dbname != f"{codes[named]}wiki"
    }


def _own_code(named: DumpFile, dump: Dump, warnings: list[str]) -> str:
    site = dump.site
    if match := (
        _DBNAME.fullmatch(site.dbname)
        or _HOST.match(site.base)
        or _DBNAME.fullmatch(re.split(r"[-.]", named.wiki)[0])
    ):
        return match[1].replace("_", "-")
    advice = f"with --wiki '{named.file.name}=CODE'."
    if not site.xml_lang:
        raise InputError(f"{named.file} does not say which wiki it is of. Give its code {advice}")
    code = site.xml_lang.lower()
    warnings.append(f"{named.file} is read as '{code}', its xml:lang. Give another code {advice}")
    return code
