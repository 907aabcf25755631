"""SQLite's settings, its one writer, and the checkpoints of its write-ahead log.

Before 3.51.3, a checkpoint that starts while a commit resets the log can corrupt the database (the
"WAL-reset bug" of sqlite.org/wal.html). So no connection checkpoints by itself, and `checkpoint`
copies pages only under a lock that every process respects: the writer's, or a reader's. A reader
of the log forbids its reset, and one that began with the whole log copied forbids the copying.
"""

import fcntl
import math
import os
import resource
import shutil
import sqlite3
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from sqlalchemy import Engine, Pool, event

from factorscreen.errors import Refusal

OLDEST_VERSION = (3, 35)  # for RETURNING
WAIT_SECONDS = 10
POLL_SECONDS = 0.0005
LOG_BYTES_KEPT = 72 * 2**20
STEPS_PER_CHECKPOINT = 64  # of a long write, each of about a megabyte
AMPLE_BYTES = 2**30
_POLLS_GIVEN_WAY = 10
_BEGIN_READING = "BEGIN; SELECT 1 FROM sqlite_master LIMIT 1;"


def check_version() -> None:
    if sqlite3.sqlite_version_info < OLDEST_VERSION:
        raise Refusal(
            "sqlite_too_old",
            f"This Python has SQLite {sqlite3.sqlite_version}, and factorscreen needs 3.35 or "
            "later. Use a newer Python or SQLite, or name PostgreSQL in FACTORSCREEN_DATABASE_URL.",
        )


@event.listens_for(Pool, "connect")
def _configure(driver: object, _record: object) -> None:
    """For every engine of the process, since DBOS makes its own."""
    if not isinstance(driver, sqlite3.Connection):
        return
    driver.executescript(
        f"PRAGMA wal_autocheckpoint=0; PRAGMA journal_size_limit={LOG_BYTES_KEPT};"
        "PRAGMA synchronous=FULL; PRAGMA fullfsync=ON; PRAGMA foreign_keys=ON;"
        "PRAGMA secure_delete=ON; PRAGMA cache_size=-32000;"
        "PRAGMA temp_store=MEMORY;"  # or a full temporary folder would fail a statement's journal
    )
    if driver.execute("PRAGMA page_count").fetchall() == [(0,)]:
        # Only a new file takes these: three records to a page, and it shrinks with each delete.
        driver.executescript("PRAGMA page_size=8192; PRAGMA auto_vacuum=FULL;")


def as_writer(driver: Any, statement: str = "BEGIN IMMEDIATE", folder: Path | None = None) -> None:
    """With the database's `folder`, it asks long writes to `give_way` while it waits."""
    # SQLite's own wait backs off to 100 ms, and would miss the gaps in a long write.
    deadline = time.monotonic() + WAIT_SECONDS
    with ExitStack() as waiting:
        while True:
            try:
                driver.execute(statement)
                return
            except sqlite3.OperationalError as error:
                busy = error.sqlite_errorcode & 0xFF == sqlite3.SQLITE_BUSY
                if not busy or time.monotonic() > deadline:
                    raise
            with suppress(OSError):
                if folder:
                    waiting.enter_context(_locked(folder, fcntl.LOCK_SH))
                    folder = None
            time.sleep(POLL_SECONDS)


def give_way(folder: Path) -> bool:
    """Let waiting writers go first, and tell whether there were any.

    SQLite keeps no queue, so they share a lock on its folder while they wait.
    """
    for polls in range(_POLLS_GIVEN_WAY):
        with suppress(OSError), _locked(folder, fcntl.LOCK_EX):
            return polls > 0
        time.sleep(POLL_SECONDS)
    return True


def has_ample_room(folder: Path) -> bool:
    """Whether a log of several steps is nothing to the disk, and far from its reserve."""
    return min(shutil.disk_usage(folder).free, file_size_limit()) > AMPLE_BYTES


def file_size_limit() -> float:
    limit, _ = resource.getrlimit(resource.RLIMIT_FSIZE)
    return math.inf if limit == resource.RLIM_INFINITY else limit


def checkpoint(engine: Engine, folder: Path) -> None:
    """Copy the log into the file, as far as readers allow. `engine` must not wait for locks."""
    with _driver(engine) as guard, _driver(engine) as copier:
        guard.executescript(_BEGIN_READING)
        _copy_log(copier)  # most of it, while others write
        guard.rollback()
        as_writer(guard, folder=folder)
        _copy_log(copier)  # what they added: the log starts anew only once all of it is copied


def rebuild(engine: Engine) -> None:
    """Leave nothing but live rows in the file, and nothing in the log.

    `secure_delete` is not enough: a row that moved between pages may have left a copy behind.
    """
    empty_log(engine)  # first, so that a reader who is in the way costs no copy of the database
    with closing(engine.raw_connection()) as pooled:
        driver = pooled.driver_connection
        pooled.detach()  # so that no one else gets these settings
        try:
            as_writer(driver, "PRAGMA temp_store=FILE")  # the copy may not fit in memory
            as_writer(driver, "PRAGMA auto_vacuum=FULL")  # for a file of an earlier release
            as_writer(driver, "VACUUM")
        finally:
            empty_log(engine)  # which a VACUUM that failed may have left filling the disk


def empty_log(engine: Engine) -> None:
    deadline = time.monotonic() + WAIT_SECONDS
    while not _truncate_log(engine):
        if time.monotonic() > deadline:
            raise sqlite3.OperationalError("a reader, such as a backup, still needs the log")
        time.sleep(10 * POLL_SECONDS)


def _truncate_log(engine: Engine) -> bool:
    with _driver(engine) as writer, _driver(engine) as copier, _driver(engine) as reader:
        as_writer(writer)
        if not _copy_log(copier):
            return False
        # TRUNCATE wants the writer's lock for itself, and copies without it if a commit is quicker.
        # A reader that began with the whole log copied forbids that, but not the truncation.
        reader.executescript(_BEGIN_READING)
        writer.rollback()
        return not copier.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]


def _copy_log(driver: sqlite3.Connection) -> bool:
    """Whether all of it is in the file now."""
    busy, pages, copied = driver.execute("PRAGMA wal_checkpoint(PASSIVE)").fetchone()
    return not busy and pages == copied


@contextmanager
def _locked(folder: Path, mode: int) -> Iterator[None]:
    """Not the database's file: closing that would drop the locks that SQLite holds on it."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, mode | fcntl.LOCK_NB)
        yield
    finally:
        os.close(descriptor)


@contextmanager
def _driver(engine: Engine) -> Iterator[Any]:
    """Its transaction is rolled back at the end."""
    with closing(engine.raw_connection()) as pooled:
        yield pooled.driver_connection
