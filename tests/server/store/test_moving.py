import gzip
import sqlite3
from contextlib import closing

import pytest
from sqlalchemy import create_engine, inspect, make_url

from factorscreen.errors import Refusal
from factorscreen.server.settings import Settings
from factorscreen.server.store import moving
from factorscreen.server.store.backup import restore
from factorscreen.server.store.tables import metadata
from tests.acceptance.stored import everything_stored
from tests.acceptance.support import POSTGRES
from tests.server.store.released import FIXTURES

needs_postgres = pytest.mark.skipif(not POSTGRES, reason="for the run on PostgreSQL")


@pytest.fixture
def settings(tmp_path):
    settings, backup = Settings(data_dir=tmp_path, database_url=None), tmp_path / "backup"
    backup.write_bytes(gzip.decompress((FIXTURES / "sqlite.backup.gz").read_bytes()))
    restore(settings.url, backup)
    in_source(settings, "PRAGMA journal_mode=WAL")
    return settings


def in_source(settings, statement):
    with closing(sqlite3.connect(settings.url.database, timeout=0)) as connection, connection:
        return connection.execute(statement).fetchall()


def in_target(url, statement):
    """Gives the names of its tables."""
    engine = create_engine(url)
    with engine.begin() as connection:
        connection.exec_driver_sql(statement)
        names = inspect(connection).get_table_names()
    engine.dispose()
    return names


def move(settings, url):
    counts = {}
    moving.move(settings, url, counts.__setitem__)
    return counts


def test_every_table_has_a_key_to_copy_it_by_and_no_sequence_to_carry_over():
    for table in metadata.sorted_tables:
        assert table.primary_key.columns, table
        assert table.autoincrement_column is None, table


@pytest.mark.parametrize(
    "url",
    [
        "",
        "secret",
        "sqlite:///secret.db",
        "postgresql://user:secret@127.0.0.1",
        "postgresql://user:secret/name",
        "postgresql://user:a@secret@127.0.0.1/name",
    ],
)
def test_a_url_that_names_no_postgres_database_is_refused_unquoted(settings, url):
    with pytest.raises(Refusal, match="Write the URL as") as refusal:
        move(settings, url)
    assert "secret" not in str(refusal.value)


@needs_postgres
def test_every_row_arrives_when_each_is_a_batch(settings, database_url, monkeypatch):
    monkeypatch.setattr(moving, "BATCH_BYTES", 1)
    counts = move(settings, database_url)
    assert counts.keys() == metadata.tables.keys()
    for table in ("chunks", "screenings", "idempotency_keys", "jobs"):
        assert [(counts[table],)] == in_source(settings, f"SELECT count(*) FROM {table}") != [(0,)]


@needs_postgres
def test_no_one_opens_the_source_during_the_move(settings, database_url):
    locked_out = []

    def intrude(table, _count):
        with pytest.raises(sqlite3.OperationalError, match="locked"):
            in_source(settings, "SELECT 1 FROM keys")
        locked_out.append(table)

    moving.move(settings, database_url, intrude)
    assert locked_out
    assert in_source(settings, "SELECT 1 FROM keys")


@needs_postgres
@pytest.mark.parametrize(
    ("change", "undo", "reason"),
    [
        ("station = 'a' || char(0)", "station = 'a'", "The move failed .*NUL"),
        ("version_id = version_id || '!'", "version_id = rtrim(version_id, '!')", "foreign key"),
        # PostgreSQL takes this, and gives back something else.
        ("station = x'41'", "station = 'a'", "The copy of screenings differs"),
    ],
)
def test_a_move_that_fails_leaves_nothing_and_can_be_repeated(
    settings, database_url, change, undo, reason
):
    in_source(settings, f"UPDATE screenings SET {change}")
    with pytest.raises(Refusal, match=reason):
        move(settings, database_url)
    assert everything_stored(database_url) == b""
    in_source(settings, f"UPDATE screenings SET {undo}")
    assert move(settings, database_url)["screenings"]


@needs_postgres
def test_a_target_with_any_data_is_left_alone(settings, database_url):
    in_target(database_url, "CREATE TABLE payroll AS SELECT 1 AS id")
    with pytest.raises(Refusal, match="holds data, in the table payroll"):
        move(settings, database_url)
    assert in_target(database_url, "SELECT 1") == ["payroll"]


@needs_postgres
def test_a_target_that_cannot_hold_every_name_is_refused(settings, database_url):
    url = make_url(database_url)
    engine = create_engine(
        url.set(database=make_url(POSTGRES).database), isolation_level="AUTOCOMMIT"
    )
    with engine.connect() as connection:
        connection.exec_driver_sql(f"DROP DATABASE {url.database}")
        connection.exec_driver_sql(
            f"CREATE DATABASE {url.database} TEMPLATE template0 ENCODING 'LATIN1' LOCALE 'C'"
        )
    engine.dispose()
    with pytest.raises(Refusal, match="UTF8"):
        move(settings, database_url)


@needs_postgres
def test_a_source_that_is_missing_too_new_or_not_sqlite_is_refused(
    settings, database_url, tmp_path
):
    in_source(settings, "UPDATE alembic_version SET version_num = '9999'")
    for source, reason in (
        (settings, "A later factorscreen"),
        (Settings(data_dir=tmp_path / "nowhere"), "not a factorscreen database"),
        (Settings(database_url=database_url), "This is for SQLite"),
    ):
        with pytest.raises(Refusal, match=reason):
            move(source, database_url)
    assert in_target(database_url, "SELECT 1") == []
