"""An erasure beside requests and jobs that are under way in another process."""

import json
import sqlite3
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import timedelta

import httpx
import numpy as np
import pytest
from sqlalchemy import select

from factorscreen.analyses.kinds import KINDS
from factorscreen.errors import Conflict, Unavailable
from factorscreen.resources.datasets import DatasetRequest
from factorscreen.series.pupil.simulator import simulate
from factorscreen.server.analyses import request_type
from factorscreen.server.erasure import erase_subject
from factorscreen.server.service import Service
from factorscreen.server.settings import Settings
from factorscreen.server.store import documents, erasures, jobs, space, sqlite, tables
from factorscreen.server.store.database import Database
from tests.acceptance.stored import everything_stored
from tests.acceptance.support import (
    POSTGRES,
    Server,
    analyse,
    as_json,
    create_dataset,
    eventually,
    fit,
    migrated_database,
    new_database,
    ok,
    refused,
    screen,
    unique,
)

COHORT = as_json(simulate(np.random.default_rng(3), 40, repeats=2))
for place, one in enumerate(COHORT):
    one["label"] = "again" if place % 2 else "first"


def curve_of(subject):
    return COHORT[0] | {"subject": subject, "id": f"{subject}-1"}


@pytest.fixture(scope="module")
def servers(tmp_path_factory):
    """Two on one database, which has the models `plain` and `personal`."""
    folder = tmp_path_factory.mktemp("erasure")
    with (
        new_database(folder) as url,
        Server(folder, url) as first,
        Server(folder, url, "--no-worker") as second,
    ):
        dataset = create_dataset(first.admin, COHORT)
        fit(first.admin, dataset, "plain", labels=["again"])
        fit(first.admin, dataset, "personal", labels=["again"], baseline_label="first")
        yield first, second


@pytest.fixture
def service(tmp_path):
    """With no worker, so that a test can take a job through its steps."""
    with migrated_database(tmp_path) as database:
        yield Service(Settings(), database)


def is_stored(subject, url):
    if not isinstance(url, str):
        url = url.render_as_string(hide_password=False)
    return subject.encode() in everything_stored(url)


def as_form(subject):
    curve = curve_of(subject)
    rows = zip(curve["times"], curve["values"], strict=True)
    table = "subject,time,pupil\n" + "".join(f"{subject},{t},{value}\n" for t, value in rows)
    request = httpx.Request(
        "POST", "/", files={"file": ("a.csv", table.encode())}, data={"signal": "pupil_mm"}
    )
    return request.read(), {"Content-Type": request.headers["Content-Type"]}


def as_body(subject, **fields):
    return json.dumps({"series": [curve_of(subject)], **fields}).encode(), {}


def as_dataset(subject):
    return as_body(subject, name="late", signal="pupil_mm")


@pytest.mark.parametrize(
    ("method", "path", "content", "code"),
    [
        ("POST", "/v1/models/plain/screenings", as_body, "answer_erased"),
        ("POST", "/v1/models/personal/screenings", as_body, "answer_erased"),
        ("POST", "/v1/models/plain/screenings/upload", as_form, "answer_erased"),
        ("PUT", "/v1/models/personal/baselines/{}", as_body, "subject_erased"),
        ("POST", "/v1/datasets", as_dataset, "subject_erased"),
        ("POST", "/v1/datasets/upload", as_form, "subject_erased"),
    ],
)
def test_a_request_that_was_being_received_does_not_store_the_person(
    servers, method, path, content, code
):
    first, second = servers

    def begin(subject):
        body, headers = content(subject)
        request = first.open_request(method, path.format(subject), len(body), headers=headers)
        request.wait_for_go_ahead()
        return lambda: request.answer(body)

    subject = unique("erased")
    finish, finish_another = begin(subject), begin(unique("kept"))
    ok(second.admin.delete(f"/v1/subjects/{subject}"))
    assert refused(finish(), 409)["code"] == code
    assert finish_another().is_success
    assert not is_stored(subject, first.database_url)
    assert begin(subject)().is_success  # the person may come back


