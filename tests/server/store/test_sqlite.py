"""Checkpoints that cannot meet SQLite's WAL-reset bug, and files that keep nothing deleted."""

import random
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from pathlib import Path

import pytest
from dbos import DBOSClient
from sqlalchemy import Pool, event, make_url

from factorscreen.errors import Refusal
from factorscreen.server.store import sqlite
from factorscreen.server.store.database import Database
from tests.acceptance.support import eventually, migrated_database
from tests.server.jobs.worker import Worker


@pytest.fixture
def database(tmp_path):
    with migrated_database(tmp_path, postgres=None) as database:
        with database.write() as connection:
            connection.exec_driver_sql("CREATE TABLE notes (name TEXT PRIMARY KEY, body TEXT)")
        yield database


def file_of(database, suffix=""):
    return Path(database.url.database + suffix)


def commits_at_once(database, name):
    with closing(sqlite3.connect(file_of(database), timeout=0)) as rival:
        try:
            rival.executescript(f"INSERT OR REPLACE INTO notes VALUES ('{name}', '')")
        except sqlite3.OperationalError:
            return False
    return True


@contextmanager
def as_each_statement_starts(act):
    def trace(driver, *_):
        driver.set_trace_callback(act)

    event.listen(Pool, "checkout", trace)
    try:
        yield
    finally:
        event.remove(Pool, "checkout", trace)


@pytest.mark.parametrize("copied", [False, True])
def test_no_checkpoint_copies_a_log_that_was_reset_as_it_started(database, copied):
    """A reset changes the salt in the log's header."""
    log, starts = file_of(database, "-wal"), []

    def compete(statement):
        if "wal_checkpoint" in statement:
            salt, committed = log.read_bytes()[16:24], commits_at_once(database, "rival")
            starts.append((committed, log.read_bytes()[16:24] != salt))
        elif "IMMEDIATE" in statement:
            starts.append(file_of(database).stat().st_mtime_ns != written)

    if copied:  # so that the next commit resets the log
        database.checkpoint()
    written = file_of(database).stat().st_mtime_ns
    with as_each_statement_starts(compete):
        database.checkpoint()
    assert starts == [(True, copied), not copied, (False, False)]


def test_a_truncation_that_loses_the_lock_to_a_writer_copies_nothing(database):
    rival = sqlite3.connect(file_of(database), timeout=0)
    sizes = []

    def compete(statement):
        if "TRUNCATE" in statement and not sizes:
            rival.executescript(
                "INSERT INTO notes VALUES ('rival', zeroblob(100000)); BEGIN IMMEDIATE;"
            )
            sizes.append(file_of(database).stat().st_size)
        elif rival.in_transaction:
            sizes.append(file_of(database).stat().st_size)
            rival.rollback()

    with closing(rival), as_each_statement_starts(compete):
        database.forget_deleted()
    before, after = sizes
    assert after == before
    assert file_of(database, "-wal").stat().st_size == 0


def test_no_connection_checkpoints_by_itself_or_leaves_freed_pages_as_they_were(database):
    client = DBOSClient(system_database_url=str(database.url))
    for engine in (database.engine, client._sys_db.engine):
        with engine.connect() as connection:
            assert connection.exec_driver_sql("PRAGMA wal_autocheckpoint").scalar() == 0
            assert connection.exec_driver_sql("PRAGMA secure_delete").scalar() == 1
    client.destroy()


def test_only_a_staged_commit_goes_without_a_sync(database):
    for staged, level in [(False, 2), (True, 1), (False, 2)]:  # FULL is 2, and NORMAL 1
        with database.write(staged=staged) as connection:
            assert connection.exec_driver_sql("PRAGMA synchronous").scalar() == level


@pytest.mark.parametrize(("ample", "waited_for"), [(True, False), (False, False), (True, True)])
def test_a_long_write_gathers_its_steps_only_alone_and_with_room(
    database, monkeypatch, ample, waited_for
):
    monkeypatch.setattr(sqlite, "has_ample_room", lambda _: ample)
    monkeypatch.setattr(sqlite, "give_way", lambda _: waited_for)
    database.checkpoint()
    sizes, steps = {file_of(database).stat().st_size}, 2 * sqlite.STEPS_PER_CHECKPOINT
    for step in range(steps):
        with database.write(staged=True) as connection:
            connection.exec_driver_sql("INSERT INTO notes VALUES (?, zeroblob(50000))", (step,))
        database.pause()
        sizes.add(file_of(database).stat().st_size)
    assert len(sizes) - 1 == (2 if ample and not waited_for else steps)


def test_a_writer_is_seen_to_wait_until_it_has_its_turn(database):
    def write():
        with database.write():
            return sqlite.give_way(folder)

    folder = file_of(database).parent
    with ThreadPoolExecutor() as pool, database.write(staged=True):
        assert not sqlite.give_way(folder)
        seen_in_its_turn = pool.submit(write)
        eventually(lambda: sqlite.give_way(folder))
    assert not seen_in_its_turn.result()


def test_a_worker_alone_keeps_the_log_short(database, tmp_path):
    megabyte = 2**20
    with Worker(tmp_path, database):
        for count in range(1, 9):
            with database.write() as connection:
                connection.exec_driver_sql(
                    "INSERT INTO notes VALUES (?, zeroblob(?))", (count, megabyte)
                )
            eventually(lambda count=count: file_of(database).stat().st_size > count * megabyte)
        assert file_of(database, "-wal").stat().st_size < 8 * megabyte


def test_rows_that_moved_between_pages_leave_no_copy(database):
    chance = random.Random(0)
    notes = [
        (f"{chance.getrandbits(48):x}-{fate}", "x" * chance.randrange(2000))
        for fate in ("gone", "kept") * 2500
    ]
    with database.write() as connection:
        connection.exec_driver_sql("INSERT INTO notes VALUES (?, ?)", notes)
        connection.exec_driver_sql("DELETE FROM notes WHERE name LIKE '%-gone'")
    database.forget_deleted()
    stored = file_of(database).read_bytes() + file_of(database, "-wal").read_bytes()
    assert (stored.count(b"-gone"), b"-kept" in stored) == (0, True)


def test_a_sqlite_too_old_for_our_sql_is_refused(tmp_path, monkeypatch):
    url = make_url(f"sqlite:///{tmp_path / 'old.db'}")
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 35, 0))
    Database(url)
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 34, 1))
    with pytest.raises(Refusal, match=r"needs 3\.35 or later"):
        Database(url)
