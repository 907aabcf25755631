"""Tells a PostgreSQL that is frozen or out of reach from one that runs a long statement.

No timeout can: a migration may be silent for an hour, and a frozen server's kernel still answers
keepalives. So while a statement is silent, a thread asks the server, over a new connection, which
sessions it is working for. While every answer is prompt there is no thread, and nothing is sent.
"""

import errno
import os
import threading
import time
from collections.abc import Callable, Iterator
from itertools import count
from typing import Any

import psycopg
from psycopg.abc import RV, PQGen

TICK_SECONDS = 0.1
"""Silence is counted in ticks, so that a pause of this process is not blamed on the server."""
QUIET_TICKS = 10
PROBE_TICKS = 30
PAUSE_SECONDS = 0.5
MISSES = 2
"""Probes in a row that must fail for an outage."""
STRIKES = 5
"""Probes in a row that must find a silent statement's session idle or gone, for it to be lost."""

_SLOW_SECONDS = 2  # the shortest `connect_timeout` that there is
_DEAD_ENDS = ("read-only", os.strerror(errno.ENETUNREACH), os.strerror(errno.EHOSTUNREACH))
_WORKING = "SELECT pid FROM pg_stat_activity WHERE wait_event_type IS DISTINCT FROM 'Client'"


def _briefly() -> Iterator[object]:
    return iter(range(PROBE_TICKS))


class WatchedConnection(psycopg.Connection[Any]):
    patience: Callable[[], Iterator[object]] = staticmethod(_briefly)
    """Called as a silence begins, and advanced at each tick. When it ends, so does the wait."""

    def wait(self, gen: PQGen[RV], *_: Any, **options: Any) -> RV:
        """Every exchange of psycopg's goes through this."""
        return super().wait(self._watched(gen), **options | {"interval": TICK_SECONDS})

    def _watched(self, exchange: PQGen[RV]) -> PQGen[RV]:
        silence = None
        try:
            wanted = next(exchange)
            while True:
                if ready := (yield wanted):
                    silence = None
                elif next(silence := silence or self.patience(), None) is None:
                    self.pgconn.finish()
                    raise psycopg.OperationalError("the server does not answer")
                wanted = exchange.send(ready)
        except StopIteration as end:
            return end.value


class Watchdog:
    def __init__(self, conninfo: str) -> None:
        self.outage: str | None = None
        """Why the server cannot be used. Until a probe gets through, no one need wait for it."""
        self.losses = 0
        """How often a connection was given up. Those opened before are likely dead too."""
        self._conninfo = conninfo
        self._working: set[int] = set()
        self._lock = threading.Lock()
        self._wanted = self._running = self._closed = False

    def connect(self, parameters: dict[str, Any]) -> WatchedConnection:
        if outage := self.outage:
            raise psycopg.OperationalError(outage)
        began = time.monotonic()
        try:
            return WatchedConnection.connect(**parameters)
        except psycopg.OperationalError as error:
            if _is_outage(error, began):
                self._ask(misses=1)
            raise

    def patience(self, session: int | None) -> Iterator[object]:
        """Lasts while the server answers, and works for the backend whose pid is `session`."""
        seen, strikes = self._working, 0
        for tick in count():
            if (working := self._working) is not seen:
                seen, strikes = working, 0 if session in (None, *working) else strikes + 1
            if self.outage or strikes >= STRIKES:
                break
            if tick >= QUIET_TICKS:
                self._ask()
            yield tick
        self.losses += 1

    def close(self) -> None:
        self._closed = True

    def _ask(self, misses: int = 0) -> None:
        with self._lock:
            self._wanted = True
            if not self._running:
                self._running = True
                threading.Thread(target=self._run, args=[misses], daemon=True).start()

    def _run(self, misses: int) -> None:
        while self._goes_on(misses):
            if failure := self._probe():
                misses += 1
                self.outage = failure if misses >= MISSES else None
            else:
                misses, self.outage = 0, None
            time.sleep(PAUSE_SECONDS)

    def _goes_on(self, misses: int) -> bool:
        with self._lock:
            self._running = self._wanted or (misses > 0 and not self._closed)
            self._wanted = False
            if not self._running:
                self.outage = None
            return self._running

    def _probe(self) -> str | None:
        """The reason, if it met an outage."""
        began = time.monotonic()
        try:
            with WatchedConnection.connect(self._conninfo, autocommit=True) as probe:
                self._working = {pid for (pid,) in probe.execute(_WORKING)}
        except psycopg.Error as error:
            if _is_outage(error, began):
                return str(error)
        return None


def _is_outage(error: psycopg.Error, began: float) -> bool:
    """Other failures, such as "too many clients", hold no one up and say nothing of a statement."""
    if time.monotonic() - began >= _SLOW_SECONDS:
        return True
    return "FATAL" not in str(error) and any(words in str(error) for words in _DEAD_ENDS)
