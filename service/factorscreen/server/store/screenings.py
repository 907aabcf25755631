"""Queries on the records of screenings. Each reads along one index, newest first."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import ColumnElement, Connection, RowMapping, Select, func, select

from factorscreen.server.store.tables import NOT_A_MEMBER, screenings

_HEADER = ("id", "version_id", "key_id", "station", "answer")


def matching(
    first_id: str | None, end_id: str | None, **filters: str | None
) -> list[ColumnElement[bool]]:
    """Conditions for the filters given, of which only the narrowest can use its index.

    SQLite has no statistics here, and might walk all of a station's records to find one subject's.
    """
    rare = filters.get("decision") not in (None, "member")
    order = (
        ["subject", "decision", "station", "model"]
        if rare
        else ["subject", "station", "model", "decision"]
    )
    given = [name for name in order if filters.get(name) is not None]
    conditions: list[Any] = [
        (screenings.c[name] if name == given[0] else screenings.c[name] + "") == filters[name]
        for name in given
    ]
    if rare:
        conditions.append(NOT_A_MEMBER)  # spelt out, or the partial index is not used
    if first_id:
        conditions.append(screenings.c.id >= first_id)
    if end_id:
        conditions.append(screenings.c.id < end_id)
    return conditions


def headers(conditions: Sequence[ColumnElement[bool]]) -> Select[*tuple[Any, ...]]:
    return select(*(screenings.c[name] for name in _HEADER)).where(*conditions)


def of_request(connection: Connection, request_id: str) -> Sequence[RowMapping]:
    """A record's id is its request's, followed by its place in hexadecimal."""
    query = headers(matching(request_id, f"{request_id}g")).order_by(screenings.c.id)
    return connection.execute(query).mappings().all()


def count_by(
    connection: Connection, column: str, conditions: Sequence[ColumnElement[bool]], limit: int
) -> Sequence[RowMapping]:
    """The `limit` largest groups, each with its `count` and the id of its `latest` record."""
    group, count = screenings.c[column], func.count().label("count")
    query = select(group.label("name"), count, func.max(screenings.c.id).label("latest"))
    # Grouped by an expression, so that SQLite keeps to the index of the conditions.
    query = query.where(*conditions).group_by(group + "", group)
    return connection.execute(query.order_by(count.desc(), group).limit(limit)).mappings().all()


def latest_judged(
    connection: Connection, version_id: str, station: str | None, limit: int
) -> Sequence[bytes]:
    query = select(screenings.c.answer).filter_by(version_id=version_id, station=station)
    # No record is older than its version, which ends the walk along the station's index.
    query = query.where(screenings.c.decision != "retake", screenings.c.id > version_id)
    return connection.scalars(query.order_by(screenings.c.id.desc()).limit(limit)).all()
