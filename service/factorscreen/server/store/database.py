"""Connections and transactions, alike on SQLite and PostgreSQL."""

import fcntl
import sqlite3
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from itertools import chain, islice
from pathlib import Path
from typing import Any

import orjson
import psycopg
from psycopg.errors import ReadOnlySqlTransaction
from sqlalchemy import (
    URL,
    Column,
    ColumnElement,
    Connection,
    Engine,
    RowMapping,
    Table,
    create_engine,
    event,
    exc,
    sql,
)

from factorscreen.errors import Refusal, Unavailable
from factorscreen.resources.base import Item, Page, Paging
from factorscreen.server.logs import log
from factorscreen.server.store import rows, spare, sqlite, tables
from factorscreen.server.store.postgres import Postgres
from factorscreen.server.store.sqlite import WAIT_SECONDS

ROWS_PER_STATEMENT = 500
CHECKPOINT_SECONDS = 0.1

Query = sql.Select[*tuple[Any, ...]]

_OUTAGES = (
    exc.OperationalError,
    exc.InterfaceError,
    exc.TimeoutError,
    sqlite3.OperationalError,
    psycopg.OperationalError,
)
_BROKEN_CONSTRAINTS = (exc.IntegrityError, sqlite3.IntegrityError, psycopg.IntegrityError)


class Clash(Refusal):
    """A unique or foreign-key constraint failed, because of a concurrent write."""

    status = 409


