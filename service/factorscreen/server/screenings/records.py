"""Read the records of screenings. A station sees only its own."""

from typing import Any

import orjson
from sqlalchemy import ColumnElement, false

from factorscreen.models.plot import plot_lines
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
from factorscreen.series.json_series import from_series_set
from factorscreen.server.service import Service
from factorscreen.server.store import record_queries, tables
from factorscreen.server.store.packing import unpack


def get(service: Service, caller: Caller, id: str) -> Record:
    own = {"station": caller.station} if caller.role == "station" else {}
    row = service.database.get(tables.screenings, id=id, **own)
    version, fields = service.catalog.by_id(row["version_id"]), _fields(service, row)
    screener, baseline_id = version.screener, fields["baseline_id"]
    variables, times = list(screener.variables), screener.preparation.times
    series, plot = unpack([row], variables, times), None
    baseline = baseline_id and service.baselines.by_id(version, baseline_id)
    if baseline and caller.role == "station":
        baseline.series = []
    if row["decision"] != "retake":
        measured, _ = service.baselines.measure(version, series, baseline_id)
        if measured.judged.all():
            plot = Plot(variables=variables, times=times, **plot_lines(screener, measured))
    return Record.from_row(
        fields,
        signal=screener.preparation.signal,
        protocol=screener.protocol,
        limits=screener.model.limits,
        series=from_series_set(series)[0],
        baseline=baseline,
        plot=plot,
    )


def page(service: Service, caller: Caller, filter: RecordFilter) -> Page[RecordSummary]:
    query = record_queries.headers(_conditions(caller, filter, filter.decision))
    return service.database.page(
        query, filter, lambda row: RecordSummary.from_row(_fields(service, row))
    )


def retakes(service: Service, caller: Caller, filter: RetakeFilter) -> RetakeCounts:
    query = record_queries.count_by(filter.by, _conditions(caller, filter, "retake"))
    return RetakeCounts(
        items=[
            RetakeCount(name=row["name"], retakes=row["count"], latest_at=time_of(row["latest"]))
            for row in service.database.all(query.limit(filter.limit))
        ]
    )


def _fields(service: Service, row: Any) -> dict[str, Any]:
    version = service.catalog.by_id(row["version_id"])
    return {**row, "model": version.name, "version": version.number, **orjson.loads(row["answer"])}


def _conditions(
    caller: Caller, scope: Scope, decision: Decision | None
) -> list[ColumnElement[bool]]:
    station = caller.station if caller.role == "station" else scope.station
    if scope.station not in (None, station):
        return [false()]
    return record_queries.matching(
        first_id_at(scope.since) if scope.since else None,
        first_id_at(scope.until) if scope.until else None,
        model=scope.model,
        subject=scope.subject,
        station=station,
        decision=decision,
    )
