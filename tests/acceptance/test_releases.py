"""What each release stored, opened by this one."""

import gzip
import json
from pathlib import Path

import pytest
from sqlalchemy import make_url

from factorscreen.server.store.backup import restore
from tests.acceptance.postgres import run_client
from tests.acceptance.support import (
    POSTGRES,
    Process,
    Server,
    finished,
    new_database,
    ok,
    refused,
    screen,
    unique,
)
from tests.fixtures.populate import screen_once

KIND = "postgres" if POSTGRES else "sqlite"
RELEASES = sorted((Path(__file__).parents[1] / "fixtures").glob("[0-9]*"))
JUDGEMENT = ("decision", "reasons", "statistics", "p_value", "factors", "alternatives")


@pytest.fixture(scope="module", params=RELEASES, ids=lambda folder: folder.name)
def unpack(request):
    return lambda name: gzip.decompress((request.param / f"{name}.gz").read_bytes())


@pytest.fixture(scope="module")
def expected(unpack):
    return json.loads(unpack(f"{KIND}.expected.json"))


@pytest.fixture(scope="module")
def restored(unpack, tmp_path_factory):
    folder = tmp_path_factory.mktemp("release")
    backup = folder / "backup"
    backup.write_bytes(unpack(f"{KIND}.backup"))
    with new_database(folder) as url:
        if POSTGRES:
            run_client("psql", url, "--quiet", "--set=ON_ERROR_STOP=1", f"--file={backup}")
        else:
            restore(make_url(url), backup)
        with Server(folder, url, "--no-worker") as running:
            yield running


def check_holds(now, then, where):
    """Later releases may add fields, and other processors round differently."""
    if isinstance(then, dict):
        for name in then:
            check_holds(now[name], then[name], f"{where}.{name}")
    elif isinstance(then, list):
        for place, pair in enumerate(zip(now, then, strict=True)):
            check_holds(*pair, f"{where}[{place}]")
    elif now != then:
        assert isinstance(then, float), where
        assert now == pytest.approx(then, rel=1e-6, abs=1e-9), where


def check_judges_alike(client, name, series, answer):
    then = [{field: result[field] for field in JUDGEMENT} for result in answer["results"]]
    check_holds(screen(client, name, series), then, name)


def test_there_is_a_release_to_open():
    assert RELEASES


def test_the_database_opens_whole_and_carries_on(restored, expected, tmp_path):
    for path, then in expected["reads"].items():
        check_holds(ok(restored.admin.get(path)), then, path)

    refused(restored.client(expected["revoked_key"]).get("/v1/screenings"), 401)
    station = restored.client(expected["station_key"])
    for name, answer in expected["answers"].items():
        check_holds(screen_once(station, name, expected["curves"][name]), answer, name)
        check_judges_alike(station, name, expected["curves"][name], answer)

    with Process(tmp_path, restored.database_url, "worker"):
        job = finished(restored.admin, expected["queued_job"])
    assert job["result_url"] == "/v1/models/pupils/versions/2", job


def test_the_exported_models_give_the_same_decisions(client, unpack):
    expected = json.loads(unpack("sqlite.expected.json"))
    for name, answer in expected["answers"].items():
        imported = unique(name)
        path = f"/v1/models/{imported}"
        ok(client.post(f"{path}/versions", content=unpack(f"{name}.model.json")), 201)
        for one in expected["baselines"].get(name, ()):
            ok(client.put(f"{path}/baselines/{one['subject']}", json={"series": [one]}))
        check_judges_alike(client, imported, expected["curves"][name], answer)
