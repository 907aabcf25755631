"""Which requests get a helper now, which wait for one, and which are refused."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass

from factorscreen.errors import TooBusy

HELPERS = 8
WAIT_SECONDS = 30
LARGE_BYTES = 8 * 2**20


@dataclass(eq=False)
class Ticket:
    key_id: str
    size: int = 0


class Admission:
    """A key gets another place only while it holds fewer than are free, so others find one."""

    def __init__(self, most_large: int, most_bytes: int) -> None:
        self._most_large, self._most_bytes = most_large, most_bytes
        self._large: set[Ticket] = set()
        self._served: list[str] = []
        self._freed = asyncio.Condition()

    @asynccontextmanager
    async def admit(self, key_id: str, size: int) -> AsyncIterator[Ticket]:
        ticket = Ticket(key_id)
        try:
            self.weigh(ticket, size)
            async with self._turn(key_id):
                yield ticket
        finally:
            self._large.discard(ticket)

    def weigh(self, ticket: Ticket, size: int) -> None:
        """Call again as a body of no stated length grows."""
        ticket.size = max(ticket.size, size)
        if ticket.size <= LARGE_BYTES:
            return
        others = self._large - {ticket}
        own = [other.size for other in others if other.key_id == ticket.key_id]
        crowded = ticket not in self._large and len(own) >= self._most_large - len(others)
        if crowded or ticket.size + sum(own) > self._most_bytes:
            raise _too_busy("Other large requests are under way")
        self._large.add(ticket)

    @asynccontextmanager
    async def _turn(self, key_id: str) -> AsyncIterator[None]:
        def has_room() -> bool:
            return self._served.count(key_id) < HELPERS - len(self._served)

        try:
            async with asyncio.timeout(WAIT_SECONDS), self._freed:
                await self._freed.wait_for(has_room)
                self._served.append(key_id)
        except TimeoutError:
            raise _too_busy("Too many requests are under way") from None
        try:
            yield
        finally:
            self._served.remove(key_id)
            async with self._freed:
                self._freed.notify_all()


def _too_busy(cause: str) -> TooBusy:
    return TooBusy("too_busy", f"{cause}. Nothing was stored. Send this one again shortly.")
