"""Migrations from the first release's database, on to one that rebuilds every table."""

import multiprocessing
import os
import shutil
import signal
from datetime import UTC, datetime
from importlib.resources import files
from urllib.parse import quote

import pytest
from alembic.script import ScriptDirectory
from fastapi import Request
from sqlalchemy import Engine, MetaData, Table, event, insert, inspect, select, text

from factorscreen.errors import Refusal
from factorscreen.resources.jobs import JobFilter
from factorscreen.resources.keys import Caller
from factorscreen.resources.screenings import OutcomeRequest, RecordFilter
from factorscreen.server.screenings import outcomes, records
from factorscreen.server.service import Service
from factorscreen.server.settings import Settings
from factorscreen.server.store import migrate as migrating
from factorscreen.server.store.database import Clash, Database
from factorscreen.server.store.migrate import alembic_config, migrate
from factorscreen.server.store.tables import metadata
from factorscreen_api.routes.jobs import list_jobs
from tests.acceptance.support import POSTGRES, migrated_database
from tests.server.store.released import released_database

REBUILD = f"""
    for table in {sorted(metadata.tables)}:
        with op.batch_alter_table(table, recreate="{"auto" if POSTGRES else "always"}") as batch:
            batch.add_column(sa.Column("added", sa.Integer()))
"""


@pytest.fixture
def database(tmp_path):
    with released_database(tmp_path) as database:
        yield database


@pytest.fixture
def add_revision(tmp_path, monkeypatch):
    def add(body):
        head = ScriptDirectory.from_config(alembic_config(None)).get_current_head()
        folder = shutil.copytree(str(files("factorscreen_migrations")), tmp_path / "migrations")
        (folder / "versions" / "next_step.py").write_text(
            "import sqlalchemy as sa\nfrom alembic import op\n"
            f"revision, down_revision = 'next', '{head}'\ndef upgrade():{body}"
        )
        monkeypatch.setattr(migrating, "_MIGRATIONS", folder)

    return add


def contents(database):
    """By table, the values of each column, with the rows in a fixed order."""
    with database.read() as connection:
        found = MetaData()
        found.reflect(connection, only=lambda name, _: name in metadata.tables or "alembic" in name)
        columns = {}
        for table in found.sorted_tables:
            rows = connection.execute(select(table)).mappings().all()
            rows = sorted(rows, key=lambda row: [row[key.name] for key in table.primary_key])
            columns |= {(table.name, c.name): [row[c.name] for row in rows] for c in table.c}
        return columns


def structure(database):
    with database.read() as connection:
        seen = inspect(connection)
        return {
            table: (
                {
                    index["name"]: (
                        index["column_names"],
                        [str(value) for value in index.get("dialect_options", {}).values()],
                    )
                    for index in seen.get_indexes(table)
                },
                sorted(key["referred_table"] for key in seen.get_foreign_keys(table)),
                [unique["column_names"] for unique in seen.get_unique_constraints(table)],
                seen.get_table_options(table),
            )
            for table in seen.get_table_names()
            if table in metadata.tables
        }


@pytest.fixture
def current_structure(tmp_path_factory):
    with migrated_database(tmp_path_factory.mktemp("current")) as database:
        return structure(database)


def check_upgraded(database, before):
    after = contents(database)
    assert after.pop(("alembic_version", "version_num")) == ["next"]
    assert all((table, "added") in after for table in metadata.tables)
    assert [key for key in before if after.get(key) != before[key]] == [
        ("alembic_version", "version_num"),
        ("jobs", "result_url"),  # replaced by `result`, which a test below follows
    ]


def test_rebuilt_tables_keep_their_rows_indexes_and_keys(database, add_revision, current_structure):
    rows, shape = contents(database), structure(database)
    assert rows["screenings", "id"]
    assert "member" in str(shape["screenings"])
    assert POSTGRES or shape["idempotency_keys"][-1] == {"sqlite_with_rowid": False}
    add_revision(REBUILD)
    migrate(database)

    check_upgraded(database, rows)
    del shape["screenings"]  # whose indexes have changed since the release
    assert structure(database).items() >= shape.items()
    assert structure(database) == current_structure
    with pytest.raises(Clash), database.write() as connection:
        connection.execute(text("DELETE FROM documents"))


