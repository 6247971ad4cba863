import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from tests import needs

settings.register_profile(
    "seeded",
    derandomize=True,
    max_examples=60,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data():
    """The folder of real corpora that docs/data.md describes."""
    folder = os.environ.get("POLYDRIFT_DATA")
    if not folder or not Path(folder).is_dir():
        needs.missing("POLYDRIFT_DATA does not name the folder of real corpora")
    return Path(folder).resolve()


@pytest.fixture(scope="session")
def client():
    """A client of two worker processes."""
    from polydrift.pipeline.execution.connection import connect
    from polydrift.pipeline.settings.execution import ExecutionSettings

    with connect(ExecutionSettings(workers=2)) as cluster:
        yield cluster.client


@pytest.fixture
def caplog(caplog):
    """A local cluster silences each handler of Dask's loggers, and pytest's is one of them."""
    caplog.handler.setLevel(0)
    return caplog


@pytest.fixture
def job(client, tmp_path):
    """A job for trying a stage alone."""
    from polydrift.pipeline.execution.cluster import Cluster
    from polydrift.pipeline.execution.job import Job
    from polydrift.storage.location import Location

    folder = Location.of(tmp_path)
    return Job(Cluster(client, patience=60), folder / "job-work", folder / "job-out")


@pytest.fixture(scope="session")
def demo_run(client, tmp_path_factory):
    """The directory of a finished demo. Tests only read it."""
    from polydrift import jobs

    out = tmp_path_factory.mktemp("demo")
    jobs.demo(out, client=client)
    return out


@pytest.fixture(scope="session")
def source(tmp_path_factory):
    """A generated corpus as a Parquet table."""
    from tests import corpus

    return corpus.save(corpus.generated()[0], tmp_path_factory.mktemp("source") / "views.parquet")


@pytest.fixture(scope="session")
def small_run(source, client, tmp_path_factory):
    """A finished run on `source`, with three shards and `corpus.QUICK`. Tests only read it."""
    from polydrift import jobs
    from tests import corpus

    out = tmp_path_factory.mktemp("small-run")
    jobs.run(source, out, client=client, shards=3, **corpus.QUICK)
    return out
