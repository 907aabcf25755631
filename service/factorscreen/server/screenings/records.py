"""Read the records of screenings. A station sees only its own."""

from typing import Any

import orjson
from sqlalchemy import ColumnElement, Connection, delete, false

from factorscreen.models.verdicts import Decision
from factorscreen.resources.base import Page
from factorscreen.resources.ids import first_id_at, time_of
from factorscreen.resources.keys import Caller
from factorscreen.resources.screenings import (
    Plot,
    Record,
    RecordFilter,
    RecordSummary,
    RetakeCount,
    RetakeCounts,
    RetakeFilter,
    Scope,
)
from factorscreen.series.batch import from_series_set
from factorscreen.series.packing import unpack
from factorscreen.series.series_set import SeriesSet
from factorscreen.server.models.baselines import Baselines
from factorscreen.server.models.catalog import Catalog, Version
from factorscreen.server.store import rows, screenings, tables
from factorscreen.server.store.database import Database


class Records:
    def __init__(self, database: Database, catalog: Catalog, baselines: Baselines) -> None:
        self._database = database
        self._catalog = catalog
        self._baselines = baselines

    def get(self, caller: Caller, id: str) -> Record:
        own = {"station": caller.station} if caller.role == "station" else {}
        with self._database.read() as connection:
            row = rows.get(connection, tables.screenings, "screening", id=id, **own)
        version, fields = self._catalog.by_id(row["version_id"]), self._fields(row)
        screener, baseline_id = version.screener, fields["baseline_id"]
        series = unpack([row], screener.variables, screener.preparation.times)
        baseline = baseline_id and self._baselines.by_id(version, baseline_id)
        if baseline and caller.role == "station":
            baseline.series = []
        return Record.from_row(
            fields,
            signal=screener.preparation.signal,
            protocol=screener.protocol,
            limits=screener.model.limits,
            series=from_series_set(series)[0],
            baseline=baseline,
            plot=None if row["decision"] == "retake" else self._plot(version, series, baseline_id),
        )

    def page(self, caller: Caller, filter: RecordFilter) -> Page[RecordSummary]:
        query = screenings.headers(_conditions(caller, filter, filter.decision))
        with self._database.read() as connection:
            found, next = rows.page(connection, query, filter.cursor, filter.limit)
        return Page(items=[RecordSummary.from_row(self._fields(row)) for row in found], next=next)

    def retakes(self, caller: Caller, filter: RetakeFilter) -> RetakeCounts:
        conditions = _conditions(caller, filter, "retake")
        with self._database.read() as connection:
            groups = screenings.count_by(connection, filter.by, conditions, filter.limit)
        return RetakeCounts(
            items=[
                RetakeCount(
                    name=group["name"], retakes=group["count"], latest_at=time_of(group["latest"])
                )
                for group in groups
            ]
        )

    def erase(self, connection: Connection, subject: str) -> int:
        return connection.execute(delete(tables.screenings).filter_by(subject=subject)).rowcount

    def _fields(self, row: Any) -> dict[str, Any]:
        version = self._catalog.by_id(row["version_id"])
        origin = {"model": version.name, "version": version.number}
        return {**row, **origin, **orjson.loads(row["answer"])}

    def _plot(self, version: Version, series: SeriesSet, baseline_id: str | None) -> Plot | None:
        screener, model = version.screener, version.screener.model
        measured, _ = self._baselines.measure(version, series, baseline_id)
        if not measured.judged[0]:
            return None
        lines = dict(zip(("expected", "lower", "upper"), (model.means, *model.band()), strict=True))
        factors = screener.score(measured).factors[0]
        lines["predicted"] = model.means + model.rms * (model.loadings @ factors)
        if measured.baselines is not None and measured.spreads is not None:
            lines = {n: measured.baselines[0] + measured.spreads[0] * v for n, v in lines.items()}
        lines["curve"] = measured.prepared.curves[0]
        return Plot(
            variables=list(screener.variables),
            times=screener.preparation.times,
            **{name: line.reshape(len(screener.variables), -1).T for name, line in lines.items()},
        )


def _conditions(
    caller: Caller, scope: Scope, decision: Decision | None
) -> list[ColumnElement[bool]]:
    station = caller.station if caller.role == "station" else scope.station
    if scope.station not in (None, station):
        return [false()]
    return screenings.matching(
        first_id_at(scope.since) if scope.since else None,
        first_id_at(scope.until) if scope.until else None,
        model=scope.model,
        subject=scope.subject,
        station=station,
        decision=decision,
    )
