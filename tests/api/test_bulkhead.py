"""Heavy requests are admitted a few at a time, and whatever befalls one leaves the rest alone."""

import io
import os
import secrets
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np
import psutil
import pytest

from factorscreen_api.bulkhead.admission import HELPERS, LARGE_BYTES
from factorscreen_api.bulkhead.helping import NICENESS
from tests.acceptance.support import Server, eventually, is_gone, new_database, ok, refused, screen
from tests.acceptance.traffic import MODEL, Traffic, install

SCREEN = f"/v1/models/{MODEL}/screenings"
DATASET = b'{"name": "padded", "signal": "generic", "series": [{"values": [1, 2]}]}'


@pytest.fixture(scope="module")
def tight(tmp_path_factory, model_file):
    folder, limits = tmp_path_factory.mktemp("bulkhead"), {"request_memory_mb": 250}
    with new_database(folder) as url, Server(folder, url, "--no-worker", **limits) as server:
        install(server, model_file)
        yield server


def helpers_of(server):
    return [one for one in server.members() if one.nice() == os.nice(0) + NICENESS]


def held(server, size, **options):
    """A request that has been given a helper, which waits for its body."""
    request = server.open_request("POST", "/v1/datasets", size, **options)
    request.wait_for_go_ahead()
    return request


def can_screen(server):
    curve = ok(server.admin.get(f"/v1/models/{MODEL}/versions/1"))["means"]
    return screen(server.admin, MODEL, [{"values": curve}])[0]["decision"] == "member"


def test_a_keys_third_large_body_is_refused_unread_until_another_has_ended(tight):
    size = LARGE_BYTES + 1
    first, second = held(tight, size), held(tight, size)
    unread = tight.open_request("POST", "/v1/datasets", size).answer()
    unstated = tight.admin.post("/v1/datasets", content=iter([DATASET.ljust(size)]))
    for third in (unread, unstated):
        assert (refused(third, 429)["code"], third.headers["Retry-After"]) == ("too_busy", "5")
    assert can_screen(tight)
    ok(tight.client_as("analyst").post("/v1/datasets", content=DATASET.ljust(size)), 201)
    ok(first.answer(DATASET.ljust(size)), 201)
    eventually(lambda: tight.admin.post("/v1/datasets", content=DATASET.ljust(size)).is_success)
    ok(second.answer(DATASET.ljust(size)), 201)


def test_one_key_cannot_take_every_helper(tight):
    key = ok(tight.admin.post("/v1/keys", json={"name": "a", "role": "analyst"}), 201)["key"]
    taken = [held(tight, 100_000, key=key) for _ in range(HELPERS // 2)]
    with ThreadPoolExecutor(1) as pool:
        waiting = pool.submit(tight.client(key).get, "/v1/models")
        assert can_screen(tight) and not waiting.done()
        for request in taken:
            ok(request.answer(DATASET.ljust(100_000)), 201)
        ok(waiting.result())


def test_a_request_that_needs_too_much_memory_is_refused_and_stores_nothing(tight):
    file = io.BytesIO()
    np.save(file, np.ones((60_000, 1000), np.int8))
    form = {"files": {"file": ("large.npy", file.getvalue())}, "data": {"signal": "generic"}}
    problem = refused(tight.admin.post("/v1/datasets/upload", **form), 413)
    assert problem["code"] == "memory_limit" and "250 MB" in problem["detail"]
    assert "large.npy" not in tight.admin.get("/v1/datasets").text
    assert can_screen(tight)


def test_helpers_and_their_fork_server_are_replaced_when_they_die(tight):
    request = held(tight, 100_000)
    helpers = helpers_of(tight)
    for process in (doomed := [helpers[0].parent(), *helpers]):
        process.kill()
    eventually(lambda: all(is_gone(process.pid) for process in doomed))
    assert refused(request.answer(), 503)["code"] == "request_interrupted"
    assert can_screen(tight)


def test_curves_that_a_helper_screened_are_counted(tight):
    station = tight.client_as("station", "counted")
    screen(station, MODEL, [{"values": [1.0], "times": [0]}] * 100)
    line = f'screenings_total{{decision="retake",model="{MODEL}",station="counted"}} 100.0'
    assert line in tight.admin.get("/metrics").text


@contextmanager
def memory_cap(size):
    """A control group inside this process's own. Gives a command that runs another in it."""
    groups = dict(line.split(":")[1:] for line in Path("/proc/self/cgroup").read_text().split())
    version_1 = "memory" in groups
    own = Path(
        "/sys/fs/cgroup/memory" + groups["memory"] if version_1 else "/sys/fs/cgroup" + groups[""]
    )
    group = own / f"factorscreen-{secrets.token_hex(4)}"
    try:
        try:
            group.mkdir()
            (group / ("memory.limit_in_bytes" if version_1 else "memory.max")).write_text(str(size))
        except OSError:
            pytest.skip("no control group with a memory limit can be made here")
        yield "sh", "-c", f'echo $$ > {group}/cgroup.procs && exec "$@"', "sh"
        events = group / ("memory.oom_control" if version_1 else "memory.events")
        assert "oom_kill 0" in events.read_text()
    finally:
        with suppress(FileNotFoundError):
            eventually(lambda: not (group / "cgroup.procs").read_text())
            group.rmdir()


@pytest.mark.slow
@pytest.mark.skipif(not psutil.LINUX, reason="for Linux")
def test_eight_of_the_largest_bodies_fit_under_a_cap_of_two_gigabytes(
    tmp_path, database_url, model_file
):
    largest = 512 * 2**20 - 1000
    curve = b'{"values":[%b]}' % b",".join([b"5.1234567890123456789012345678901"] * 155)
    batch = b'{"series":[%b]}' % b",".join([curve] * 100_000)
    row = b",".join([b"5.1234"] * 155) + b"\n"
    head = b'--b\r\nContent-Disposition: form-data; name="signal"\r\n\r\ngeneric\r\n--b\r\n'
    head += b'Content-Disposition: form-data; name="file"; filename="a.csv"\r\n\r\n'
    table = head + row * (largest // len(row)) + b"\r\n--b--\r\n"
    form = {"Content-Type": "multipart/form-data; boundary=b"}
    server = Server(tmp_path, database_url)

    def send(path, body, headers):
        pieces = (body[at : at + 2**20] for at in range(0, len(body), 2**20))
        with server.client() as client:
            headers = headers | {"Content-Length": str(len(body))}
            answer = client.post(path, content=pieces, headers=headers)
        return answer.is_success or answer.json()["code"]

    with memory_cap(2 * 2**30) as capped:
        server.command = (*capped, *server.command)
        with server:
            install(server, model_file)
            with Traffic(server) as traffic, ThreadPoolExecutor(8) as pool:
                for request in ((SCREEN, batch, {}), ("/v1/datasets/upload", table, form)):
                    ends = Counter(pool.map(send, *([own] * 8 for own in request)))
                    assert set(ends) <= {True, "too_busy", "memory_limit", "request_interrupted"}, (
                        ends
                    )
                    assert ends["too_busy"] < 8
            assert not traffic.answered(503)
            traffic.check_nothing_lost()
            assert not server.events("helper_lost", "worker_exited", "request_failed")
