"""Room on SQLite's disk: who may take it, and how it comes back."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from sqlalchemy import func, select

from factorscreen.errors import NoSpace, Unavailable
from factorscreen.server.store import documents
from factorscreen.server.store.tables import chunks
from tests.acceptance.support import migrated_database
from tests.acceptance.volumes import MB, fill, small_volume


@pytest.fixture
def disk(tmp_path):
    with small_volume(tmp_path, 64) as disk:
        yield disk


@pytest.fixture
def database(disk):
    with migrated_database(disk, postgres=None) as database:
        yield database


def save(database, megabytes, **options):
    return documents.save(database, np.ones(megabytes * MB, np.uint8), **options)


def size_of(database, suffix=""):
    return Path(database.url.database + suffix).stat().st_size


def test_the_file_shrinks_with_a_delete_from_its_middle_and_the_log_stays_short(database):
    first, last = save(database, 20), save(database, 20)
    documents.purge(database, first)
    assert size_of(database) < 22 * MB
    assert size_of(database, "-wal") < 3 * MB
    assert documents.load(database, last).sum() == 20 * MB


def test_a_file_of_an_earlier_release_reuses_its_pages_and_shrinks_after_an_erasure(disk):
    with closing(sqlite3.connect(disk / "test.db")) as old:
        old.executescript("PRAGMA page_size=8192; PRAGMA journal_mode=WAL;")
    with migrated_database(disk, postgres=None) as database:
        for _ in range(2):
            documents.purge(database, save(database, 40))
            assert size_of(database) > 40 * MB
        database.forget_deleted()
        documents.purge(database, save(database, 40))
        assert size_of(database) < 2 * MB


def test_a_write_stops_when_another_takes_its_room(database, disk):
    with pytest.raises(NoSpace, match="beyond the reserve"):
        save(database, 30, check=lambda _: (disk / "other").write_bytes(bytes(30 * MB)))
    assert database.scalars(select(func.count()).select_from(chunks)) == [0]


def test_a_disk_that_fills_between_the_check_and_the_write_is_named(database, disk):
    database.empty_log()
    with pytest.raises(NoSpace, match="disk is full"):
        save(database, 2, check=lambda _: fill(disk))


def test_an_erasure_may_use_the_reserve(database):
    with pytest.raises(NoSpace):
        save(database, 55)
    assert documents.load(database, save(database, 55, use_reserve=True)).size == 55 * MB


def test_a_rewrite_that_does_not_fit_gives_its_room_back(database, disk):
    save(database, 40)
    with pytest.raises(Unavailable):
        database.forget_deleted()
    assert shutil.disk_usage(disk).free > 20 * MB
