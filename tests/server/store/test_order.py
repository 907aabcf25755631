"""Order on a database that an earlier release made under a locale's collation."""

import random
from datetime import timedelta

import pytest
from sqlalchemy import insert, select, text

from factorscreen.resources.ids import first_id_at, time_of
from factorscreen.server.store import rows, screenings, tables
from factorscreen.server.store.migrate import migrate
from tests.acceptance.support import POSTGRES
from tests.server.store.released import released_database

REQUEST = "00f57f1c2a9b3c41d2e5f60718a"
STATIONS = ["B", "Z", "a", "aa", "gate 10", "gate 9"]


# Danish puts "aa" after "z", and the other sorts digits as numbers.
@pytest.fixture(scope="module", params=["da-DK", "en-US-u-kn"] if POSTGRES else [None])
def connection(request, tmp_path_factory):
    with released_database(tmp_path_factory.mktemp("order"), request.param) as database:
        migrate(database)
        with database.write() as connection:
            yield connection


def record(connection, model, ids, stations=(None,)):
    like = dict(connection.execute(select(tables.screenings)).mappings().first())
    like |= {"model": model, "decision": "member"}
    made = [
        like | {"id": id, "station": stations[n % len(stations)], "answer": id.encode()}
        for n, id in enumerate(ids)
    ]
    connection.execute(insert(tables.screenings), made)
    return like["version_id"]


@pytest.fixture(scope="module")
def spread(connection):
    """The ids of records made over a long time, oldest first, and their version's."""
    chance = random.Random(0)
    ids = sorted({"01" + "".join(chance.choices("09aaf", k=13)) + "0" * 17 for _ in range(400)})
    return ids[:300], record(connection, "spread", ids[:300], STATIONS)


def test_a_batch_is_replayed_in_its_order(connection):
    ids = [f"{REQUEST}{place:05x}" for place in range(300)]
    record(connection, "batch", ids)
    assert [row["id"] for row in screenings.of_request(connection, REQUEST)] == ids


def test_pages_come_newest_first(connection, spread):
    query, seen, cursor = (
        screenings.headers(screenings.matching(None, None, model="spread")),
        [],
        None,
    )
    while not seen or cursor:
        found, cursor = rows.page(connection, query, cursor, 70)
        seen += [row["id"] for row in found]
    assert seen == spread[0][::-1]


def test_a_range_of_time_holds_the_records_made_in_it(connection, spread):
    ids, _ = spread
    since, until = time_of(ids[100]), time_of(ids[200]) + timedelta(microseconds=1)
    within = screenings.matching(first_id_at(since), first_id_at(until), model="spread")
    assert sorted(connection.scalars(screenings.headers(within))) == ids[100:201]


def test_groups_of_one_size_come_by_name_with_their_latest_record(connection, spread):
    conditions = screenings.matching(None, None, model="spread")
    groups = screenings.count_by(connection, "station", conditions, 10)
    assert [(group["name"], group["latest"]) for group in groups] == list(
        zip(STATIONS, spread[0][-6:], strict=True)
    )


def test_drift_reads_the_latest_records(connection, spread):
    ids, version_id = spread
    latest = screenings.latest_judged(connection, version_id, STATIONS[-1], 40)
    assert [answer.decode() for answer in latest] == ids[::-6][:40]


@pytest.mark.skipif(not POSTGRES, reason="for the run on PostgreSQL")
def test_no_column_of_text_follows_the_locale(connection):
    query = text(
        "SELECT DISTINCT collation_name FROM information_schema.columns "
        "WHERE table_schema = 'public' AND data_type = 'text'"
    )
    assert connection.scalars(query).all() == ["C"]