class Database:
    def __init__(self, url: URL) -> None:
        self.url = url
        self.is_sqlite = url.get_backend_name() == "sqlite"
        self.postgres: Postgres | None = None
        if self.is_sqlite and url.database not in (None, "", ":memory:"):
            sqlite.check_version()
            self.engine = _sqlite_engine(url, WAIT_SECONDS)
            self._writer = _sqlite_engine(url, 0)
            self._stager = _sqlite_engine(url, 0, synchronous="NORMAL")
            self._folder, self._steps = Path(url.database or "").parent, 0
        elif url.drivername == "postgresql+psycopg":
            self.postgres = Postgres(url, _engine)
            self.engine = self._writer = self._stager = self.postgres.engine
        else:
            raise Refusal(
                "unsupported_database",
                "FACTORSCREEN_DATABASE_URL must name a SQLite file (sqlite:///path) "
                "or a PostgreSQL database (postgresql://user@host/name).",
            )

    @contextmanager
    def read(self) -> Iterator[Connection]:
        with as_refusals(), self.engine.connect() as connection:
            yield connection

    @contextmanager
    def write(self, lock: str | None = None, staged: bool = False) -> Iterator[Connection]:
        """A transaction, durable when the block ends. `lock` names an advisory lock to hold.

        No answer may rest on a `staged` one: on SQLite it is durable only with the next that is
        not, which syncs the whole log. PostgreSQL could lose it while we live on, so it syncs all.
        """
        with as_refusals(), (self._stager if staged else self._writer).begin() as connection:
            if self.is_sqlite:
                sqlite.as_writer(connection.connection.driver_connection, folder=self._folder)
            elif lock:
                advisory_lock(connection, lock)
            yield connection

    @contextmanager
    def restructure(self) -> Iterator[Connection]:
        """A transaction for migrations. On SQLite the caller must check the foreign keys."""
        with as_refusals(), self._writer.begin() as connection:
            if self.is_sqlite:
                # A table is changed by copying and dropping it, which enforced keys forbid.
                driver: Any = connection.connection.driver_connection
                connection.detach()  # so that no one else gets this connection
                driver.execute("PRAGMA foreign_keys=OFF")
                sqlite.as_writer(driver)
            advisory_lock(connection, "migration")
            yield connection

    def ask(self, statement: str, *values: object) -> list[Any]:
        """`run` a query outside any transaction, which on PostgreSQL saves two round trips."""
        with self.read() as connection:
            if self.is_sqlite:
                return run(connection, statement, *values)
            with driver_of(connection) as driver:
                driver.autocommit = True
                try:
                    return run(connection, statement, *values)
                finally:
                    if not driver.closed:
                        driver.autocommit = False

    def all(self, query: Query) -> Sequence[RowMapping]:
        with self.read() as connection:
            return connection.execute(query).mappings().all()

    def scalars(self, query: Query) -> Sequence[Any]:
        with self.read() as connection:
            return connection.scalars(query).all()

    def get(self, table: Table, **equal: object) -> RowMapping:
        with self.read() as connection:
            return rows.get(connection, table, **equal)

    def page(self, query: Query, paging: Paging, item: Callable[[RowMapping], Item]) -> Page[Item]:
        """Keyset pagination by id, newest first. `item` makes an item of a row."""
        id, limit = query.selected_columns["id"], paging.limit
        if paging.cursor is not None:
            query = query.where(id < paging.cursor)
        found = self.all(query.order_by(id.desc()).limit(limit + 1))
        cursor = found[limit - 1]["id"] if len(found) > limit else None
        return Page(items=[item(row) for row in found[:limit]], next=cursor)

    def execute(self, statement: sql.Executable) -> None:
        """In a transaction of its own."""
        with self.write() as connection:
            connection.execute(statement)

    def check_writable(self) -> None:
        """Raise `Unavailable` if PostgreSQL would refuse a write. Nothing is written or locked."""
        self.all(sql.select(tables.workers).where(sql.false()).with_for_update())

    def delete_in_batches(
        self, key: Column[str], *conditions: ColumnElement[bool], still: bool = False
    ) -> None:
        """Delete the rows with each `key` that meets `conditions`; if `still`, they must yet hold.

        They are sought outside the transactions, so that no screening waits for the search.
        """
        query, last = sql.select(key).where(*conditions).order_by(key).limit(ROWS_PER_STATEMENT), ""
        while found := self.scalars(query.where(key > last)):
            self.execute(key.table.delete().where(key.in_(found), *(conditions if still else ())))
            self.pause()
            last = found[-1]

    def pause(self) -> None:
        """Call between the transactions of a long write.

        SQLite has one writer. Its log gathers a few of them for one checkpoint, unless the disk is
        tight, or others are writing, who would have to wait for the larger sync.
        """
        if self.is_sqlite:
            self._steps += 1
            alone = not sqlite.give_way(self._folder)
            may_gather = alone and sqlite.has_ample_room(self._folder)
            if not may_gather or self._steps >= sqlite.STEPS_PER_CHECKPOINT:
                self.checkpoint()
                sqlite.give_way(self._folder)

    def forget_deleted(self) -> None:
        """VACUUM SQLite, so that its files keep no deleted data. Writers wait meanwhile."""
        if not self.is_sqlite:
            return
        asked, mark = time.time(), Path(f"{self.url.database}.vacuum")
        with as_refusals(), mark.open("a") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            # It holds the start of the latest VACUUM, which served all who were waiting by then.
            began = time.time()
            if not asked < float(mark.read_text() or 0) <= began:
                sqlite.rebuild(self._writer)
                with suppress(OSError):
                    mark.write_text(str(began))

    def empty_log(self) -> None:
        """Drop the old pages in SQLite's log, unless a backup needs them. Writers hardly wait."""
        if self.is_sqlite:
            with suppress(*_OUTAGES):
                sqlite.empty_log(self._writer)

    def checkpoint(self) -> None:
        """Copy SQLite's log into its file, if that can be done now."""
        if self.is_sqlite:
            self._steps = 0
            with suppress(*_OUTAGES):
                sqlite.checkpoint(self._writer, self._folder)

    @contextmanager
    def checkpointing(self) -> Iterator[None]:
        """Tend SQLite's WAL and spare from a thread. Every long-lived process needs this."""
        stopping, file = threading.Event(), Path(self.url.database or "")

        def keep_up() -> None:
            while self.is_sqlite and not stopping.wait(CHECKPOINT_SECONDS):
                with suppress(OSError):
                    # Only checkpoints write the file, so a new mtime means one has just run.
                    if abs(time.time() - file.stat().st_mtime) >= CHECKPOINT_SECONDS:
                        self.checkpoint()
                    spare.keep(self.url)

        thread = threading.Thread(target=keep_up, name="checkpoints")
        thread.start()
        try:
            yield
        finally:
            stopping.set()
            thread.join()

    def close(self) -> None:
        self.engine.dispose()
        self._writer.dispose()
        self._stager.dispose()
        if self.postgres:
            self.postgres.close()


