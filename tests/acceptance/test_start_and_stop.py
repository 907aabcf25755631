import json
import os
import signal
import socket
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from tests.acceptance.held_fit import HeldFit, large_cohort
from tests.acceptance.support import Process, Server, eventually, free_port, ok, refused
from tests.acceptance.traffic import MODEL, all_records, install


def refuses_connections(server):
    try:
        httpx.get(f"{server.url}/healthz", trust_env=False)
    except httpx.ConnectError:
        return True
    return False


@pytest.mark.parametrize(
    ("api_processes", "send", "number"),
    [
        (1, os.killpg, signal.SIGINT),
        pytest.param(2, os.kill, signal.SIGTERM, marks=pytest.mark.slow),
    ],
    ids=["ctrl-c", "terminate with two API processes"],
)
def test_a_shutdown_finishes_its_answers_and_hands_its_job_back(
    tmp_path, database_url, model_file, api_processes, send, number
):
    server = Server(tmp_path, database_url, "--workers", api_processes)
    body = json.dumps({"series": [{"values": [5] * 155}]}).encode()
    with server, ThreadPoolExecutor() as pool:
        install(server, model_file)
        held = HeldFit(server.admin, large_cohort(server.admin), server)
        waiting = server.open_request("GET", f"/v1/jobs/{held.job['id']}?wait=3600")
        sending = server.open_request("POST", f"/v1/models/{MODEL}/screenings", len(body))
        sending.wait_for_go_ahead()
        long_wait = pool.submit(waiting.answer)

        send(server.process.pid, number)
        assert ok(long_wait.result(60))["status"] == "running"
        eventually(lambda: api_processes > 1 or refuses_connections(server))
        (result,) = ok(sending.answer(body))["results"]
        assert server.process.wait(60) in (0, 128 + signal.SIGINT)
        eventually(lambda: not server.members())
    assert {line["level"] for line in server.events()} == {"info"}
    assert server.events("worker_stopped")

    with server:
        assert [record["id"] for record in all_records(server.admin)] == [result["id"]]
        held.check_one_version()
    starts = [line for line in server.events("job_started") if line["job_id"] == held.job["id"]]
    assert [line["attempt"] for line in starts] == [1, 1]


def test_ctrl_c_during_the_start_prints_no_traceback(tmp_path, database_url):
    server = Server(tmp_path, database_url).start(wait=False)
    try:
        eventually(lambda: len(server.members()) > 1, 180)
        os.killpg(server.process.pid, signal.SIGINT)
        eventually(lambda: not server.members())
    finally:
        server.kill()
    assert "Traceback" not in server.log


def test_ready_only_while_a_worker_lives(tmp_path, database_url):
    with Server(tmp_path, database_url, "--no-worker") as server:
        anyone = server.client(None)
        assert refused(anyone.get("/readyz"), 503)["code"] == "no_worker"
        with Process(tmp_path, database_url, "worker") as worker:
            eventually(lambda: worker.events("worker_started"), 180)
            assert ok(anyone.get("/readyz")) == {"status": "ok", "workers": 1}
        refused(anyone.get("/readyz"), 503)


def complaint(folder, database_url, *arguments, **settings):
    """The last line of a command that must fail without a traceback."""
    command = Process(folder, database_url, *arguments, **settings)
    assert command.run() == 1
    assert "Traceback" not in command.log
    assert "hunter2" not in command.log
    return command.log.splitlines()[-1]


def test_a_port_in_use_is_named_before_anything_is_made(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        said = complaint(tmp_path, "", "serve", "--port", port, data_dir=tmp_path / "data")
    assert said.startswith(f"Error: Cannot listen on 127.0.0.1 port {port}: Address already in use")
    assert not (tmp_path / "data").exists()


def test_an_unreachable_database_is_named_without_its_password(tmp_path):
    with socket.socket() as silent:  # bound, so that no one else answers there
        silent.bind(("127.0.0.1", 0))
        url = f"postgresql://me:hunter2@127.0.0.1:{silent.getsockname()[1]}/depot"
        said = complaint(tmp_path, url, "serve", "--port", free_port())
    assert "depot cannot be used" in said
    assert "Connection refused" in said


@pytest.mark.parametrize(
    ("url", "settings", "words"),
    [
        ("me:hunter2@host", {}, "FACTORSCREEN_DATABASE_URL: write it as"),
        ("", {"job_seconds": "soon"}, "FACTORSCREEN_JOB_SECONDS: Input should be a valid number"),
    ],
)
def test_a_bad_setting_is_named(tmp_path, url, settings, words):
    assert words in complaint(tmp_path, url, "backup", tmp_path / "copy", **settings)
