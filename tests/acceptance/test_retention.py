"""Deleting old records, on request and by the worker, and collecting ended jobs."""

from contextlib import closing
from datetime import UTC, datetime, timedelta

import pytest
from sqlalchemy import Text, func, make_url, select, text, update

from factorscreen.resources.ids import TIME_DIGITS, first_id_at
from factorscreen.series.pupil.simulator import draw_people, record, simulate, visit
from factorscreen.server import retention
from factorscreen.server.store import tables
from factorscreen.server.store.database import Database
from tests.acceptance.depot import Depot
from tests.acceptance.stored import everything_stored
from tests.acceptance.support import (
    Process,
    Server,
    as_json,
    create_dataset,
    eventually,
    fit,
    ok,
    refused,
    screen,
    unique,
)


@pytest.fixture
def depot(client, model_file):
    return Depot(client, model_file)


@pytest.fixture
def database(server):
    with closing(Database(make_url(server.database_url))) as opened:
        yield opened


def test_old_records_go_and_then_their_model_can(server, depot, model_file):
    other, name = Depot(depot.client, model_file), unique("a series")
    kept = other.screen(other.curve(recorded_at="2020-01-01"))
    depot.screen(*[depot.curve(id=name, recorded_at="2020-01-01")] * 1200)
    (later,) = depot.screen(depot.curve(recorded_at="2021-01-01"))
    refused(depot.client.delete("/v1/screenings", params={"model": depot.name}))
    refused(depot.client.delete("/v1/screenings?model=misspelt&until=2021-01-01"), 404)
    refused(server.client_as("analyst").delete("/v1/screenings?until=2021-01-01"), 403)

    assert depot.delete(until="2021-01-01") == 1200
    assert (depot.listed(), other.listed()) == ([later["id"]], [kept[0]["id"]])
    (entry,) = depot.audited("records.deleted")
    assert (entry["details"]["records"], entry["key_id"]) == (1200, "environment")
    refused(depot.client.delete(depot.path), 409)
    assert [depot.delete(until="2200-01-01") for _ in range(2)] == [1, 0]
    ok(depot.client.delete(depot.path), 204)
    # SQLite may leave a copy of the odd row that it moved between pages.
    assert everything_stored(server.database_url).count(name.encode()) < 12


def test_a_visit_goes_whole_or_not_at_all(depot):
    def flashes(subject, *times):
        return [depot.curve(subject=subject, visit="v", recorded_at=f"2020-01-{t}") for t in times]

    across = flashes("a", "01T23:59", "02T00:01") + flashes("b", "02T00:01", "01T23:59")
    results = depot.screen(*across, *flashes("c", "01T23:58", "01T23:57"))
    depot.screen(*flashes("a", "01T23:59"))
    assert depot.delete(until="2020-01-02") == 3
    assert set(depot.listed()) == {result["id"] for result in results[:4]}


def test_an_interrupted_deletion_leaves_whole_visits_and_a_true_count(depot, database, monkeypatch):
    flashes = [depot.curve(subject=f"s{n}", visit="v") for n in range(4)]
    depot.screen(*flashes * 3)
    monkeypatch.setattr(retention, "RECORDS_AT_ONCE", 5)
    monkeypatch.setattr(database, "pause", lambda: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        retention.delete_records(
            database, retention.OldRecords(model=depot.name, until="2200-01-01")
        )
    assert [row["subject"] for row in depot.exported()] == ["s1", "s0"] * 3
    assert depot.audited("records.deleted")[0]["details"]["records"] == 6


def test_a_retry_does_not_bring_a_deleted_record_back(depot):
    request = {"json": {"series": [depot.curve()]}, "headers": {"Idempotency-Key": unique("key")}}
    ok(depot.client.post(f"{depot.path}/screenings", **request))
    assert depot.delete(until="2200-01-01") == 1
    problem = refused(depot.client.post(f"{depot.path}/screenings", **request), 409)
    assert (problem["code"], depot.listed()) == ("answer_erased", [])


def test_a_retired_baseline_goes_with_its_last_record(client, database, rng):
    def curves(people, **fields):
        return [own | fields for own in as_json(record(rng, visit(rng, people, "healthy")))]

    cohort, person = draw_people(rng, 60, "cohort"), draw_people(rng, 1, unique("new"))
    id = create_dataset(client, curves(cohort, label="first") + curves(cohort, label="again"))
    name, baselines = fit(client, id, labels=["again"], baseline_label="first")["name"], []
    for year in (2020, 2022, 2019):
        path = f"/v1/models/{name}/baselines/{person.subject[0]}"
        baselines.append(ok(client.put(path, json={"series": curves(person) * 2}))["id"])
        screen(client, name, curves(person, recorded_at=f"{year}-01-01"))
    ok(client.delete("/v1/screenings", params={"model": name, "until": "2021-01-01"}))
    left = database.scalars(select(tables.baseline_curves.c.baseline_id).filter_by(model=name))
    assert sorted(left) == sorted(baselines[1:] * 2)


def age(database, days):
    """As if everything had been received, and every job had ended, that long ago."""
    then, engine = datetime.now(UTC) - timedelta(days), "" if database.is_sqlite else "dbos."
    for id in (tables.screenings.c.id, tables.idempotency_keys.c.request_id):
        older = first_id_at(then) + func.substr(id, TIME_DIGITS + 1, type_=Text)
        database.execute(update(id.table).values({id: older}))
    database.execute(update(tables.jobs).values(finished_at=then))
    ended = f"UPDATE {engine}workflow_status SET completed_at = {then.timestamp() * 1000:.0f}"
    database.execute(text(ended))


def test_the_worker_collects_by_the_time_of_receipt(tmp_path, database_url, model_file, rng):
    with (
        Server(tmp_path, database_url, "--no-worker") as server,
        closing(Database(make_url(database_url))) as database,
    ):
        client, depot = server.admin, Depot(server.admin, model_file)
        dataset, engine = (
            create_dataset(client, simulate(rng, 40)),
            "dbos." * (not database.is_sqlite),
        )

        def send(recorded_at):
            body = {"series": [depot.curve(recorded_at=recorded_at)]}
            headers = {"Idempotency-Key": recorded_at}
            return ok(client.post(f"{depot.path}/screenings", json=body, headers=headers))

        def count(table, where="true"):
            return database.scalars(text(f"SELECT count(*) FROM {table} WHERE {where}"))[0]

        def fitted():
            name = fit(client, dataset)["name"]
            eventually(lambda: not count(f"{engine}workflow_status", "status <> 'SUCCESS'"))
            return name

        with Process(tmp_path, database_url, "worker"):
            model = fitted()
        send("2062-01-01")
        age(database, 40)
        (today,) = send("1970-01-01")["results"]
        with Process(tmp_path, database_url, "worker"):  # with no retention
            eventually(lambda: not count(f"{engine}workflow_status"))
            assert (count("jobs"), count(f"{engine}operation_outputs")) == (0, 0)
            ok(client.get(f"/v1/models/{model}/versions/1"))
            fitted()
        assert (count("screenings"), count("idempotency_keys")) == (2, 2)
        with Process(tmp_path, database_url, "worker", retention_days=35):
            eventually(lambda: count("idempotency_keys") == 1)
        assert depot.listed() == [today["id"]]
        assert (count("jobs"), count(f"{engine}workflow_status")) == (1, 1)
        (entry,) = ok(client.get("/v1/audit?action=records.deleted"))["items"]
        assert (entry["key_id"], entry["details"]["records"]) == (None, 1)
