from contextlib import closing

import numpy as np
import pytest
from sqlalchemy import make_url

from factorscreen.errors import Refusal
from factorscreen.server.store import documents
from factorscreen.server.store.backup import back_up, restore
from factorscreen.server.store.database import Database
from factorscreen.server.store.migrate import migrate

VALUES = np.arange(50_000)


@pytest.fixture
def saved(tmp_path):
    """The URL of a closed database, its backup, and a document in both."""
    url, file = make_url(f"sqlite:///{tmp_path}/live.db"), tmp_path / "backup.db"
    with closing(Database(url)) as database:
        migrate(database)
        id = documents.save(database, VALUES)
        back_up(url, file)
    return url, file, id


def holds(url, id):
    with closing(Database(url)) as database:
        return np.array_equal(documents.load(database, id), VALUES)


def code(act, *arguments):
    with pytest.raises(Refusal) as refusal:
        act(*arguments)
    return refusal.value.code


def test_a_backup_is_one_private_file_and_overwrites_nothing(saved, tmp_path):
    url, file, _ = saved
    assert list(tmp_path.glob("backup*")) == [file]
    assert file.stat().st_mode & 0o077 == 0
    assert code(back_up, url, file) == "file_exists"


def test_a_damaged_database_is_replaced_and_kept(saved, tmp_path):
    url, file, id = saved
    (tmp_path / "live.db").write_bytes(b"damaged" * 1000)
    assert restore(url, file).read_bytes() == b"damaged" * 1000
    assert holds(url, id)


def test_a_backup_is_restored_where_nothing_was(saved, tmp_path):
    url = make_url(f"sqlite:///{tmp_path}/new/home.db")
    assert restore(url, saved[1]) is None
    assert holds(url, saved[2])


@pytest.mark.parametrize(
    "spoil",
    [
        lambda whole: b"",
        lambda whole: whole[: len(whole) // 2],
        lambda whole: whole[:-100_000] + bytes(100_000),
    ],
    ids=["empty", "cut short", "overwritten"],
)
def test_a_damaged_backup_is_refused_and_the_database_stays(saved, spoil):
    url, file, id = saved
    file.write_bytes(spoil(file.read_bytes()))
    assert code(restore, url, file) == "bad_backup"
    assert holds(url, id)


def test_postgres_is_sent_to_pg_dump(tmp_path):
    assert code(back_up, make_url("postgresql:///depot"), tmp_path / "copy") == "not_sqlite"
