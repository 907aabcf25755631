"""From the command until the service is ready, and the memory of all its processes (PSS)."""

import statistics
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from pathlib import Path

import httpx
import numpy as np
import psutil

from benchmarks.speed.http import inputs, peer
from benchmarks.speed.http.measuring import empty_database
from benchmarks.speed.timing import LEAST_TURNS, Row, seconds_of
from tests.acceptance.support import COMMAND, Server, eventually, ok

PEER = "scikit-learn behind FastAPI"
SETTLING_SECONDS = 1

Start = Callable[[], AbstractContextManager[httpx.Client]]
Figures = tuple[float, int]
"""Seconds, and the bytes in use after them."""


def rows(rng: np.random.Generator) -> Iterator[Row]:
    body = inputs.request(inputs.curves(rng, 1))
    with empty_database() as place:
        with _ready(*place) as client:  # which also leaves the kernels compiled
            began = time.perf_counter()
            path = inputs.screening_path(client, rng)
            fitted = time.perf_counter() - began, _settled_bytes()
        turns = [
            (
                *_measure(_on_new_database),
                *_measure(partial(_ready, *place), path, body),
                *_measure(peer.running, "/screen", body),
            )
            for _ in range(LEAST_TURNS)
        ]
    new, again, screened, peer_ready, peer_screened = map(_medians, zip(*turns, strict=True))
    for work, ours, theirs in (
        ("Start until ready, on a new database", new, peer_ready),
        ("Start until ready, again", again, peer_ready),
        ("The first screening after that", screened, peer_screened),
    ):
        yield Row(work, *ours, f"{PEER}, in {theirs[1] / 1e6:.0f} MB", theirs[0])
    yield Row("The first upload and fit after a start", *fitted)
    help = partial(subprocess.check_output, [COMMAND, "--help"])
    yield Row("`factorscreen --help`", min(seconds_of(help) for _ in range(LEAST_TURNS)))


def _measure(start: Start, path: str | None = None, body: bytes = b"") -> list[Figures]:
    """Of the start, and of a screening at `path` after it."""
    began = time.perf_counter()
    with start() as client:
        figures = [(time.perf_counter() - began, _settled_bytes())]
        if path:
            seconds = seconds_of(lambda: ok(client.post(path, content=body, headers=inputs.JSON)))
            figures.append((seconds, _settled_bytes()))
    return figures


@contextmanager
def _ready(folder: Path, url: str) -> Iterator[httpx.Client]:
    with Server(folder, url) as server:
        eventually(lambda: server.admin.get("/readyz").is_success)
        yield server.admin


@contextmanager
def _on_new_database() -> Iterator[httpx.Client]:
    with empty_database() as place, _ready(*place) as client:
        yield client


def _settled_bytes() -> int:
    """Of the latest child and its descendants. Pages shared with this process count by half."""
    time.sleep(SETTLING_SECONDS)
    root = max(psutil.Process().children(), key=psutil.Process.create_time)
    return sum(one.memory_full_info().pss for one in [root, *root.children(recursive=True)])


def _medians(turns: tuple[Figures, ...]) -> Figures:
    seconds, sizes = zip(*turns, strict=True)
    return statistics.median(seconds), statistics.median_low(sizes)
