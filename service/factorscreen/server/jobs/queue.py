"""Jobs as their submitters see them: submit, read, wait, list and cancel."""

import asyncio
import json
import time
from collections import Counter
from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from sqlalchemy import Connection, Engine, insert, select

from factorscreen.errors import Conflict, TooBusy
from factorscreen.resources.base import Page
from factorscreen.resources.ids import new_id
from factorscreen.resources.jobs import Job, JobFilter
from factorscreen.schema import Options
from factorscreen.server.jobs.heartbeat import workers_alive
from factorscreen.server.origins import Origin
from factorscreen.server.store import audit, erasures, jobs, rows, tables
from factorscreen.server.store.database import Database
from factorscreen.server.store.space import check_room

if TYPE_CHECKING:
    from dbos import DBOSClient

APPLICATION = "factorscreen"
QUEUE = WORKFLOW = "job"
# A constant: DBOS would strand the jobs of any other version at an upgrade.
APPLICATION_VERSION = "1"
LONGEST_SHOWN = 200
"""Characters of JSON. A job does not show an option that is longer."""

_SHOWN = select(*rows.columns(tables.jobs, "options"))


class StoredJob(Job):
    result: dict[str, Any] | None
    """The key of what the job made, from which the routes build `result_url`."""
    result_url: str | None = None


class JobQueue:
    def __init__(self, database: Database, capacity: int) -> None:
        self._database = database
        self._capacity = capacity
        self._closing = False

    def once(self, origin: Origin, submit: Callable[[Origin], StoredJob]) -> StoredJob:
        """The job of the request that `origin` repeats, as it is now; or else a new one."""

        def first() -> StoredJob | None:
            found = origin.first_rows(self._database, lambda id: _SHOWN.filter_by(id=id))
            return _job(found[0]) if found else None

        return origin.once(first, lambda: submit(origin))

    def submit(self, kind: str, options: Options, origin: Origin | None = None) -> StoredJob:
        id = new_id()
        check_room(self._database, 0)
        with self._database.write(lock="queue") as connection:
            if any(getattr(options, name, None) for name in jobs.NAMING_SERIES):
                erasures.check(connection, erasures.arrival(), None)
            if len(connection.execute(jobs.BACKLOG).all()) >= self._capacity:
                raise TooBusy(
                    "queue_full",
                    f"{self._capacity} jobs are queued or running, which is the limit. "
                    "Wait for some to end, or cancel them.",
                )
            given = options.model_dump(mode="json", exclude_unset=True)
            added = insert(tables.jobs).values(id=id, kind=kind, options=given, status="queued")
            added = added.values(brief_options=_brief(options), key_id=audit.actor.get())
            connection.execute(added.values(progress=0, attempts=0))
            if origin:
                origin.claim(connection, id, 1)
            enqueue(connection, id)
            return _job(rows.get(connection, tables.jobs, id=id))

    def get(self, id: str) -> StoredJob:
        return _job(self._database.get(tables.jobs, id=id))

    async def wait(self, id: str, seconds: float) -> StoredJob:
        """The job as soon as it has ended, or as it is after `seconds`."""
        start = time.monotonic()
        while True:
            job = await asyncio.to_thread(self.get, id)
            waited = time.monotonic() - start
            if job.status not in jobs.UNFINISHED or waited >= seconds or self._closing:
                return job
            # Short jobs are answered promptly, and long ones cost few queries.
            await asyncio.sleep(min(0.005 + waited / 50, 0.2, seconds - waited))

    def stop_waiting(self) -> None:
        """Let every `wait` return, so that none holds up a shutdown."""
        self._closing = True

    def page(self, filter: JobFilter) -> Page[StoredJob]:
        query = _SHOWN.where(*rows.matching(tables.jobs, status=filter.status))
        return self._database.page(query, filter, _job)

    def cancel(self, id: str) -> Job:
        """The worker sees the new status and ends the computation."""
        with self._database.write() as connection:
            jobs.end(connection, id, "cancelled")
        job = self.get(id)
        if job.status != "cancelled":
            raise Conflict("job_ended", f"The job has {job.status} and cannot be cancelled.")
        return job

    def backlog(self) -> Counter[str]:
        """How many jobs are queued, and how many running."""
        return Counter(job["status"] for job in self._database.all(jobs.BACKLOG))

    def live_workers(self) -> int:
        return sum(workers_alive(self._database).values())


def _job(row: Mapping[Any, Any]) -> StoredJob:
    return StoredJob.from_row(row, options=row["brief_options"] or {})


def _brief(options: Options) -> dict[str, Any]:
    """Without the ids of series, which may name a subject who is erased later."""
    chosen = options.model_dump(mode="json", exclude_defaults=True, exclude={*jobs.NAMING_SERIES})
    return {name: one for name, one in chosen.items() if len(json.dumps(one)) <= LONGEST_SHOWN}


def enqueue(connection: Connection, id: str) -> None:
    """Hand a stored job to DBOS, in the same transaction."""
    options: Any = {"queue_name": QUEUE, "workflow_name": WORKFLOW, "workflow_id": id}
    options["app_version"] = APPLICATION_VERSION
    _client(connection.engine).enqueue_in_transaction(connection, options, id)


@lru_cache(1)
def _client(engine: Engine) -> "DBOSClient":
    # Slow to import, and the processes that compute jobs never submit one.
    from dbos import DBOSClient, DBOSPortableJSONSerializer

    return DBOSClient(
        system_database_engine=engine,
        serializer=DBOSPortableJSONSerializer(),
        application_name=APPLICATION,
        retry_connection_errors=False,
        lazy=True,
    )
