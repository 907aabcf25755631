"""What an installation of the first release costs to read, once it has grown."""

import pytest
from sqlalchemy import MetaData, Table, insert, select, text, update

from factorscreen.resources.ids import microseconds_in, new_id
from factorscreen.resources.results import ResultFilter
from factorscreen.server.results import Results
from factorscreen.server.store import tables
from factorscreen.server.store.migrate import migrate
from factorscreen.server.store.record_queries import latest_at, stations_using
from tests.server.store.released import released_database

RECORDS = 3000
STATION = "north gate"


@pytest.fixture
def database(tmp_path):
    with released_database(tmp_path) as database:
        yield database


def work(database, query):
    """SQLite's instructions, or the pages that PostgreSQL reads."""
    statement = query.compile(database.engine, compile_kwargs={"literal_binds": True})
    with database.read() as connection:
        if not database.is_sqlite:
            explained = connection.scalar(
                text(f"EXPLAIN (ANALYZE, BUFFERS, FORMAT JSON) {statement}")
            )
            return sum(explained[0]["Plan"][f"Shared {how} Blocks"] for how in ("Hit", "Read"))
        steps, driver = [], connection.connection.driver_connection
        driver.set_progress_handler(lambda: steps.append(1), 10)
        driver.execute(str(statement)).fetchall()
        driver.set_progress_handler(None, 0)
        return len(steps)


@pytest.mark.parametrize("station", [STATION, None])
def test_drift_reads_no_record_of_another_version(database, station):
    migrate(database)
    like = dict(database.all(select(tables.screenings))[0]) | {"decision": "member"}
    retired, busy, unused = database.scalars(select(tables.model_versions.c.id))
    with database.write() as connection:
        connection.execute(tables.screenings.delete())
        for version_id in (retired, busy):
            own = like | {"version_id": version_id, "station": station}
            ids = [new_id() for _ in range(RECORDS)]
            made = [own | {"id": id, "recorded": microseconds_in(id)} for id in ids]
            connection.execute(insert(tables.screenings), made)
        if not database.is_sqlite:
            connection.execute(text("ANALYZE"))

    for version_id, stations in ((retired, [station]), (busy, [station]), (unused, [])):
        latest, using = (
            latest_at(version_id, station, "answer").limit(5),
            stations_using([version_id]),
        )
        assert len(database.all(latest)) == 5 * len(stations)
        assert database.scalars(using) == stations
        assert max(work(database, latest), work(database, using)) < RECORDS / 50


def test_the_long_options_of_an_old_result_leave_the_list_and_stay_in_the_result(database):
    with database.write() as connection:
        table = Table("results", MetaData(), autoload_with=connection)
        old = connection.execute(select(table).filter_by(kind="pca")).one()
        options = old.options | {"series": [f"series {n}" for n in range(1000)]}
        connection.execute(update(table).filter_by(id=old.id).values(options=options))
    migrate(database)

    results = Results(database)
    assert list(results.read("pca", old.id)["options"].items()) == list(options.items())
    del options["series"]
    assert [item.options for item in results.page(["pca"], ResultFilter()).items] == [options]
