import json

import pytest

from polydrift import jobs
from polydrift.storage.location import Location
from tests import mirror
from tests.corpus import assert_refused, contents, polydrift
from tests.operations.rigging import at_step
from tests.operations.runs import FLAGS, tables


def test_every_input_and_output_in_a_bucket(store, dumps, source, undisturbed, client, tmp_path):
    store.fs.put(f"{dumps}/", "lake/in/dumps/", recursive=True)
    store.fs.put(str(source), "lake/in/views.parquet")
    store.fs.pipe_file("lake/in/stop.txt", b"unheard\n")
    out = "s3://lake/runs [de, en]/20260101"
    result = polydrift(
        *("run", "s3://lake/in/dumps", "--out", "s3://lake/runs [de, en]/{date}", *FLAGS),
        *("--stop-words=en=s3://lake/in/stop.txt", "--scheduler", client.scheduler.address),
        *("--verbose", "--log-json", "--json", *store.flags),
    )
    assert json.loads(result.stdout)["out"] == out
    assert all(json.loads(line)["level"] for line in result.stderr.splitlines())
    for file in store.fs.find(out):
        copy = tmp_path / file.partition("20260101/")[2]
        copy.parent.mkdir(parents=True, exist_ok=True)
        copy.write_bytes(store.fs.cat_file(file))
    assert {name: data for name, data in tables(tmp_path).items() if "model/" not in name} == {
        name: data for name, data in tables(undisturbed).items() if "model/" not in name
    }
    said = (result.stdout + result.stderr).encode()
    assert not any(store.secret.encode() in data for data in [said, *contents(tmp_path).values()])

    storage = {"storage_options": store.options}
    assert jobs.status(out, **storage).state == "done"
    assert jobs.top(out, **storage) == jobs.top(undisturbed)
    assert jobs.diff(undisturbed, out, **storage) == []
    _, site = (jobs.report(out, "s3://lake/site", **storage) for _ in range(2))
    assert (site.out, site.size) == ("s3://lake/site/index.html", store.fs.du("lake/site"))
    scored = jobs.score(
        "s3://lake/in/views.parquet", "s3://lake/scored", model=out, client=client, **storage
    )
    assert scored.rows["scores"] == jobs.status(undisturbed).outcome.rows["scores"]
    assert "_work" not in "".join(store.fs.find("lake/scored"))


@pytest.mark.parametrize(
    ("out", "options", "cause"),
    [
        ("s3://lake/x", {"secret": "wrong"}, "No permission to use s3://lake/x.* credentials"),
        ("s3://lake/x", {"key": "nobody"}, "No permission to use s3://lake/x.* credentials"),
        ("s3://laek/x", {}, "The bucket of s3://laek/x does not exist"),
        ("s3://la ke/x", {}, "Invalid bucket name"),
        ("s3://lake/x", {"endpoint": "x"}, "no storage option 'endpoint'"),
        ("s3://lake/x", {"endpoint_url": "127.0.0.1:1"}, "must begin with http"),
    ],
)
def test_a_wrong_setup_is_refused_before_any_work(store, dumps, undisturbed, out, options, cause):
    storage = {"storage_options": store.options | options}
    with pytest.raises(jobs.InputError, match=cause):
        jobs.run(dumps, out, client=object(), **storage)  # which no job could use
    with pytest.raises(jobs.InputError, match=cause):
        jobs.publish(undisturbed, out, **storage)
    assert not store.fs.exists("laek")


def test_wrong_keys_for_a_source_are_status_2(store, tmp_path):
    flags = [*store.flags, "--storage-options=secret=hunter2"]
    result = polydrift("run", "s3://lake/in/dumps", "--out", tmp_path, *flags)
    assert_refused(result, "No permission to use s3://lake/in/dumps")
    assert "hunter2" not in result.stderr


def test_credentials_that_may_not_delete(store, dumps, monkeypatch):
    store.fs.mkdir("vault")
    rule = {"Effect": "Deny", "Principal": "*", "Action": "s3:DeleteObject"}
    policy = {"Version": "2012-10-17", "Statement": [rule | {"Resource": "arn:aws:s3:::vault/*"}]}
    store.fs.call_s3("put_bucket_policy", Bucket="vault", Policy=json.dumps(policy))
    storage = {"storage_options": store.options}
    with pytest.raises(jobs.InputError, match="No permission to delete in s3://vault/run"):
        jobs.run(dumps, "s3://vault/run", client=object(), **storage)  # which no job could use
    with mirror.serve() as server:
        server.publish_folder(dumps)
        with pytest.raises(jobs.InputError, match="No permission to delete in s3://vault/dumps"):
            jobs.fetch("de", "s3://vault/dumps", mirror=server.url, **storage)
    assert not store.fs.find("vault")

    folder = Location.of("s3://vault/folder", store.options)
    for name in "ab":
        (folder / name).write(b"x")
    # SeaweedFS does not hold a bulk delete against such a policy. AWS refuses each key in a
    # successful answer, of which s3fs says nothing.
    monkeypatch.setattr(folder.fs, "rm", lambda *_: [])
    with pytest.raises(jobs.InputError, match="No permission to use s3://vault/folder"):
        folder.remove()


def test_an_object_that_is_replaced_while_it_is_read(store, client, tmp_path):
    def put(word):
        store.fs.pipe_file("lake/changing.csv", f"doc_id,lang,text\n1,en,{word}\n".encode())

    put("cat")
    with (
        at_step("read", 0, lambda: put("dog")),
        pytest.raises(jobs.InputError, match=r"s3://lake/changing\.csv was changed"),
    ):
        jobs.ingest(
            "s3://lake/changing.csv", tmp_path, client=client, storage_options=store.options
        )
