"""The database fails under load, and comes back."""

import resource
import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest
from sqlalchemy import make_url

from tests.acceptance.held_fit import HeldFit, large_cohort
from tests.acceptance.network import Network
from tests.acceptance.postgres import Cluster
from tests.acceptance.support import (
    POSTGRES,
    Process,
    Server,
    eventually,
    finished,
    fit,
    ok,
    refused,
)
from tests.acceptance.traffic import Traffic, all_records, install
from tests.acceptance.volumes import fill, small_volume

on_postgres = pytest.mark.skipif(not POSTGRES, reason="for the run on PostgreSQL")


def check_recovered(server, traffic, dataset):
    traffic.check_nothing_lost()
    eventually(lambda: server.admin.get("/readyz").is_success)
    fit(server.admin, dataset)
    assert not server.events("worker_exited", "request_failed", "job_error", "chore_failed")


@on_postgres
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
def dropping(network):
    network.drop()
    yield
    network.mend()


def check_a_crowd_is_refused(server, traffic, station):
    """More than the pool and the threads hold. If they waited in turn, the last would time out."""
    station.timeout = 30
    calls = [
        lambda key: traffic.send(station, key),
        lambda _: station.get("/v1/screenings"),
        lambda key: station.get("/v1/screenings", headers={"Authorization": f"Bearer {key}"}),
        lambda _: station.get("/readyz"),
    ]
    with ThreadPoolExecutor(96) as pool:
        answers = pool.map(lambda number: calls[number % 4](f"crowd-{number}"), range(96))
        assert {refused(answer, 503)["code"] for answer in answers} == {"database_unavailable"}
    ok(server.admin.get("/healthz"))


@on_postgres
@pytest.mark.parametrize("outage", ["frozen", "packets dropped", "standby"])
def test_postgres_is_out_under_load(tmp_path, model_file, outage):
    with (
        Cluster() as cluster,
        Network(cluster) as network,
        Server(tmp_path, network.url if outage == "packets dropped" else cluster.url) as server,
    ):
        install(server, model_file)
        dataset, station = large_cohort(server.admin), server.client_as("station", "gate")
        held = HeldFit(server.admin, dataset, server)
        ways = {"frozen": cluster.frozen(), "standby": cluster.standby()}
        with Traffic(server) as traffic:
            traffic.wait_for(50)
            with ways.get(outage, dropping(network)):
                check_a_crowd_is_refused(server, traffic, station)
                traffic.wait_for(20, 503)
                detail = refused(server.admin.get("/readyz"), 503)["detail"]
                assert ("read-only" in detail) == (outage == "standby")
                held.let_go()
                eventually(held.has_stopped)
            traffic.wait_for(50)
            held.check_one_version()
        check_recovered(server, traffic, dataset)
        # DBOS numbers its failures in a row, and after each pauses twice as long.
        assert "(attempt 4)" not in server.log


@on_postgres
def test_a_commit_whose_answer_is_lost_makes_one_record(tmp_path, model_file):
    with Cluster() as cluster, Network(cluster) as network:
        url = f"{network.url}?sslmode=disable"
        with Server(tmp_path, url, "--no-worker") as server:
            install(server, model_file)
            traffic = Traffic(server)
            # So that the next COMMIT is the screening's, not that which sets a connection up.
            ok(traffic.send(server.admin, "before"))
            ok(server.admin.delete("/v1/subjects/before"))
            network.drop_after(b"COMMIT")
            refused(traffic.send(server.admin, "once"), 503)
            network.forget()
            network.mend()
            eventually(lambda: server.admin.get("/v1/screenings").is_success)
            (record,) = all_records(server.admin)
            assert ok(traffic.send(server.admin, "once"))["results"][0]["id"] == record["id"]
            assert all_records(server.admin) == [record]


@on_postgres
def test_a_worker_waits_for_postgres_and_can_be_stopped_meanwhile(tmp_path):
    with Cluster() as cluster:
        cluster.stop("fast")
        with Process(tmp_path, cluster.url, "worker") as patient:
            for number in (signal.SIGTERM, signal.SIGINT):
                with Process(tmp_path, cluster.url, "worker") as worker:
                    eventually(lambda: worker.events("waiting_for_database"), 180)
                    worker.process.send_signal(number)
                    assert worker.process.wait(60) in (0, 128 + signal.SIGINT)
                    assert "Traceback" not in worker.log
            cluster.start()
            eventually(lambda: patient.events("worker_started"), 180)


@on_postgres
@pytest.mark.parametrize(
    "words", [b"UPDATE workers", b"application_versions", b"INSERT INTO dbos.queues"]
)
def test_a_worker_outlasts_an_outage_in_the_middle_of_its_start(tmp_path, words):
    with Cluster() as cluster, Network(cluster) as network:
        with Process(tmp_path, cluster.url, "worker") as first:  # migrates
            eventually(lambda: first.events("worker_started"), 180)
        network.drop_after(words)
        with Process(tmp_path, f"{network.url}?sslmode=disable", "worker") as worker:
            eventually(lambda: network.dropping and "does not answer" in worker.log, 180)
            network.mend()
            eventually(lambda: worker.events("worker_started"))
        assert worker.process.returncode == 0


@on_postgres
def test_a_worker_does_not_wait_for_a_wrong_password_or_a_missing_database(tmp_path):
    with Cluster() as cluster:
        for wrong, words in (
            ({"password": "hunter2"}, "password authentication failed"),
            ({"database": "depot"}, 'database "depot" does not exist'),
        ):
            url = make_url(cluster.url).set(**wrong).render_as_string(hide_password=False)
            worker = Process(tmp_path, url, "worker")
            assert worker.run() == 1
            assert words in worker.log.splitlines()[-1]
            assert "hunter2" not in worker.log


@contextmanager
def small_disk(folder):
    """A real file system that fills up."""

    @contextmanager
    def full(_server):
        fill(folder)
        yield
        (folder / "ballast").unlink()

    with small_volume(folder, 128):
        yield full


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
                eventually(lambda: held.has_stopped() or held.status == "failed")
            traffic.wait_for(50)
        # A disk too full to note the failure has the job tried again.
        job = finished(server.admin, held.job)
        assert job["status"] == "succeeded" or job["error"]["code"] == "disk_full"
        check_recovered(server, traffic, dataset)
