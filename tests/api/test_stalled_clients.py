"""Clients that stall, and those that only seem to. All but the last test shorten the patience."""

import asyncio
import http.client
import json
import socket
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import httpx
import psutil
import pytest
import uvicorn
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response, StreamingResponse

from factorscreen_api.http11 import Http11
from tests.acceptance.support import ADMIN_KEY, eventually

PATIENCE = 1
LONG = 2 * PATIENCE
LARGE = 16 * 2**20  # more than the kernel's buffers hold
CLOSE = "Connection: close"


class Hasty(Http11):
    patience_seconds = PATIENCE


async def app(scope, receive, send):
    async def endless():
        while True:
            yield bytes(2**16)
            await asyncio.sleep(0)

    request = Request(scope, receive)
    if scope["path"] == "/late":
        await asyncio.sleep(LONG)
    with suppress(ClientDisconnect):
        match scope["path"]:
            case "/refuse":
                answer = Response("busy", 429)
            case "/large":
                answer = Response(bytes(LARGE))
            case "/endless":
                answer = StreamingResponse(endless())
            case _:
                answer = Response(str(len(await request.body())))
        await answer(scope, receive, send)


class Small(uvicorn.Server):
    def __init__(self):
        config = uvicorn.Config(
            app, http=Hasty, ws="none", lifespan="off", log_config=None, timeout_keep_alive=0.5
        )
        super().__init__(config)
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.port = self.listener.getsockname()[1]
        self.thread = threading.Thread(target=self.run, args=[[self.listener]], daemon=True)

    def wait_until_free(self):
        eventually(lambda: not (self.server_state.connections or self.server_state.tasks), 15)

    def stop(self):
        self.should_exit = True
        self.thread.join(15)
        assert not self.thread.is_alive()


@pytest.fixture
def small():
    server = Small()
    server.thread.start()
    eventually(lambda: server.started)
    yield server
    server.stop()


@pytest.fixture
def peer(small):
    with connect(small.port) as connection:
        eventually(lambda: small.server_state.connections)
        yield connection


def connect(port):
    connection = socket.socket()
    connection.settimeout(60)
    connection.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 2**16)
    connection.connect(("127.0.0.1", port))
    return connection


def head(path, length=0, *fields, method="POST"):
    lines = [f"{method} {path} HTTP/1.1", *fields]
    return "\r\n".join([*lines, f"Content-Length: {length}", "", ""]).encode()


def answer(peer):
    with http.client.HTTPResponse(peer) as reply:
        reply.begin()
        return reply.status, reply.read()


def problem_code(peer):
    status, body = answer(peer)
    assert json.loads(body)["status"] == status
    return status, json.loads(body)["code"]


CHUNKED = b"POST / HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n1\r\nx\r\n"
TIMED_OUT = 408, "request_timeout"


@pytest.mark.parametrize(
    "sent",
    [b"", head("/")[:20], head("/", 9), head("/", 9) + b"half", CHUNKED],
    ids=["nothing", "half a head", "no body", "half a body", "one chunk"],
)
def test_an_unfinished_request_gets_408_and_its_handler_ends(small, peer, sent):
    peer.sendall(sent)
    assert problem_code(peer) == TIMED_OUT
    assert peer.recv(1) == b""
    small.wait_until_free()


def test_half_a_second_request_is_timed_from_the_first_ones_answer(peer):
    peer.sendall(head("/late") + head("/", 9) + b"half")
    assert answer(peer) == (200, b"0")
    assert problem_code(peer) == TIMED_OUT


@pytest.mark.parametrize(("start", "drip"), [(b"GET / HTTP/1.1\r\nA: ", b"a"), (b"", b"\r\n")])
def test_a_head_that_trickles_is_dropped(peer, start, drip):
    peer.sendall(head("/"))
    assert answer(peer) == (200, b"0")
    peer.sendall(start)
    with pytest.raises(ConnectionError):
        for _ in range(300):
            peer.sendall(drip)
            time.sleep(0.05)


@pytest.mark.parametrize("start", [b"GET /", b"GET / HTTP/1.1\r\nA: ", CHUNKED + b"0\r\nA: "])
def test_a_head_or_trailer_that_grows_is_dropped(small, peer, start):
    with pytest.raises(ConnectionError):
        peer.sendall(start + b"a" * LARGE)
    assert problem_code(peer) == (431, "head_too_large")
    small.wait_until_free()


def test_large_heads_do_not_add_up(peer):
    request = head("/", 0, f"Cookie: {'a' * 60_000}")
    for _ in range(3):
        peer.sendall(request[:-2])
        time.sleep(0.02)
        peer.sendall(request[-2:])
        assert answer(peer) == (200, b"0")


