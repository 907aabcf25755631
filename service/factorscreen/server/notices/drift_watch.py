"""A worker's watch over the stations that have new records, for a drift flag that rises."""

from collections import defaultdict
from functools import cached_property
from typing import TYPE_CHECKING

from sqlalchemy import delete, insert, select

from factorscreen.resources.ids import new_id
from factorscreen.server.store import outbox, rows
from factorscreen.server.store.database import Database
from factorscreen.server.store.tables import drifted_stations, unchecked_stations

if TYPE_CHECKING:
    from factorscreen.server.screenings.histories import Histories

SECONDS = 2
MARKS_AT_ONCE = 20_000  # within the parameters that one statement may have


class DriftWatch:
    def __init__(self, database: Database) -> None:
        self._database = database

    @cached_property
    def _histories(self) -> "Histories":
        # A worker loads the numerical code only once a webhook asks for drift.
        from factorscreen.server.models.catalog import Catalog
        from factorscreen.server.screenings.histories import Histories

        return Histories(self._database, Catalog(self._database))

    def look(self) -> None:
        marks = defaultdict(list)
        oldest = select(unchecked_stations).order_by(unchecked_stations.c.id).limit(MARKS_AT_ONCE)
        for mark in self._database.all(oldest):
            marks[mark["version_id"], mark["station"]].append(mark["id"])
        for (version_id, station), ids in marks.items():
            self._check(version_id, station, ids)

    def _check(self, version_id: str, station: str | None, marks: list[str]) -> None:
        from factorscreen.server.screenings.drift import drift_at

        version = self._histories.catalog.by_id(version_id)
        drift = drift_at(self._histories, version, station)
        key = {"version_id": version_id, "station": station}
        with self._database.write(lock="drift") as connection:
            seen = delete(unchecked_stations).where(unchecked_stations.c.id.in_(marks))
            if not connection.execute(seen).rowcount:
                return  # another worker has seen these records, and perhaps later ones
            if not drift.drifted:
                connection.execute(delete(drifted_stations).filter_by(**key))
            elif not rows.find(connection, drifted_stations, **key):
                connection.execute(insert(drifted_stations).values(id=new_id(), **key))
                ids = outbox.subscribers(connection).get("station.drifted", [])
                data = {"model": version.name, "version": version.number, "station": station}
                outbox.post(connection, ids, "station.drifted", [data])
