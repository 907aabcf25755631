"""Queries on the records of screenings. Each reads along one index, newest first."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import ColumnElement, func, select

from factorscreen.server.store.database import Query
from factorscreen.server.store.tables import NOT_A_MEMBER, screenings

_HEADER = ("id", "version_id", "key_id", "station", "answer")


def matching(
    first_id: str | None, end_id: str | None, **filters: str | None
) -> list[ColumnElement[bool]]:
    """Conditions for the filters given, of which only the narrowest can use its index.

    SQLite has no statistics here, and might scan all of a station's records to find one subject's.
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


def headers(conditions: Sequence[ColumnElement[bool]]) -> Query:
    return select(*(screenings.c[name] for name in _HEADER)).where(*conditions)


def of_request(request_id: str) -> Query:
    """A record's id is its request's, followed by its position in hexadecimal."""
    return headers(matching(request_id, f"{request_id}g")).order_by(screenings.c.id)


def count_by(column: str, conditions: Sequence[ColumnElement[bool]]) -> Query:
    """Groups, largest first, each with its `count` and the id of its `latest` record."""
    group, count = screenings.c[column], func.count().label("count")
    query = select(group.label("name"), count, func.max(screenings.c.id).label("latest"))
    # Grouped by an expression, so that SQLite keeps to the index of the conditions.
    return query.where(*conditions).group_by(group + "", group).order_by(count.desc(), group)


def latest_judged(version_id: str, station: str | None) -> Query:
    """The answers other than retakes, newest first."""
    query = select(screenings.c.answer).filter_by(version_id=version_id, station=station)
    # No record is older than its version, which bounds the scan of the station's index.
    query = query.where(screenings.c.decision != "retake", screenings.c.id > version_id)
    return query.order_by(screenings.c.id.desc())
