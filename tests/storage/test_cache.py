import numpy as np
import pytest
from py3langid.langid import MODEL_DIR, MODEL_FILE
from py3langid.modelio import load_model

from polydrift.storage.cache import unpacked


@pytest.fixture(scope="module")
def priors():
    return load_model(MODEL_DIR / MODEL_FILE)[1]


def test_arrays_are_unpacked_once_and_again_if_cut_off(priors, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    for is_mapped in (False, True, False):
        [found] = unpacked("py3langid", MODEL_FILE, ["pc"])
        assert np.array_equal(found, priors)
        assert isinstance(found.base, np.memmap) == is_mapped
        [file] = tmp_path.glob("polydrift/*/*")
        if is_mapped:
            del found
            file.write_bytes(file.read_bytes()[:200])


def test_no_cache_can_be_written(priors, tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "file"))
    assert np.array_equal(unpacked("py3langid", MODEL_FILE, ["pc"])[0], priors)
