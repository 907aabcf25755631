"""Bring a database up to date, in one transaction. A lock serialises concurrent starts."""

import fcntl
import sqlite3
import time
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.resources import files
from pathlib import Path
from typing import TYPE_CHECKING

from dbos import DBOS
from sqlalchemy import Connection, inspect, text
from sqlalchemy.exc import DBAPIError, OperationalError

from factorscreen.errors import Refusal, Unavailable
from factorscreen.server.logs import log
from factorscreen.server.store.database import Database, make_private_file

if TYPE_CHECKING:
    from alembic.config import Config

RETRY_SECONDS = 1

_MIGRATIONS = files("factorscreen_migrations")


def alembic_config(connection: Connection) -> "Config":
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(_MIGRATIONS).replace("%", "%%"))
    return config


def migrate(database: Database) -> None:
    try:
        with _file_lock(database):
            with database.restructure() as connection:
                _upgrade(connection)
            DBOS.migrate(database.engine.url.render_as_string(hide_password=False))
    except (Unavailable, DBAPIError, sqlite3.Error) as error:
        # Waiting does not cure the others, such as a missing privilege.
        kind = Unavailable if isinstance(error, Unavailable | OperationalError) else Refusal
        cause = error.__context__ if isinstance(error, Unavailable) else error
        reason = str(getattr(cause, "orig", cause)).partition("\n")[0]
        raise kind(
            "database_unavailable",
            f"The database {database.url.set(query={})} cannot be used ({reason}). "
            "Check FACTORSCREEN_DATABASE_URL, and that the database is up and writable.",
        ) from None


def migrate_when_up(database: Database) -> None:
    """Wait out an outage of PostgreSQL first. A wrong password or name is still an error."""
    while True:
        try:
            return migrate(database)
        except Unavailable as outage:
            if not database.postgres or database.postgres.turns_us_away():
                raise
            log("waiting_for_database", "warning", reason=outage.detail)
        time.sleep(RETRY_SECONDS)


def _upgrade(connection: Connection) -> None:
    if (before := _revision(connection)) == latest_revision():
        return
    from alembic import command, util  # slow to import, and most starts have nothing to do

    try:
        command.upgrade(alembic_config(connection), "head")
    except util.CommandError as error:
        raise Refusal(
            "database_too_new",
            f"A later factorscreen wrote this database ({error}). Upgrade this one.",
        ) from None
    _check_foreign_keys(connection)
    log("migrated", before=before, after=_revision(connection))


def latest_revision() -> str:
    """Each migration's file is named for its revision, and they count up."""
    names = (file.name for file in (_MIGRATIONS / "versions").iterdir())
    return max(name.partition("_")[0] for name in names if name.endswith(".py"))


def _revision(connection: Connection) -> str | None:
    if not inspect(connection).has_table("alembic_version"):
        return None
    return connection.scalar(text("SELECT version_num FROM alembic_version"))


def _check_foreign_keys(connection: Connection) -> None:
    if connection.dialect.name != "sqlite":
        return
    if orphan := connection.exec_driver_sql("PRAGMA foreign_key_check").first():
        raise Refusal(
            "migration_failed",
            f"The upgrade was undone: a row of {orphan.table} would refer to a missing row of "
            f"{orphan.parent}. The earlier version still opens the database. Report this.",
        )


@contextmanager
def _file_lock(database: Database) -> Iterator[None]:
    """A file lock, since SQLite's busy timeout does not cover a change of journal mode."""
    if not database.is_sqlite:
        yield
        return
    lock = Path(f"{database.url.database}.lock")
    make_private_file(lock)
    with lock.open() as handle:
        fcntl.flock(handle, fcntl.LOCK_EX)
        make_private_file(lock.with_suffix(""))
        with database.read() as connection:
            connection.exec_driver_sql("PRAGMA journal_mode=WAL")
        yield
