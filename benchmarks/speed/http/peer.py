"""The peer: scikit-learn's PCA behind plain FastAPI. It checks no key and records nothing."""

import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager

import httpx
import numpy as np
from fastapi import FastAPI
from pydantic import BaseModel
from sklearn.decomposition import PCA

from factorscreen.series.pupil.simulator import simulate
from tests.acceptance.support import eventually, free_port


class Curve(BaseModel):
    values: list[float]


class Request(BaseModel):
    series: list[Curve]


def create_app() -> FastAPI:
    app = FastAPI()
    pca = PCA(3).fit(simulate(np.random.default_rng(0), 544).values[..., 0])

    # Not in a thread, which is the faster way to write it.
    @app.post("/screen")
    async def screen(request: Request) -> dict[str, list[dict[str, float | bool]]]:
        curves = np.array([curve.values for curve in request.series])
        scores = pca.transform(curves)
        t2 = (scores**2 / pca.explained_variance_).sum(axis=1)
        q = ((curves - pca.inverse_transform(scores)) ** 2).sum(axis=1)
        pairs = zip(t2.tolist(), q.tolist(), strict=True)
        return {"results": [{"t2": a, "q": b, "member": a < 8 and b < 1} for a, b in pairs]}

    @app.post("/parse")
    async def parse(request: Request) -> int:
        return len(request.series)

    return app


@contextmanager
def running() -> Iterator[httpx.Client]:
    port = free_port()
    command = [sys.executable, "-m", "uvicorn", "--factory", f"{__name__}:create_app"]
    process = subprocess.Popen([*command, "--port", str(port), "--log-level", "error"])
    try:
        with httpx.Client(
            base_url=f"http://127.0.0.1:{port}", timeout=60, trust_env=False
        ) as client:
            eventually(lambda: client.get("/docs").is_success)
            yield client
    finally:
        process.terminate()
        process.wait()
