"""Whether a station's recent factor scores have moved from the cohort's, or it has an offset.

The test is recomputed from the records each time, so it has no state to lose.
"""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress

import numpy as np
import orjson
from sqlalchemy import RowMapping, bindparam, delete, insert, select

from factorscreen.errors import NotFound
from factorscreen.methods.class_model import DRIFT_WINDOW, detect_drift
from factorscreen.methods.class_model.drift import MOST_REPEATS, could_show_drift
from factorscreen.methods.class_model.stations import correction
from factorscreen.models.measuring import subject_codes
from factorscreen.models.shares import as_changes
from factorscreen.resources.drift import DriftReport, DriftStatus, StationDrift
from factorscreen.resources.ids import new_id, time_of
from factorscreen.server.models.catalog import Version
from factorscreen.server.screenings.histories import Histories
from factorscreen.server.service import Service
from factorscreen.server.store import audit, rows
from factorscreen.server.store.database import Database
from factorscreen.server.store.record_queries import earliest_at, latest_at, stations_using
from factorscreen.server.store.tables import (
    acknowledged_stations,
    drifted_stations,
    finished,
    model_versions,
    screenings,
)

RECENT = 20
_READ = ("id", "subject", "recorded", "answer")


def drift_report(
    service: Service, name: str, number: int | None = None, station: str | None = None
) -> DriftReport:
    version = service.catalog.version(name, number)
    stations = [own for own in _stations_of(service.database, name) if station in (None, own)]
    found = [drift_at(service.histories, version, station) for station in stations]
    return DriftReport(model=name, version=version.number, stations=found)


def current_drifts(service: Service) -> Iterator[tuple[str, StationDrift]]:
    """Under the active version of each model, with its name. An unused model is not loaded."""
    for name in service.catalog.names():
        with suppress(NotFound):  # deleted just now
            for station in _stations_of(service.database, name):
                yield name, drift_at(service.histories, service.catalog.version(name), station)


def _stations_of(database: Database, name: str) -> list[str | None]:
    """Those that have used any version of the model, since an offset outlasts its version."""
    version_ids = database.scalars(select(model_versions.c.id).filter_by(name=name))
    stations = database.scalars(stations_using(version_ids))
    return sorted(stations, key=lambda station: (station is None, station))


def acknowledge(service: Service, name: str, station: str | None) -> StationDrift:
    """Judge the station afresh from now, under the active version."""
    version = service.catalog.version(name)
    if station not in _stations_of(service.database, name):
        raise rows.not_found("station")
    key = {"version_id": version.id, "station": station}
    with service.database.write(lock="drift") as connection:
        for table in (acknowledged_stations, drifted_stations):
            connection.execute(delete(table).filter_by(**key))
        connection.execute(insert(acknowledged_stations).values(id=new_id(), **key))
        audit.note(connection, "drift.acknowledged", name, station=station)
    return drift_at(service.histories, version, station)


def drift_at(histories: Histories, version: Version, station: str | None) -> StationDrift:
    database, model, record = histories.database, version.screener.model, screenings.c
    marks = select(acknowledged_stations.c.id).filter_by(version_id=version.id, station=station)
    since = max(database.scalars(marks), default="")
    recent = database.all(latest_at(version.id, station, "id", "decision").limit(RECENT))
    decisions = [row["decision"] for row in recent if row["id"] > since]
    query = latest_at(version.id, station, *_READ).where(record.decision != "retake")
    judged = [row for row in database.all(query.limit(DRIFT_WINDOW))[::-1] if row["id"] > since]
    read = _firsts(database, version, station, since, judged) + judged
    subjects = subject_codes([row["subject"] for row in read])
    factors = np.array([orjson.loads(row["answer"])["factors"] for row in read], np.float64)
    drift = detect_drift(model, factors, subjects)

    offset, rule = histories.offset(version, station), model.station_rule
    at_fault = bool(version.screener.at_fault(correction(offset)))
    # The offset looks back past an acknowledgement, so it counts only once it has been relearnt.
    relearnt = rule and (not since or len(set(subjects)) >= rule.least_people)
    is_off = rule and relearnt and (abs(offset) > rule.drift).any()
    status: DriftStatus = "sound" if could_show_drift(subjects) else "too_few"
    if drifted := bool(drift.drifted or is_off or at_fault):
        status = "drifted"
    elif 2 * decisions.count("retake") > len(decisions):
        status = "mostly_retakes"
    return StationDrift(
        station=station,
        status=status,
        drifted=drifted,
        offset=as_changes(version.screener, offset[None])[0],
        at_fault=at_fault,
        statistic=drift.statistic,
        limit=drift.limit,
        factor=None if drift.factor is None else drift.factor + 1,
        direction=drift.direction,
        screenings=len(judged),
        acknowledged_at=time_of(since) if since else None,
    )


def _firsts(
    database: Database, version: Version, station: str | None, since: str, window: list[RowMapping]
) -> list[RowMapping]:
    """The first judged records, before a full `window`, of those who recur in it."""
    if len(window) < DRIFT_WINDOW:
        return []
    counts, record = Counter(row["subject"] for row in window), screenings.c
    regulars = [one for one, count in counts.items() if one and count >= MOST_REPEATS]
    start = min(database.scalars(earliest_at(version.id, station, since)), default=0)
    query = select(*(record[name] for name in _READ)).where(
        record.subject == bindparam("subject"),
        record.model == version.name,
        record.recorded.between(start, window[0]["recorded"]),
        # As expressions, so that the subject's index is used.
        record.version_id + "" == version.id,
        record.station + "" == station,
        record.decision + "" != "retake",
        record.id + "" > since,
        finished(screenings),
    )
    query = query.order_by(record.recorded, record.id).limit(MOST_REPEATS)
    known = {row["id"] for row in window}
    with database.read() as connection:
        found = (connection.execute(query, {"subject": one}).mappings() for one in regulars)
        return [row for own in found for row in own if row["id"] not in known]
