"""A kernel that runs as Python gives the bits that its machine code gives, or gives up."""

import math
import os
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from polydrift import jobs
from polydrift.kernels import interpreter
from polydrift.kernels.compiled import Kernel, compiled, inlined, interpreted_if_small
from polydrift.kernels.interpreter import GaveUp, interpret

TABLE = np.arange(6, dtype=np.uint8).reshape(2, 3) * 50


@pytest.fixture(autouse=True)
def patience(monkeypatch):
    monkeypatch.delenv("POLYDRIFT_COMPILE", raising=False)
    monkeypatch.setattr(interpreter, "_spent", interpreter.defaultdict(float))
    monkeypatch.setattr(interpreter, "_is_cached", lambda kernel: False)
    monkeypatch.setattr(interpreter, "_COMPILING", math.inf)


def bits(value):
    if isinstance(value, tuple):
        return [bits(item) for item in value]
    array = np.asarray(value)
    return array.dtype, array.shape, array.tobytes()


@inlined
def hashed(key):
    return key * 0x9E3779B1 >> 20


@compiled
def arithmetic(keys, singles, doubles):
    whole, real = np.zeros((len(keys), 4), np.int64), np.zeros((len(keys), 6))
    sums = np.zeros(2, np.float32)
    for n, key in enumerate(keys):
        letter, single = TABLE[n % 2, n % 3], singles[n]
        whole[n, 0], whole[n, 1], whole[n, 2] = hashed(key), letter << 5, -3 * letter
        whole[n, 3] = np.int32(key * 1000) // 7 + key % -5
        sums[0] += single * singles[n - 1] / (abs(single) + singles[0])
        row = real[n]
        row[0], row[1], row[2] = single * 0.1, single * key, np.sqrt(single) * single
        row[3], row[4] = (
            doubles[n] ** 5 + abs(key) ** 0.5,
            math.log(doubles[n]) + single * (key > 0),
        )
        row[5:] = -single - singles[0]
    return whole, real, sums[:1]


def test_numbers_have_numbas_widths():
    random = np.random.default_rng(0)
    keys = random.integers(-(2**31), 2**31, 500, np.int32)
    arguments = keys, random.random(500, np.float32), random.random(500)
    assert bits(interpret(arithmetic.py_func, arguments)) == bits(arithmetic(*arguments))


@compiled
def divided(numbers, by):
    narrow = np.zeros(1, np.uint8)
    narrow[0] = numbers[0]
    return narrow[0] / by


@compiled
def doubled(numbers):
    numbers[0] *= 2


@pytest.mark.parametrize(
    ("kernel", "arguments", "expected"),
    [
        (divided, (np.array([3]), 0), math.inf),
        (divided, (np.array([300]), 1), 44),
        (divided, (np.array([3], np.uint64), 1), 3),
        (doubled, (np.array([3]),), None),
    ],
)
def test_what_python_would_do_otherwise_is_left_to_machine_code(kernel, arguments, expected):
    before = bits(arguments)
    with pytest.raises(GaveUp):
        interpret(kernel.py_func, arguments)
    assert bits(arguments) == before
    with interpreted_if_small():
        assert Kernel(kernel.py_func)(*arguments) == expected


def endless():
    while True:
        for _ in range(10):
            pass


def test_long_work_is_broken_off(monkeypatch):
    monkeypatch.setattr(interpreter, "_COMPILING", 0.01)
    with pytest.raises(GaveUp) as raised:
        interpret(endless, ())
    assert isinstance(raised.value.__cause__, TimeoutError)


def test_cached_code_is_found_where_numba_puts_it(tmp_path):
    code = (
        "from polydrift.kernels import interpreter, sparse_loops as loops; import numpy as np\n"
        "loops.packed(*np.zeros((3, 1), np.int32))\n"
        "print(*(interpreter._is_cached(k.py_func) for k in (loops.packed, loops.added)))"
    )
    env = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    assert subprocess.check_output([sys.executable, "-c", code], env=env) == b"True False\n"


@pytest.fixture
def called(monkeypatch):
    """The kernels that were called. Each call is made both ways."""
    names = set()

    def both_ways(kernel, *arguments):
        if kernel.__module__.startswith("polydrift.sampler"):  # these write to their arguments
            return kernel.dispatcher(*arguments)
        found = interpret(kernel.py_func, arguments)
        assert bits(found) == bits(kernel.dispatcher(*arguments)), kernel.__name__
        names.add(kernel.__name__)
        return found

    monkeypatch.setattr(Kernel, "__call__", both_ways)
    return names


def compare(folder, ending, lang, texts, **settings):
    files = [folder / f"{side}{ending}" for side in "ab"]
    for file, text in zip(files, texts, strict=True):
        file.write_text(text)
    return jobs.compare(*files, langs=["en", lang], **settings)


def test_real_pages_in_every_script(data, tmp_path, called):
    pages = pd.read_parquet(data / "drift/otel.parquet")
    sources = pages[pages["lang"] == "en"].set_index("path")["markdown"]
    stale = pages[(pages["label"] == "stale") & pages["markdown"].str.len().between(3000, 9000)]
    for page in stale.groupby("lang").head(1).itertuples():
        compare(tmp_path, ".md", page.lang, (sources[page.path], page.markdown))
    assert len(called) >= 10


def test_articles(data, tmp_path, called):
    file, wanted = data / "aligned/wiki_fulltext_multi.parquet", [("title", "==", "Charles Darwin")]
    texts = pd.read_parquet(file, filters=wanted).set_index("lang")["text"].str[:6000]
    compare(tmp_path, ".wiki", "vi", texts[["en", "vi"]])
    assert "rivals" in called


def test_with_what_a_run_has_learned(demo_run, tmp_path, called):
    views = pd.read_parquet(demo_run / "views").sort_values("lang")
    [first, *_] = jobs.top(demo_run)
    texts = views[views["doc_id"] == first["doc_id"]].set_index("lang")["text"]
    lang = next(lang for lang in texts.index if lang != "en")
    for ending in (".md", ".wiki"):
        compare(tmp_path, ending, lang, texts[["en", lang]], model=demo_run)
    jobs.explain(demo_run, first["doc_id"])
    assert len(called) >= 10
