from datetime import UTC, datetime

import pytest

from polydrift.pipeline.execution.progress import Progress, Step
from polydrift.pipeline.runs import lease
from polydrift.pipeline.runs.lease import Holder, Lease, holders
from polydrift.storage.errors import ServiceError
from polydrift.storage.location import Location


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setattr(lease, "RENEW_SECONDS", 0.05)
    return Location.of(tmp_path)


def test_a_live_job_keeps_a_second_one_out(folder):
    first = Lease(folder, Progress())
    with first.held():
        with pytest.raises(ServiceError, match="Another job"), Lease(folder, Progress()).held():
            pass
        first.confirm()
    assert not holders(folder)


def leave_a_lease(folder):
    now = datetime.now(UTC)
    far = Holder(
        host="far", process_space="far", pid=1, acquired=now, renewed=now, step=Step("", 0, 1)
    )
    (folder / "far.json").write(far.model_dump_json().encode())


def test_a_lease_from_another_machine_expires(folder, monkeypatch):
    monkeypatch.setattr(lease, "EXPIRY_SECONDS", 0.3)
    leave_a_lease(folder)
    with Lease(folder, Progress()).held():
        assert "far" not in [holder.host for holder in holders(folder).values()]


def test_a_job_whose_lease_was_taken_cannot_publish(folder, monkeypatch):
    monkeypatch.setattr(lease, "RENEW_SECONDS", 60)
    stalled = Lease(folder, Progress())
    with stalled.held():
        monkeypatch.setattr(lease, "EXPIRY_SECONDS", 0.3)
        with Lease(folder, Progress()).held(), pytest.raises(ServiceError, match="took over"):
            stalled.confirm()


def test_a_lease_that_cannot_be_removed_ends_the_wait(folder, monkeypatch):
    monkeypatch.setattr(lease, "EXPIRY_SECONDS", 0)
    monkeypatch.setattr(lease, "_MOST_REMOVALS", 2)
    leave_a_lease(folder)
    monkeypatch.setattr(Location, "remove", lambda _: None)
    with pytest.raises(ServiceError, match=r"lease .*far\.json"), Lease(folder, Progress()).held():
        pass
