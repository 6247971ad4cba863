import pytest

from polydrift.storage.errors import InputError


def square_unless_blocked(number: int, folder) -> int:
    if number == 3 and (folder / "blocked").exists():
        raise InputError("three is blocked")
    with (folder / f"calls-{number}").open("a") as calls:
        calls.write("x")
    return number**2


def test_a_second_try_runs_only_the_unfinished_tasks(job, tmp_path):
    assert job.map("squares", square_unless_blocked, range(3), tmp_path) == [0, 1, 4]
    (job.work / "done" / "squares" / "1").write(b"{damaged")
    assert job.map("squares", square_unless_blocked, range(4), tmp_path) == [0, 1, 4, 9]
    assert [(tmp_path / f"calls-{n}").read_text() for n in range(4)] == ["x", "xx", "x", "x"]


def test_a_task_error_reaches_the_caller_as_it_is(job, tmp_path):
    (tmp_path / "blocked").touch()
    with pytest.raises(InputError, match="three is blocked"):
        job.map("squares", square_unless_blocked, range(5), tmp_path)
