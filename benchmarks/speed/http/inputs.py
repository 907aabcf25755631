"""What the HTTP benchmarks send."""

import io

import httpx
import numpy as np
import orjson

from factorscreen.series.pupil.simulator import simulate
from factorscreen.series.series_set import SeriesSet
from tests.acceptance.support import create_dataset, fit, ok

JSON = {"Content-Type": "application/json"}


def curves(rng: np.random.Generator, count: int) -> np.ndarray:
    return simulate(rng, count).values[..., 0].round(4)


def request(values: np.ndarray, first_subject: int = 0) -> bytes:
    rows = enumerate(values.tolist(), first_subject)
    return orjson.dumps({"series": [{"subject": f"s{n}", "values": row} for n, row in rows]})


def npy(values: np.ndarray) -> dict[str, tuple[str, bytes]]:
    file = io.BytesIO()
    np.save(file, values)
    return {"file": ("curves.npy", file.getvalue())}


def upload_array(client: httpx.Client, values: np.ndarray, **fields: object) -> str:
    fields = {"signal": "generic", **fields}
    return ok(client.post("/v1/datasets/upload", files=npy(values), data=fields), 201)["id"]


def upload_cohort(client: httpx.Client, cohort: SeriesSet) -> str:
    times = orjson.dumps(cohort.times[0].tolist()).decode()
    return upload_array(client, cohort.values[..., 0], signal="pupil_mm", times=times)


def screening_path(client: httpx.Client, rng: np.random.Generator) -> str:
    """Of a new model of the paper's size."""
    return (
        f"/v1/models/{fit(client, create_dataset(client, simulate(rng, 544)))['name']}/screenings"
    )
