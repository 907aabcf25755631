"""Queries on the records of screenings. Each reads along one index, newest first."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any

from sqlalchemy import ColumnElement, Table, func, null, select, tuple_

from factorscreen.resources.ids import first_id_at
from factorscreen.resources.scopes import Clock, Scope
from factorscreen.series.timestamps import to_microseconds
from factorscreen.server.store.answer_fields import HasReason
from factorscreen.server.store.database import Query
from factorscreen.server.store.tables import NOT_A_MEMBER, finished, keys, screenings

Conditions = Sequence[ColumnElement[bool]]
Name = ColumnElement[str] | str

_SUMMARY = (
    *("id", "version_id", "key_id", "station", "answer", "recorded", "visit", "eye"),
    *("outcome", "outcome_note", "outcome_at"),
)
# Each ends in the id, so that no two records tie.
_ORDERS = {"recorded": ("recorded", "id"), "received": ("id",)}


def matching(
    scope: Scope,
    before: Mapping[str, Any] | None = None,
    decision: str | None = None,
    outcome: str | None = None,
) -> list[ColumnElement[bool]]:
    """Conditions for the filters given. `before` has the `recorded` and `id` of a page's end.

    Only the narrowest filter may use its index. SQLite has no statistics here, and might scan all
    of a station's records to find one subject's.
    """
    whose = {"subject": scope.subject, "station": scope.station}
    filters = whose | {"decision": decision, "outcome": outcome}
    given = {name: value for name, value in filters.items() if value is not None}
    leading = next((name for name in _indexed(scope, decision) if name in given), None)
    conditions: list[Any] = [
        (screenings.c[name] if name == leading else screenings.c[name] + "") == value
        for name, value in given.items()
    ]
    if leading == "decision":
        conditions.append(NOT_A_MEMBER)  # spelt out, or the partial index is not used
    if scope.model is not None:
        conditions.append(screenings.c.model == scope.model)
    return [*conditions, *_within(scope, before), finished(screenings)]


def _indexed(scope: Scope, decision: str | None) -> list[str]:
    """The filters whose index would help, narrowest first."""
    rare = ["outcome"] if decision == "member" else ["outcome", "decision"]
    if scope.clock == "recorded":
        return ["subject", *rare, "station"]
    # By receipt, what an index finds must be sorted, whereas the primary key can stop early.
    return ["subject"] if scope.since else ["subject", *rare]


def _within(scope: Scope, before: Mapping[str, Any] | None) -> list[ColumnElement[bool]]:
    def start_of(moment: datetime) -> tuple[Any, ...]:
        by_id = scope.clock == "received"
        return (first_id_at(moment),) if by_id else (to_microseconds(moment), "")

    names = _ORDERS[scope.clock]
    place = tuple_(*(screenings.c[name] for name in names))
    ends = [start_of(scope.until)] if scope.until else []
    if before:
        ends.append(tuple(before[name] for name in names))
    conditions = [place >= start_of(scope.since)] if scope.since else []
    if ends:
        conditions.append(place < min(ends))  # of two bounds, SQLite may seek to the wider
    return conditions


def with_reason(reason: str) -> list[ColumnElement[bool]]:
    # A member has none, so most answers need not be parsed.
    return [screenings.c.decision + "" != "member", HasReason(screenings.c.answer, reason)]


def in_request(request_id: str, table: Table = screenings) -> list[ColumnElement[bool]]:
    return [table.c.id > request_id, table.c.id < f"{request_id}g"]


def summaries(conditions: Conditions) -> Query:
    return select(*(screenings.c[name] for name in _SUMMARY)).where(*conditions)


def newest_first(query: Query, clock: Clock = "recorded") -> Query:
    return query.order_by(*(screenings.c[name].desc() for name in _ORDERS[clock]))


def of_request(request_id: str) -> Query:
    return summaries(in_request(request_id)).order_by(screenings.c.id)


def count_by(column: str, conditions: Conditions, clock: Clock) -> Query:
    """Groups, largest first, each with its `count` and its `latest` time or, by receipt, id."""
    group, count = screenings.c[column], func.count().label("count")
    latest = func.max(screenings.c[_ORDERS[clock][0]]).label("latest")
    query = select(group.label("name"), count, latest)
    # Grouped by an expression, so that SQLite keeps to the index of the conditions.
    return query.where(*conditions).group_by(group + "", group).order_by(count.desc(), group)


def latest_at(version_id: str, station: str | None, *columns: str) -> Query:
    """Newest first."""
    return _at_station([version_id], station, *columns)


def earliest_at(version_id: str, station: str | None, after: str) -> Query:
    """When the first of the records that were received `after` that id was recorded."""
    query = _at_station([version_id], station, "recorded").where(screenings.c.id > after)
    order = (screenings.c[name] for name in ("version_id", "station", "recorded"))
    return query.order_by(None).order_by(*order).limit(1)


def stations_using(version_ids: Sequence[str]) -> Query:
    """The stations with a record of any of these versions. Null is for keys that name none."""
    named = select(keys.c.station).where(has_used(version_ids, keys.c.station))
    return select(named.union(select(null()).where(has_used(version_ids, None))).subquery())


def has_used(version_ids: Sequence[Name], station: Name | None) -> ColumnElement[bool]:
    # Not EXISTS, from which PostgreSQL drops the order, and with it the index.
    return _at_station(version_ids, station, "id").limit(1).scalar_subquery().is_not(None)


def _at_station(version_ids: Sequence[Name], station: Name | None, *columns: str) -> Query:
    """In an order that only `screenings_by_version` has, so that no other record is read."""
    version = screenings.c.version_id
    # Never one id alone: PostgreSQL would drop it from the order, and might walk another index.
    query = select(*(screenings.c[name] for name in columns))
    query = query.where(version.in_([*version_ids, ""]))
    query = query.where(screenings.c.station == station, finished(screenings))
    return newest_first(query.order_by(version.desc(), screenings.c.station.desc()))
