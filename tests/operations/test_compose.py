"""The services of docker-compose.yml on this checkout's code. tests/image runs the image's."""

from contextlib import ExitStack

from polydrift import jobs
from tests.operations.compose import Compose, read_services


def test_only_the_store_is_published_and_only_on_loopback():
    services = read_services()
    published = [(n, port["host_ip"]) for n, s in services.items() for port in s.get("ports", [])]
    assert published == [("s3", "127.0.0.1")]


def test_the_demo_runs_across_hosts_through_the_bucket_alone(demo_run, tmp_path):
    with ExitStack() as stack:
        compose = Compose(tmp_path, stack)
        compose.up("demo")
        assert "planted faults" in compose.running["demo"].ends_with(0)
        assert len(compose.replicas("worker")) == 2
        assert compose.top() == jobs.top(demo_run, limit=999)

        command = compose.services["demo"]["command"]
        local = [word.replace("s3://polydrift/", "") for word in command]
        assert "cannot see" in compose.run("demo", local).ends_with(2)
