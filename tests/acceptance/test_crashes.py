"""`kill -9`, of each kind of process."""

import time

import pytest

from tests.acceptance.held_fit import HeldFit, large_cohort
from tests.acceptance.receiver import Receiver
from tests.acceptance.routine import Routine
from tests.acceptance.support import Process, Server, eventually, ok, refused
from tests.acceptance.traffic import Traffic, install


@pytest.mark.parametrize("kills", [1, pytest.param(20, marks=pytest.mark.slow)])
def test_kills_lose_nothing_that_was_answered_and_double_nothing(
    tmp_path, database_url, model_file, kills
):
    with (
        Process(tmp_path, database_url, "worker") as worker,
        Server(tmp_path, database_url, "--no-worker") as server,
        Receiver() as receiver,
    ):
        install(server, model_file)
        with Routine(server, receiver) as routine, Traffic(server) as traffic:
            for kill in range(1, kills + 1):
                traffic.wait_for(20)
                routine.wait_for(20)
                server.kill()
                if kill % 3 == 0:  # never in the quick variant: a notice in flight then takes 20 s
                    worker.kill()
                    worker.start()
                server.start()
            routine.wait_for(20)
        traffic.check_nothing_lost()
        routine.check_nothing_lost()
        other_body = traffic.send(server.admin, traffic.answered()[0].key, subject="another")
        assert refused(other_body)["code"] == "idempotency_key_reused"


def test_a_fit_ends_once_whether_its_worker_comes_back_or_another_takes_over(
    tmp_path, database_url
):
    first, second = (Process(tmp_path, database_url, "worker") for _ in range(2))
    with first, Server(tmp_path, database_url, "--no-worker") as server:
        dataset = large_cohort(server.admin)
        fit = HeldFit(server.admin, dataset, first)
        first.kill()
        first.start()
        fit.check_one_version()

        fit = HeldFit(server.admin, dataset, first)
        with second:
            eventually(lambda: second.events("worker_started"), 180)
            first.process.kill()  # alone, so that its child has to notice
            killed = time.monotonic()
            fit.let_go()
            eventually(lambda: not first.members())
            eventually(lambda: second.events("job_started"))
            assert time.monotonic() - killed < 30
            fit.check_one_version()
            assert ok(server.admin.get("/readyz"))["workers"] == 1


@pytest.mark.parametrize("api_processes", [1, 2])
def test_a_killed_serve_leaves_no_process_behind(tmp_path, database_url, api_processes):
    with Server(tmp_path, database_url, "--workers", api_processes) as server:
        fit = HeldFit(server.admin, large_cohort(server.admin), server)
        server.process.kill()
        eventually(lambda: not server.members())
        assert fit.has_stopped()


def test_serve_replaces_its_own_worker(tmp_path, database_url):
    with Server(tmp_path, database_url) as server:
        fit = HeldFit(server.admin, large_cohort(server.admin), server)
        fit.child.parent().parent().kill()
        fit.let_go()
        fit.check_one_version()
        assert server.events("worker_exited")
