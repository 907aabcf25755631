"""Stations that keep screening while a test does harm to their server."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from uuid import uuid4

import httpx

from tests.acceptance.support import all_items, eventually, ok, refused

MODEL = "gate"
LONGEST_SECONDS = 900


def install(server, model_file, model=MODEL):
    return ok(server.admin.post(f"/v1/models/{model}/versions", json=model_file), 201)


def all_records(client, model=MODEL):
    return all_items(client, "/v1/screenings", model=model, limit=1000)


@dataclass
class Sent:
    key: str
    """Its Idempotency-Key, and its subject."""
    response: httpx.Response | None = None


class Stations:
    """While it is entered, each station runs `_station` in a thread, until `_stop` is set."""

    count = 4

    def __enter__(self):
        self._stop = threading.Event()
        self._pool = ThreadPoolExecutor(self.count)
        self._stations = [self._pool.submit(self._station, n) for n in range(self.count)]
        return self

    def __exit__(self, *_):
        self._stop.set()
        self._pool.shutdown()
        for station in self._stations:
            station.result()


class Traffic(Stations):
    def __init__(self, server):
        self.server = server
        self.curve = ok(server.admin.get(f"/v1/models/{MODEL}/versions/1"))["means"]
        self.sent = []

    def send(self, client, key, subject=None):
        body = {"series": [{"subject": subject or key, "values": self.curve}]}
        headers = {"Idempotency-Key": key}
        return client.post(f"/v1/models/{MODEL}/screenings", json=body, headers=headers)

    def answered(self, status=200):
        return [one for one in self.sent if one.response and one.response.status_code == status]

    def wait_for(self, count, status=200):
        """Until `count` more answers have this status."""
        goal = len(self.answered(status)) + count
        eventually(lambda: len(self.answered(status)) >= goal)

    def check_nothing_lost(self):
        """Every answer has its record, and sending a request again makes no second one."""
        client, answered = self.server.admin, self.answered()
        for one in self.sent:
            if one.response and one.response.status_code != 200:
                refused(one.response, 503)
                assert one.response.headers["Retry-After"]
        stored = {record["id"] for record in all_records(client)}
        assert {one.response.json()["results"][0]["id"] for one in answered} <= stored

        for one in answered[:: len(answered) // 50 + 1]:
            assert self.send(client, one.key).content == one.response.content
        for key in {one.key for one in self.sent} - {one.key for one in answered}:
            ok(self.send(client, key))
        subjects = sorted(record["subject"] for record in all_records(client))
        assert subjects == sorted({one.key for one in self.sent})

    def _station(self, _number):
        """Like a real one, it repeats a request until it has an answer."""
        deadline, key = time.monotonic() + LONGEST_SECONDS, uuid4().hex
        with self.server.client() as client:
            client.headers = self.server.admin.headers
            while not self._stop.is_set() and time.monotonic() < deadline:
                sent = Sent(key)
                self.sent.append(sent)
                try:
                    sent.response = self.send(client, key)
                except httpx.TransportError:
                    self._stop.wait(0.1)
                    continue
                if sent.response.is_success:
                    key = uuid4().hex
                self._stop.wait(0.005 if sent.response.is_success else 0.1)
