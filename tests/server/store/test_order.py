"""Order on a database that an earlier release made under a locale's collation."""

import random
from datetime import timedelta

import pytest
from sqlalchemy import insert, select, text

from factorscreen.resources.ids import microseconds_in, time_of
from factorscreen.resources.scopes import Scope
from factorscreen.server.store import record_queries, tables
from factorscreen.server.store.migrate import migrate
from tests.acceptance.support import POSTGRES
from tests.server.store.released import released_database

REQUEST = "00f57f1c2a9b3c41d2e5f60718a"
STATIONS = ["B", "Z", "a", "aa", "gate 10", "gate 9"]


# Danish puts "aa" after "z", and the other sorts digits as numbers.
@pytest.fixture(scope="module", params=["da-DK", "en-US-u-kn"] if POSTGRES else [None])
def database(request, tmp_path_factory):
    with released_database(tmp_path_factory.mktemp("order"), request.param) as database:
        migrate(database)
        yield database


def record(database, model, ids, stations=(None,)):
    like = dict(database.all(select(tables.screenings))[0])
    like |= {"model": model, "decision": "member"}
    made = [
        like
        | {"id": id, "recorded": microseconds_in(id), "answer": id.encode()}
        | {"station": stations[n % len(stations)]}
        for n, id in enumerate(ids)
    ]
    database.execute(insert(tables.screenings).values(made))
    return like["version_id"]


@pytest.fixture(scope="module")
def spread(database):
    """The ids of records made over a long time, oldest first, and their version's."""
    chance = random.Random(0)
    ids = sorted({"01" + "".join(chance.choices("09aaf", k=13)) + "0" * 17 for _ in range(400)})
    return ids[:300], record(database, "spread", ids[:300], STATIONS)


def test_a_batch_is_replayed_in_its_order(database):
    ids = [f"{REQUEST}{place:05x}" for place in range(300)]
    record(database, "batch", ids)
    assert [row["id"] for row in database.all(record_queries.of_request(REQUEST))] == ids


@pytest.mark.parametrize("clock", ["recorded", "received"])
def test_pages_come_newest_first(database, spread, clock):
    def page(before):
        conditions = record_queries.matching(Scope(model="spread", clock=clock), before)
        query = record_queries.newest_first(record_queries.summaries(conditions), clock)
        return database.all(query.limit(70))

    seen = []
    while found := page(seen[-1] if seen else None):
        seen += found
    assert [row["id"] for row in seen] == spread[0][::-1]


@pytest.mark.parametrize("clock", ["recorded", "received"])
def test_a_range_of_time_holds_the_records_made_in_it(database, spread, clock):
    ids, _ = spread
    since, until = time_of(ids[100]), time_of(ids[200]) + timedelta(microseconds=1)
    within = record_queries.matching(Scope(model="spread", since=since, until=until, clock=clock))
    assert sorted(database.scalars(record_queries.summaries(within))) == ids[100:201]


def test_groups_of_one_size_come_by_name_with_their_latest_record(database, spread):
    conditions = record_queries.matching(Scope(model="spread"))
    groups = database.all(record_queries.count_by("station", conditions, "received"))
    assert [(group["name"], group["latest"]) for group in groups] == list(
        zip(STATIONS, spread[0][-6:], strict=True)
    )


def test_drift_reads_the_latest_records(database, spread):
    ids, version_id = spread
    latest = database.scalars(
        record_queries.latest_at(version_id, STATIONS[-1], "answer").limit(40)
    )
    assert [answer.decode() for answer in latest] == ids[::-6][:40]


@pytest.mark.skipif(not POSTGRES, reason="for the run on PostgreSQL")
def test_no_column_of_text_follows_the_locale(database):
    query = text(
        "SELECT DISTINCT collation_name FROM information_schema.columns "
        "WHERE table_schema = 'public' AND data_type = 'text'"
    )
    assert database.scalars(query) == ["C"]
