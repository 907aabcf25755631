"""Notices are written in the commit of what they tell, and a worker sends them afterwards."""

import time
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from itertools import product
from typing import Any

import orjson
from sqlalchemy import Connection

from factorscreen.resources.ids import new_id, record_ids
from factorscreen.resources.webhooks import Event, NoticeType
from factorscreen.server.store.database import bulk_insert, run
from factorscreen.server.store.tables import deliveries


def subscribers(connection: Connection) -> dict[Event, list[str]]:
    """The webhooks' ids by event. Not cached, so a new one holds at once in every process."""
    found: dict[Event, list[str]] = {}
    for id, events in run(connection, "SELECT id, events FROM webhooks"):
        for event in events.split():
            found.setdefault(event, []).append(id)
    return found


def post(
    connection: Connection,
    webhook_ids: Sequence[str],
    type: NoticeType,
    data: Sequence[Mapping[str, object]],
) -> list[str]:
    """Queue a notice of each of `data` for each webhook, and return the deliveries' ids."""
    columns = queued(new_id(), notices(webhook_ids, type, data))
    if columns["id"]:
        bulk_insert(connection, deliveries, columns)
    return columns["id"]


def notices(
    webhook_ids: Sequence[str], type: NoticeType, data: Sequence[Mapping[str, object]]
) -> list[tuple[str, str]]:
    """Each webhook's id with each body."""
    head = {"type": type, "timestamp": datetime.now(UTC)}
    bodies = [orjson.dumps(head | {"data": one}, option=orjson.OPT_UTC_Z).decode() for one in data]
    return list(product(webhook_ids, bodies))


def queued(request_id: str, notices: Sequence[tuple[str, str]]) -> dict[str, list[Any]]:
    """The columns of their deliveries."""
    count = len(notices)
    return {
        "id": record_ids(request_id, count),
        "webhook_id": [webhook_id for webhook_id, _ in notices],
        "body": [body for _, body in notices],
        "status": ["pending"] * count,
        "due": [time.time()] * count,
    }
