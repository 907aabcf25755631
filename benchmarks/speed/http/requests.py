"""One curve a request from 16 connections (needs `wrk`), on an idle server and beside a fit."""

import json
import statistics
import subprocess
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from benchmarks.speed.http import inputs, peer
from benchmarks.speed.http.measuring import served
from benchmarks.speed.timing import Row
from factorscreen.series.pupil.simulator import simulate
from tests.acceptance.support import Server, ok

SECONDS, TURNS = 4, 3
BODIES = 2000
FITS_QUEUED = 20


@dataclass(frozen=True)
class Load:
    seconds: float
    p99: float

    def __str__(self) -> str:
        return f"{1 / self.seconds:,.0f}/s, p99 {1000 * self.p99:.1f} ms"


@served
def rows(rng: np.random.Generator, server: Server) -> Iterator[Row]:
    client = server.admin
    key = ok(client.post("/v1/keys", json={"name": "gate", "role": "station"}), 201)["key"]
    url = server.url + inputs.screening_path(client, rng)
    with (
        tempfile.NamedTemporaryFile() as bodies,
        tempfile.NamedTemporaryFile() as known,
        peer.running() as other,
    ):
        for n, curve in enumerate(inputs.curves(rng, BODIES)):
            bodies.write(inputs.request(curve[None], n) + b"\n")
        bodies.flush()
        crew = server.url + inputs.returning_crew(client, rng, known)
        peers = (str(other.base_url.join(path)) for path in ("/screen", "/parse"))
        loads = [(crew, known.name), *((own, bodies.name) for own in (url, *peers))]
        turns = [[_wrk(*load, key) for load in loads] for _ in range(TURNS)]
        returning, ours, theirs, parsing = (_median(own) for own in zip(*turns, strict=True))
        yield Row(
            f"One curve a request, 16 connections ({ours})",
            ours.seconds,
            peer=f"scikit-learn behind FastAPI ({theirs}; parsing alone {parsing})",
            peer_seconds=theirs.seconds,
            target=2,
        )
        work = f"The same for people with 20 earlier visits ({returning})"
        yield Row(work, returning.seconds, peer="the same", peer_seconds=theirs.seconds, target=2)
        fit = {"name": "large", "dataset_id": inputs.upload_cohort(client, simulate(rng, 54_400))}
        busy = _median([_beside_fits(server, fit, url, bodies.name, key) for _ in range(TURNS)])
        work = f"The same beside fits of 54,400 curves ({busy}): p99"
        yield Row(work, busy.p99, peer="itself, idle", peer_seconds=ours.p99, target=1 / 3)


def sustained(server: Server, path: str, bodies: Path) -> Load:
    key = ok(server.admin.post("/v1/keys", json={"name": "gate", "role": "station"}), 201)["key"]
    return _median([_wrk(server.url + path, str(bodies), key) for _ in range(TURNS)])


def _beside_fits(server: Server, fit: dict[str, str], url: str, bodies: str, key: str) -> Load:
    """Fits are queued faster than the worker ends them, so that it is busy throughout."""
    client = server.admin
    with ThreadPoolExecutor(4) as pool:
        jobs = list(
            pool.map(lambda _: ok(client.post("/v1/models", json=fit), 202), range(FITS_QUEUED))
        )
    load = _wrk(url, bodies, key)
    unfinished = [client.post(f"/v1/jobs/{job['id']}/cancel").is_success for job in jobs]
    assert any(unfinished), "the fits ended before the load did"
    return load


def _wrk(url: str, bodies: str, key: str) -> Load:
    script = Path(__file__).with_suffix(".lua")
    command = ["wrk", "-t1", "-c16", f"-d{SECONDS}s", "-s", script, url, "--", bodies, key]
    figures = json.loads(subprocess.check_output(command).splitlines()[-1])
    assert not figures.pop("errors"), f"some requests to {url} failed"
    return Load(**figures)


def _median(loads: list[Load]) -> Load:
    return Load(
        statistics.median(x.seconds for x in loads), statistics.median(x.p99 for x in loads)
    )
