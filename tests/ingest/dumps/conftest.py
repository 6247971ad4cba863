import pytest

from polydrift.storage.location import Location


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    """Writes bytes to a file, over any earlier file of that name."""
    folder = Location.of(tmp_path_factory.mktemp("stored"))

    def store(content, name="dump.xml"):
        (folder / name).write(content)
        return folder / name

    return store
