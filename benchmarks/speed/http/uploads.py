"""A wide CSV file, from the first byte sent until it is stored."""

import io
from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd
import polars as pl

from benchmarks.speed.http.measuring import compare_served, served
from benchmarks.speed.timing import Row
from factorscreen.series.pupil.simulator import simulate
from tests.acceptance.support import Server, ok


@served
def rows(rng: np.random.Generator, server: Server) -> Iterator[Row]:
    for count, target in ((9_200, None), (92_000, 1 / 2)):
        content = _wide_csv(rng, count)
        ours, theirs = partial(_upload, server, content), partial(_read, content)
        work = f"Upload of a {len(content) / 1e6:.0f} MB CSV, until it is stored"
        yield compare_served(server, work, ours, "`pandas.read_csv` alone", theirs, target)


def _wide_csv(rng: np.random.Generator, count: int) -> bytes:
    cohort = simulate(rng, count)
    samples = pl.DataFrame(cohort.values[..., 0], [f"{time:.2f}" for time in cohort.times[0]])
    table = pl.DataFrame({"subject": cohort.subjects}).hstack(samples)
    return table.write_csv(float_precision=4).encode()


def _upload(server: Server, content: bytes) -> None:
    # As an open file: of bytes, httpx copies all that is left after each piece that it sends.
    form = {"files": {"file": ("cohort.csv", io.BytesIO(content))}, "data": {"signal": "pupil_mm"}}
    ok(server.admin.post("/v1/datasets/upload", **form), 201)


def _read(content: bytes) -> None:
    pd.read_csv(io.BytesIO(content))
