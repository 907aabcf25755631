"""Two servers on one database, one of them with two API processes, each with its worker."""

import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from prometheus_client.parser import text_string_to_metric_families

from factorscreen.series.pupil.simulator import simulate
from tests.acceptance.support import (
    Server,
    create_dataset,
    eventually,
    finished,
    new_database,
    ok,
    refused,
    unique,
)


@pytest.fixture(scope="module")
def servers(tmp_path_factory):
    """They start together, on an empty database and with no admin key."""
    folder = tmp_path_factory.mktemp("several")
    with new_database(folder) as url:
        pair = [Server(folder, url, "--workers", count, admin_key="") for count in (2, 1)]
        try:
            for server in pair:
                server.start(wait=False)
            for server in pair:
                server.wait()
            (key_file,) = folder.glob("*.admin-key")
            for server in pair:
                server.admin = server.client(key_file.read_text().strip())
                # A connection a request, so that every process gets some.
                server.admin.headers["Connection"] = "close"
            eventually(lambda: pair[0].admin.get("/readyz").json().get("workers") == 2, 180)
            yield pair
        finally:
            for server in pair:
                server.stop()


@pytest.fixture(scope="module")
def two_versions(servers, model_file):
    for _ in range(2):
        ok(servers[0].admin.post("/v1/models/gate/versions", json=model_file), 201)
    return "/v1/models/gate"


def screen_everywhere(servers, path, key=None):
    def send(number):
        headers = {"Authorization": f"Bearer {key}"} if key else {}
        body = {"series": [{"values": [5] * 155}]}
        return servers[number % 3 // 2].admin.post(f"{path}/screenings", json=body, headers=headers)

    with ThreadPoolExecutor(8) as pool:
        return list(pool.map(send, range(48)))


def test_servers_that_start_together_set_the_database_up_once(servers):
    assert [key["name"] for key in ok(servers[1].admin.get("/v1/keys"))["items"]] == ["first admin"]
    assert sum(len(server.events("migrated")) for server in servers) == 1
    assert not any(server.events("worker_exited", "database_unavailable") for server in servers)


def test_twenty_concurrent_fits_of_one_name_give_twenty_versions(servers):
    dataset = create_dataset(servers[0].admin, simulate(np.random.default_rng(3), 30))
    request = {"name": "contested", "dataset_id": dataset}

    def fit(number):
        client = servers[number % 2].admin
        return finished(client, ok(client.post("/v1/models", json=request), 202))["result_url"]

    with ThreadPoolExecutor(20) as pool:
        urls = set(pool.map(fit, range(20)))
    assert urls == {f"/v1/models/contested/versions/{number}" for number in range(1, 21)}
    model = ok(servers[1].admin.get("/v1/models/contested"))
    assert (model["active_version"], model["latest_version"]) == (1, 20)


def test_an_activation_reaches_every_process_within_a_second(servers, two_versions):
    for version in (2, 1):
        screen_everywhere(servers, two_versions)
        ok(servers[1].admin.put(f"{two_versions}/active", json={"version": version}))
        time.sleep(1)
        assert {ok(a)["version"] for a in screen_everywhere(servers, two_versions)} == {version}


def test_a_revocation_reaches_every_process_within_a_second(servers, two_versions):
    key = ok(servers[0].admin.post("/v1/keys", json={"name": "gate", "role": "station"}), 201)
    assert all(ok(answer) for answer in screen_everywhere(servers, two_versions, key["key"]))
    ok(servers[0].admin.delete(f"/v1/keys/{key['id']}"), 204)
    time.sleep(1)
    assert all(refused(a, 401) for a in screen_everywhere(servers, two_versions, key["key"]))


def test_metrics_add_up_over_a_servers_processes(servers, two_versions):
    station = unique('a "quoted\\ name')
    key = ok(servers[0].admin.post("/v1/keys", json={"name": station, "role": "station"}), 201)
    screen_everywhere(servers, two_versions, key["key"])

    def total(server, name, **labels):
        families = text_string_to_metric_families(server.admin.get("/metrics").text)
        samples = [sample for family in families for sample in family.samples]
        return sum(
            s.value for s in samples if s.name == name and s.labels.items() >= labels.items()
        )

    for _ in range(4):
        counts = [total(s, "factorscreen_screenings_total", station=station) for s in servers]
        assert counts == [32, 16]
    assert total(servers[0], "factorscreen_request_seconds_count", status="200") >= 32
    assert total(servers[0], "factorscreen_workers") == 2
    assert total(servers[0], "factorscreen_database_up") == 1


def test_every_log_line_is_json_and_a_request_is_found_by_its_id(servers):
    server = servers[0]
    given = server.admin.get("/v1/jobs", headers={"X-Request-Id": "station-7.42"})
    odd = server.admin.get("/v1/jobs", headers={"X-Request-Id": '"},{"event": "<b>'})
    assert given.headers["X-Request-Id"] == "station-7.42"
    assert odd.headers["X-Request-Id"].isalnum()
    for id in (given.headers["X-Request-Id"], odd.headers["X-Request-Id"]):
        (line,) = eventually(lambda id=id: [e for e in server.events() if id in e.values()])
        assert (line["event"], line["route"], line["status"]) == ("request", "/v1/jobs", 200)
    assert all(line.keys() >= {"time", "level", "event"} for line in server.events())
