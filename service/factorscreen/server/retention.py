"""Delete old records, in transactions so short that stations are answered between them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime, timedelta
from typing import Any

from sqlalchemy import Connection, RowMapping, delete, insert, select, update

from factorscreen.resources.ids import first_id_at, new_id
from factorscreen.resources.scopes import OldRecords, Scope
from factorscreen.series.timestamps import to_microseconds
from factorscreen.series.visits import LONGEST_VISIT
from factorscreen.server import leftovers
from factorscreen.server.store import audit, changes, record_queries, spare, tables
from factorscreen.server.store.database import ROWS_PER_STATEMENT, Database
from factorscreen.server.store.tables import screenings

SWEEP_SECONDS = 3600
RECORDS_AT_ONCE = 500


def sweep(database: Database, days: int | None) -> None:
    """The worker's chore. It goes by the time of receipt, since a station's clock may be wrong."""
    if days is None:
        return leftovers.delete_idempotency_keys(database)
    # Whole days, so that the audit trail gains one entry a day.
    today = datetime.now(UTC).replace(hour=0, minute=0, second=0, microsecond=0)
    delete_records(database, OldRecords(until=today - timedelta(days), clock="received"))


def delete_records(database: Database, old: OldRecords) -> int:
    """Returns their number. If it is interrupted, a second call finishes the work."""
    if old.model is not None:
        database.get(tables.models, name=old.model)
    spare.give_up_if_needed(database.url)
    entry, count = new_id(), 0
    for ids in _whole_visits(database, old):
        # The lock, since two deletions could take the same rows in different orders.
        with database.write(lock="retention") as connection:
            if deleted := _delete(connection, ids):
                _audit(connection, entry, old, count, deleted)
                changes.note(connection)
        count += deleted
        database.pause()
    leftovers.delete_retired_baselines(database, old.model)
    leftovers.delete_idempotency_keys(database)
    if count:
        database.empty_log()
    return count


def _whole_visits(database: Database, old: OldRecords) -> Iterator[list[str]]:
    """The ids of their records, a few hundred visits at a time. New arrivals are left alone."""
    scope, record = Scope(model=old.model, until=old.until, clock=old.clock), screenings.c
    records = select(record.id, record.recorded, record.visit, record.visit_id)
    now = first_id_at(datetime.now(UTC))
    last: Any = None
    while True:
        query = records.where(*record_queries.matching(scope, last))
        found = database.all(record_queries.newest_first(query, old.clock).limit(RECORDS_AT_ONCE))
        if not found:
            return
        # Not in the query: without statistics, PostgreSQL would sort the table for each page.
        firsts = [row for row in found if row["visit_id"] is None and row["id"] < now]
        others, ids = _other_records(database, firsts), list[str]()
        for first in firsts:
            visit = [first, *others[first["id"]]]
            latest = max(row["recorded"] for row in visit)
            # A visit is received at one moment, but may have been recorded across `until`.
            if old.clock == "received" or latest < to_microseconds(old.until):
                ids += [row["id"] for row in visit]
        if ids:
            yield ids
        last = found[-1]


def _other_records(database: Database, firsts: Sequence[RowMapping]) -> dict[str, list[RowMapping]]:
    """By the id of their visit's first record."""
    first, other, others = screenings.alias().c, screenings.c, defaultdict(list)
    if named := [row["id"] for row in firsts if row["visit"]]:
        query = select(other.id, other.recorded, other.visit_id).where(
            first.id.in_(named),
            other.subject == first.subject,
            other.model == first.model,
            other.recorded.between(first.recorded - LONGEST_VISIT, first.recorded + LONGEST_VISIT),
            other.visit_id + "" == first.id + "",  # as expressions, so that the subject leads
        )
        for row in database.all(query):
            others[row["visit_id"]].append(row)
    return others


def _delete(connection: Connection, ids: Sequence[str]) -> int:
    parts = (ids[at : at + ROWS_PER_STATEMENT] for at in range(0, len(ids), ROWS_PER_STATEMENT))
    statements = (delete(screenings).where(screenings.c.id.in_(part)) for part in parts)
    return sum(connection.execute(statement).rowcount for statement in statements)


def _audit(connection: Connection, id: str, old: OldRecords, before: int, deleted: int) -> None:
    """One entry for the whole deletion, whose count is true after each commit."""
    details = old.model_dump(mode="json", exclude={"model"}) | {"records": before + deleted}
    if before:
        connection.execute(update(tables.audit).filter_by(id=id).values(details=details))
    else:
        entry = {"key_id": audit.actor.get(), "action": "records.deleted", "target": old.model}
        connection.execute(insert(tables.audit).values(id=id, details=details, **entry))
