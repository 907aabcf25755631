"""Jobs as their submitters see them: submit, read, wait, list and cancel."""

import asyncio
import time
from collections import Counter
from functools import cached_property

from dbos import DBOSClient, DBOSPortableJSONSerializer
from sqlalchemy import select

from factorscreen.errors import Conflict, TooBusy
from factorscreen.resources.base import Page
from factorscreen.resources.ids import new_id
from factorscreen.resources.jobs import Job, JobFilter
from factorscreen.schema import Options
from factorscreen.server.store import erasures, jobs, rows, tables
from factorscreen.server.store.database import Database

APPLICATION = "factorscreen"
QUEUE = WORKFLOW = "job"
# A constant: DBOS would strand the jobs of any other version at an upgrade.
APPLICATION_VERSION = "1"


class JobQueue:
    def __init__(self, database: Database, capacity: int) -> None:
        self._database = database
        self._capacity = capacity
        self._closing = False

    @cached_property
    def _client(self) -> DBOSClient:
        return DBOSClient(
            system_database_engine=self._database.engine,
            serializer=DBOSPortableJSONSerializer(),
            application_name=APPLICATION,
            retry_connection_errors=False,
            lazy=True,
        )

    def submit(self, kind: str, options: Options) -> Job:
        id = new_id()
        with self._database.write(lock="queue") as connection:
            if getattr(options, "series", None):  # a series' id may name its subject
                erasures.check_none(connection, erasures.arrival())
            if len(jobs.unfinished(connection)) >= self._capacity:
                raise TooBusy(
                    "queue_full",
                    f"{self._capacity} jobs are queued or running, which is the limit. "
                    "Wait for some to end, or cancel them.",
                )
            jobs.add(connection, id, kind, options.model_dump(mode="json", exclude_unset=True))
            self._client.enqueue_in_transaction(
                connection,
                {
                    "queue_name": QUEUE,
                    "workflow_name": WORKFLOW,
                    "workflow_id": id,
                    "app_version": APPLICATION_VERSION,
                },
                id,
            )
            return Job.from_row(jobs.get(connection, id))

    def get(self, id: str) -> Job:
        with self._database.read() as connection:
            return Job.from_row(jobs.get(connection, id))

    async def wait(self, id: str, seconds: float) -> Job:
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

    def page(self, filter: JobFilter) -> Page[Job]:
        query = select(*rows.columns(tables.jobs, "options")).where(
            *rows.matching(tables.jobs, status=filter.status)
        )
        with self._database.read() as connection:
            found, next = rows.page(connection, query, filter.cursor, filter.limit)
        return Page(items=[Job.from_row(row) for row in found], next=next)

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
        with self._database.read() as connection:
            return Counter(jobs.unfinished(connection).values())

    def live_workers(self) -> int:
        with self._database.read() as connection:
            return sum(jobs.workers_alive(connection).values())
