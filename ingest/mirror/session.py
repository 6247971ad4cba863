"""Polite HTTP: a descriptive User-Agent, few connections, backoff and Retry-After."""

import logging
import threading
import time
from collections.abc import Callable, Mapping
from concurrent.futures import CancelledError
from email.utils import mktime_tz, parsedate_tz
from importlib import metadata
from typing import TypeVar

import httpx
import tenacity

from polydrift.storage.errors import ServiceError
from polydrift.storage.location import redact

T = TypeVar("T")

# What Wikimedia allows one address.
CONNECTIONS = 3
FIRST_WAIT_SECONDS = 1.0
_LONGEST_RETRY_AFTER = 3600

log = logging.getLogger("polydrift")


class Absent(ServiceError):
    """The server has no such file."""


class Forbidden(ServiceError):
    """The server turns this client away. A bucket also answers so for a file that it lacks."""


class Passing(Exception):
    """A fault that another try may cure."""


class Session:
    """Requests to one mirror, from any thread. A Retry-After holds them all back."""

    def __init__(self, mirror: str, retries: int, contact: str | None = None) -> None:
        about = "; ".join(filter(None, ["downloads dumps to compare language versions", contact]))
        self._client = httpx.Client(
            base_url=mirror,
            headers={"User-Agent": f"polydrift/{metadata.version('polydrift')} ({about})"},
            limits=httpx.Limits(max_connections=CONNECTIONS),
            timeout=60,
            follow_redirects=True,
        )
        self._retries = retries
        self._advice_on_refusal = (
            "Check the address in --contact, or try another --mirror."
            if contact
            else "Give your email address with --contact: Wikimedia may refuse unnamed clients."
        )
        self._not_before = 0.0
        self.stopped = threading.Event()

    def close(self) -> None:
        self._client.close()

    def url(self, path: str) -> str:
        return redact(f"{self._client.base_url}".rstrip("/") + "/" + path)

    def get(
        self,
        path: str,
        consume: Callable[[httpx.Response], T],
        headers: Callable[[], Mapping[str, str]] = dict,
    ) -> T:
        """What `consume` makes of a successful response, after as many tries as are allowed."""

        def warn(state: tenacity.RetryCallState) -> None:
            error = state.outcome and state.outcome.exception()
            log.warning("%s: %s. Trying again.", self.url(path), error)

        retrying = tenacity.Retrying(
            retry=tenacity.retry_if_exception_type((httpx.RequestError, Passing)),
            stop=tenacity.stop_after_attempt(self._retries + 1),
            wait=tenacity.wait_exponential(FIRST_WAIT_SECONDS, max=60)
            + tenacity.wait_random(0, FIRST_WAIT_SECONDS / 4),
            sleep=self._sleep,
            before_sleep=warn,
            reraise=True,
        )
        try:
            result: T = retrying(self._try, path, consume, headers)
        except (httpx.RequestError, Passing) as error:
            raise ServiceError(
                f"Cannot get {self.url(path)}: {error}. Run the same command again to go on."
            ) from error
        return result

    def _try(
        self,
        path: str,
        consume: Callable[[httpx.Response], T],
        headers: Callable[[], Mapping[str, str]],
    ) -> T:
        self._sleep(0)
        while (seconds := self._not_before - time.monotonic()) > 0:
            self._sleep(seconds)
        with self._client.stream("GET", path, headers=headers()) as response:
            if response.is_success:
                return consume(response)
        answer = f"the server answers {response.status_code} {response.reason_phrase}"
        if response.status_code in (404, 410):
            raise Absent(f"Cannot get {self.url(path)}: {answer}. Try another --mirror.")
        if response.status_code == httpx.codes.FORBIDDEN:
            raise Forbidden(f"Cannot get {self.url(path)}: {answer}. {self._advice_on_refusal}")
        if not (response.is_server_error or response.status_code in (408, 429)):
            raise ServiceError(f"Cannot get {self.url(path)}: {answer}. Try another --mirror.")
        seconds = _retry_after(response.headers.get("Retry-After", ""))
        if seconds > _LONGEST_RETRY_AFTER:
            raise ServiceError(f"{self.url(path)} asks to be left alone for {seconds:,.0f} s.")
        self._not_before = max(self._not_before, time.monotonic() + seconds)
        raise Passing(answer)

    def _sleep(self, seconds: float) -> None:
        if self.stopped.wait(seconds):
            raise CancelledError


def _retry_after(value: str) -> float:
    """Seconds, or the date until which to wait (RFC 9110, section 10.2.3)."""
    if value.strip().isdecimal():
        return float(value)
    date = parsedate_tz(value)
    return mktime_tz(date) - time.time() if date else 0
