"""Start jobs, wait for them, and fetch what they made."""

from __future__ import annotations

import math
import time
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any
from urllib.parse import unquote

from factorscreen.client.base import Base
from factorscreen.client.bodies import json_body
from factorscreen.client.connection import advice, checked_key, route
from factorscreen.errors import Refusal

if TYPE_CHECKING:
    from factorscreen.resources.datasets import Dataset
    from factorscreen.resources.jobs import Job


POLL_SECONDS = 0.5
OUTAGE_SECONDS = 60


class JobFailed(Refusal):
    """A job failed, with the `code` and `detail` of its error, or was cancelled."""


class Jobs(Base):
    def submit(
        self,
        kind: str,
        dataset: Dataset | str | None = None,
        /,
        *,
        idempotency_key: str | None = None,
        **options: Any,
    ) -> Job:
        """Start a `fit`, an `evaluation` or an analysis, and do not wait. The same
        `idempotency_key` again gives the same job."""
        key = checked_key(idempotency_key)
        if dataset is not None:
            options["dataset_id"] = self._dataset_id(dataset)
        paths = {"fit": route("models"), "evaluation": route("evaluations")}
        answer = self._post_once(paths.get(kind, route("analyses", kind)), json_body(options), key)
        return self._as("resources.jobs.Job", answer)

    def wait(
        self,
        id: Job | str,
        timeout: float | None = None,
        progress: Callable[[Job], object] | None = None,
    ) -> Job:
        """The job once it has succeeded. `progress` is called with it twice a second."""
        id = id if isinstance(id, str) else id.id
        deadline = time.monotonic() + (math.inf if timeout is None else timeout)
        patience = max(OUTAGE_SECONDS, self._connection.retry_for)
        later = f"follow it with wait({id!r})."
        while True:
            left = max(deadline - time.monotonic(), 0)
            poll = {"wait": min(POLL_SECONDS, left)}
            retry_for = patience if timeout is None else left
            with advice(f"The job goes on: {later}"):
                job = self._call("GET", route("jobs", id), poll, retry_for=retry_for, timeout=10)
            if progress:
                progress(self._as("resources.jobs.Job", job))
            if job["status"] == "succeeded":
                return self._as("resources.jobs.Job", job)
            if job["status"] == "failed":
                raise JobFailed(job["error"]["code"], job["error"]["detail"])
            if job["status"] == "cancelled":
                raise JobFailed("job_cancelled", "The job was cancelled.")
            if time.monotonic() >= deadline:
                raise TimeoutError(f"The job is still {job['status']}: {later}")

    def result(self, id: Job | str, **waiting: Any) -> Any:
        """Wait for a job, and fetch the version, evaluation or analysis that it made."""
        job = dict(self.wait(id, **waiting))  # `dict`, so that `_as` may leave it as JSON
        # Read from its end, since a proxy may have put a prefix on it.
        *_, name, _, last = map(unquote, job["result_url"].split("/"))
        if (kind := job["kind"]) == "fit":
            answer = self.get(self._version(name, int(last)))
            return self._as("resources.models.ModelVersion", answer)
        if kind == "evaluation":
            answer = self.get(route("evaluations", last))
            return self._as("resources.evaluations.Evaluation", answer)
        return self._as(kind, self.get(route("analyses", kind, last)))

    def jobs(self, limit: int | None = None, **filters: Any) -> Iterator[Job]:
        return self._list("resources.jobs.Job", route("jobs"), limit, **filters)

    def job(self, id: str) -> Job:
        return self._as("resources.jobs.Job", self.get(route("jobs", id)))

    def cancel(self, id: str) -> Job:
        return self._as("resources.jobs.Job", self._call("POST", route("jobs", id, "cancel")))

    def _run(self, kind: str, dataset: Dataset | str | None, /, **options: Any) -> Any:
        waiting = {name: options.pop(name, None) for name in ("timeout", "progress")}
        return self.result(self.submit(kind, dataset, **options).id, **waiting)
