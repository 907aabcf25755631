"""A worker's child processes. One that has finished a small job is reused for the next."""

import multiprocessing
import multiprocessing.forkserver
import multiprocessing.resource_tracker
import os
import queue
import signal
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from multiprocessing.context import ForkProcess, ForkServerContext
from multiprocessing.process import BaseProcess

import psutil

from factorscreen.server.jobs.child import Attempt, compute
from factorscreen.server.settings import Settings

STOP_SIGNALS = signal.SIGTERM, signal.SIGINT
MOST_IDLE_BYTES = 400 * 2**20
EXIT_SECONDS = 10
IDLE_SECONDS = 300


def start_shielded(process: BaseProcess) -> None:
    """Start it with STOP_SIGNALS blocked, which Ctrl-C and systemd send to the whole group.

    A fork server that is started for it inherits the mask, and hands it on.
    """
    if not isinstance(process, ForkProcess):  # the others start a tracker, which clears the mask
        multiprocessing.resource_tracker.ensure_running()
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, STOP_SIGNALS)
    try:
        process.start()
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)


class Child:
    def __init__(self, context: ForkServerContext, settings: Settings, make_handlers: str) -> None:
        self._pipe, other_end = context.Pipe()
        self.process = context.Process(target=compute, args=(settings, make_handlers, other_end))
        start_shielded(self.process)  # only the worker should act, and hand its jobs back
        other_end.close()
        self.is_free = True

    def begin(self, attempt: Attempt) -> None:
        self.is_free = False
        with suppress(OSError):  # it has just died, which `wait` will tell
            self._pipe.send(attempt)

    def wait(self, seconds: float) -> bool:
        """Whether it has finished its attempt, or died, within `seconds`."""
        if not self._pipe.poll(seconds):
            return False
        try:
            self.is_free = self._pipe.recv()
        except (EOFError, OSError):
            self.process.join(EXIT_SECONDS)  # for its own exit code
        return True

    @property
    def resident_bytes(self) -> int:
        with suppress(psutil.NoSuchProcess):
            return psutil.Process(self.process.pid).memory_info().rss
        return 0

    def end(self) -> int | None:
        self.process.kill()
        self.process.join()
        self._pipe.close()
        return self.process.exitcode


class Pool:
    """Children are forked from a process with all imports done, which the first job starts."""

    def __init__(self, settings: Settings, make_handlers: str, preload: Sequence[str]) -> None:
        os.environ["PYTHONSAFEPATH"] = "1"
        context = multiprocessing.get_context("forkserver")
        context.set_forkserver_preload([compute.__module__, *preload])
        self._new_child = partial(Child, context, settings, make_handlers)
        self._most_idle_bytes = min(MOST_IDLE_BYTES, settings.job_memory_mb * 2**20)
        self._idle: queue.LifoQueue[Child] = queue.LifoQueue()
        self._lent: set[Child] = set()
        self._taking, self._used_at = threading.Lock(), time.monotonic()

    def take(self) -> Child:
        with self._taking:
            child = self._living_idle_child() or self._new_child()
            self._lent.add(child)
        return child

    def end_unused(self) -> None:
        """When no job has come for long, end all processes. They hold a third of the memory."""
        with self._taking:
            if not self._lent and time.monotonic() - self._used_at > IDLE_SECONDS:
                while not self._idle.empty():
                    self._idle.get().end()
                multiprocessing.forkserver._forkserver._stop()  # type: ignore[attr-defined]

    def give_back(self, child: Child) -> int | None:
        """Returns 0 if the child finished its attempt. Otherwise kills it, for its exit code."""
        finished = child.is_free  # now, since another thread may take it once it is idle
        is_kept = finished and child.resident_bytes < self._most_idle_bytes
        exit_code = None if is_kept else child.end()
        with self._taking:
            self._lent.remove(child)
            self._used_at = time.monotonic()
            if is_kept:
                self._idle.put(child)
        return 0 if finished else exit_code

    def _living_idle_child(self) -> Child | None:
        while not self._idle.empty():
            if (child := self._idle.get()).process.is_alive():
                return child
            child.end()
        return None
