"""Queries on jobs and workers. Each change of state is conditional, so a job ends only once."""

import re
from collections.abc import Collection
from datetime import UTC, datetime, timedelta

from sqlalchemy import Connection, RowMapping, delete, func, insert, select, update

from factorscreen.resources.ids import EPOCH
from factorscreen.server.store import rows
from factorscreen.server.store.tables import Moment, jobs, workers

UNFINISHED = ("queued", "running")
DEAD_AFTER = timedelta(seconds=10)

# The database's clock, so that the clocks of the workers' machines do not matter.
_NOW = func.current_timestamp(type_=Moment)


def add(connection: Connection, id: str, kind: str, options: object) -> None:
    connection.execute(
        insert(jobs).values(
            id=id, kind=kind, options=options, status="queued", progress=0, attempts=0
        )
    )


def get(connection: Connection, id: str) -> RowMapping:
    return rows.get(connection, jobs, "job", id=id)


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
        return get(connection, id)["attempts"]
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
    return change(connection, id, attempt, status=status, finished_at=now, options=None, **values)


def set_result(connection: Connection, id: str, url: str) -> None:
    connection.execute(update(jobs).filter_by(id=id).values(result_url=url, progress=1))


def is_running(connection: Connection, id: str, attempt: str) -> bool:
    query = select(jobs.c.id).filter_by(id=id, status="running", attempt_id=attempt)
    return connection.scalar(query) is not None


def unfinished(connection: Connection) -> dict[str, str]:
    """The status of each unfinished job, by id."""
    query = select(jobs.c.id, jobs.c.status).where(jobs.c.status.in_(UNFINISHED))
    return {row.id: row.status for row in connection.execute(query)}


def fail_dependents(connection: Connection, dataset_id: str, error: dict[str, str]) -> None:
    """End the jobs that may have read a dataset as it was, or that name some of its series."""
    query = select(jobs).where(jobs.c.status.in_(UNFINISHED)).order_by(jobs.c.id)
    for job in connection.execute(query.with_for_update()).all():
        bound = job.status == "running" or job.options.get("series")
        if bound and job.options.get("dataset_id") == dataset_id:
            end(connection, job.id, "failed", error=error)


def strike_names(connection: Connection, names: Collection[str]) -> None:
    """Remove the detail of each error that quotes one of `names`, or an id made from one."""
    spellings = {re.escape(text) for name in names for text in (name, repr(name)[1:-1])}
    quoted = re.compile(rf"""(?<!\w)['"](.*[\W_])?({"|".join(spellings)})([\W_].*)?['"](?!\w)""")
    query = select(jobs.c.id, jobs.c.error).filter_by(status="failed").order_by(jobs.c.id)
    for job in connection.execute(query).all():
        if quoted.search(job.error["detail"]):
            error = job.error | {"detail": "The detail named a person who has been erased."}
            connection.execute(update(jobs).filter_by(id=job.id).values(error=error))


def beat(connection: Connection, worker: str) -> None:
    if not connection.execute(update(workers).filter_by(id=worker).values(seen_at=_NOW)).rowcount:
        connection.execute(insert(workers).values(id=worker, seen_at=_NOW))


def retire(connection: Connection, worker: str) -> None:
    """Count as dead from now on, so that another worker takes over without waiting."""
    connection.execute(update(workers).filter_by(id=worker).values(seen_at=EPOCH))


def workers_alive(connection: Connection) -> dict[str, bool]:
    found = connection.execute(select(workers, _NOW.label("now")))
    return {row.id: row.now - row.seen_at < DEAD_AFTER for row in found}


def forget_workers(connection: Connection, ids: list[str]) -> None:
    connection.execute(delete(workers).where(workers.c.id.in_(ids)))
