import pickle

import pytest

from polydrift.storage.errors import InputError
from polydrift.storage.location import Location, redact


def test_secrets_in_urls_are_removed():
    text = "cannot read https://me:p%40ss@host/a.xml?X-Amz-Signature=abc&b=1 today"
    assert redact(text) == "cannot read https://host/a.xml today"


def test_storage_options_travel_but_do_not_print():
    options = {"key": "k", "secret": "hunter2", "endpoint_url": "http://127.0.0.1:1"}
    file = pickle.loads(pickle.dumps(Location.of("s3://bucket/a", options) / "b"))
    assert file.fs.secret == "hunter2"
    assert str(file) == "s3://bucket/a/b"
    assert "hunter2" not in repr(file)


def test_a_failed_write_leaves_the_old_file_and_no_other(tmp_path):
    file = Location.of(tmp_path) / "a"
    file.write(b"old")
    with pytest.raises(TypeError):
        file.write("not bytes")
    assert [(f.name, f.read()) for f in file.parent.children()] == [("a", b"old")]


def test_an_unknown_protocol_is_an_input_error():
    with pytest.raises(InputError, match="nosuch://a"):
        Location.of("nosuch://a")
