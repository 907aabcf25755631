"""Move an installation from SQLite to PostgreSQL, in one transaction that checks every row."""

import sqlite3
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import psycopg
from alembic import command
from alembic.util import CommandError
from pydantic import SecretStr, ValidationError
from sqlalchemy import (
    JSON,
    URL,
    Connection,
    MetaData,
    NullPool,
    Row,
    Table,
    Text,
    cast,
    create_engine,
    func,
    select,
    tuple_,
)
from sqlalchemy.exc import ArgumentError, DBAPIError

from factorscreen.errors import Refusal
from factorscreen.server.jobs.queue import (
    enqueue,
)
from factorscreen.server.settings import Settings
from factorscreen.server.store import backup, jobs
from factorscreen.server.store.database import Database, bulk_insert, make_private_file
from factorscreen.server.store.migrate import alembic_config, migrate
from factorscreen.server.store.tables import metadata

BATCH_BYTES = 4_000_000
CELL_BYTES = 50  # about what Python needs for a value, besides its content

Rows = list[Row[*tuple[Any, ...]]]


def move(settings: Settings, url: str, report: Callable[[str, int], None]) -> Path | None:
    """Gives the new file of the admin key, if there is one. `report` gets each table's count."""
    moved = _settings_at(url, settings)
    with _as_refusal(), _source(settings.url) as source, _target(moved.url) as target:
        for table in metadata.sorted_tables:
            report(table.name, _copy(table, source, target))
        _queue_jobs(target)
        # Before the commit, so that no failure can leave the data there without its key.
        return _copy_key(settings.admin_key_file, moved.admin_key_file)


def _settings_at(url: str, settings: Settings) -> Settings:
    try:
        moved = Settings(data_dir=settings.data_dir, database_url=SecretStr(url))
        named = moved.url.drivername == "postgresql+psycopg" and moved.url.database
    except (ArgumentError, ValidationError):
        named = False
    # After a second @, part of the password would pass for the host, which errors quote.
    if not named or url.count("@") > 1:
        raise Refusal(
            "invalid_url",
            "Write the URL as postgresql://user@host/name, and put the password in PGPASSWORD.",
        )
    return moved


@contextmanager
def _as_refusal() -> Iterator[None]:
    try:
        yield
    except (DBAPIError, psycopg.Error, sqlite3.Error) as error:
        # The first line is the driver's reason; later ones may quote a row.
        reason = str(getattr(error, "orig", error)).partition("\n")[0]
        raise Refusal("move_failed", f"The move failed ({reason}). SQLite is unchanged.") from None


@contextmanager
def _source(url: URL) -> Iterator[Connection]:
    """Upgraded only within a transaction, so that the release that wrote it still opens it."""
    with (
        backup.held_alone(url) as driver,
        create_engine("sqlite://", creator=lambda: driver).connect() as connection,
    ):
        connection.begin()  # or Alembic would begin a transaction of its own, and commit it
        driver.execute("PRAGMA foreign_keys=OFF")  # as migrations need; PostgreSQL checks them
        driver.execute("BEGIN")
        try:
            command.upgrade(alembic_config(connection), "head")
        except CommandError as error:
            raise Refusal(
                "database_too_new",
                f"A later factorscreen wrote this database ({error}). Upgrade this one.",
            ) from None
        yield connection


@contextmanager
def _target(url: URL) -> Iterator[Connection]:
    """A transaction that has the new, empty tables to itself."""
    # Not the service's engine, whose limits are for short requests. Nothing is prepared, since a
    # plan made while a table was small would go on scanning it as it grows.
    options = {"connect_timeout": 10, "client_encoding": "UTF8", "prepare_threshold": None}
    engine = create_engine(url, poolclass=NullPool, connect_args=options)
    with engine.connect() as connection:
        _check_usable(connection)  # first, so that a database that is refused is not migrated
    with closing(Database(url)) as database:
        migrate(database)
    with engine.begin() as connection:
        connection.exec_driver_sql(f"LOCK TABLE {', '.join(metadata.tables)}")
        _check_usable(connection)
        yield connection


def _check_usable(target: Connection) -> None:
    if target.scalar(select(func.current_setting("server_encoding"))) != "UTF8":
        raise Refusal("target_not_utf8", "Create the PostgreSQL database with the encoding UTF8.")
    present = MetaData()
    present.reflect(target, only=lambda name, _: name != "alembic_version")
    for name, table in sorted(present.tables.items()):
        if target.scalar(select(1).select_from(table).limit(1)):
            raise Refusal(
                "target_not_empty",
                f"The PostgreSQL database holds data, in the table {name}. "
                "Create a new one, and do not start the service on it before the move.",
            )


def _copy(table: Table, source: Connection, target: Connection) -> int:
    """Each batch is read back and compared. Both databases sort the primary key alike."""
    # JSON goes as its text, which needs no parsing and tells a JSON null from SQL's.
    cells = (cast(c, Text).label(c.name) if isinstance(c.type, JSON) else c for c in table.c)
    in_order = select(*cells).order_by(*table.primary_key)
    differs = Refusal("copy_differs", f"The copy of {table.name} differs, so nothing was moved.")
    for batch in _batches(source.execute(in_order)):
        columns = dict(zip(table.c.keys(), zip(*batch, strict=True), strict=True))
        bulk_insert(target, table, columns)
        first = tuple(columns[key.name][0] for key in table.primary_key)
        written = in_order.where(tuple_(*table.primary_key) >= first).limit(len(batch))
        if target.execute(written).all() != batch:
            raise differs
    counting = select(func.count()).select_from(table)
    count = target.execute(counting).scalar_one()
    if count != source.scalar(counting):
        raise differs
    target.exec_driver_sql(f"ANALYZE {table.name}")  # or the first queries are planned blind
    return count


def _batches(rows: Iterable[Row[*tuple[Any, ...]]]) -> Iterator[Rows]:
    """By size and not by count, since a row may hold megabytes."""
    batch: Rows = []
    size = 0
    for row in rows:
        batch.append(row)
        size += CELL_BYTES * len(row) + sum(len(c) for c in row if isinstance(c, str | bytes))
        if size >= BATCH_BYTES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _queue_jobs(target: Connection) -> None:
    """DBOS's tables are not copied: all that a job needs is in its own row."""
    for id in sorted(target.scalars(jobs.BACKLOG)):
        enqueue(target, id)


def _copy_key(file: Path, new_file: Path) -> Path | None:
    if not file.exists():
        return None
    key = file.read_bytes()
    new_file.unlink(missing_ok=True)  # whatever key it holds, the empty database had none
    make_private_file(new_file)
    new_file.write_bytes(key)
    return new_file
