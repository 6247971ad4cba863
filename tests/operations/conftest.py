import os
from contextlib import closing

import pytest

from polydrift import jobs
from polydrift.jobs.demo.dump_writer import write_dump
from polydrift.jobs.demo.wiki import generate_wiki
from polydrift.storage.location import Location
from tests import needs
from tests.operations.processes import DaskCluster, Store
from tests.operations.runs import SETTINGS


@pytest.fixture(scope="session")
def dumps(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dumps")
    for lang, pages in generate_wiki(200).pages.items():
        write_dump(Location.of(folder), lang, "20260101", pages)
    return folder


@pytest.fixture(scope="session")
def undisturbed(dumps, client, tmp_path_factory):
    out = tmp_path_factory.mktemp("undisturbed")
    jobs.run(dumps, out, client=client, **SETTINGS)
    return out


@pytest.fixture(scope="session")
def store(tmp_path_factory):
    needs.module("s3fs")
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("AWS_")]:
            patch.delenv(name)
        patch.setenv("AWS_EC2_METADATA_DISABLED", "true")
        store = Store(tmp_path_factory.mktemp("store"))
        yield store
        store.server.destroy()


@pytest.fixture(scope="module")
def cluster():
    """A scheduler of its own, for tests that damage it. Each scales it as it needs."""
    with closing(DaskCluster()) as cluster:
        yield cluster


@pytest.fixture
def many_checkpoints(monkeypatch):
    monkeypatch.setattr("polydrift.pipeline.topics.training._CHECKPOINT_SECONDS", (0, 0))
