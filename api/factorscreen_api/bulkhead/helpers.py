"""The API process's helpers: started on demand, reused, and ended if they take too much memory."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass

import psutil

from factorscreen.errors import TooLarge, Unavailable
from factorscreen.server.logs import log
from factorscreen_api.bulkhead.admission import HELPERS
from factorscreen_api.bulkhead.channel import Channel
from factorscreen_api.bulkhead.forking import ForkServer

WATCH_SECONDS = 0.02
IDLE_SECONDS = 60
MOST_IDLE_BYTES = 300 * 2**20


@dataclass(eq=False)
class Helper:
    channel: Channel
    process: psutil.Process
    first_bytes: int = 0
    idle_since: float = 0
    cause: Exception | None = None
    """Why it was ended."""

    @property
    def grown_bytes(self) -> int:
        with suppress(psutil.NoSuchProcess):
            return self.process.memory_info().rss - self.first_bytes
        return 0

    def end(self, cause: Exception | None = None) -> None:
        self.cause = self.cause or cause
        with suppress(psutil.NoSuchProcess):
            self.process.kill()
        self.channel.close()


class Helpers:
    def __init__(self, forks: ForkServer, memory_mb: int) -> None:
        self._forks, self._memory_mb = forks, memory_mb
        self._idle: list[Helper] = []
        self._busy: set[Helper] = set()
        self._watching: asyncio.Task[None] | None = None

    @asynccontextmanager
    async def one(self) -> AsyncIterator[Helper]:
        """It is reused only if the block ends well."""
        helper = None
        try:
            helper = await self._take()
            self._busy.add(helper)
            if self._watching is None or self._watching.done():
                self._watching = asyncio.create_task(self._watch())
            yield helper
        except (EOFError, ConnectionError):
            raise (helper and helper.cause) or _lost() from None
        else:
            self._keep(helper)
        finally:
            if helper:
                self._busy.discard(helper)
                if helper not in self._idle:
                    helper.end()

    def close(self) -> None:
        for helper in (*self._idle, *self._busy):
            helper.end()
        self._forks.close()

    async def _take(self) -> Helper:
        while self._idle:
            if (helper := self._idle.pop()).channel.is_open:
                return helper
            helper.end()
        channel = await Channel.over(self._forks.fork())
        helper = Helper(channel, psutil.Process((await channel.receive())["pid"]))
        helper.first_bytes = helper.grown_bytes
        return helper

    def _keep(self, helper: Helper) -> None:
        most = min(MOST_IDLE_BYTES, self._memory_mb * 2**20 // HELPERS)
        if not helper.cause and helper.grown_bytes < most:
            helper.idle_since = time.monotonic()
            self._idle.append(helper)
            asyncio.get_running_loop().call_later(IDLE_SECONDS + 1, self._end_unused)

    def _end_unused(self) -> None:
        """All but the latest, which stays warm."""
        while len(self._idle) > 1 and time.monotonic() - self._idle[0].idle_since > IDLE_SECONDS:
            self._idle.pop(0).end()

    async def _watch(self) -> None:
        while self._busy:
            await asyncio.sleep(WATCH_SECONDS)
            living = (helper for helper in (*self._idle, *self._busy) if not helper.cause)
            sizes = {helper: helper.grown_bytes for helper in living}
            if sum(sizes.values()) <= self._memory_mb * 2**20:
                continue
            if self._idle:
                self._idle.pop(0).end()
                continue
            largest = max(sizes, key=sizes.__getitem__)
            log("request_ended", "warning", reason="memory", megabytes=sizes[largest] >> 20)
            alone = sizes[largest] > 0.9 * sum(sizes.values())
            # Not 429, which promises that nothing was done: it may just have committed.
            crowded = _interrupted("Other requests are using the memory that this one needs")
            largest.end(_too_large(self._memory_mb) if alone else crowded)


def _too_large(megabytes: int) -> TooLarge:
    return TooLarge(
        "memory_limit",
        f"The request needs more than the {megabytes} MB that this service has for requests. "
        "Send or ask for less at a time, or raise FACTORSCREEN_REQUEST_MEMORY_MB.",
    )


def _lost() -> Unavailable:
    log("helper_lost", "error")
    return _interrupted("The process that was answering died, most likely for lack of memory")


def _interrupted(cause: str) -> Unavailable:
    return Unavailable(
        "request_interrupted",
        f"{cause}. Send the request again, a screening with the same Idempotency-Key. "
        "If it fails again, send less at a time.",
    )
