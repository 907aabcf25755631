import pytest

from tests.acceptance.postgres import run_client
from tests.acceptance.support import POSTGRES, Process, Server, new_database, ok
from tests.acceptance.traffic import Traffic, all_records, install


def back_up_under_load(server, back_up):
    """Gives the answers from before the backup began, which it must hold."""
    with Traffic(server) as traffic:
        traffic.wait_for(50)
        before = traffic.answered()
        back_up()
        traffic.wait_for(20)
    assert len(traffic.answered()) == len(traffic.sent)
    return traffic, before


def check_restored(client, traffic, before):
    stored = {record["subject"] for record in all_records(client)}
    assert {one.key for one in before} <= stored < {one.key for one in traffic.sent}
    assert traffic.send(client, before[0].key).content == before[0].response.content
    ok(traffic.send(client, "a new request"))


@pytest.mark.skipif(bool(POSTGRES), reason="for the run on SQLite")
def test_sqlite_is_backed_up_under_load_and_restored(tmp_path, model_file):
    file = tmp_path / "backup.db"

    def run(command, home):
        process = Process(tmp_path, "", command, file, data_dir=tmp_path / home)
        return process.run(), process.log

    def key(home):
        return (tmp_path / home / "factorscreen.db.admin-key").read_text().strip()

    old, new = (
        Server(tmp_path, "", "--no-worker", admin_key="", data_dir=tmp_path / home)
        for home in ("old", "new")
    )
    with old:
        old.admin = old.client(key("old"))
        install(old, model_file)
        traffic, before = back_up_under_load(old, lambda: run("backup", "old"))
    assert run("restore", "old")[0] == 0
    with old:
        check_restored(old.admin, traffic, before)

    # Another machine, on which the service has run, and has made an admin key of its own.
    with new:
        assert run("restore", "new") == (1, "Error: Stop the service and its workers first.\n")
    assert run("restore", "new")[0] == 0
    with new:
        check_restored(new.client(key("old")), traffic, before)
        ok(new.client(key("new")).get("/v1/keys"))


@pytest.mark.skipif(not POSTGRES, reason="for the run on PostgreSQL")
def test_postgres_is_dumped_under_load_and_restored(tmp_path, database_url, model_file):
    file = tmp_path / "backup.dump"

    with Server(tmp_path, database_url, "--no-worker") as server:
        install(server, model_file)
        traffic, before = back_up_under_load(
            server, lambda: run_client("pg_dump", database_url, "--format=custom", f"--file={file}")
        )
    with new_database(tmp_path) as empty:
        run_client("pg_restore", empty, "--no-owner", "--single-transaction", file)
        with Server(tmp_path, empty, "--no-worker") as server:
            check_restored(server.admin, traffic, before)
