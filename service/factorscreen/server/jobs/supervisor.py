"""Runs a job in a child process, enforces its time and memory limits, and retries a crash."""

import os
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

from sqlalchemy import Connection, select

from factorscreen.errors import Unavailable
from factorscreen.resources.ids import new_id
from factorscreen.server.jobs.child import Attempt
from factorscreen.server.jobs.pool import Child, Pool
from factorscreen.server.logs import log
from factorscreen.server.settings import Settings
from factorscreen.server.store import jobs, tables
from factorscreen.server.store.database import Database

MAX_ATTEMPTS = 3
MAX_OUTAGES = 5
WATCH_SECONDS = 0.1
OUTAGE_PAUSE_SECONDS = 1

_LOST = (
    "worker_lost",
    f"The process that computed this job died {MAX_ATTEMPTS} times, most likely for lack of "
    "memory. Use less data, or give the workers more memory.",
)
_NOT_STORED = (
    "database_unavailable",
    f"The database failed this job {MAX_OUTAGES} times, most likely for lack of disk space. "
    "Free some space, and submit it again.",
)

Answer = TypeVar("Answer")


class Stopping(Exception):
    """The worker is stopping, and leaves the job to the next."""


def _begin(connection: Connection, job_id: str, attempt_id: str) -> int | None:
    """Safe to repeat: a commit whose answer was lost must not count as a crash."""
    jobs.hand_back(connection, job_id, attempt_id)
    return jobs.begin(connection, job_id, attempt_id)


class Supervisor:
    def __init__(self, settings: Settings, database: Database, pool: Pool) -> None:
        self._settings = settings
        self._database = database
        self.stopping = threading.Event()
        self.busy: list[str] = []
        self.pool = pool

    def supervise(self, job_id: str) -> bool:
        """Whether the job has ended, or else another worker took it. Never returns if stopping."""
        self.busy.append(job_id)
        try:
            with suppress(Stopping):
                return self._try_until_settled(job_id)
        finally:
            self.busy.remove(job_id)
        while True:  # returning would tell DBOS that the job needs no recovery
            time.sleep(60)

    def _try_until_settled(self, job_id: str) -> bool:
        outages = 0
        while not self.stopping.is_set():
            attempt = Attempt(job_id, new_id())
            met_outage = self._try(attempt) == os.EX_TEMPFAIL
            outages += met_outage
            if outages >= MAX_OUTAGES:  # a result too large for the disk would fill it for ever
                self._write(attempt.fail, *_NOT_STORED)
            elif met_outage or self.stopping.is_set():
                self._write(jobs.hand_back, job_id, attempt.id)
                self.stopping.wait(OUTAGE_PAUSE_SECONDS)
            job = self.retrying(lambda: self._database.get(tables.jobs, id=job_id))
            if job["status"] not in jobs.UNFINISHED:
                return True
            if job["attempt_id"] not in (None, attempt.id):
                return False
        raise Stopping

    def _try(self, attempt: Attempt) -> int | None:
        """The exit code of the child, if the job needed one."""
        number = self._write(_begin, attempt.job_id, attempt.id)
        if number is None:
            return None
        if number > MAX_ATTEMPTS:
            self._write(attempt.fail, *_LOST)
            return None
        log("job_started", job_id=attempt.job_id, attempt=number)
        child = self.pool.take()
        try:
            child.begin(attempt)
            breach = self._watch(child, attempt)
        finally:
            exit_code = self.pool.give_back(child)
        log("job_stopped", job_id=attempt.job_id, exit_code=exit_code)
        if breach:
            self._write(attempt.fail, *breach)
        return exit_code

    def _write(self, query: Callable[..., Answer], *arguments: str) -> Answer:
        def write() -> Answer:
            with self._database.write() as connection:
                return query(connection, *arguments)

        return self.retrying(write)

    def retrying(self, act: Callable[[], Answer]) -> Answer:
        """Call `act`, waiting out any outage of the database."""
        while True:
            with suppress(Unavailable):
                return act()
            if self.stopping.wait(OUTAGE_PAUSE_SECONDS):
                raise Stopping

    def _watch(self, child: Child, attempt: Attempt) -> tuple[str, str] | None:
        """Wait while the child should run. Returns the code and detail of a limit it exceeds."""
        seconds, megabytes = self._settings.job_seconds, self._settings.job_memory_mb
        deadline = time.monotonic() + seconds
        running = select(tables.jobs.c.id).filter_by(
            id=attempt.job_id, status="running", attempt_id=attempt.id
        )
        while True:
            if child.wait(WATCH_SECONDS) or self.stopping.is_set():
                return None
            if time.monotonic() > deadline:
                return "time_limit", (
                    f"The job ran past its limit of {seconds:g} s. "
                    "Use less data, or raise FACTORSCREEN_JOB_SECONDS."
                )
            if child.resident_bytes > megabytes * 2**20:
                return "memory_limit", (
                    f"The job passed its limit of {megabytes} MB. "
                    "Use less data, or raise FACTORSCREEN_JOB_MEMORY_MB."
                )
            with suppress(Unavailable):
                if not self._database.scalars(running):
                    return None  # cancelled, taken over, or just finished