def advisory_lock(connection: Connection, lock: str) -> None:
    """Hold `lock` until the transaction ends. SQLite has only one writer, and needs none."""
    if connection.dialect.name == "postgresql":
        key = sql.func.hashtextextended(lock, 0)
        connection.execute(sql.select(sql.func.pg_advisory_xact_lock(key)))


@contextmanager
def driver_of(connection: Connection) -> Iterator[Any]:
    """The driver's own connection, for the hot path: SQLAlchemy costs more than a small query."""
    try:
        yield connection.connection.driver_connection
    except (psycopg.OperationalError, ReadOnlySqlTransaction):
        connection.invalidate()
        raise


def run(connection: Connection, statement: str, *values: object) -> list[Any]:
    """On the driver, with a ? for each value. Gives its rows, if any."""
    if connection.dialect.name == "postgresql":
        statement = statement.replace("?", "%s")
    with driver_of(connection) as driver:
        cursor = driver.execute(statement, values)
        return cursor.fetchall() if cursor.description else []


def bulk_insert(connection: Connection, table: Table, columns: Mapping[str, Sequence[Any]]) -> None:
    """Insert rows that are given as named columns."""
    if connection.dialect.name == "sqlite":  # whose driver is slow to bind a null
        columns = {name: own for name, own in columns.items() if _has_a_value(own)}
    target, values = f"{table.name} ({', '.join(columns)})", zip(*columns.values(), strict=True)
    with driver_of(connection) as driver:
        if connection.dialect.name == "postgresql":
            with driver.cursor() as cursor, cursor.copy(f"COPY {target} FROM STDIN") as copy:
                for row in values:
                    copy.write_row(row)
            return
        # Not `executemany`, which releases and reacquires the GIL for every row.
        marks = f"({','.join('?' * len(columns))})"
        while part := list(islice(values, ROWS_PER_STATEMENT)):
            statement = f"INSERT INTO {target} VALUES {','.join([marks] * len(part))}"
            driver.execute(statement, tuple(chain.from_iterable(part)))


def _has_a_value(column: Sequence[Any]) -> bool:
    return bool(column) and (column[0] is not None or column.count(None) < len(column))


def make_private_file(path: Path) -> None:
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    if not path.exists():  # opening a database that this process holds would drop its locks
        path.touch(mode=0o600)


@contextmanager
def as_refusals() -> Iterator[None]:
    try:
        yield
    except _BROKEN_CONSTRAINTS:
        raise Clash("changed_meanwhile", "Another request changed this. Try again.") from None
    except (*_OUTAGES, exc.InternalError, ReadOnlySqlTransaction) as error:
        cause = getattr(error, "orig", error)
        read_only = isinstance(cause, ReadOnlySqlTransaction) or "is read-only" in str(cause)
        if not (read_only or isinstance(error, _OUTAGES)):
            raise
        # The first line is the driver's reason; later ones may quote a row.
        log("database_unavailable", "error", reason=str(cause).partition("\n")[0])
        state = "read-only, as after a failover" if read_only else "unreachable, busy or full"
        raise Unavailable(
            "database_unavailable", f"The database is {state}. Try again shortly."
        ) from None


def _engine(url: URL, **options: Any) -> Engine:
    return create_engine(
        url,
        hide_parameters=True,
        json_serializer=lambda value: orjson.dumps(value).decode(),
        json_deserializer=orjson.loads,
        **{"pool_timeout": WAIT_SECONDS} | options,
    )


def _sqlite_engine(url: URL, busy_seconds: float, synchronous: str = "FULL") -> Engine:
    # The connection that was used last, since a commit empties the page cache of every other.
    options = {"max_overflow": -1, "pool_use_lifo": True}
    engine = _engine(url, connect_args={"timeout": WAIT_SECONDS}, **options)

    @event.listens_for(engine, "connect")
    def configure(driver: sqlite3.Connection, _record: object) -> None:
        driver.execute(f"PRAGMA busy_timeout={1000 * busy_seconds:.0f}")
        driver.execute(f"PRAGMA synchronous={synchronous}")

    return engine
