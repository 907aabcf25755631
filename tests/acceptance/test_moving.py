"""From SQLite to PostgreSQL, through real servers before and after."""

import gzip
import json
import sqlite3
import stat
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from sqlalchemy import make_url

from factorscreen.series.pupil.simulator import attend, draw_crew, record, simulate
from factorscreen.server.store.backup import restore
from tests.acceptance.held_fit import HeldFit
from tests.acceptance.postgres import Cluster
from tests.acceptance.receiver import Receiver
from tests.acceptance.support import (
    POSTGRES,
    Process,
    Server,
    create_dataset,
    finished,
    fit,
    ok,
    refused,
    screen,
)
from tests.comparing import check_holds
from tests.fixtures.generate import readable_paths
from tests.fixtures.populate import populate, screen_once

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not POSTGRES, reason="for the run on PostgreSQL"),
]

RELEASES = sorted((Path(__file__).parents[1] / "fixtures").glob("[0-9]*"))


def move(folder, url, **environment):
    process = Process(folder, "", "move-to-postgres", url)
    process.environment |= environment
    return process.run(), process.log


def dump(file):
    with closing(sqlite3.connect(file)) as connection:
        return list(connection.iterdump())


def unpack(release, folder):
    """As the SQLite database of `folder`. Gives what it must answer."""
    (folder / "backup").write_bytes(gzip.decompress((release / "sqlite.backup.gz").read_bytes()))
    restore(make_url(f"sqlite:///{folder / 'factorscreen.db'}"), folder / "backup")
    return json.loads(gzip.decompress((release / "sqlite.expected.json.gz").read_bytes()))


def test_a_depot_that_was_killed_at_work_carries_on_in_postgres(tmp_path, database_url):
    rng, receiver = np.random.default_rng(3), Receiver()
    crew = draw_crew(rng, 5)
    tomorrow = record(rng, attend(rng, crew, [9]))
    old, new = Server(tmp_path, "", admin_key=""), Server(tmp_path, database_url, admin_key="")
    with closing(receiver), old:
        key = (tmp_path / "factorscreen.db.admin-key").read_text().strip()
        old.admin, new.admin = old.client(key), new.client(key)
        contents = populate(old)
        cohort = create_dataset(old.admin, simulate(rng, 60, visits=3))
        fit(old.admin, cohort, "crew")
        screen(old.admin, "crew", record(rng, attend(rng, crew, range(1, 9))))
        station, curves = contents.station_key["key"], contents.curves["pupils"]
        answer = screen_once(old.client(station), "pupils", curves)
        receiver.subscribe(old.admin, "job.ended")
        unannounced = fit(old.admin, cohort)
        interrupted = HeldFit(old.admin, cohort, old)
        paths = {*readable_paths(old.admin), "/v1/models/crew/drift"}
        reads = {path: ok(old.admin.get(path)) for path in paths - {"/v1/jobs", "/v1/models"}}
        assert move(tmp_path, database_url) == (
            1,
            "Error: Stop the service and its workers first.\n",
        )
        old.kill()

        code, said = move(tmp_path, database_url)
        assert code == 0, said
        key_file = Path(said.rpartition("The admin key is in ")[2].strip())
        assert stat.S_IMODE(key_file.stat().st_mode) == 0o600
        receiver.start()
        with new:
            assert key_file.read_text().strip() == key
            assert str(key_file) in new.log
            interrupted.client = new.admin
            for path, then in reads.items():
                assert ok(new.admin.get(path)) == then, path
            refused(new.client(contents.revoked_key["key"]).get("/v1/screenings"), 401)
            assert screen_once(new.client(station), "pupils", curves) == answer
            interrupted.check_one_version()
            urls = {
                ok(new.admin.get(f"/v1/jobs/{notice['job_id']}"))["result_url"]
                for notice in receiver.wait_for(2)
            }
            assert urls == {
                f"/v1/models/{name}/versions/1" for name in (unannounced["name"], interrupted.name)
            }
            after = screen(new.admin, "crew", tomorrow)

        with old:
            before = screen(old.admin, "crew", tomorrow)
    assert any(result["history"] for result in after)
    for field in ("decision", "history", "p_value", "statistics"):
        assert [result[field] for result in after] == [result[field] for result in before]


@pytest.mark.parametrize("release", RELEASES, ids=lambda folder: folder.name)
def test_a_release_is_moved_and_left_as_that_release_wrote_it(tmp_path, database_url, release):
    expected = unpack(release, tmp_path)
    before = dump(tmp_path / "factorscreen.db")
    code, said = move(tmp_path, database_url)
    assert code == 0, said
    assert dump(tmp_path / "factorscreen.db") == before

    with Server(tmp_path, database_url, "--no-worker") as server:
        for path, then in expected["reads"].items():
            check_holds(ok(server.admin.get(path)), then, path)
        station = server.client(expected["station_key"])
        for name, answer in expected["answers"].items():
            check_holds(screen_once(station, name, expected["curves"][name]), answer, name)
        with Process(tmp_path, database_url, "worker"):
            job = finished(server.admin, expected["queued_job"])
    assert job["result_url"] == "/v1/models/pupils/versions/2", job


def test_the_password_may_be_in_the_environment_and_is_never_printed(tmp_path):
    unpack(RELEASES[0], tmp_path)
    with Cluster(password="right-secret") as cluster:
        address = f"127.0.0.1:{cluster.port}/test"
        wrong = move(tmp_path, f"postgresql://test:wrong-secret@{address}")
        moved = move(tmp_path, f"postgresql://test@{address}", PGPASSWORD="right-secret")
        again = move(tmp_path, cluster.url)
    assert (wrong[0], moved[0], again[0]) == (1, 0, 1)
    assert "password authentication failed" in wrong[1]
    assert "holds data" in again[1]
    assert "secret" not in wrong[1] + moved[1] + again[1]
