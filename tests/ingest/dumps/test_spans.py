import bz2
import gzip
import lzma
import pickle
import re
import zlib
from xml.etree import ElementTree

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from polydrift.ingest.dumps import spans
from polydrift.ingest.dumps.spans import Dump, indexed_cuts, plan_cuts, spans_of
from polydrift.storage.errors import InputError
from tests.wiki_files import dump, long_pages, multistream, page

PAGES = long_pages(40, 7000)
XML = dump(PAGES)
MULTISTREAM, INDEX = multistream(PAGES)
PACKED = {
    "plain": XML,
    "bz2": bz2.compress(XML, 1),
    "multistream": MULTISTREAM,
    "gz": gzip.compress(XML, 1),
    "xz": lzma.compress(XML, preset=0),
    "utf-16": XML.decode().replace("\n", "\r\n").encode("utf-16"),
    "utf-8-sig": b'\xef\xbb\xbf<?xml version="1.0"?>\n' + XML,
    "prefixed": ElementTree.tostring(ElementTree.fromstring(XML)),
}
EXPECTED = [
    (int(element.findtext("{*}id")), element.findtext("{*}revision/{*}text"))
    for element in ElementTree.fromstring(XML).iterfind("{*}page")
]


def read(file, cuts=(), lenient=False, index=None):
    """Ids and texts, with None for a cut."""
    source = Dump.of(file)
    cuts = sorted(set(cuts)) if source.header else []
    cuts = indexed_cuts(source, cuts, index) if index else cuts
    pages = [p for span in spans_of(source, cuts, bool(index)) for p in span.pages(lenient)]
    return [page and (page.id, page.revision.text) for page in pages]


@pytest.mark.parametrize("form", PACKED)
@settings(max_examples=8)
@given(shares=st.lists(st.floats(0, 1), max_size=5))
def test_any_cuts_give_every_page_once(stored, form, shares):
    cuts = [1 + int(share * (len(PACKED[form]) - 2)) for share in shares]
    assert read(stored(PACKED[form]), cuts) == EXPECTED


def test_one_span_reads_a_file_that_cannot_be_cut(stored, monkeypatch):
    file = stored(gzip.compress(PACKED["utf-16"], 1)[:-4])
    monkeypatch.setattr(spans, "SMALLEST_SPAN", 1000)
    assert read(file, lenient=True) == [*EXPECTED, None]


def test_a_cut_at_every_byte(stored):
    xml = dump([page(1), page(2)])
    file, expected = stored(xml), [(1, "On Page 1."), (2, "On Page 2.")]
    assert read(file, range(1, len(xml))) == expected
    for cut in range(1, len(xml)):
        assert read(file, [cut]) == expected