def test_screenings_beside_an_erasure_leave_no_record_that_cannot_be_read(servers):
    first, second = servers
    subject, stopping, answers = unique("erased"), threading.Event(), []
    body = {"series": [curve_of(subject)] * 20}

    def keep_screening():
        while not stopping.is_set():
            answers.append(first.admin.post("/v1/models/personal/screenings", json=body))

    def enrol():
        path = f"/v1/models/personal/baselines/{subject}"
        return ok(second.admin.put(path, json={"series": [curve_of(subject)]}))["id"]

    with ThreadPoolExecutor(4) as pool:
        screeners = [pool.submit(keep_screening) for _ in range(4)]
        try:
            for _ in range(4):
                baseline = enrol()
                eventually(lambda id=baseline: answers and id in answers[-1].text)
                ok(second.admin.delete(f"/v1/subjects/{subject}"))
                count = len(answers)
                eventually(lambda count=count: len(answers) > count + 4)
                assert not is_stored(baseline, first.database_url)
        finally:
            stopping.set()
    assert not any(screener.exception() for screener in screeners)
    assert {answer.status_code for answer in answers} <= {200, 409}


def test_erasures_side_by_side_in_two_processes_leave_no_trace(servers, rng):
    server, other = servers
    client = server.admin
    subjects, series = [unique("erased") for _ in range(16)], as_json(simulate(rng, 40))
    for one, subject in zip(series, subjects, strict=False):
        one["subject"] = subject
    dataset = create_dataset(client, series)
    analyse(client, "pca", dataset_id=dataset, components=2)
    with ThreadPoolExecutor(8) as pool:
        paths = [f"/v1/subjects/{subject}" for subject in subjects]
        answers = list(pool.map(lambda c, path: c.delete(path), [client, other.admin] * 8, paths))

    assert [ok(answer)["curves"] for answer in answers] == [1] * 16
    assert ok(client.get(f"/v1/datasets/{dataset}"))["series_count"] == 24
    stored = everything_stored(server.database_url)
    assert not any(subject.encode() in stored for subject in subjects)


def test_a_report_forgets_a_person_whose_only_curve_was_left_out(servers):
    client, subject = servers[0].admin, unique("erased")
    blind = curve_of(subject) | {"label": "again", "values": [0] * len(COHORT[0]["values"])}
    version = fit(client, create_dataset(client, [*COHORT, blind]), labels=["again"])
    assert subject in json.dumps(version["report"])
    ok(client.delete(f"/v1/subjects/{subject}"))
    assert not is_stored(subject, servers[0].database_url)
    assert screen(client, version["name"], COHORT[:1])


def add_dataset(service, subject):
    body = {"name": "cohort", "signal": "pupil_mm", "series": [curve_of(subject), *COHORT[1:9]]}
    return service.datasets.create(DatasetRequest.model_validate_json(json.dumps(body))).id


def test_a_job_leaves_nothing_whether_it_saves_before_the_erasure_or_after(service):
    subject, pca = unique("erased"), KINDS["pca"]
    options = {"dataset_id": add_dataset(service, subject), "components": 2}
    dataset = service.datasets.load(options["dataset_id"])
    publish = service.analyses.run(pca, options, lambda _: None)
    erase_subject(service, subject)

    with pytest.raises(Conflict), service.database.write() as connection:
        publish(connection)
    request = request_type(pca)(**options)
    with pytest.raises(Conflict):
        findings = pca.run(request, dataset.data.series, lambda _: None)
        service.results.stage("pca", request, dataset, findings)
    assert not is_stored(subject, service.database.url)


def test_the_options_and_errors_of_jobs_forget_the_person(service):
    subject, pca = unique("erased"), KINDS["pca"]
    options = {"dataset_id": add_dataset(service, subject), "components": 1}
    chosen = [f"{subject}-1", COHORT[1]["id"], COHORT[2]["id"]]
    naming = service.analyses.submit(pca, request_type(pca)(**options, series=chosen))
    waiting, *failed = (
        service.analyses.submit(pca, request_type(pca)(**options)) for _ in range(3)
    )
    details = [f"The times of series {chosen[0]!r} differ.", "The times of series 'a' differ."]
    with service.database.write() as connection:
        for job, detail in zip(failed, details, strict=True):
            jobs.end(connection, job.id, "failed", error={"code": "bad", "detail": detail})

    erase_subject(service, subject)
    assert not is_stored(subject, service.database.url)
    assert service.jobs.get(naming.id).error.code == "dataset_changed"
    assert service.jobs.get(waiting.id).status == "queued"
    assert service.jobs.get(failed[1].id).error.detail == details[1]


