"""Calls to a running server."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from http import HTTPStatus
from itertools import count
from typing import IO, Any
from urllib.parse import quote

import httpx

from factorscreen_api.cli.output import Failure, note

MAX_PAGE = 1000
MAX_PAUSE_SECONDS = 5

_TIMEOUT = httpx.Timeout(600, connect=5)
# This machine is never reached through a proxy, which would see the key.
_DIRECT = dict.fromkeys(("all://127.0.0.1", "all://localhost", "all://[::1]"))
_NO_KEY = (
    "Set FACTORSCREEN_KEY. `factorscreen serve` names the file that holds the admin key: "
    'export FACTORSCREEN_KEY="$(cat THAT_FILE)"'
)


class Refused(Failure):
    """A problem that the server answered with."""

    def __init__(self, status: int, code: str, detail: str) -> None:
        super().__init__(f"{detail} ({code})")
        self.status = status
        self.code = code


class Unanswered(Failure):
    """The server is out of reach or out of service, and may have acted on the request."""


class Remote:
    def __init__(self, url: str) -> None:
        key = (os.getenv("FACTORSCREEN_KEY") or os.getenv("FACTORSCREEN_ADMIN_KEY") or "").strip()
        if not (key.isascii() and key.isprintable()):
            raise Failure("The key in the environment holds characters that no key has.")
        headers = {"Authorization": f"Bearer {key}"} if key else {}
        self._url = _checked(url)
        self._http = httpx.Client(base_url=url, headers=headers, timeout=_TIMEOUT, mounts=_DIRECT)

    @cached_property
    def document(self) -> Any:
        """The server's OpenAPI document."""
        return self.get("/openapi.json")

    def close(self) -> None:
        self._http.close()

    def call(self, method: str, path: str, *, retry_for: float = 0, **request: Any) -> Any:
        """The answer's JSON. Give `retry_for` seconds only to a request that is safe to repeat."""
        deadline = time.monotonic() + retry_for
        for attempt in count():
            try:
                return self._call(method, path, request)
            except Unanswered as error:
                if (left := deadline - time.monotonic()) <= 0:
                    raise
                if not attempt:
                    note(f"{error} Trying again for {left:.0f} s.")
                time.sleep(min(1 + attempt, MAX_PAUSE_SECONDS, left))

    def get(self, path: str, **query: Any) -> Any:
        return self.call("GET", path, params=given(query))

    def items(self, path: str, limit: int | None = None, **query: Any) -> list[Any]:
        """A list, page after page: all of it, or its first `limit` items."""
        items: list[Any] = []
        cursor = None
        while True:
            size = min(limit - len(items), MAX_PAGE) if limit else MAX_PAGE
            page = self.get(path, limit=size, cursor=cursor, **query)
            items += page["items"]
            if (cursor := page["next"]) is None:
                return items
            if len(items) == limit:
                note(f"There are more than these {limit}. Raise --limit, or give 0 for all.")
                return items

    def download(self, path: str, file: IO[bytes], **query: Any) -> None:
        with self._answer("GET", path, {"params": given(query)}) as response:
            file.writelines(response.iter_bytes())

    def _call(self, method: str, path: str, request: dict[str, Any]) -> Any:
        with self._answer(method, path, request) as response:
            response.read()
        try:
            return None if response.status_code == HTTPStatus.NO_CONTENT else response.json()
        except ValueError:
            raise Failure(f"{self._url} did not answer with JSON. Check --url.") from None

    @contextmanager
    def _answer(self, method: str, path: str, request: dict[str, Any]) -> Iterator[httpx.Response]:
        try:
            with self._http.stream(method, path, **request) as response:
                if not response.is_success:
                    response.read()
                    raise self._failure(response)
                yield response
        except httpx.TransportError as error:
            raise Unanswered(
                f"No answer from {self._url} ({error or type(error).__name__}). "
                "Check --url, and that `factorscreen serve` is running."
            ) from None

    def _failure(self, response: httpx.Response) -> Failure:
        status = response.status_code
        failure: Failure
        if response.headers.get("content-type") == "application/problem+json":
            code, detail = (response.json().get(field) for field in ("code", "detail"))
            failure = Refused(status, code, _NO_KEY if code == "key_required" else detail)
        else:
            failure = Failure(f"{self._url} answered {status} {response.reason_phrase}.")
        return Unanswered(str(failure)) if status in (502, 503, 504) else failure


def _checked(url: str) -> str:
    try:
        parsed = httpx.URL(url)
    except httpx.InvalidURL:
        parsed = httpx.URL()
    if parsed.scheme not in ("http", "https") or not parsed.host or parsed.userinfo:
        raise Failure("Give --url as http://HOST:PORT or https://HOST, with no password in it.")
    return url


def route(*segments: object) -> str:
    """A path under /v1. Dots are escaped too, or a name such as `..` would change the route."""
    return "/v1" + "".join(f"/{quote(str(s), safe='').replace('.', '%2E')}" for s in segments)


def given(fields: dict[str, Any]) -> dict[str, Any]:
    """Without what was left out, so that the server's defaults hold."""
    return {name: value for name, value in fields.items() if value is not None}
