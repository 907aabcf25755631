"""Uploads fill a real volume, or meet a real size limit, and screenings and deletes go on."""

import io
import resource
import shutil
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

import numpy as np
import polars as pl
import pytest

from factorscreen.server.store.spare import SPARE_BYTES
from tests.acceptance.held_fit import HeldFit, large_cohort
from tests.acceptance.postgres import Cluster, run_client
from tests.acceptance.support import POSTGRES, Server, all_items, eventually, finished, ok, refused
from tests.acceptance.traffic import Traffic, install
from tests.acceptance.volumes import MB, fill, small_volume

pytestmark = pytest.mark.slow
on_sqlite = pytest.mark.skipif(bool(POSTGRES), reason="for the run on SQLite")


def upload(server, megabytes):
    npy = io.BytesIO()
    np.save(npy, np.random.default_rng(0).random((int(megabytes * 128), 1024)))
    return upload_file(server, npy)


def upload_file(server, stream):
    files = {"file": ("data", stream.getvalue())}
    return server.admin.post("/v1/datasets/upload", files=files, data={"signal": "generic"})


def delete_datasets(server):
    for dataset in all_items(server.admin, "/v1/datasets"):
        ok(server.admin.delete(f"/v1/datasets/{dataset['id']}"), 204)


def check_the_reserve(server, file, model_file):
    install(server, model_file)
    with Traffic(server) as traffic:
        stored = 0
        for size in (16, 4, 1, 0.25):
            while (answer := upload(server, size)).is_success:
                stored += size
            assert refused(answer, 507)["code"] == "disk_full"
        assert stored >= 24
        with closing(sqlite3.connect(file)) as database:
            assert not database.execute("SELECT id FROM documents WHERE NOT ready").fetchall()
        traffic.wait_for(300)
        full = file.stat().st_size
        delete_datasets(server)
        eventually(lambda: file.stat().st_size < full - 0.8 * stored * MB)
        ok(upload(server, 16), 201)
    assert len(traffic.answered()) == len(traffic.sent)


@on_sqlite
@pytest.mark.parametrize("megabytes", [64, 128])
def test_uploads_leave_a_reserve_on_a_small_volume(tmp_path, model_file, megabytes):
    with (
        small_volume(tmp_path / "disk", megabytes) as disk,
        Server(tmp_path, f"sqlite:///{disk}/test.db") as server,
    ):
        check_the_reserve(server, disk / "test.db", model_file)


@on_sqlite
@pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="for Linux")
def test_uploads_leave_a_reserve_under_a_size_limit(tmp_path, model_file):
    with Server(tmp_path, f"sqlite:///{tmp_path}/test.db") as server:
        for process in server.members():
            process.rlimit(resource.RLIMIT_FSIZE, (48 * MB, resource.RLIM_INFINITY))
        check_the_reserve(server, tmp_path / "test.db", model_file)
        assert refused(upload(server, 49), 507)["code"] == "disk_full"


@on_sqlite
def test_a_delete_works_on_a_disk_that_something_else_filled(tmp_path, model_file):
    with (
        small_volume(tmp_path / "disk", 64) as disk,
        Server(tmp_path, f"sqlite:///{disk}/test.db") as server,
    ):
        install(server, model_file)
        ok(upload(server, 24), 201)
        with Traffic(server) as traffic:
            fill(disk)
            traffic.wait_for(5, 503)
            refused(upload(server, 1), 507)
            delete_datasets(server)
            traffic.wait_for(50)
        traffic.check_nothing_lost()
        eventually(lambda: (disk / "test.db.spare").stat().st_size == SPARE_BYTES)


@on_sqlite
def test_a_job_whose_result_would_take_the_reserve_fails(tmp_path):
    with (
        small_volume(tmp_path / "disk", 64) as disk,
        Server(tmp_path, f"sqlite:///{disk}/test.db") as server,
    ):
        request = {"dataset_id": ok(upload(server, 2), 201)["id"]}
        held = HeldFit(server.admin, large_cohort(server.admin), server)
        (disk / "other").write_bytes(bytes(shutil.disk_usage(disk).free - 8 * MB))
        held.let_go()
        assert finished(server.admin, held.job)["error"]["code"] == "disk_full"
        refused(server.admin.post("/v1/analyses/pca", json=request), 507)


def test_a_full_temporary_folder_stops_no_upload_and_no_screening(
    tmp_path, database_url, model_file
):
    with small_volume(tmp_path / "t", 8) as temporary:
        server = Server(tmp_path, database_url)
        server.environment["TMPDIR"] = str(temporary)
        with server:
            install(server, model_file)
            fill(temporary)
            ok(upload(server, 9), 201)
            pl.DataFrame({"time": [0, 1], "v": [3, 4]}).write_parquet(parquet := io.BytesIO())
            ok(upload_file(server, parquet), 201)
            with Traffic(server) as traffic:
                traffic.wait_for(50)
                delete_datasets(server)
            assert len(traffic.answered()) == len(traffic.sent)


@pytest.mark.skipif(not POSTGRES, reason="for the run on PostgreSQL")
def test_an_upload_that_fills_postgres_disk_is_named_and_removed(tmp_path, model_file):
    with (
        tempfile.TemporaryDirectory() as folder,  # which PostgreSQL's user can reach
        small_volume(Path(folder), 64) as disk,
        Cluster() as cluster,
    ):
        shutil.chown(disk, "nobody")
        run_client("psql", cluster.url, "-c", f"CREATE TABLESPACE small LOCATION '{disk}'")
        run_client("psql", cluster.url, "-c", "CREATE DATABASE small TABLESPACE small")
        with Server(tmp_path, cluster.url.rpartition("/")[0] + "/small") as server:
            install(server, model_file)
            free = shutil.disk_usage(disk).free
            assert refused(upload(server, 70), 507)["code"] == "disk_full"
            assert shutil.disk_usage(disk).free > free - 2 * MB
            ok(upload(server, 30), 201)
            delete_datasets(server)
            assert shutil.disk_usage(disk).free > free - 2 * MB
