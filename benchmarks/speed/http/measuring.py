"""`timing.compare` for work that the server's processes do."""

import tempfile
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import psutil

from benchmarks.speed.timing import Row, compare
from tests.acceptance.support import POSTGRES, Server, new_database


def compare_served(server: Server, work: str, ours: Callable[[], object], *peer: Any) -> Row:
    """The memory is that of one more call."""
    row = compare(work, ours, *peer)
    return replace(row, peak_bytes=peak_bytes(server, ours, every_seconds=0.005))


def peak_bytes(server: Server, act: Callable[[], object], every_seconds: float) -> int:
    """The resident size of the server's largest process while `act` runs."""
    root, peak = psutil.Process(server.process.pid), 0
    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(act)
        while not running.done():
            with suppress(psutil.NoSuchProcess):
                everyone = [root, *root.children(recursive=True)]
                peak = max(peak, *(process.memory_info().rss for process in everyone))
            wait([running], every_seconds)
    running.result()
    return peak


@contextmanager
def empty_database(postgres: str | None = POSTGRES) -> Iterator[tuple[Path, str]]:
    """A temporary folder and the database's URL, as a `Server` takes them."""
    with tempfile.TemporaryDirectory() as folder, new_database(Path(folder), postgres) as url:
        yield Path(folder), url


def served(
    rows: Callable[[np.random.Generator, Server], Iterator[Row]],
) -> Callable[..., Iterator[Row]]:
    """Give a benchmark's `rows` a server of its own, on an empty database."""

    def with_server(rng: np.random.Generator) -> Iterator[Row]:
        with empty_database() as place, Server(*place) as server:
            yield from rows(rng, server)

    return with_server
