"""Disk space: the reserve that only single screenings and deletes may use, and getting it back."""

import shutil
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

import psycopg
from sqlalchemy import Column, Connection, Table, func, select

from factorscreen.errors import NoSpace, Unavailable
from factorscreen.server.store.database import ROWS_PER_STATEMENT, Database
from factorscreen.server.store.sqlite import file_size_limit

RESERVED_SHARE = 0.2
LARGEST_RESERVE = 512 * 2**20

_LARGE_BYTES = 2**20
_REMEDY = "Delete datasets or results, or enlarge the disk."
_USED_BYTES = (
    "SELECT (page_count - freelist_count) * page_size "
    "FROM pragma_page_count, pragma_freelist_count, pragma_page_size"
)


def check_room(database: Database, size: int, use_reserve: bool = False) -> None:
    """Refuse unless `size` more bytes leave the reserve. PostgreSQL tells no free space."""
    if not database.is_sqlite:
        return
    file = Path(database.url.database or "")

    def room_beside(used: int) -> float:
        disk, limit = shutil.disk_usage(file), file_size_limit()
        # Not just the disk's free space: the file has free pages, and the log new ones to copy.
        free = min(file.stat().st_size + disk.free, limit) - used
        return free if use_reserve else free - _reserve(min(disk.total, limit))

    with suppress(FileNotFoundError):  # every page in use is in one of the two, so spare the query
        if size <= room_beside(Path(f"{file}-wal").stat().st_size + file.stat().st_size):
            return
    with database.read() as connection:
        used: int = connection.exec_driver_sql(_USED_BYTES).scalar_one()
    if size > (room := room_beside(used)):
        raise NoSpace(
            "disk_full",
            f"The database's disk is too full: this needs {size / 2**20:,.1f} MB, and "
            f"{max(room, 0) / 2**20:,.1f} MB are free beyond the reserve for screenings. {_REMEDY}",
        )


@contextmanager
def naming_a_full_disk() -> Iterator[None]:
    """For large writes, which no retry helps. A screening gets 503, so that it is sent again."""
    try:
        yield
    except Unavailable as error:
        cause = getattr(error.__context__, "orig", error.__context__)
        full = getattr(cause, "sqlite_errorcode", None) == sqlite3.SQLITE_FULL
        if full or isinstance(cause, psycopg.errors.DiskFull):
            raise NoSpace("disk_full", f"The database's disk is full. {_REMEDY}") from None
        raise


@contextmanager
def room_to_reclaim(database: Database, size: int) -> Iterator[None]:
    """Hold ballast on PostgreSQL during a large write: `VACUUM` needs some pages of its own."""
    may_hold = select(func.has_database_privilege(func.current_database(), "TEMPORARY"))
    if database.is_sqlite or size < _LARGE_BYTES or not database.scalars(may_hold)[0]:
        yield
        return
    with database.read() as connection:
        connection.execution_options(isolation_level="AUTOCOMMIT")
        connection.exec_driver_sql("CREATE TEMP TABLE ballast AS SELECT generate_series(1, 10000)")
        try:
            yield
        finally:
            connection.exec_driver_sql("DROP TABLE pg_temp.ballast")


def delete_in_steps(
    database: Database,
    key: Column[str],
    ids: Sequence[str],
    then: Callable[[Connection], object] = lambda _: None,
) -> None:
    """In this order, in transactions so short that neither a screening nor the disk notices."""
    for start in range(0, len(ids), ROWS_PER_STATEMENT):
        some = ids[start : start + ROWS_PER_STATEMENT]
        with database.write() as connection:
            connection.execute(key.table.delete().where(key.in_(some)))
            then(connection)
        database.pause()


def reclaim(database: Database, table: Table) -> None:
    """Give back the room of deleted rows now. If that fails, the database does it later."""
    if database.is_sqlite:
        return database.checkpoint()
    with suppress(Unavailable), database.read() as connection:
        connection.execution_options(isolation_level="AUTOCOMMIT")
        connection.exec_driver_sql(f"VACUUM (SKIP_LOCKED) {table.name}")


def _reserve(volume: float) -> float:
    return min(RESERVED_SHARE * volume, LARGEST_RESERVE)
