"""Micro-batching: waiting requests are scored as one matrix and recorded in one group commit."""

import asyncio
from bisect import bisect_right
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import accumulate

from factorscreen.errors import Unavailable
from factorscreen.resources.screenings import ScreeningRequest
from factorscreen.server.models.catalog import Version
from factorscreen.server.origins import Origin
from factorscreen.server.screenings.pipeline import Screenings

MAX_BATCH = 128  # in curves of the usual length
CURVE_BYTES = 2000
LOOP_PASSES = 3  # of the event loop: to send an answer, read the next request, and parse it


@dataclass(slots=True)
class _Waiting:
    version: Version
    origin: Origin
    request: ScreeningRequest
    curves: int
    answered: asyncio.Future[bytes]
    outcome: bytes | Exception = b""


class Batcher:
    def __init__(self, screenings: Screenings) -> None:
        self._screenings = screenings
        self._thread = ThreadPoolExecutor(1, "batcher")
        self._waiting: list[_Waiting] = []
        self._serving: asyncio.Task[None] | None = None

    def screen(
        self, version: Version, origin: Origin, request: ScreeningRequest, size: int
    ) -> asyncio.Future[bytes]:
        """The answer, once its record is durable. `size` is that of the body."""
        answered: asyncio.Future[bytes] = asyncio.get_running_loop().create_future()
        curves = max(len(request.series), size // CURVE_BYTES)
        self._waiting.append(_Waiting(version, origin, request, curves, answered))
        if self._serving is None or self._serving.done():
            self._serving = asyncio.create_task(self._serve())
        return answered

    async def _serve(self) -> None:
        while await self._gather():
            batch = self._next_batch()
            await asyncio.get_running_loop().run_in_executor(self._thread, self._answer_all, batch)
            for one in batch:
                if one.answered.cancelled():
                    continue
                if isinstance(one.outcome, Exception):
                    one.answered.set_exception(one.outcome)
                else:
                    one.answered.set_result(one.outcome)

    def _next_batch(self) -> list[_Waiting]:
        """Fair queuing: a key's request comes after those of keys that have asked for less."""
        waiting, asked = self._waiting, Counter[str]()

        def turn(one: _Waiting) -> int:
            asked[one.origin.caller.key_id] += one.curves
            return asked[one.origin.caller.key_id]

        totals = list(accumulate(one.curves for one in waiting))
        if totals[-1] > MAX_BATCH:
            waiting[1:] = sorted(waiting[1:], key=turn)  # but the oldest goes, so none starves
            totals = list(accumulate(one.curves for one in waiting))
        count = bisect_right(totals, MAX_BATCH) or 1
        self._waiting = waiting[count:]
        return waiting[:count]

    async def _gather(self) -> int:
        """Yield to the event loop until no more requests come: much of a batch's cost is fixed."""
        count = -1
        while count < len(self._waiting) < MAX_BATCH:
            count = len(self._waiting)
            for _ in range(LOOP_PASSES):
                await asyncio.sleep(0)
        return len(self._waiting)

    def _answer_all(self, batch: list[_Waiting]) -> None:
        alike = defaultdict(list)
        for one in batch:
            alike[one.version.id, *(one.request.variables or ())].append(one)
        for group in alike.values():
            self._answer_together(group)

    def _answer_together(self, group: list[_Waiting]) -> None:
        origins, requests = [one.origin for one in group], [one.request for one in group]
        try:
            answers = self._screenings.screen_together(group[0].version, origins, requests)
        except Unavailable as outage:
            for one in group:
                one.outcome = outage
        except Exception:
            # Nothing was recorded. One bad or repeated request must not fail the others.
            for one in group:
                try:
                    one.outcome = self._screenings.screen(one.version, one.origin, one.request)
                except Exception as error:
                    one.outcome = error
        else:
            for one, answer in zip(group, answers, strict=True):
                one.outcome = answer
