"""Each person's open case: their latest `non_member` under a model's name that has no outcome."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import islice
from typing import Any

import orjson
from sqlalchemy import Connection

from factorscreen.server.store.database import driver_of
from factorscreen.server.store.tables import OPEN_CASE, finished, screenings

_LATEST = (
    f"subject = asked.value AND {OPEN_CASE} AND visit_id IS NULL AND {finished(screenings)} "
    "ORDER BY recorded DESC, id DESC LIMIT 1"
)
# For the driver, since every screening runs it: one seek a subject, however many cases are open.
_OF_SUBJECTS = {
    "sqlite": "SELECT found.subject, found.recorded, found.id FROM json_each(:subjects) AS asked "
    "CROSS JOIN screenings AS found ON found.rowid = "
    f"(SELECT rowid FROM screenings INDEXED BY screenings_open WHERE model = :model AND {_LATEST})",
    "postgresql": "SELECT found.* FROM unnest(%(subjects)b::text[]) AS asked (value), "
    "LATERAL (SELECT subject, recorded, id FROM screenings "
    f"WHERE model = %(model)s AND {_LATEST}) AS found",
}


def before_each(
    connection: Connection, model: str, records: Mapping[str, Sequence[Any]], counts: Sequence[int]
) -> list[str | None]:
    """For `records` that are about to be stored, the id of the case that was open as each came.

    `counts` are the sizes of their requests. Each request sees those before it, and not itself.
    """
    latest, cases = _stored(connection, model, records["subject"]), list[str | None]()
    rows = zip(
        *(records[name] for name in ("subject", "decision", "recorded", "id", "visit_id")),
        strict=True,
    )
    for count in counts:
        request = list(islice(rows, count))
        cases += [latest[row[0]][1] if row[0] in latest else None for row in request]
        for subject, decision, recorded, id, visit_id in request:
            if subject and decision == "non_member" and not visit_id:
                latest[subject] = max((recorded, id), latest.get(subject, (recorded, id)))
    return cases


def _stored(
    connection: Connection, model: str, subjects: Iterable[str | None]
) -> dict[str, tuple[int, str]]:
    """By subject, the case's `recorded` and id."""
    if not (named := list(set(filter(None, subjects)))):
        return {}
    dialect = connection.dialect.name
    asked = orjson.dumps(named).decode() if dialect == "sqlite" else named
    with driver_of(connection) as driver:
        found = driver.execute(_OF_SUBJECTS[dialect], {"subjects": asked, "model": model})
        return {subject: (recorded, id) for subject, recorded, id in found.fetchall()}
