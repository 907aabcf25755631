"""The desk at which small screenings queue. All that wait are served as one matrix, one commit."""

import asyncio
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from factorscreen.errors import Unavailable
from factorscreen.resources.screenings import ScreeningRequest
from factorscreen.server.models.catalog import Version
from factorscreen.server.screenings.screenings import Screenings, Ticket

MOST_AT_ONCE = 256
LOOP_PASSES = 3  # to send an answer, read the next request, and parse it


@dataclass(slots=True)
class _Waiting:
    version: Version
    ticket: Ticket
    request: ScreeningRequest
    answered: asyncio.Future[bytes]
    outcome: bytes | Exception = b""


class Desk:
    def __init__(self, screenings: Screenings) -> None:
        self._screenings = screenings
        self._thread = ThreadPoolExecutor(1, "desk")
        self._waiting: list[_Waiting] = []
        self._serving: asyncio.Task[None] | None = None

    def screen(
        self, version: Version, ticket: Ticket, request: ScreeningRequest
    ) -> asyncio.Future[bytes]:
        """The answer, once its record is durable."""
        answered: asyncio.Future[bytes] = asyncio.get_running_loop().create_future()
        self._waiting.append(_Waiting(version, ticket, request, answered))
        if self._serving is None or self._serving.done():
            self._serving = asyncio.create_task(self._serve())
        return answered

    async def _serve(self) -> None:
        while await self._gather():
            turn, self._waiting = self._waiting[:MOST_AT_ONCE], self._waiting[MOST_AT_ONCE:]
            await asyncio.get_running_loop().run_in_executor(self._thread, self._answer_all, turn)
            for one in turn:
                if one.answered.cancelled():
                    continue
                if isinstance(one.outcome, Exception):
                    one.answered.set_exception(one.outcome)
                else:
                    one.answered.set_result(one.outcome)

    async def _gather(self) -> int:
        """Let the loop read all that has arrived: much of a turn's cost is not per request."""
        count = -1
        while count < len(self._waiting) < MOST_AT_ONCE:
            count = len(self._waiting)
            for _ in range(LOOP_PASSES):
                await asyncio.sleep(0)
        return len(self._waiting)

    def _answer_all(self, turn: list[_Waiting]) -> None:
        alike = defaultdict(list)
        for one in turn:
            alike[one.version.id, *(one.request.variables or ())].append(one)
        for group in alike.values():
            self._answer_together(group)

    def _answer_together(self, group: list[_Waiting]) -> None:
        tickets, requests = [one.ticket for one in group], [one.request for one in group]
        try:
            answers = self._screenings.screen_together(group[0].version, tickets, requests)
        except Unavailable as outage:
            for one in group:
                one.outcome = outage
        except Exception:
            # Nothing was recorded. One bad or repeated request must not fail the others.
            for one in group:
                self._answer_alone(one)
        else:
            for one, answer in zip(group, answers, strict=True):
                one.outcome = answer

    def _answer_alone(self, one: _Waiting) -> None:
        try:
            one.outcome = self._screenings.screen(one.version, one.ticket, one.request)
        except Exception as error:
            one.outcome = error
