"""People who return, one curve a request: with two API processes, on PostgreSQL, and in a crowd.

PostgreSQL is that of FACTORSCREEN_BENCH_POSTGRES, by default the local one.
FACTORSCREEN_BENCH_RECORDS sets the crowd's records, of which each person has ten.
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.speed.http import inputs
from benchmarks.speed.http.accounting import BATCH, RECORDS
from benchmarks.speed.http.measuring import empty_database
from benchmarks.speed.http.requests import Load, sustained
from benchmarks.speed.timing import Row
from tests.acceptance.support import Server, ok

POSTGRES = os.environ.get("FACTORSCREEN_BENCH_POSTGRES", "postgresql:///postgres")
DAYS = 10


def rows(rng: np.random.Generator) -> Iterator[Row]:
    def row(work: str, load: Load, target: float | None = None) -> Row:
        return Row(f"{work} ({load})", load.seconds, None, "SQLite, one", usual.seconds, target)

    with _depot(rng, None, 1) as (server, path, bodies):
        usual = sustained(server, path, bodies)
        yield row("SQLite, one API process", usual)
        crowd = _fill(rng, server, path)
        yield row(f"The same 300 among {RECORDS:,} more records", sustained(server, path, bodies))
        bodies.write_bytes(b"\n".join(crowd))
        yield row(f"Each of {len(crowd):,} people in turn", sustained(server, path, bodies))
    for postgres, processes, target in ((None, 2, None), (POSTGRES, 1, 0.7), (POSTGRES, 2, None)):
        with _depot(rng, postgres, processes) as depot:
            work = f"{'PostgreSQL' if postgres else 'SQLite'}, API processes: {processes}"
            yield row(work, sustained(*depot), target)


@contextmanager
def _depot(
    rng: np.random.Generator, postgres: str | None, processes: int
) -> Iterator[tuple[Server, str, Path]]:
    with (
        empty_database(postgres) as (folder, url),
        Server(folder, url, "--workers", processes) as server,
        (folder / "bodies").open("wb") as bodies,
    ):
        yield server, inputs.returning_crew(server.admin, rng, bodies), folder / "bodies"


def _fill(rng: np.random.Generator, server: Server, path: str) -> list[bytes]:
    """Gives a request for each of the new people, shuffled."""
    people, requests = BATCH // DAYS, []
    version = ok(server.admin.get(path.replace("screenings", "versions/1")))
    for first in range(0, RECORDS // DAYS, people):
        own = inputs.curves(rng, people)
        heads = {
            "subject": [f"s{first + n}" for n in range(people)] * DAYS,
            "recorded_at": np.repeat([f"2026-01-{day + 1:02}" for day in range(DAYS)], people),
        }
        samples = pl.DataFrame(np.tile(own, (DAYS, 1)), [f"{t:.3f}" for t in version["times"]])
        file = pl.DataFrame(heads).hstack(samples).write_csv().encode()
        server.admin.post(f"{path}/upload", files={"file": ("a.csv", file)}).raise_for_status()
        requests += [inputs.request(curve[None], n) for n, curve in enumerate(own, first)]
    return [requests[place] for place in rng.permutation(len(requests))]
