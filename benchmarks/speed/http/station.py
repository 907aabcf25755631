"""A station that screens one curve after another, in a process of its own, and times each."""

import http.client
import multiprocessing
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing.connection import Connection

import numpy as np

from benchmarks.speed.http.measuring import peak_bytes
from tests.acceptance.support import Server

PAUSE_SECONDS = 0.005


@dataclass(frozen=True)
class Meanwhile:
    seconds: float
    waits: np.ndarray
    peak_bytes: int
    """The resident size of the server's largest process."""


class Station:
    def __init__(self, server: Server, path: str, bodies: list[bytes]) -> None:
        self._server, (self._orders, theirs) = server, multiprocessing.Pipe()
        key = server.client_as("station", "gate").headers["Authorization"]
        arguments = theirs, server.url.removeprefix("http://"), path, key, bodies
        multiprocessing.get_context("spawn").Process(
            target=_screen, args=arguments, daemon=True
        ).start()
        self.beside(lambda: time.sleep(3))  # until both ends are warm

    def beside(self, act: Callable[[], object]) -> Meanwhile:
        self._orders.send("start")
        start = time.perf_counter()
        try:
            peak = peak_bytes(self._server, act, every_seconds=0.1)
            seconds = time.perf_counter() - start
        finally:
            self._orders.send("stop")
        return Meanwhile(seconds, np.array(self._orders.recv()), peak)


def _next_order(orders: Connection) -> str | None:
    with suppress(EOFError):
        return orders.recv()
    return None


def _screen(orders: Connection, address: str, path: str, key: str, bodies: list[bytes]) -> None:
    while _next_order(orders):
        connection, waits = http.client.HTTPConnection(address), list[float]()
        while not orders.poll(PAUSE_SECONDS):
            sent = time.perf_counter()
            body = bodies[len(waits) % len(bodies)]
            connection.request("POST", path, body, {"Authorization": key})
            answer = connection.getresponse()
            assert answer.read() and answer.status == 200, answer.status
            waits.append(time.perf_counter() - sent)
        orders.recv()
        orders.send(waits)