@pytest.mark.parametrize(
    "sent",
    [head("/endless"), head("/large"), head("/large", 0, CLOSE), head("/endless") + head("/")],
    ids=["streamed", "buffered", "closed", "pipelined"],
)
def test_a_client_that_stops_reading_is_dropped(small, peer, sent):
    peer.sendall(sent)
    assert peer.recv(12) == b"HTTP/1.1 200"
    small.wait_until_free()
    with pytest.raises(ConnectionResetError):
        while peer.recv(2**20):
            pass


def test_a_slow_upload_goes_on(peer):
    peer.sendall(head("/", 10))
    for _ in range(10):
        time.sleep(LONG / 10)
        peer.sendall(b"x")
    assert answer(peer) == (200, b"10")


@pytest.mark.parametrize("path", ["/large", "/endless"])
def test_a_slow_download_goes_on(peer, path):
    peer.sendall(head(path))
    with http.client.HTTPResponse(peer) as reply:
        reply.begin()
        for _ in range(64):
            time.sleep(1.5 * LONG / 64)
            assert len(reply.read(2**14)) == 2**14
        assert len(reply.read(LARGE - 2**20)) == LARGE - 2**20


@pytest.mark.parametrize("size", [0, LARGE])
def test_a_server_that_is_slow_to_answer_or_to_read_does_not_blame_the_client(peer, size):
    peer.sendall(head("/late", size) + bytes(size))
    assert answer(peer) == (200, b"%d" % size)


def test_the_time_begins_with_the_go_ahead(peer):
    peer.sendall(head("/late", 4, "Expect: 100-continue"))
    assert peer.recv(100) == b"HTTP/1.1 100 Continue\r\n\r\n"
    assert problem_code(peer) == TIMED_OUT


@pytest.mark.parametrize("fields", [(), (CLOSE,)])
def test_a_refusal_waits_for_a_client_that_sends_slowly(small, peer, fields):
    peer.sendall(head("/refuse", 4 * LARGE, *fields))
    for _ in range(4):
        time.sleep(0.6 * PATIENCE)
        peer.sendall(bytes(LARGE))
    assert answer(peer) == (429, b"busy")
    small.wait_until_free()


def test_a_connection_outlives_a_refusal(peer):
    peer.sendall(head("/refuse", LARGE) + bytes(LARGE))
    assert answer(peer) == (429, b"busy")
    peer.sendall(head("/"))
    assert answer(peer) == (200, b"0")


@pytest.mark.parametrize("fields", [(), (CLOSE,)])
def test_a_refused_client_that_stalls_gets_no_second_answer(small, peer, fields):
    peer.sendall(head("/refuse", 9, *fields))
    assert answer(peer) == (429, b"busy")
    peer.sendall(b"half")
    assert peer.recv(1) == b""
    small.wait_until_free()


def test_a_refused_client_does_not_hold_up_a_stop(small, peer, monkeypatch):
    monkeypatch.setattr(Hasty, "patience_seconds", 600)
    peer.sendall(head("/refuse", 9, CLOSE))
    assert answer(peer) == (429, b"busy")
    small.stop()


AUTHORISED = f"Authorization: Bearer {ADMIN_KEY}", "Content-Type: application/json"


@pytest.mark.parametrize("fields", [(), (CLOSE,)])
def test_the_service_refuses_a_large_body_without_a_reset(server, fields):
    with connect(httpx.URL(server.url).port) as peer:
        peer.sendall(head("/v1/datasets", 2**40, *AUTHORISED, *fields) + bytes(LARGE))
        assert problem_code(peer) == (413, "body_too_large")


@pytest.mark.slow
def test_the_service_drops_stalled_clients_within_30_seconds(server, model):
    port, faults = httpx.URL(server.url).port, len(server.events("request_failed"))

    def stall(sent):
        with connect(port) as peer:
            peer.settimeout(30)
            peer.sendall(sent)
            return problem_code(peer)

    paths = ["/v1/datasets", f"/v1/models/{model}/screenings"]
    sent = [b"", b"GET /hea", *(head(path, 9, *AUTHORISED) + b"{" for path in paths)]
    with connect(port) as deaf, ThreadPoolExecutor(len(sent)) as pool:
        deaf.sendall(head("/openapi.json", method="GET") * 5)
        assert list(pool.map(stall, sent)) == [TIMED_OUT] * len(sent)
        held = psutil.net_connections
        eventually(lambda: deaf.getsockname() not in [one.raddr for one in held()], 5)
    assert len(server.events("request_failed")) == faults
