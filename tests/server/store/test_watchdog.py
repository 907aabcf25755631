"""A frozen or lost PostgreSQL is given up, and a slow one is not."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress

import pytest
from sqlalchemy import Column, MetaData, Table, Text, func, select, text

from factorscreen.errors import Unavailable
from factorscreen.server.settings import Settings
from factorscreen.server.store.database import Database, bulk_insert
from tests.acceptance.network import Network
from tests.acceptance.postgres import Cluster, run_client
from tests.acceptance.support import POSTGRES, eventually

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not POSTGRES, reason="for the run on PostgreSQL"),
]

LONG_SECONDS = 13
"""Longer than any outage takes to be noticed."""
READ_ONLY = "transaction_read_only"
WORKERS = "CREATE TABLE workers (id text, seen_at timestamptz)"
workers = Table("workers", MetaData(), Column("id", Text))


def opened(url):
    return closing(Database(Settings(database_url=url).url))


@pytest.fixture
def cluster():
    with Cluster() as cluster:
        run_client("psql", cluster.url, "-c", WORKERS)
        yield cluster


def count(database):
    return database.scalars(select(func.count()).select_from(workers))[0]


def copy(database, rows):
    with database.write() as connection:
        bulk_insert(connection, workers, {"id": ["x" * 500] * rows})


def works(database):
    with suppress(Unavailable):
        database.check_writable()
        return True
    return False


def fill_pool(database):
    with ExitStack() as stack:
        for _ in range(5):
            stack.enter_context(database.read())


def test_long_statements_are_left_alone(cluster):
    stall = f"""
        CREATE FUNCTION stall() RETURNS trigger LANGUAGE plpgsql
        AS 'BEGIN PERFORM pg_sleep({LONG_SECONDS}); RETURN NULL; END';
        CREATE TRIGGER stall BEFORE INSERT ON workers EXECUTE FUNCTION stall()"""
    run_client("psql", cluster.url, "-c", stall)

    def wait_for_lock():
        with database.restructure() as connection:
            return connection.scalar(select(1))

    with opened(cluster.url) as database, ThreadPoolExecutor() as pool:
        with database.restructure() as connection:
            waiting, copying = pool.submit(wait_for_lock), pool.submit(copy, database, 100_000)
            connection.execute(select(func.pg_sleep(LONG_SECONDS)))
        assert waiting.result() == 1
        copying.result()
        assert count(database) == 100_000


def test_a_server_with_no_connection_to_spare_is_not_taken_for_frozen(cluster):
    run_client("psql", cluster.url, "-c", "CREATE ROLE one LOGIN PASSWORD 'a' CONNECTION LIMIT 1")
    with opened(cluster.url.replace("test:test", "one:a")) as database, database.read() as held:
        assert held.scalar(text("SELECT 1 FROM pg_sleep(6)")) == 1
        assert not database.postgres.turns_us_away()


def test_a_freeze_ends_a_copy_and_leaves_none_of_it(cluster):
    with opened(cluster.url) as database:
        copy(database, 1)
        with ExitStack() as stack:

            def rows():
                yield from ["x" * 500] * 1000
                stack.enter_context(cluster.frozen())
                yield from ["x" * 500] * 100_000

            with pytest.raises(Unavailable), database.write() as connection:
                bulk_insert(connection, workers, {"id": rows()})
        eventually(lambda: works(database))
        assert count(database) == 1


def test_a_freeze_before_the_first_connection_is_noticed(cluster):
    with opened(cluster.url) as database:
        with cluster.frozen(), ThreadPoolExecutor(40) as pool:
            assert not any(pool.map(works, [database] * 400, timeout=25))
        eventually(lambda: works(database))


def test_forgotten_connections_fail_one_request_and_not_one_each(cluster):
    with Network(cluster) as network, opened(network.url) as database:
        fill_pool(database)
        network.forget()
        assert [works(database) for _ in range(3)] == [False, True, True]


def test_a_restart_between_two_requests_fails_neither(cluster):
    with opened(cluster.url) as database:
        fill_pool(database)
        cluster.stop("immediate")
        cluster.start()
        assert works(database)


def test_a_healthy_server_costs_no_ping_and_no_thread(cluster):
    with Network(cluster) as network, opened(network.url) as database:
        assert works(database)
        sent, threads = network.bytes_sent, set(threading.enumerate())
        with database.read():
            assert network.bytes_sent == sent
        assert network.connections == 1
        assert set(threading.enumerate()) <= threads


@pytest.mark.parametrize("write", [Database.check_writable, lambda database: copy(database, 1)])
def test_a_server_that_turns_read_only_is_left_for_the_next_at_its_address(cluster, write):
    with Cluster() as successor, Network(cluster) as network, opened(network.url) as database:
        run_client("psql", successor.url, "-c", WORKERS)
        assert works(database)
        cluster.set_read_only(True)
        eventually(lambda: database.scalars(select(func.current_setting(READ_ONLY))) == ["on"])
        for _ in ("an open session", "a new one"):
            with pytest.raises(Unavailable, match="read-only"):
                write(database)
        network.lead_to(successor)
        eventually(lambda: works(database))
