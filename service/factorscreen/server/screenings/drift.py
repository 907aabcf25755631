"""Whether a station's recent factor scores have moved from the cohort's, or it has an offset.

The test is recomputed from the records each time, so it has no state to lose.
"""

from collections.abc import Iterator
from contextlib import suppress

import numpy as np
import orjson
from sqlalchemy import select

from factorscreen.errors import NotFound
from factorscreen.methods.class_model import DRIFT_WINDOW, detect_drift
from factorscreen.methods.class_model.stations import correction
from factorscreen.models.judging import as_changes
from factorscreen.models.measuring import subject_codes
from factorscreen.resources.drift import DriftReport, StationDrift
from factorscreen.server.models.catalog import Version
from factorscreen.server.screenings.histories import Histories
from factorscreen.server.service import Service
from factorscreen.server.store.database import Database
from factorscreen.server.store.record_queries import latest_judged, stations_using
from factorscreen.server.store.tables import model_versions


def drift_report(
    service: Service, name: str, number: int | None = None, station: str | None = None
) -> DriftReport:
    version = service.catalog.version(name, number)
    stations = [station] if station else _stations_of(service.database, name)
    found = (drift_at(service.histories, version, station) for station in stations)
    return DriftReport(model=name, version=version.number, stations=list(filter(None, found)))


def current_drifts(service: Service) -> Iterator[tuple[str, StationDrift]]:
    """Under the active version of each model, with its name. An unused model is not loaded."""
    for name in service.catalog.names():
        with suppress(NotFound):  # deleted just now
            for station in _stations_of(service.database, name):
                if drift := drift_at(service.histories, service.catalog.version(name), station):
                    yield name, drift


def _stations_of(database: Database, name: str) -> list[str | None]:
    """Those that have used any version of the model, since an offset outlasts its version."""
    version_ids = database.scalars(select(model_versions.c.id).filter_by(name=name))
    stations = database.scalars(stations_using(version_ids))
    return sorted(stations, key=lambda station: (station is None, station))


def drift_at(histories: Histories, version: Version, station: str | None) -> StationDrift | None:
    stored = histories.database.scalars(latest_judged(version.id, station).limit(DRIFT_WINDOW))
    offset, rule = histories.offset(version, station), version.screener.model.station_rule
    if not (stored or offset.any()):
        return None
    answers = [orjson.loads(answer) for answer in reversed(stored)]
    drift = detect_drift(
        version.screener.model,
        np.array([answer["factors"] for answer in answers], np.float64),
        subject_codes([answer["subject"] for answer in answers]),
    )
    return StationDrift(
        station=station,
        drifted=drift.drifted or bool(rule and (abs(offset) > rule.drift).any()),
        offset=as_changes(version.screener, offset[None])[0],
        at_fault=bool(version.screener.at_fault(correction(offset))),
        statistic=drift.statistic,
        limit=drift.limit,
        factor=None if drift.factor is None else drift.factor + 1,
        direction=drift.direction,
        screenings=len(answers),
    )
