"""Copy a SQLite database to a file and back. PostgreSQL has `pg_dump` for this."""

import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from sqlalchemy import URL

from factorscreen.errors import Refusal
from factorscreen.server.store.database import make_private_file


def back_up(url: URL, target: Path) -> None:
    """Safe while the service runs. `target` appears only once it is whole."""
    if target.exists():
        raise Refusal("file_exists", f"{target} exists. Choose a new name.")
    with _copy_beside(_sqlite_path(url), target) as draft:
        draft.replace(target)


def restore(url: URL, source: Path) -> Path | None:
    """Put the backup in the database's place, and give the path to which the old one was moved."""
    target = _sqlite_path(url)
    with _copy_beside(source, target) as draft:
        existed, aside = target.exists(), _move_aside(target)
        draft.replace(target)
    return aside if existed else None


@contextmanager
def held_alone(url: URL) -> Iterator[sqlite3.Connection]:
    """While this connection lasts, no other can be open."""
    with closing(_open_checked(_sqlite_path(url))) as connection:
        try:
            # In this mode the lock outlasts its transaction, and even an idle reader denies it.
            connection.executescript("PRAGMA locking_mode=EXCLUSIVE; BEGIN EXCLUSIVE; ROLLBACK;")
        except sqlite3.Error as error:
            _refuse_if_in_use(error)
            raise
        yield connection


@contextmanager
def _copy_beside(source: Path, target: Path) -> Iterator[Path]:
    """A checked copy of `source`, from where a rename can put it at `target`."""
    target.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with (
        closing(_open_checked(source)) as origin,
        tempfile.TemporaryDirectory(dir=target.parent) as folder,
    ):
        draft = Path(folder) / target.name
        make_private_file(draft)
        try:
            with closing(sqlite3.connect(draft)) as copy:
                origin.backup(copy)
                copy.execute("PRAGMA journal_mode=DELETE")  # one file, wherever it is opened
                if copy.execute("PRAGMA integrity_check").fetchall() != [("ok",)]:
                    raise sqlite3.DatabaseError
        except sqlite3.OperationalError as error:
            raise Refusal("copy_failed", f"{target} could not be written ({error}).") from None
        except sqlite3.DatabaseError:
            raise Refusal("bad_backup", f"{source} is damaged. Use an earlier backup.") from None
        yield draft


def _sqlite_path(url: URL) -> Path:
    if url.get_backend_name() != "sqlite" or not url.database:
        raise Refusal(
            "not_sqlite", "This is for SQLite. For PostgreSQL use pg_dump and pg_restore."
        )
    return Path(url.database)


def _open(path: Path, **options: Any) -> sqlite3.Connection:
    """Without making the file where there is none."""
    return sqlite3.connect(f"{path.resolve().as_uri()}?mode=rw", uri=True, **options)


def _open_checked(path: Path) -> sqlite3.Connection:
    try:
        connection = _open(path)
        connection.execute("SELECT 1 FROM alembic_version, screenings LIMIT 1")
    except sqlite3.Error as error:
        _refuse_if_in_use(error)
        raise Refusal("bad_backup", f"{path} is not a factorscreen database ({error}).") from None
    return connection


def _move_aside(path: Path) -> Path:
    try:
        with closing(_open(path, timeout=0)) as connection:
            # Fails while anyone else has the database open, and folds its log into the file.
            connection.execute("PRAGMA journal_mode=DELETE")
    except sqlite3.Error as error:
        _refuse_if_in_use(error)
        # A damaged database is the usual reason to restore. It is moved as it is.
    aside = path.with_name(f"{path.name}.replaced-{datetime.now(UTC):%Y%m%dT%H%M%S%f}")
    for suffix in ("", "-wal", "-shm"):
        with suppress(FileNotFoundError):
            Path(f"{path}{suffix}").rename(f"{aside}{suffix}")
    return aside


def _refuse_if_in_use(error: sqlite3.Error) -> None:
    if error.sqlite_errorcode & 0xFF == sqlite3.SQLITE_BUSY:
        raise Refusal("database_in_use", "Stop the service and its workers first.") from None
