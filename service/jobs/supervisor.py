"""Sees one job through: starts its child process, holds it to its limits, and tries again."""

import multiprocessing
import os
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from multiprocessing.process import BaseProcess

import psutil

from service.errors import Unavailable
from service.ids import new_id
from service.jobs.child import Attempt, MakeHandlers, compute
from service.logs import log
from service.settings import Settings
from service.store import jobs, rows, tables
from service.store.database import Database

MAX_ATTEMPTS = 3
WATCH_SECONDS = 0.1
OUTAGE_PAUSE_SECONDS = 1


class Supervisor:
    def __init__(
        self,
        settings: Settings,
        database: Database,
        make_handlers: MakeHandlers,
        preload: Sequence[str],
    ) -> None:
        self._settings = settings
        self._database = database
        self._make_handlers = make_handlers
        self.stopping = threading.Event()
        self.busy: set[str] = set()
        # Children are forked from a process with all imports done, and start in milliseconds.
        os.environ["PYTHONSAFEPATH"] = "1"
        self._processes = multiprocessing.get_context("forkserver")
        self._processes.set_forkserver_preload([compute.__module__, *preload])
        first = self._processes.Process(target=os.getpid)
        first.start()
        first.join()

    def see_through(self, job_id: str) -> None:
        """Returns once the job has ended or is another worker's; never, if this one is stopping."""
        self.busy.add(job_id)
        try:
            while not self.stopping.is_set():
                try:
                    if self._try(job_id):
                        return
                except Unavailable:
                    self.stopping.wait(OUTAGE_PAUSE_SECONDS)
        finally:
            self.busy.discard(job_id)
        threading.Event().wait()  # returning would tell DBOS that the job needs no recovery

    def _try(self, job_id: str) -> bool:
        """Make one attempt, and say whether this worker is done with the job."""
        attempt = Attempt(job_id, new_id())
        with self._database.write() as connection:
            if not jobs.begin(connection, job_id, attempt.id):
                return True
            number = rows.get(connection, tables.jobs, "job", id=job_id)["attempts"]
        if number > MAX_ATTEMPTS:
            attempt.fail(
                self._database,
                "worker_lost",
                f"The process that computed this job died {MAX_ATTEMPTS} times, most likely for "
                "lack of memory. Use less data, or give the workers more memory.",
            )
            return True
        log("job_started", job_id=job_id, attempt=number)
        exit_code, breach = self._run_child(attempt)
        log("job_stopped", job_id=job_id, exit_code=exit_code)
        while True:
            try:
                return self._settle(attempt, exit_code, breach)
            except Unavailable:
                if self.stopping.wait(OUTAGE_PAUSE_SECONDS):
                    return False

    def _settle(
        self, attempt: Attempt, exit_code: int | None, breach: tuple[str, str] | None
    ) -> bool:
        if breach:
            attempt.fail(self._database, *breach)
        elif exit_code == os.EX_TEMPFAIL or self.stopping.is_set():
            with self._database.write() as connection:
                if jobs.hand_back(connection, attempt.job_id, attempt.id):
                    return False
        return not self._is_running(attempt)

    def _run_child(self, attempt: Attempt) -> tuple[int | None, tuple[str, str] | None]:
        child = self._processes.Process(
            target=compute, args=(self._settings, self._make_handlers, attempt)
        )
        child.start()
        try:
            breach = self._watch(child, attempt)
        finally:
            child.kill()
            child.join()
        return child.exitcode, breach

    def _watch(self, child: BaseProcess, attempt: Attempt) -> tuple[str, str] | None:
        """Wait while the child should run. Gives the code and detail of a limit that it passed."""
        seconds, megabytes = self._settings.job_seconds, self._settings.job_memory_mb
        deadline = time.monotonic() + seconds
        while True:
            child.join(WATCH_SECONDS)
            if child.exitcode is not None or self.stopping.is_set():
                return None
            if time.monotonic() > deadline:
                return "time_limit", (
                    f"The job ran past its limit of {seconds:g} s. "
                    "Use less data, or raise FACTORSCREEN_JOB_SECONDS."
                )
            with suppress(psutil.NoSuchProcess):
                if psutil.Process(child.pid).memory_info().rss > megabytes * 2**20:
                    return "memory_limit", (
                        f"The job passed its limit of {megabytes} MB. "
                        "Use less data, or raise FACTORSCREEN_JOB_MEMORY_MB."
                    )
            with suppress(Unavailable):
                if not self._is_running(attempt):  # cancelled, or taken over
                    return None

    def _is_running(self, attempt: Attempt) -> bool:
        with self._database.read() as connection:
            return jobs.is_running(connection, attempt.job_id, attempt.id)
