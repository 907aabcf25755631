"""The stored visits from which histories and stations' offsets are read.

A visit is its first record. The queries that screenings run go straight to the driver.
"""

from collections.abc import Collection, Sequence
from typing import Any, Literal, NamedTuple

from sqlalchemy import func, select

from factorscreen.series.visits import LONGEST_VISIT
from factorscreen.server.store import changes
from factorscreen.server.store.database import Database, Query, run
from factorscreen.server.store.tables import finished, screenings

VISIT_ID = func.coalesce(screenings.c.visit_id, screenings.c.id)
NEW_RECORD = (
    *("id", "recorded", "model", "version_id", "subject", "station"),
    *("decision", "recorded_at", "visit", "visit_id", "judging"),
)

NewRecord = Sequence[Any]
"""It has the columns `NEW_RECORD`."""
Order = Literal["DESC", "ASC"]
Span = tuple[str, int, int]
"""A subject, and the times strictly between which their visits are wanted."""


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
    "WHERE subject = {1} AND recorded > {2} AND recorded < {3} AND model = ? AND visit_id IS NULL "
    "AND coalesce(outcome || '', decision || '') IN ('member', 'cleared') "
    f"AND {finished(screenings)} "
    "ORDER BY recorded {0}, id {0} LIMIT ?"
)
_EACH_SPAN = (
    "SELECT place, found.* FROM unnest(?::text[], ?::bigint[], ?::bigint[]) "
    "WITH ORDINALITY AS span (who, since, until, place), LATERAL ({1}) AS found "
    "ORDER BY recorded {0}, id {0}"
)
_AT_STATION = (
    "SELECT recorded, id, model, version_id, subject, "
    "CASE WHEN coalesce(outcome, 'cleared') = 'cleared' THEN judging END FROM screenings "
    f"WHERE station = ? AND recorded <= ? AND {finished(screenings)} "
    "ORDER BY recorded DESC, id DESC LIMIT ?"
)
_LATEST = (
    f"SELECT * FROM ({changes.TOTAL}) AS checksum LEFT JOIN "
    f"(SELECT {', '.join(NEW_RECORD)} FROM screenings WHERE {finished(screenings)} "
    "ORDER BY id DESC LIMIT ?) AS latest ON true ORDER BY id DESC"
)


def accepted(
    database: Database, model: str, spans: Sequence[Span], order: Order, limit: int
) -> list[list[StoredVisit]]:
    """The members and cleared visits within each span."""
    if database.is_sqlite:
        query = _ACCEPTED.format(order, *"???")
        with database.read() as connection:
            pages = [run(connection, query, *span, model, limit) for span in spans]
        return [list(map(StoredVisit._make, page)) for page in pages]
    query = _EACH_SPAN.format(order, _ACCEPTED.format(order, "who", "since", "until"))
    pages = [[] for _ in spans]
    for row in database.ask(query, *map(list, zip(*spans, strict=True)), model, limit):
        pages[row[0] - 1].append(StoredVisit._make(row[1:]))
    return pages


def at_station(database: Database, station: str, until: int, count: int) -> list[Any]:
    """Its latest records. A confirmed or void one has no `judging` here."""
    return database.ask(_AT_STATION, station, until, count)


def latest(database: Database, count: int) -> tuple[int, list[NewRecord]]:
    """The checksum, and the records that came last, newest first, as they stood at one moment."""
    found = database.ask(_LATEST, count)
    return int(found[0][0]), [row[1:] for row in found if row[1]]


def records_of(model: str, subject: str, visits: Collection[StoredVisit]) -> Query:
    """All records of one person's `visits`, in the order in which they were sent."""
    times = [visit.recorded for visit in visits]
    query = select(screenings).filter_by(subject=subject, model=model).order_by(screenings.c.id)
    return query.where(
        screenings.c.recorded.between(min(times) - LONGEST_VISIT, max(times) + LONGEST_VISIT),
        VISIT_ID.in_([visit.id for visit in visits]),
    )