def test_a_file_cut_off_at_every_byte_keeps_its_whole_pages(stored):
    xml = dump([page(1), page(2)])
    for size in range(xml.index(b"<title>"), len(xml) - 1):
        whole = [(n, f"On Page {n}.") for n in range(1, xml[:size].count(b"</page>") + 1)]
        assert read(stored(xml[:size]), [size // 2, size - 9], lenient=True) == [*whole, None]


@pytest.mark.parametrize(
    ("form", "salvage"),
    [
        ("plain", bytes),
        ("gz", lambda data: zlib.decompressobj(31).decompress(data)),
        ("xz", lambda data: lzma.LZMADecompressor().decompress(data)),
        ("bz2", lambda data: bz2.BZ2Decompressor().decompress(data)),
        ("utf-16", lambda data: data.decode("utf-16", "ignore").encode()),
    ],
)
def test_a_cut_off_file_says_where_or_keeps_its_whole_pages(stored, form, salvage):
    content = PACKED[form][: len(PACKED[form]) * 4 // 5]
    file, cuts = stored(content), [len(content) // 2, len(content) - 100]
    whole = salvage(content).count(b"</page>")
    where = f"cut off at byte {len(content):,}, in the page 'Page {whole + 1}'.*--allow-truncated"
    with pytest.raises(InputError, match=where):
        read(file, cuts)
    assert read(file, cuts, lenient=True) == [*EXPECTED[:whole], None]


@pytest.mark.parametrize("indexed", [False, True])
@pytest.mark.parametrize("extra", [0, 3, 12, 2000])
def test_a_cut_off_multistream_keeps_its_whole_streams(stored, indexed, extra):
    offset = int(INDEX.splitlines()[30].partition(b":")[0])
    index = stored(INDEX, "index.txt") if indexed else None
    file = stored(MULTISTREAM[: offset + extra])
    assert read(file, [5000, offset - 1], True, index) == [*EXPECTED[:30], None]


def test_an_index_moves_cuts_to_its_streams(stored):
    file, index = stored(MULTISTREAM), stored(bz2.compress(INDEX), "index.txt.bz2")
    cuts = [20_000, 20_001, 90_000, len(MULTISTREAM) - 5]
    moved = indexed_cuts(Dump.of(file), cuts, index)
    assert len(moved) == 2
    assert all(b"\n%d:" % cut in INDEX for cut in moved)
    assert read(file, cuts, index=index) == EXPECTED


@pytest.mark.parametrize(
    ("index", "cause"),
    [
        (bz2.compress(INDEX)[:-20], "index.txt is cut off"),
        (INDEX[:-13], "index.txt is cut off"),
        (INDEX[: INDEX.index(b"\n", len(INDEX) // 2) + 1], "index.txt is cut off"),
        (multistream(PAGES, 7)[1], "is not the index of"),
    ],
    ids=["bz2", "in a line", "between lines", "stale"],
)
def test_a_bad_index_is_refused(stored, index, cause):
    with pytest.raises(InputError, match=cause):
        read(stored(MULTISTREAM), [20_000], True, stored(index, "index.txt"))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "is empty"),
        (b"<!DOCTYPE html><html><p>Not found<br></html>", "not a MediaWiki dump"),
        (b"Not found", "not a MediaWiki dump"),
        (b"7z\xbc\xaf'\x1c", "7z archive"),
        (PACKED["bz2"][:3000], "cut off at byte 3,000"),
        (XML.replace(b"Page 9<", b"Page \xff<"), "damaged: .*after the page 'Page 8'"),
        (XML.replace(b"Page 9<", b"&nbsp;<"), "damaged: .*nbsp"),
        (XML.replace(b"</revision>", b"", 1), "damaged: .*in the page 'Page 1'"),
        (XML + XML, "damaged"),
        (PACKED["gz"][:-8] + bytes(8), "damaged: CRC"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refusals(stored, content, cause):
    with pytest.raises(InputError, match=cause) as refusal:
        read(stored(content), lenient=True)
    error = refusal.value
    while error := error.__context__:  # Dask sends the whole chain to the client
        pickle.dumps(error)


def test_an_entity_never_reads_a_file(stored):
    secret = stored(b"secret", "secret.txt")
    doctype = f'<!DOCTYPE mediawiki [<!ENTITY x SYSTEM "file://{secret}">]>'.encode()
    xml = doctype + re.sub(b"On Page 1.", b"a &x;", dump([page(1)]))
    assert read(stored(xml)) == [(1, "a ")]


def test_spans_shrink_toward_the_end_of_a_job(stored, monkeypatch):
    monkeypatch.setattr(spans, "SMALLEST_SPAN", 8000)
    monkeypatch.setattr(spans, "LARGEST_SPAN", 50_000)
    dumps = [Dump.of(stored(PACKED[form], form)) for form in ("gz", "plain", "plain")]
    uncut, first, second = (
        [span.xml_bytes for span in spans_of(*planned)]
        for planned in zip(dumps, plan_cuts(dumps), strict=True)
    )
    assert len(uncut) == 1
    assert first[0] == 50_000
    assert second[-1] < 12_000
