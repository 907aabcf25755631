"""Each kind of job from submission to result, beside the same computation as a library call."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

import factorscreen as fs
from benchmarks.speed.http import inputs
from benchmarks.speed.http.measuring import compare_served, served
from benchmarks.speed.timing import Row
from factorscreen.analyses.kinds import KINDS
from factorscreen.arrays import ignore_progress
from factorscreen.series.pupil.simulator import simulate
from factorscreen.series.series_set import SeriesSet
from factorscreen.server.settings import Settings
from tests.acceptance.support import Server, finished, ok

ALONE = "the computation alone"

# Kind, the shapes (series, times, variables) of a small and a large input, and options.
ANALYSES = [
    ("pca", [(544, 155, 1), (54_400, 155, 1)], {"components": 3}),
    ("factor", [(544, 155, 1), (54_400, 155, 1)], {"factors": 3}),
    ("lagged-pca", [(24, 68, 8), (1000, 1000, 50)], {"components": 3}),
    ("ssa", [(1, 2000, 1)], {"window": 200, "components": 20}),
    ("ssa", [(1, 100_000, 1)], {"window": 50_000, "components": 20}),
    ("orbit", [(1, 70, 6), (1, 10_000, 50)], {}),
    ("factorization", [(30, 100, 1), (1000, 10_000, 1)], {"structure": "periodic"}),
]


@served
def rows(rng: np.random.Generator, server: Server) -> Iterator[Row]:
    client = server.admin
    with threadpool_limits(Settings().job_threads):
        for count in (544, 54_400):
            cohort = simulate(rng, count)
            body = {"name": "timed", "dataset_id": inputs.upload_cohort(client, cohort)}
            ours = partial(_run, server, "/v1/models", body)
            alone = partial(fs.fit, fs.Data(cohort, "pupil_mm"))
            yield compare_served(server, f"Fit job, {count:,} × 155", ours, ALONE, alone)
        for name, shapes, options in ANALYSES:
            for shape in shapes:
                kind, values = KINDS[name], _waves(rng, shape)
                body = {"dataset_id": inputs.upload_array(client, values), **options}
                ours = partial(_run, server, f"/v1/analyses/{name}", body)
                alone = partial(
                    kind.run, kind.options(**options), SeriesSet.of(values), ignore_progress
                )
                work = f"`{name}` job, {' × '.join(f'{n:,}' for n in shape if n > 1)}"
                yield compare_served(server, work, ours, ALONE, alone)


def _waves(rng: np.random.Generator, shape: tuple[int, int, int]) -> np.ndarray:
    """Three shared sines under noise."""
    count, length, width = shape
    sines = np.sin(2 * np.pi * np.arange(length)[:, None] / [20, 10, 5] + rng.uniform(0, 6, 3))
    return sines @ rng.normal(size=(count, 3, width)) + rng.normal(0, 0.5, shape)


def _run(server: Server, path: str, body: dict[str, Any]) -> None:
    job = finished(server.admin, ok(server.admin.post(path, json=body), 202))
    assert job["status"] == "succeeded", job
    server.admin.get(job["result_url"]).raise_for_status()