def test_the_jobs_of_the_release_keep_their_result_url(database):
    odd = {"id": "0" * 27, "kind": "fit", "url": f"/v1/models/{quote('Жанна 1+1')}/versions/12"}
    with database.write() as connection:
        columns = "id, kind, status, progress, attempts, result_url"
        values = ":id, :kind, 'succeeded', 1, 1, :url"
        connection.execute(text(f"INSERT INTO jobs ({columns}) VALUES ({values})"), odd)
    before = {job["id"]: job["result_url"] for job in database.all(text("SELECT * FROM jobs"))}
    assert {url and url.split("/")[2] for url in before.values()} == {
        None,
        "models",
        "evaluations",
        "analyses",
    }
    migrate(database)

    request = Request({"type": "http", "root_path": ""})
    page = list_jobs(Service(Settings(), database), request, JobFilter())
    assert {job.id: job.result_url for job in page.items} == before


def test_old_records_are_dated_by_their_text_or_else_their_receipt(database):
    dates = {
        "2020-03-01T08:00:00.000001+02:00": datetime(2020, 3, 1, 6, 0, 0, 1, UTC),
        "1960-03-01 08:00": datetime(1960, 3, 1, 8, tzinfo=UTC),
        "0001-01-01T00:00+02:00": None,  # of a clock that was not set
        "Monday, 100% sure": None,
        None: None,
    }
    texts, many = list(dates), 10_004  # more than one step of the migration
    with database.write() as connection:
        table = Table("screenings", MetaData(), autoload_with=connection)
        like = connection.execute(select(table).filter_by(decision="member")).mappings().first()
        like = {**like, "subject": "old"}
        ids = [f"{like['id'][:15]}{place:017x}" for place in range(many)]
        made = [like | {"id": id, "recorded_at": texts[n % 5]} for n, id in enumerate(ids)]
        for row in made:
            row["answer"] = like["answer"].replace(like["id"].encode(), row["id"].encode())
        connection.execute(insert(table), made)
    migrate(database)

    service, admin = Service(Settings(), database), Caller("key", "admin", None)
    assert database.scalars(text("SELECT count(*) FROM screenings WHERE recorded = 0")) == [0]
    for record in records.page(service, admin, RecordFilter(subject="old", clock="received")).items:
        sent = texts[int(record.id[15:], 16) % 5]
        assert record.recorded_at == (dates[sent] or record.created_at)
        assert (record.visit, record.outcome, record.open_case) == (None, None, None)
    outcomes.set_outcome(service, admin, ids[0], OutcomeRequest(outcome="void"))
    assert database.scalars(text("SELECT id FROM screenings WHERE outcome = 'void'")) == ids[:1]
    assert database.scalars(text(f"SELECT recorded_at FROM screenings WHERE id = '{ids[3]}'")) == [
        texts[3]
    ]


def test_a_migration_that_breaks_a_foreign_key_is_undone(database, add_revision):
    before = contents(database)
    add_revision("op.execute('DELETE FROM models')")
    with pytest.raises(Refusal):
        migrate(database)
    assert contents(database) == before


def migrate_until_killed(url, last_words):
    @event.listens_for(Engine, "after_cursor_execute")
    def kill(_connection, _cursor, statement, *_):
        if all(word in statement for word in last_words):
            os.kill(os.getpid(), signal.SIGKILL)

    migrate(Database(url))


def test_a_migration_killed_half_way_changes_nothing_and_runs_again(database, add_revision):
    rows, shape = contents(database), structure(database)
    add_revision(REBUILD)
    for last_words in (
        ["CREATE TABLE erasures"],
        ["UPDATE alembic_version", "'0002'"],
        ["UPDATE screenings SET recorded"],
        ["ALTER TABLE screenings ADD COLUMN added" if POSTGRES else "DROP TABLE screenings"],
        ["UPDATE alembic_version", "'next'"],
    ):
        database.close()  # no connection may cross a fork
        process = multiprocessing.get_context("fork").Process(
            target=migrate_until_killed, args=(database.url, last_words)
        )
        process.start()
        process.join()
        assert process.exitcode == -signal.SIGKILL
        assert (contents(database), structure(database)) == (rows, shape)

    migrate(database)
    check_upgraded(database, rows)
