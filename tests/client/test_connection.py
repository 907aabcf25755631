import json
import threading
import time
from contextlib import contextmanager
from email.utils import formatdate
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

import factorscreen as fs
from factorscreen.errors import NoSpace, TooBusy, Unavailable
from tests.acceptance.support import ADMIN_KEY, free_port, unique

DROP = None
DOWN = (503, {"Retry-After": "0"}, b'{"code": "database_unavailable", "detail": "It is down."}')
BUSY = (429, {"Retry-After": "0"}, b'{"code": "too_busy", "detail": "Wait."}')
STALLED = (408, {}, b'{"code": "request_timeout", "detail": "Send it again."}')
FULL = (507, {"Retry-After": "0"}, b'{"code": "no_space", "detail": "Free some."}')


@contextmanager
def through_proxy(server, faults=(), rewrite=lambda answer: answer, retry_for=60):
    """The first answers are `faults`. The server gets each request that they do not turn away."""
    requests, faults = [], list(faults)

    class Handler(BaseHTTPRequestHandler):
        def forward(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            requests.append((self.path, self.headers["Idempotency-Key"], body))
            if not (faults and faults[0] in (BUSY, STALLED, FULL)):
                real = server.admin.request(
                    self.command, self.path, content=body, headers=dict(self.headers)
                )
                passed = real.status_code, {}, json.dumps(rewrite(real.json())).encode()
            if (answer := faults.pop(0) if faults else passed) is not DROP:
                self.send_response_only(answer[0])
                for header in answer[1].items():
                    self.send_header(*header)
                self.end_headers()
                self.wfile.write(answer[2])

        do_GET = do_POST = forward

    with HTTPServer(("127.0.0.1", 0), Handler) as proxy:
        threading.Thread(target=proxy.serve_forever, args=[0.01]).start()
        url = f"http://127.0.0.1:{proxy.server_port}"
        try:
            with fs.Client(url, ADMIN_KEY, retry_for=retry_for) as client:
                yield client, requests
        finally:
            proxy.shutdown()


CUT_SHORT = (200, {"Content-Length": "100"}, b"{")


@pytest.mark.parametrize(
    "faults", [[DROP, (504, {}, b"<html>")], [DOWN, CUT_SHORT], [(429, {"Retry-After": "0"}, b"")]]
)
def test_a_screening_is_repeated_byte_for_byte_and_recorded_once(
    api, server, fitted, tmp_path, faults
):
    file, subject = tmp_path / "curve.csv", unique("bob")
    file.write_text("\n".join(map(str, ["size", *fitted.means])))
    with through_proxy(server, faults) as (client, requests):
        answer = client.screen(fitted.name, file, subject=subject)
    assert requests == [requests[0]] * (len(faults) + 1)
    assert answer.read.series_count == 1
    assert [record.id for record in api.records(subject=subject)] == [answer.results[0].id]


@pytest.mark.parametrize("fault", [DROP, DOWN])
def test_a_job_is_sent_again_and_queued_once(api, server, dataset, fault):
    before = len(list(api.jobs()))
    with through_proxy(server, [fault]) as (client, requests):
        client.submit("pca", dataset)
    assert (len(requests), len(list(api.jobs()))) == (2, before + 1)


@pytest.mark.parametrize(("fault", "error"), [(DROP, fs.Unreachable), (DOWN, Unavailable)])
def test_a_request_that_takes_no_key_is_never_sent_twice(server, fitted, fault, error):
    with through_proxy(server, [fault]) as (client, requests), pytest.raises(error):
        client.simulate(fitted.name, 1, count=1)
    assert len(requests) == 1


def test_an_upload_that_is_turned_away_is_sent_again(api, server, tmp_path):
    file = tmp_path / f"{unique('table')}.csv"
    file.write_text("t,x\n0,1\n1,3\n2,2\n")
    # As for the command line, which does not wait for a server that is down.
    with through_proxy(server, [BUSY, STALLED], retry_for=0) as (client, requests):
        stored = client.upload(file, name=file.stem, signal="generic")
    assert requests == [requests[0]] * 3
    assert api.dataset(file.stem).id == stored.id


def test_a_retry_waits_as_long_as_it_is_asked_to(server):
    with through_proxy(server, [(429, {"Retry-After": "1"}, b"")]) as (client, _):
        start = time.monotonic()
        client.caller()
        assert time.monotonic() - start >= 1


def test_a_full_disk_and_a_distant_date_are_not_waited_for(server):
    tomorrow = {"Retry-After": formatdate(time.time() + 86400, usegmt=True)}
    for fault, error in ((FULL, NoSpace), ((429, tomorrow, BUSY[2]), TooBusy)):
        with through_proxy(server, [fault]) as (client, requests), pytest.raises(error):
            client.caller()
        assert len(requests) == 1


def test_a_busy_server_does_not_hide_that_an_answer_was_lost(server, fitted):
    faults = [DROP, (429, {"Retry-After": "999"}, b"")]
    with through_proxy(server, faults) as (client, _), pytest.raises(fs.Unreachable) as error:
        client.screen(fitted.name, {"series": []}, idempotency_key="test-2")
    assert "idempotency_key='test-2'" in error.value.__notes__[0]


def test_a_wait_outlasts_an_outage(api, server, dataset):
    job = api.submit("pca", dataset, components=2)
    with through_proxy(server, [DROP, DOWN], retry_for=0) as (client, _):
        assert client.result(job.id).scores.shape == (60, 2)


def test_a_failed_job_gives_its_error(api, server, fitted):
    failure = {"status": "failed", "error": {"code": "worker_lost", "detail": "Try again."}}
    with (
        through_proxy(server, rewrite=lambda job: job | failure) as (client, _),
        pytest.raises(fs.JobFailed) as error,
    ):
        client.wait(next(api.jobs()).id)
    assert error.value.args == ("worker_lost", "Try again.")


def test_a_refusal_and_a_long_retry_after_end_the_attempts(server):
    for fault in ((404, {}, b"<html>"), (200, {}, b"<html>"), (429, {"Retry-After": "999"}, b"")):
        with (
            through_proxy(server, [fault]) as (client, requests),
            pytest.raises(fs.Refusal) as error,
        ):
            client.caller()
        assert (error.value.code, len(requests)) == ("unexpected_answer", 1)


def test_giving_up_names_the_server_and_the_idempotency_key():
    url = f"http://127.0.0.1:{free_port()}"
    with fs.Client(url, retry_for=0.1) as client, pytest.raises(fs.Unreachable, match=url) as error:
        client.screen("depot", {"series": []}, idempotency_key="test-1")
    assert "idempotency_key='test-1'" in error.value.__notes__[0]


def test_fields_that_a_newer_server_adds_are_ignored(api, server, fitted):
    def newer(answer):
        return answer | {"added": 1, "options": answer["options"] | {"added": 1}}

    with through_proxy(server, rewrite=newer) as (client, _):
        assert client.version(fitted.name, 1).report == fitted.report
        assert client.export_model(fitted.name, 1).limits == fitted.limits
