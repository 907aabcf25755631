"""A large request is written in many transactions, and is seen whole or not at all."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager

import httpx
import pytest
from sqlalchemy import func, make_url, select, update

from factorscreen.server.store import erasures, slices, tables
from factorscreen.server.store.database import Database
from tests.acceptance.receiver import Receiver
from tests.acceptance.support import Server, create_dataset, ok, refused, screen
from tests.acceptance.traffic import MODEL, install

COUNT = 6000
SCREEN = f"/v1/models/{MODEL}/screenings"
KEY = {"Idempotency-Key": "the batch"}


class Depot:
    def __init__(self, server, database):
        self.server, self.admin, self.database = server, server.admin, database
        version = ok(self.admin.get(f"/v1/models/{MODEL}/versions/1"))
        self.curve = {"values": [round(0.5 * value, 3) for value in version["means"]]}
        self.times = version["times"]
        self.batch = {"series": [self.curve | {"subject": f"p{n}"} for n in range(COUNT)]}

    def stored(self, table):
        return self.database.scalars(select(func.count()).select_from(table))[0]

    @contextmanager
    def half_written(self, path, table, **fields):
        """The request's helper is paused between two slices."""
        with ThreadPoolExecutor(1) as pool:
            sent = pool.submit(
                self.server.client().post, path, json=self.batch | fields, headers=KEY
            )
            while not self.stored(table):
                assert not sent.done(), sent.result().text
            # With the lock that each slice takes, so that the helper does not hold it.
            with self.database.write() as connection:
                connection.execute(select(tables.unfinished_writes).with_for_update())
                own = self.server.process.pid
                others = [one for one in self.server.members() if one.pid != own]
                for process in others:
                    process.suspend()
            assert 0 < self.stored(table) < COUNT
            yield sent, lambda: [process.resume() for process in others]

    def sweep(self):
        self.database.execute(update(tables.unfinished_writes).values(touched=1))
        slices.sweep(self.database)


@pytest.fixture
def depot(tmp_path, database_url, model_file):
    with Server(tmp_path, database_url, "--no-worker") as server:
        install(server, model_file)
        with closing(Database(make_url(server.database_url))) as database:
            yield Depot(server, database)


def test_a_batch_that_a_kill_cuts_short_is_never_seen_and_its_retry_is_stored_once(depot):
    admin = depot.admin
    with Receiver() as receiver, receiver.subscribed(admin, "screening.non_member") as webhook:
        with depot.half_written(SCREEN, tables.screenings) as (sent, _):
            depot.server.kill()
        with pytest.raises(httpx.TransportError):
            sent.result()
        depot.server.start()
        for path in ("/v1/screenings", f"/v1/models/{MODEL}/people", f"{webhook}/deliveries"):
            assert ok(admin.get(path))["items"] == []
        assert admin.get("/v1/screenings/csv").text.count("\n") == 1
        assert ok(admin.get(f"/v1/models/{MODEL}/performance"))["overall"]["visits"] == 0
        assert ok(admin.get(f"/v1/models/{MODEL}/drift"))["stations"] == []
        refused(admin.get(f"/v1/models/{MODEL}/people/p0"), 404)
        (single,) = screen(admin, MODEL, depot.batch["series"][:1])
        assert (single["decision"], single["open_case"]) == ("non_member", None)

        retry, again = (admin.post(SCREEN, json=depot.batch, headers=KEY) for _ in range(2))
        assert ok(retry)["results"][0]["open_case"] == single["id"]
        assert again.content == retry.content
        assert admin.get("/v1/screenings/csv").text.count("\n") == 2 + COUNT
        depot.sweep()
        assert depot.stored(tables.screenings) == depot.stored(tables.deliveries) == 1 + COUNT
        assert depot.stored(tables.unfinished_writes) == 0


def test_an_append_that_a_kill_cuts_short_is_never_seen(depot):
    id = create_dataset(depot.admin, [], open_to_stations=True, times=depot.times)
    path = f"/v1/datasets/{id}/series"
    with depot.half_written(path, tables.appended_series):
        depot.server.kill()
    depot.server.start()
    assert ok(depot.admin.get(path))["items"] == []
    depot.sweep()
    assert ok(depot.admin.post(path, json=depot.batch, headers=KEY))["added"] == COUNT
    assert ok(depot.admin.get(f"/v1/datasets/{id}"))["series_count"] == COUNT


def test_appends_that_overlap_are_each_stored_whole(depot):
    id = create_dataset(depot.admin, [], open_to_stations=True, times=depot.times)
    path, sizes = f"/v1/datasets/{id}/series", [2000, 1, 1500, 2]

    def append(size):
        series = [depot.curve | {"label": str(size)}] * size
        return ok(depot.server.client().post(path, json={"series": series}))["added"]

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(append, sizes)) == sizes
    query = select(tables.appended_series.c.position).order_by("position")
    assert list(depot.database.scalars(query)) == list(range(sum(sizes)))


def test_a_batch_stores_nothing_if_one_of_its_people_is_erased_meanwhile(depot):
    with depot.half_written(SCREEN, tables.screenings) as (sent, resume):
        resume()
        with depot.database.write() as connection:
            erasures.end(connection, erasures.begin(connection, "p0"))
    assert refused(sent.result(), 409)["code"] == "answer_erased"
    assert depot.stored(tables.screenings) == depot.stored(tables.unfinished_writes) == 0
