"""The stored visits from which histories and stations' offsets are read.

A visit is its first record. The two queries that every screening runs go straight to the driver.
"""

from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

from sqlalchemy import Connection, func, select

from factorscreen.series.visits import LONGEST_VISIT
from factorscreen.server.store.database import Query, driver_of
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
    "SELECT subject, version_id, judging FROM ("
    "SELECT subject, model, version_id, judging, outcome, id FROM screenings "
    f"WHERE station = ? AND recorded <= ? AND {finished(screenings)} "
    "ORDER BY recorded DESC, id DESC LIMIT ?) AS latest "
    "WHERE model = ? AND judging IS NOT NULL AND coalesce(outcome, 'cleared') = 'cleared' "
    "ORDER BY id DESC"
)


def accepted(
    connection: Connection, model: str, subject: str, span: Sequence[int], order: str, limit: int
) -> list[StoredVisit]:
    """Members and cleared visits that were recorded strictly within `span`."""
    found = _run(connection, _ACCEPTED.format(order), subject, model, *span, limit)
    return list(map(StoredVisit._make, found))


def at_station(
    connection: Connection, model: str, station: str, until: int, records: int
) -> list[tuple[str, str, bytes]]:
    """Subject, version and `judging` of the visits among a station's latest `records`.

    They are given as they were received, newest first, since a station's clock may have been wrong.
    """
    return _run(connection, _AT_STATION, station, until, records, model)


def records_of(model: str, subject: str, visits: Collection[StoredVisit]) -> Query:
    """All records of one person's `visits`, in the order in which they were sent."""
    times = [visit.recorded for visit in visits]
    query = select(screenings).filter_by(subject=subject, model=model).order_by(screenings.c.id)
    return query.where(
        screenings.c.recorded.between(min(times) - LONGEST_VISIT, max(times) + LONGEST_VISIT),
        VISIT_ID.in_([visit.id for visit in visits]),
    )


def _run(connection: Connection, query: str, *values: object) -> list[Any]:
    if connection.dialect.name == "postgresql":
        query = query.replace("?", "%s")
    with driver_of(connection) as driver:
        return driver.execute(query, values).fetchall()
