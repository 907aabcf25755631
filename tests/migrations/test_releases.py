"""What each release stored, opened by this one."""

import gzip
import json
from pathlib import Path

import numpy as np
import pytest
from sqlalchemy import make_url

import factorscreen as fs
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
from tests.comparing import check_holds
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


def judgements(answer):
    return [{field: result[field] for field in JUDGEMENT} for result in answer["results"]]


def check_judges_alike(client, name, series, answer):
    check_holds(screen(client, name, series), judgements(answer), name)


def for_library(series, file):
    """The `series` of a request as an array or, if they have times and subjects, as a CSV file."""
    if "times" not in series[0]:
        return np.array([one["values"] for one in series])
    rows = [["id", "subject", *series[0]["times"]]]
    rows += [[one["id"], one["subject"], *one["values"]] for one in series]
    file.write_text("\n".join(",".join(map(str, row)) for row in rows))
    return file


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


def test_the_library_loads_the_exported_models_and_gives_the_same_decisions(unpack, tmp_path):
    expected = json.loads(unpack("sqlite.expected.json"))
    for name, answer in expected["answers"].items():
        (file := tmp_path / "model.json").write_bytes(unpack(f"{name}.model.json"))
        curves = for_library(expected["curves"][name], tmp_path / "curves.csv")
        enrolled = expected["baselines"].get(name)
        baselines = for_library(enrolled, tmp_path / "baselines.csv") if enrolled else None
        verdicts = fs.load(file).screen(curves, baselines=baselines)
        check_holds([verdict.model_dump() for verdict in verdicts], judgements(answer), name)
