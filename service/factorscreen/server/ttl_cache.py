"""A short-lived cache for keys and active versions, which another process may change."""

import asyncio
import time
from collections.abc import Callable
from typing import Generic, TypeVar

TTL_SECONDS = 0.5

Value = TypeVar("Value")


class TtlCache(Generic[Value]):
    """Returns what `load` gave at most `TTL_SECONDS` ago. Failures are not cached."""

    def __init__(self, load: Callable[[str], Value]) -> None:
        self._load = load
        self._entries: dict[str, tuple[float, asyncio.Task[Value]]] = {}

    async def get(self, key: str) -> Value:
        entries, now = self._entries, time.monotonic()
        entry = entries.get(key)
        if entry is None or entry[0] < now:
            # Keeping the task lets concurrent requests share one query.
            task = asyncio.create_task(asyncio.to_thread(self._load, key))
            entry = entries[key] = (now + TTL_SECONDS, task)
        try:
            return await entry[1]
        except Exception:
            entries.pop(key, None)
            raise

    def clear(self) -> None:
        self._entries = {}
