"""HTTP for the client: the key, errors, pages, and retries of what is safe to repeat."""

import logging
import random
import re
import time
import uuid
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from email.utils import parsedate_to_datetime
from itertools import count
from pathlib import Path
from typing import Any
from urllib.parse import quote

import httpx
import orjson

from factorscreen.errors import (
    Conflict,
    Forbidden,
    NoSpace,
    NotFound,
    Refusal,
    TooBusy,
    TooLarge,
    Unauthenticated,
    Unavailable,
)

MAX_PAGE = 1000
MAX_PAUSE_SECONDS = 5
BUSY_SECONDS = 120
"""Time for the heavy requests of others to end."""

_TIMEOUT = httpx.Timeout(600, connect=5)
# This machine is never reached through a proxy, which would see the key.
_DIRECT = dict.fromkeys(("all://127.0.0.1", "all://localhost", "all://[::1]"))
_KINDS = (Unauthenticated, Forbidden, NotFound, Conflict, TooLarge, TooBusy, Unavailable, NoSpace)
_REFUSALS = {kind.status: kind for kind in _KINDS}
# The server has not acted on such a request.
_TURNED_AWAY = (httpx.codes.REQUEST_TIMEOUT, httpx.codes.TOO_MANY_REQUESTS)

_log = logging.getLogger("factorscreen.client")


class Unreachable(ConnectionError):
    """No answer came from the server, which may or may not have acted on the request."""


OUTAGES = (Unreachable, Unavailable)


class Connection:
    def __init__(self, url: str, key: str | None, retry_for: float) -> None:
        key = (key or "").strip()
        if not (key.isascii() and key.isprintable()):
            raise Refusal("invalid_key", "The key holds characters that no key has. Copy it again.")
        headers = {"Authorization": f"Bearer {key}"} if key else {}
        self.url, self.retry_for = _checked(url), retry_for
        self._http = httpx.Client(base_url=url, headers=headers, timeout=_TIMEOUT, mounts=_DIRECT)

    def close(self) -> None:
        self._http.close()

    def call(
        self,
        method: str,
        path: str,
        query: Mapping[str, Any] = {},
        *,
        retry_for: float | None = None,
        save_as: Path | None = None,
        **parts: Any,
    ) -> Any:
        """The answer's JSON. A request that was turned away is repeated. After an outage, when it
        may have taken effect, only a read or a request with an `Idempotency-Key` is."""
        request = self._http.build_request(method, path, params=given(query), **parts)
        repeatable = method == "GET" or "Idempotency-Key" in request.headers
        if_down = self.retry_for if retry_for is None else retry_for
        if_busy = max(if_down, BUSY_SECONDS) if retry_for is None else retry_for
        start, outage = time.monotonic(), None
        for attempt in count():
            error: Exception
            try:
                with closing(self._http.send(request, stream=True)) as response:
                    if response.is_success:
                        return self._content(response, save_as)
                    error = self._error(response)
                asked = _seconds(response.headers.get("Retry-After", ""))
            except httpx.TransportError as cause:
                asked, error = 0, self._unreachable(str(cause) or type(cause).__name__)
            if isinstance(error, Refusal) and error.status in _TURNED_AWAY:
                state, patience = "busy", if_busy
            elif repeatable and isinstance(error, OUTAGES):
                state, patience, outage = "unavailable", if_down, error
            else:
                raise error
            left = start + patience - time.monotonic()
            if left <= asked:
                raise outage or error  # an outage leaves it open whether the request took effect
            if not attempt:
                _log.warning("%s is %s. Trying again for %.0f s.", self.url, state, left)
            backoff = 2**attempt / 4 if attempt < 5 else MAX_PAUSE_SECONDS
            # With jitter, so that clients which were refused together do not return together.
            time.sleep(min(max(backoff, asked) * random.uniform(1, 1.25), left))

    def items(self, path: str, limit: int | None = None, **query: Any) -> Iterator[Any]:
        """The items of a list, or its first `limit`. A page is fetched when it is reached."""
        while limit != 0:
            size = MAX_PAGE if limit is None else min(limit, MAX_PAGE)
            page = self.call("GET", path, query | {"limit": size})
            yield from page["items"]
            if page["next"] is None:
                return
            query["cursor"] = page["next"]
            limit = limit and limit - len(page["items"])

    def _content(self, response: httpx.Response, save_as: Path | None) -> Any:
        if save_as:
            with save_as.open("wb") as file:
                return file.writelines(response.iter_bytes())
        content = response.read()
        try:
            return None if response.status_code == httpx.codes.NO_CONTENT else orjson.loads(content)
        except ValueError:
            detail = f"{self.url} did not answer with JSON. Check the URL."
            raise Refusal("unexpected_answer", detail) from None

    def _error(self, response: httpx.Response) -> Exception:
        """The server's problem as the library raises it. Any other answer is a proxy's."""
        response.read()
        status = response.status_code
        try:
            code, detail = (response.json()[field] for field in ("code", "detail"))
        except (ValueError, KeyError, TypeError):
            said = f"{status} {response.reason_phrase}"
            if status in (502, 503, 504):
                return self._unreachable(said)
            code, detail = "unexpected_answer", f"{self.url} answered {said}. Check the URL."
        refusal = _REFUSALS.get(status, Refusal)(code, detail)
        refusal.status = status
        return refusal

    def _unreachable(self, cause: str) -> Unreachable:
        return Unreachable(
            f"No answer from {self.url} ({cause}). "
            "Check the URL, and that `factorscreen serve` is running."
        )


def route(*segments: object) -> str:
    """A path under /v1. Dots are escaped too, or a name such as `..` would change the route."""
    if not all(isinstance(segment, str | int) for segment in segments):
        raise Refusal("invalid_request", "Give a name or an id as text.")
    return "/v1" + "".join(f"/{quote(str(s), safe='').replace('.', '%2E')}" for s in segments)


def checked_key(idempotency_key: str | None) -> str:
    """The caller's key, which must suit a header, or else a new one."""
    key = str(uuid.uuid4()) if idempotency_key is None else idempotency_key
    if not (isinstance(key, str) and re.fullmatch(r"[!-~]([ -~]*[!-~])?", key)):
        raise Refusal("invalid_request", "Give the idempotency key as ASCII letters and digits.")
    return key


def given(fields: Mapping[str, Any]) -> dict[str, Any]:
    """Without what was left out, so that the server's defaults hold."""
    return {name: value for name, value in fields.items() if value is not None}


@contextmanager
def advice(note: str) -> Iterator[None]:
    """Add a note to an outage."""
    try:
        yield
    except OUTAGES as error:
        error.add_note(note)
        raise


def _seconds(retry_after: str) -> float:
    """The header holds seconds or, from some proxies, a date."""
    if retry_after.isdecimal():
        return float(retry_after)
    try:
        return max(parsedate_to_datetime(retry_after).timestamp() - time.time(), 0)
    except ValueError:
        return 0


def _checked(url: str) -> str:
    try:
        parsed = httpx.URL(url)
    except httpx.InvalidURL:
        parsed = httpx.URL()
    if parsed.scheme not in ("http", "https") or not parsed.host or parsed.userinfo or parsed.query:
        detail = "Give the URL as http://HOST:PORT or https://HOST, with no password or query."
        raise Refusal("invalid_url", detail)
    return url