def test_what_a_crash_left_half_written_goes_and_other_uploads_go_on(service):
    subject, database = unique("erased"), service.database
    documents.save(database, [subject], [subject])
    released = documents.save(database, [subject], [subject])
    with database.write() as connection:
        documents.release(connection, documents.keep(connection, released))
    another = documents.save(database, ["kept"], ["kept"])

    erase_subject(service, subject)
    assert not is_stored(subject, database.url)
    with database.write() as connection:
        documents.keep(connection, another)
    assert documents.load(database, another) == ["kept"]


def test_an_old_mark_has_no_digest_and_still_stops_a_request_older_than_it(service, monkeypatch):
    arrived = erasures.arrival()
    erase_subject(service, "someone")
    monkeypatch.setattr(erasures, "DIGEST_KEPT", timedelta(0))
    with service.database.write() as connection:
        erasures.sweep(connection)
        assert connection.scalars(select(tables.erasures.c.digest)).all() == [None]
        erasures.check(connection, erasures.arrival(), ["someone"])
        with pytest.raises(Conflict):
            erasures.check(connection, arrived, ["someone"])


def test_an_erasure_cut_short_keeps_the_person_out_until_it_is_repeated_or_old(
    service, monkeypatch
):
    def sweep(_service, _subject):
        monkeypatch.setattr(erasures, "DIGEST_KEPT", timedelta(0))
        with service.database.write() as connection:
            erasures.sweep(connection)

    for settle in (erase_subject, sweep):
        with service.database.write() as connection:
            erasures.begin(connection, "someone")
        with pytest.raises(Conflict, match="was being erased"):
            add_dataset(service, "someone")
        settle(service, "someone")
        assert add_dataset(service, "someone")


def test_records_go_in_steps_that_leave_no_visit_without_its_first(servers, monkeypatch):
    client, subject, left = servers[0].admin, unique("erased"), []
    visit = [curve_of(subject) | {"visit": "morning"}] * 5
    ids = [result["id"] for result in screen(client, "plain", visit)]
    settings, stored = Settings(database_url=servers[0].database_url), tables.screenings.c
    query = select(stored.id).where(stored.subject == subject).order_by(stored.id)
    monkeypatch.setattr(space, "ROWS_PER_STATEMENT", 2)
    monkeypatch.setattr(Database, "pause", lambda database: left.append(database.scalars(query)))
    with closing(Database(settings.url)) as database:
        assert erase_subject(Service(settings, database), subject).screenings == 5
    assert left[:3] == [ids[:3], ids[:1], []]


def test_a_job_that_names_series_is_not_queued_during_an_erasure(service):
    pca, dataset_id = KINDS["pca"], add_dataset(service, "someone")
    options = request_type(pca)(dataset_id=dataset_id, series=["someone-1", COHORT[1]["id"]])
    with service.database.write() as connection:
        erasures.begin(connection, "someone")
    with pytest.raises(Conflict, match="was being erased"):
        service.jobs.submit(pca.name, options)


@pytest.mark.skipif(bool(POSTGRES), reason="for the run on SQLite")
def test_an_erasure_that_a_reader_holds_up_says_so_and_the_next_finishes(service, monkeypatch):
    subject, url = unique("erased"), service.database.url
    add_dataset(service, subject)
    monkeypatch.setattr(sqlite, "WAIT_SECONDS", 0.1)
    with closing(sqlite3.connect(url.database)) as backup:
        backup.executescript("BEGIN; SELECT * FROM datasets;")
        with pytest.raises(Unavailable, match=r"not complete.* again") as failure:
            erase_subject(service, subject)
    assert failure.value.code == "erasure_incomplete"
    erase_subject(service, subject)
    assert not is_stored(subject, url)
