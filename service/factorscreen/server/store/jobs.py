"""Queries on jobs. Each change of state is conditional, so a job ends only once."""

import re
from collections.abc import Collection
from datetime import UTC, datetime

from sqlalchemy import Connection, select, update

from factorscreen.server.store import outbox, rows
from factorscreen.server.store.tables import jobs

NAMING_SERIES = ("series", "total")  # options with ids of series, which may name a subject
UNFINISHED = ("queued", "running")
BACKLOG = select(jobs.c.id, jobs.c.status).where(jobs.c.status.in_(UNFINISHED))


def change(connection: Connection, id: str, attempt: str | None = None, **values: object) -> bool:
    """Update a job if it is unfinished and, where `attempt` is given, still that attempt's."""
    statement = update(jobs).where(jobs.c.id == id, jobs.c.status.in_(UNFINISHED))
    if attempt is not None:
        statement = statement.where(jobs.c.attempt_id == attempt)
    return connection.execute(statement.values(**values)).rowcount == 1


def begin(connection: Connection, id: str, attempt: str) -> int | None:
    """The number of this attempt; None if the job has ended."""
    attempts = jobs.c.attempts + 1
    if change(connection, id, status="running", progress=0, attempt_id=attempt, attempts=attempts):
        return rows.get(connection, jobs, id=id)["attempts"]
    return None


def hand_back(connection: Connection, id: str, attempt: str) -> bool:
    """Undo an attempt that was cut short through no fault of the job's."""
    attempts = jobs.c.attempts - 1
    return change(
        connection, id, attempt, status="queued", progress=0, attempt_id=None, attempts=attempts
    )


def end(
    connection: Connection, id: str, status: str, attempt: str | None = None, **values: object
) -> bool:
    now = datetime.now(UTC)
    ended = change(connection, id, attempt, status=status, finished_at=now, options=None, **values)
    if ended and (webhook_ids := outbox.subscribers(connection).get("job.ended")):
        data = {"job_id": id, "kind": rows.get(connection, jobs, id=id)["kind"], "status": status}
        outbox.post(connection, webhook_ids, "job.ended", [data])
    return ended


def fail_dependents(connection: Connection, dataset_id: str, error: dict[str, str]) -> None:
    """End the jobs that may have read a dataset as it was, or that name some of its series."""
    query = select(jobs).where(jobs.c.status.in_(UNFINISHED)).order_by(jobs.c.id)
    for job in connection.execute(query.with_for_update()).all():
        bound = job.status == "running" or any(map(job.options.get, (*NAMING_SERIES, "exclude")))
        if bound and job.options.get("dataset_id") == dataset_id:
            end(connection, job.id, "failed", error=error)


def redact_errors(connection: Connection, names: Collection[str]) -> None:
    """Remove the detail of each error that quotes one of `names`, or an id made from one."""
    spellings = {re.escape(text) for name in names for text in (name, repr(name)[1:-1])}
    quoted = re.compile(rf"""(?<!\w)['"](.*[\W_])?({"|".join(spellings)})([\W_].*)?['"](?!\w)""")
    query = select(jobs.c.id, jobs.c.error).filter_by(status="failed").order_by(jobs.c.id)
    for job in connection.execute(query).all():
        if quoted.search(job.error["detail"]):
            error = job.error | {"detail": "The detail named a person who has been erased."}
            connection.execute(update(jobs).filter_by(id=job.id).values(error=error))
