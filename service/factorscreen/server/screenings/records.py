"""Read the records of screenings. A station sees only its own."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import orjson
from sqlalchemy import RowMapping

from factorscreen.errors import Refusal
from factorscreen.models.assessment import assess, pool_visits
from factorscreen.models.measuring import RETAKE_ADVICE
from factorscreen.models.plot import plot_lines
from factorscreen.resources.base import Page
from factorscreen.resources.ids import time_of
from factorscreen.resources.keys import Caller
from factorscreen.resources.scopes import Scope
from factorscreen.resources.screenings import (
    Plot,
    Record,
    RecordFilter,
    RecordSelection,
    RecordSummary,
    RetakeCount,
    RetakeCounts,
    RetakeFilter,
)
from factorscreen.series.json_series import from_series_set
from factorscreen.series.timestamps import from_microseconds
from factorscreen.server.models.catalog import Version
from factorscreen.server.screenings.judging_notes import Notes
from factorscreen.server.service import Service
from factorscreen.server.store import record_queries, tables
from factorscreen.server.store.packing import unpack
from factorscreen.server.store.visit_queries import StoredVisit, records_of


def get(service: Service, caller: Caller, id: str) -> Record:
    own = {"station": caller.station} if caller.role == "station" else {}
    row = service.database.get(tables.screenings, id=id, **own)
    version, fields = service.catalog.by_id(row["version_id"]), _fields(service, row)
    screener, baseline_id = version.screener, fields["baseline_id"]
    p_value, history = fields["p_value"], fields.get("history", 0)
    variables, times = list(screener.variables), screener.preparation.times
    series = unpack([row], variables, times)
    baseline = baseline_id and service.baselines.find(version, baseline_id)
    if baseline and caller.role == "station":
        baseline.series = []
    return Record.from_row(
        fields,
        signal=screener.preparation.signal,
        protocol=screener.protocol,
        limits=screener.model.limits,
        series=from_series_set(series)[0],
        baseline=baseline,
        plot=None if row["decision"] == "retake" else _plot(service, version, row, baseline_id),
        rarer_than=None if p_value is None else screener.model.rarer_than(p_value, history),
    )


def page(service: Service, caller: Caller, filter: RecordFilter) -> Page[RecordSummary]:
    """Keyset pagination by the filter's clock, newest first."""
    before = None if filter.cursor is None else _place_of(filter.cursor)
    if (conditions := selected(caller, filter, before)) is None:
        return Page(items=[], next=None)
    query = record_queries.newest_first(record_queries.summaries(conditions), filter.clock)
    found, limit = service.database.all(query.limit(filter.limit + 1)), filter.limit
    cursor = "{recorded}_{id}".format_map(found[limit - 1]) if len(found) > limit else None
    return Page(items=[summary(service, row) for row in found[:limit]], next=cursor)


def selected(
    caller: Caller, selection: RecordSelection, before: Mapping[str, Any] | None
) -> record_queries.Conditions | None:
    """For the selected records that the caller may read; None if there can be none."""
    decisions = set(filter(None, [selection.decision, selection.case and "non_member"]))
    # A reason tells the decision, whose index is in the order of this clock alone.
    if selection.reason and selection.clock == "recorded":
        decisions.add("retake" if selection.reason in RETAKE_ADVICE else "non_member")
    if (scope := _visible(caller, selection)) is None or len(decisions) > 1:
        return None
    decision = next(iter(decisions), None)
    conditions = record_queries.matching(scope, before, decision, selection.outcome)
    if selection.case:
        conditions.append(tables.screenings.c.outcome.is_(None))
    if selection.reason:
        conditions += record_queries.with_reason(selection.reason)
    return conditions


def retakes(service: Service, caller: Caller, filter: RetakeFilter) -> RetakeCounts:
    if (scope := _visible(caller, filter)) is None:
        return RetakeCounts(items=[])
    conditions = record_queries.matching(scope, decision="retake")
    query = record_queries.count_by(filter.by, conditions, filter.clock)
    as_time = time_of if filter.clock == "received" else from_microseconds
    return RetakeCounts(
        items=[
            RetakeCount(name=row["name"], retakes=row["count"], latest_at=as_time(row["latest"]))
            for row in service.database.all(query.limit(filter.limit))
        ]
    )


def summary(service: Service, row: RowMapping) -> RecordSummary:
    return RecordSummary.from_row(_fields(service, row))


def _plot(service: Service, version: Version, row: Any, baseline_id: str | None) -> Plot | None:
    """Of the record's whole visit, replayed from what its first record keeps."""
    screener, records = version.screener, [row]
    if row["subject"] and row["visit"]:
        visit = StoredVisit(*(row[name] for name in StoredVisit._fields))
        visit = visit._replace(id=row["visit_id"] or row["id"])
        records = list(service.database.all(records_of(version.name, row["subject"], [visit])))
    variables, times = list(screener.variables), screener.preparation.times
    series = unpack(records or [row], variables, times)
    measured, _ = service.baselines.measure(version, series, baseline_id)
    pooled = pool_visits(screener, series, measured, np.zeros(len(series), np.int64))
    if not (records and len(pooled.rows)):
        return None
    assessment = assess(screener, series, pooled)
    if stored := records[0]["judging"]:
        notes = Notes.read(stored)
        assessment = replace(assessment, offsets=notes.offsets[None], expected=notes.expected)
    return Plot(variables=variables, times=times, **plot_lines(assessment))


def _fields(service: Service, row: Any) -> dict[str, Any]:
    version = service.catalog.by_id(row["version_id"])
    named = {"model": version.name, "version": version.number}
    recorded_at = from_microseconds(row["recorded"])
    return {**row, **named, "recorded_at": recorded_at, **orjson.loads(row["answer"])}


def _visible(caller: Caller, scope: Scope) -> Scope | None:
    """The part of `scope` that the caller may read, if any."""
    if caller.role != "station":
        return scope
    if scope.station not in (None, caller.station):
        return None
    return scope.model_copy(update={"station": caller.station})


def _place_of(cursor: str) -> dict[str, Any]:
    if not (parts := re.fullmatch(r"(-?[0-9]{1,18})_([0-9a-f]+)", cursor)):
        raise Refusal("invalid_cursor", "`cursor` must be the `next` of the page before.")
    return {"recorded": int(parts[1]), "id": parts[2]}
