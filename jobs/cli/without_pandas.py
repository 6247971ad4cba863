"""Arrow imports pandas as it makes its first array, just to see whether it was given a Series."""

import sys


class _Hiding:
    def find_spec(self, name: str, *_: object, **__: object) -> None:
        if name == "pandas":
            raise ModuleNotFoundError(name)


def keep_arrow_from_importing_pandas() -> None:
    """Let Arrow look while pandas is hidden, which saves a third of a second.

    It looks again when it is asked for a DataFrame. Only the command does this, since Arrow would
    no longer know a caller's own Series.
    """
    import pyarrow as pa

    sys.meta_path.insert(0, hiding := _Hiding())
    try:
        pa.array([])
    finally:
        sys.meta_path.remove(hiding)
