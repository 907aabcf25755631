"""Whether a station's recent factor scores have moved from the cohort's."""

import numpy as np
import orjson

from factorscreen.methods.class_model import DRIFT_WINDOW, detect_drift
from factorscreen.models.measuring import subject_codes
from factorscreen.resources.drift import DriftReport, StationDrift
from factorscreen.server.keys import Keys
from factorscreen.server.models.catalog import Catalog, Version
from factorscreen.server.store import screenings
from factorscreen.server.store.database import Database


class Drifts:
    """The test is replayed from the records at each reading, so it has no state to lose."""

    def __init__(self, database: Database, catalog: Catalog, keys: Keys) -> None:
        self._database = database
        self._catalog = catalog
        self._keys = keys

    def report(
        self, name: str, number: int | None = None, station: str | None = None
    ) -> DriftReport:
        version = self._catalog.version(name, number)
        stations = [station] if station else [*self._keys.stations(), None]
        found = (self._at(version, station) for station in stations)
        return DriftReport(model=name, version=version.number, stations=list(filter(None, found)))

    def _at(self, version: Version, station: str | None) -> StationDrift | None:
        with self._database.read() as connection:
            stored = screenings.latest_judged(connection, version.id, station, DRIFT_WINDOW)
        if not stored:
            return None
        answers = [orjson.loads(answer) for answer in reversed(stored)]
        drift = detect_drift(
            version.screener.model,
            np.array([answer["factors"] for answer in answers], np.float64),
            subject_codes([answer["subject"] for answer in answers]),
        )
        return StationDrift(
            station=station,
            drifted=drift.drifted,
            statistic=drift.statistic,
            limit=drift.limit,
            factor=None if drift.factor is None else drift.factor + 1,
            direction=drift.direction,
            screenings=len(answers),
        )
