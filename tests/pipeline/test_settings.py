import subprocess
import sys

import pytest

from polydrift.pipeline.settings.corpus import SourceSettings
from polydrift.pipeline.settings.model import RunSettings
from polydrift.storage.errors import InputError


def test_flags_override_the_file(tmp_path):
    config = tmp_path / "job.toml"
    config.write_bytes(b'\xef\xbb\xbftopics = 7\r\nburn-in = 3\r\nlangs = ["FR", "de"]\r\n')
    settings = RunSettings.load(config=config, topics="9")
    assert (settings.topics, settings.burn_in, settings.langs) == (9, 3, ["de", "fr"])
    assert SourceSettings.load(config=config).langs == ["de", "fr"]


def test_a_flag_displaces_the_files_other_kind_of_cluster(tmp_path):
    config = tmp_path / "job.toml"
    config.write_text("workers = 4")
    assert RunSettings.load(config=config, scheduler="tcp://127.0.0.1:1").workers is None


def test_another_commands_keys_are_known_before_that_command_is_loaded(tmp_path):
    (tmp_path / "job.toml").write_text("topics = 4")
    script = "import polydrift.pipeline.settings.base as b; b.Settings.load(config='job.toml')"
    assert subprocess.run([sys.executable, "-c", script], cwd=tmp_path).returncode == 0


def test_spellings_of_one_setting_are_recorded_alike():
    typed = RunSettings.load(langs=["fr, DE"], columns=["text=body,doc_id=key"], workers="2")
    coded = RunSettings.load(langs=["de", "fr"], columns={"doc_id": "key", "text": "body"})
    assert typed.model_dump() == coded.model_dump()


def test_secrets_are_neither_recorded_nor_shown():
    settings = RunSettings.load(storage_options=["secret=hunter2"])
    assert "hunter2" not in settings.model_dump_json() + repr(settings)


@pytest.mark.parametrize(("sweeps", "burn_in"), [(1000, 256), (12, 3), (1, 0)])
def test_burn_in_keeps_its_share(sweeps, burn_in):
    assert RunSettings.load(sweeps=sweeps).burn_in_sweeps == burn_in


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"topics": 0}, "--topics: it should be greater"),
        ({"sweeps": "many"}, "--sweeps: it should be a valid integer"),
        ({"sweeps": 10, "burn_in": 10}, "--burn-in 10 must be less than --sweeps 10"),
        ({"workers": 2, "scheduler": "tcp://127.0.0.1:1"}, "cannot go with a scheduler"),
        ({"columns": "body"}, "--columns: write it as NAME=VALUE"),
        ({"topix": 5}, "no setting 'topix'. Try 'topics'"),
        ({"config": "absent.toml"}, "Cannot read the settings in .*absent.toml"),
    ],
)
def test_an_impossible_setting_is_named(given, message):
    with pytest.raises(InputError, match=message):
        RunSettings.load(**given)


def test_given_sweeps_outrank_fast_and_the_flag_outranks_the_file(tmp_path):
    assert RunSettings.load(fast=True, sweeps=1000) == RunSettings.load(sweeps=1000)
    (config := tmp_path / "run.toml").write_text("sweeps = 50")
    assert RunSettings.load(config=config, fast=True).fast
    config.write_text("fast = true")
    assert RunSettings.load(config=config).fast
    assert not RunSettings.load(config=config, burn_in=0).fast
