"""The stored visits from which histories and stations' offsets are read.

A visit is its first record. The two queries that every screening runs go straight to the driver.
"""

from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

from sqlalchemy import Connection, func, select

from factorscreen.series.visits import LONGEST_VISIT
from factorscreen.server.store.database import Query, run
from factorscreen.server.store.tables import finished, screenings

VISIT_ID = func.coalesce(screenings.c.visit_id, screenings.c.id)


class StoredVisit(NamedTuple):
    id: str
    version_id: str
    subject: str
    recorded: int
    recorded_at: str | None
    visit: str | None
    judging: bytes | None


_ACCEPTED = (
    f"SELECT {', '.join(StoredVisit._fields)} FROM screenings "
    "WHERE subject = ? AND model = ? AND recorded > ? AND recorded < ? AND visit_id IS NULL "
    "AND coalesce(outcome || '', decision || '') IN ('member', 'cleared') "
    f"AND {finished(screenings)} "
    "ORDER BY recorded {0}, id {0} LIMIT ?"
)
_AT_STATION = (
    "SELECT recorded, id, model, version_id, subject, "
    "CASE WHEN coalesce(outcome, 'cleared') = 'cleared' THEN judging END FROM screenings "
    f"WHERE station = ? AND recorded <= ? AND {finished(screenings)} "
    "ORDER BY recorded DESC, id DESC LIMIT ?"
)


def accepted(
    connection: Connection, model: str, subject: str, span: Sequence[int], order: str, limit: int
) -> list[StoredVisit]:
    """Members and cleared visits that were recorded strictly within `span`."""
    found = run(connection, _ACCEPTED.format(order), subject, model, *span, limit)
    return list(map(StoredVisit._make, found))


def at_station(connection: Connection, station: str, until: int, count: int) -> list[Any]:
    """Its latest records. A confirmed or void one has no `judging` here."""
    return run(connection, _AT_STATION, station, until, count)


def records_of(model: str, subject: str, visits: Collection[StoredVisit]) -> Query:
    """All records of one person's `visits`, in the order in which they were sent."""
    times = [visit.recorded for visit in visits]
    query = select(screenings).filter_by(subject=subject, model=model).order_by(screenings.c.id)
    return query.where(
        screenings.c.recorded.between(min(times) - LONGEST_VISIT, max(times) + LONGEST_VISIT),
        VISIT_ID.in_([visit.id for visit in visits]),
    )
