"""Many curves in one request, all recorded."""

from collections.abc import Iterator
from functools import partial

import httpx
import numpy as np

from benchmarks.speed.http import inputs, peer
from benchmarks.speed.http.measuring import compare_served, served
from benchmarks.speed.timing import Row
from tests.acceptance.support import Server

PEER = "the FastAPI peer, as JSON"


@served
def rows(rng: np.random.Generator, server: Server) -> Iterator[Row]:
    client, path = server.admin, inputs.screening_path(server.admin, rng)
    with peer.running() as other:
        for count, targets in ((1_000, (1.5, None)), (10_000, (2, 3))):
            curves = inputs.curves(rng, count)
            body = {"content": inputs.request(curves), "headers": inputs.JSON}
            theirs = partial(_post, other, "/screen", **body)
            calls = {
                "JSON": partial(_post, client, path, **body),
                ".npy": partial(_post, client, f"{path}/upload", files=inputs.npy(curves)),
            }
            for (form, ours), target in zip(calls.items(), targets, strict=True):
                work = f"{count:,} curves in one request, as {form}"
                yield compare_served(server, work, ours, PEER, theirs, target)


def _post(client: httpx.Client, path: str, **body: object) -> None:
    client.post(path, **body).raise_for_status()
