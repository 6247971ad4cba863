"""What a disk's or an object store's failures mean to the user."""

import errno
from collections.abc import Iterator
from contextlib import contextmanager

from polydrift.storage.errors import InputError, ServiceError

# Known by name, since they are installed only with the s3 extra.
_STORE_LIBRARIES = ("botocore", "aiobotocore", "aiohttp")
_BAD_SETUP = (
    "NoCredentialsError",
    "PartialCredentialsError",
    "ProfileNotFound",
    "ParamValidationError",
)


class Denied(InputError, PermissionError):
    pass


@contextmanager
def explained(place: object) -> Iterator[None]:
    """Turn the failures of the storage at `place` into plain errors. A missing file stays one."""
    try:
        yield
    except (InputError, ServiceError, FileNotFoundError):
        raise
    except Exception as error:
        if plain := _plain(error, place):
            raise plain from error
        raise


def _plain(error: Exception, place: object) -> Exception | None:
    code = getattr(error, "errno", None)
    cause = str(getattr(error, "strerror", None) or error).rstrip(".")
    remote = any(
        type(link).__module__.partition(".")[0] in _STORE_LIBRARIES
        for link in (error, error.__cause__)
    )
    if code in (errno.ENOSPC, errno.EDQUOT):
        return ServiceError(
            f"The disk is full: cannot write {place}. Free some space, and run the command again."
        )
    if isinstance(error, PermissionError) or code == errno.EROFS:
        hint = " Check the credentials and what they allow." if remote else ""
        return Denied(f"No permission to use {place}: {cause}.{hint}")
    if remote and type(error).__name__ in _BAD_SETUP:
        return InputError(
            f"Cannot use {place}: {' '.join(cause.split())}. Check the URL, the AWS_ variables and "
            "--storage-options."
        )
    if remote:
        return ServiceError(
            f"The store of {place} failed: {cause}. Run the command again when it is back."
        )
    return None
