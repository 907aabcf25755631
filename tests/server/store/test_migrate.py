from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from alembic import command
from alembic.script import ScriptDirectory
from sqlalchemy import make_url, text

from factorscreen.errors import Refusal
from factorscreen.server.store.database import Database
from factorscreen.server.store.migrate import alembic_config, latest_revision, migrate
from tests.acceptance.support import migrated_database, new_database


def test_the_migrations_make_the_tables_that_the_code_declares(database):
    with database.write() as connection:
        command.check(alembic_config(connection))


def test_the_last_file_is_named_for_the_latest_revision():
    assert latest_revision() == ScriptDirectory.from_config(alembic_config(None)).get_current_head()


def test_many_who_start_together_migrate_once(tmp_path, capfd):
    def start(url):
        with closing(Database(make_url(url))) as database:
            migrate(database)

    with new_database(tmp_path) as url, ThreadPoolExecutor(4) as pool:
        list(pool.map(start, [url] * 4))
    assert capfd.readouterr().err.count('"event":"migrated"') == 1


def test_a_database_of_a_later_version_is_refused(tmp_path):
    with migrated_database(tmp_path) as database:
        with database.write() as connection:
            connection.execute(text("UPDATE alembic_version SET version_num = '9999'"))
        with pytest.raises(Refusal, match="A later factorscreen"):
            migrate(database)


def test_a_file_that_is_no_database_is_refused_and_left_alone(tmp_path):
    file, content = tmp_path / "notes.txt", "not a database\n" * 100
    file.write_text(content)
    with pytest.raises(Refusal, match=r"notes\.txt cannot be used \(file is not a database"):
        migrate(Database(make_url(f"sqlite:///{file}")))
    assert file.read_text() == content
