"""The database fails under load, and comes back."""

import os
import resource
import subprocess
from contextlib import contextmanager, suppress

import pytest

from tests.acceptance.held_fit import HeldFit, large_cohort
from tests.acceptance.postgres import Cluster
from tests.acceptance.support import POSTGRES, Server, eventually, fit, ok, refused
from tests.acceptance.traffic import Traffic, install


def check_recovered(server, traffic, dataset):
    traffic.check_nothing_lost()
    eventually(lambda: server.admin.get("/readyz").is_success)
    fit(server.admin, dataset)
    assert not server.events("worker_exited", "request_failed", "job_error", "chore_failed")


@pytest.mark.skipif(not POSTGRES, reason="for the run on PostgreSQL")
def test_postgres_restarts_under_load(tmp_path, model_file):
    with Cluster() as cluster, Server(tmp_path, cluster.url) as server:
        install(server, model_file)
        dataset = large_cohort(server.admin)
        with Traffic(server) as traffic:
            for mode in ("fast", "immediate"):  # an orderly restart, then a crash
                held = HeldFit(server.admin, dataset, server)
                traffic.wait_for(50)
                cluster.stop(mode)
                traffic.wait_for(10, 503)
                refused(server.admin.get("/readyz"), 503)
                ok(server.admin.get("/healthz"))
                assert "factorscreen_database_up 0.0" in server.admin.get("/metrics").text
                held.let_go()
                eventually(held.has_stopped)
                cluster.start()
                traffic.wait_for(50)
                held.check_one_version()
        check_recovered(server, traffic, dataset)


@contextmanager
def small_disk(folder):
    """A real file system that fills up."""
    mount = ["mount", "-t", "tmpfs", "-o", "size=128m", "tmpfs", folder]
    if os.geteuid() != 0 or subprocess.run(mount, check=False).returncode:
        pytest.skip("mounting is not allowed here")

    @contextmanager
    def full(_server):
        with (folder / "ballast").open("wb", buffering=0) as ballast, suppress(OSError):
            for _ in range(129):
                ballast.write(bytes(2**20))
        yield
        (folder / "ballast").unlink()

    try:
        yield full
    finally:
        subprocess.run(["umount", "--lazy", folder], check=True)


@contextmanager
def size_limit(_folder):
    """For any user: the system refuses to write past the first byte of any file."""

    def limit(server, size):
        for process in server.members():
            process.rlimit(resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))

    @contextmanager
    def full(server):
        limit(server, 1)
        yield
        limit(server, resource.RLIM_INFINITY)

    yield full


@pytest.mark.skipif(bool(POSTGRES), reason="for the run on SQLite")
@pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="for Linux")
@pytest.mark.parametrize("disk", [small_disk, size_limit])
def test_sqlites_disk_fills_under_load(tmp_path, model_file, disk):
    folder = tmp_path / "disk"
    folder.mkdir()
    with disk(folder) as full, Server(tmp_path, f"sqlite:///{folder}/test.db") as server:
        install(server, model_file)
        dataset = large_cohort(server.admin)
        held = HeldFit(server.admin, dataset, server)
        with Traffic(server) as traffic:
            traffic.wait_for(50)
            with full(server):
                traffic.wait_for(20, 503)
                ok(server.admin.get("/v1/screenings"))
                held.let_go()
                eventually(held.has_stopped)
            traffic.wait_for(50)
        held.check_one_version()
        check_recovered(server, traffic, dataset)
