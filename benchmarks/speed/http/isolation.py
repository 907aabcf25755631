"""How long a station waits while another client does heavy or careless work."""

import io
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import orjson
import polars as pl

from benchmarks.speed.http import inputs
from benchmarks.speed.http.measuring import served
from benchmarks.speed.http.station import Meanwhile, Station
from benchmarks.speed.timing import Row
from factorscreen.series.pupil.simulator import simulate
from tests.acceptance.support import Server, as_json, create_dataset

LEAST_SECONDS = 4


@served
def rows(rng: np.random.Generator, server: Server) -> Iterator[Row]:
    path = inputs.screening_path(server.admin, rng)
    singles = [inputs.request(curve[None], n) for n, curve in enumerate(inputs.curves(rng, 2000))]
    station = Station(server, path, singles)
    idle = station.beside(lambda: time.sleep(10))
    yield Row("Idle: the median wait", float(np.median(idle.waits)))
    for work, act in _heavy(rng, server, path):
        yield from waits_of(work, station.beside(partial(_repeat, act)), idle)


def waits_of(work: str, busy: Meanwhile, idle: Meanwhile) -> Iterator[Row]:
    p99, idle_p99 = (float(np.quantile(own.waits, 0.99)) for own in (busy, idle))
    longest, median = busy.waits.max(), float(np.median(idle.waits))
    yield Row(f"{work}: p99", p99, busy.peak_bytes, "the idle p99", idle_p99, 1 / 10)
    yield Row(f"The longest of {len(busy.waits):,}", longest, None, "the idle median", median, 0.01)


def _repeat(act: Callable[[], None]) -> None:
    end = time.monotonic() + LEAST_SECONDS
    while time.monotonic() < end:
        act()


def _heavy(
    rng: np.random.Generator, server: Server, path: str
) -> Iterator[tuple[str, Callable[[], None]]]:
    def post(path: str, *statuses: int, **body: object) -> Callable[[], None]:
        def send() -> None:
            with server.admin.stream("POST", path, **body) as answer:
                assert answer.status_code in statuses, answer.read()[:500]
                assert sum(map(len, answer.iter_raw()))

        return send

    unknown = b'{"series":[{%b}]}' % b",".join(b'"f%07d":1' % n for n in range(2_800_000))
    yield "36 MB of unknown fields", post(path, 422, content=unknown)
    tiny = b'{"series":[%b]}' % b",".join([b'{"values":[1]}'] * 700_000)
    yield "700,000 series of one sample", post(path, 422, content=tiny)
    numbers = b'{"series":[{"values":[%b1]}]}' % (b"1," * 46_000_000)
    yield "93 MB of one series", post(path, 422, content=numbers)
    curves = inputs.curves(rng, 80_000)
    fifty = post(path, 200, content=inputs.request(curves[:50], 10_000))
    yield "Batches of 50 from 32 connections", partial(_crowd, fifty)
    yield "30,000 curves as JSON", post(path, 200, content=inputs.request(curves[:30_000], 10_000))
    yield "80,000 curves as .npy", post(f"{path}/upload", 200, files=inputs.npy(curves))
    upload = partial(post, "/v1/datasets/upload", 201, 422, data={"signal": "generic"})
    yield "An upload of 80,000 curves", upload(files=inputs.npy(curves))
    yield "A Parquet file of constant columns", upload(files={"file": ("a.parquet", _constant())})
    dataset = create_dataset(server.admin, [], open_to_stations=True)
    more = orjson.dumps({"series": as_json(simulate(rng, 10_000))})
    yield "10,000 series appended", post(f"/v1/datasets/{dataset}/series", 200, content=more)


def _crowd(act: Callable[[], None]) -> None:
    with ThreadPoolExecutor(32) as pool:
        list(pool.map(_repeat, [act] * 32))


def _constant() -> bytes:
    file, column = io.BytesIO(), pl.repeat(1.0, 900_000, eager=True)
    pl.DataFrame({str(time): column for time in range(100)}).write_parquet(file)
    return file.getvalue()
