"""Reporting on, exporting and deleting a million records, while a station screens.

FACTORSCREEN_BENCH_RECORDS sets another number.
"""

import os
import time
from collections.abc import Iterator

import numpy as np

from benchmarks.speed.http import inputs
from benchmarks.speed.http.isolation import waits_of
from benchmarks.speed.http.measuring import served
from benchmarks.speed.http.station import Station
from benchmarks.speed.timing import Row
from tests.acceptance.support import Server, ok

RECORDS = int(os.environ.get("FACTORSCREEN_BENCH_RECORDS", 1_000_000))
BATCH = 10_000


@served
def rows(rng: np.random.Generator, server: Server) -> Iterator[Row]:
    path, other = (inputs.screening_path(server.admin, rng) for _ in range(2))
    curves, model = inputs.curves(rng, BATCH), {"model": path.split("/")[3]}
    body, single = inputs.request(curves), inputs.request(curves[:1], BATCH)
    for _ in range(RECORDS // BATCH):
        server.admin.post(path, content=body).raise_for_status()
    server.stop()
    server.start()  # afresh, so that the memory is not what the batches left
    station, server.admin.timeout = Station(server, other, [single]), None

    def export() -> None:
        with server.admin.stream("GET", "/v1/screenings/csv", params=model) as response:
            assert sum(piece.count(b"\n") for piece in response.iter_bytes()) == RECORDS + 1

    def report() -> None:
        found = ok(server.admin.get(path.replace("screenings", "performance")))
        assert found["overall"]["visits"] == RECORDS

    def delete() -> None:
        found = ok(server.admin.delete("/v1/screenings", params=model | {"until": "2200-01-01"}))
        assert found["deleted"] == RECORDS

    idle = station.beside(lambda: time.sleep(5))
    for work, act in (("Performance", report), ("Export", export), ("Deletion", delete)):
        busy = station.beside(act)
        yield Row(f"{work} of {RECORDS:,} records", busy.seconds, busy.peak_bytes)
        yield from waits_of("A station meanwhile", busy, idle)
