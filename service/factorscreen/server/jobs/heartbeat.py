"""How a worker shows that it lives."""

import math
import time
from pathlib import Path

from factorscreen.resources.ids import new_id
from factorscreen.server.store import jobs
from factorscreen.server.store.database import Database

SECONDS = 2
_BREAK_SECONDS = jobs.DEAD_AFTER.total_seconds() / 2


class Heartbeat:
    def __init__(self, database: Database, file: Path | None) -> None:
        self.worker = new_id()
        self._database = database
        self._file = file
        self._last = time.monotonic()
        self._unbroken_since = -math.inf

    def beat(self) -> None:
        with self._database.write() as connection:
            jobs.beat(connection, self.worker)
        if time.monotonic() - self._last > _BREAK_SECONDS:
            self._unbroken_since = time.monotonic()
        self._last = time.monotonic()
        if self._file:
            self._file.touch()

    @property
    def steady(self) -> bool:
        """False in and just after an outage, when the silence of other workers means nothing."""
        now = time.monotonic()
        return now - self._last < _BREAK_SECONDS < now - self._unbroken_since

    def retire(self) -> None:
        with self._database.write() as connection:
            jobs.retire(connection, self.worker)
