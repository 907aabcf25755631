"""A real fit, held in the process that computes it."""

import io
from contextlib import suppress

import numpy as np
import psutil

from factorscreen.series.pupil.simulator import simulate
from tests.acceptance.support import analyse, eventually, finished, is_gone, ok, unique


def large_cohort(client):
    """Its fit lasts for some tenths of a second."""
    npy = io.BytesIO()
    np.save(npy, simulate(np.random.default_rng(0), 10_000).values[..., 0])
    files = {"file": ("cohort.npy", npy.getvalue())}
    return ok(client.post("/v1/datasets/upload", files=files, data={"signal": "generic"}), 201)[
        "id"
    ]


def job_children(owner):
    forked = [p for p in owner.members() if "forkserver" in " ".join(p.cmdline())]
    return [p for p in forked if p.parent() in forked]


class HeldFit:
    def __init__(self, client, dataset_id, owner):
        """`owner` is the `Process`, a server or a worker, that will compute the fit."""
        self.client, self.name = client, unique("held")
        eventually(lambda: owner.events("worker_started"), 180)
        warm_up = {"correlation": [[1, 0.5, 0.5], [0.5, 1, 0.5], [0.5, 0.5, 1]], "observations": 50}
        while not (children := job_children(owner)):  # any job leaves one
            analyse(client, "factor", **warm_up, factors=1)
        (self.child,) = children
        self.child.suspend()
        request = {"name": self.name, "dataset_id": dataset_id}
        self.job = ok(client.post("/v1/models", json=request), 202)
        eventually(lambda: self.status == "running")

    @property
    def status(self):
        return ok(self.client.get(f"/v1/jobs/{self.job['id']}"))["status"]

    def let_go(self):
        with suppress(psutil.NoSuchProcess):
            self.child.resume()

    def has_stopped(self):
        return is_gone(self.child.pid)

    def check_one_version(self):
        assert finished(self.client, self.job)["status"] == "succeeded"
        versions = ok(self.client.get(f"/v1/models/{self.name}/versions"))["items"]
        assert [version["version"] for version in versions] == [1]
