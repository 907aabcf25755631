"""`timing.compare` for work that the server's processes do."""

import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import psutil

from benchmarks.speed.timing import Row, compare
from tests.acceptance.support import Server, new_database


def compare_served(server: Server, work: str, ours: Callable[[], object], *peer: Any) -> Row:
    """The memory is the resident size of the server's largest process, during one more call."""
    row = compare(work, ours, *peer)
    root, peak = psutil.Process(server.process.pid), 0
    call = threading.Thread(target=ours)
    call.start()
    while call.is_alive():
        with suppress(psutil.NoSuchProcess):
            peak = max(peak, *(p.memory_info().rss for p in [root, *root.children(recursive=True)]))
        call.join(0.005)
    return replace(row, peak_bytes=peak)


def served(
    rows: Callable[[np.random.Generator, Server], Iterator[Row]],
) -> Callable[..., Iterator[Row]]:
    """Give a benchmark's `rows` a server of its own, on an empty database."""

    def with_server(rng: np.random.Generator) -> Iterator[Row]:
        with (
            tempfile.TemporaryDirectory() as folder,
            new_database(Path(folder)) as url,
            Server(Path(folder), url) as server,
        ):
            yield from rows(rng, server)

    return with_server
